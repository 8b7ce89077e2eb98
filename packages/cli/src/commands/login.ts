import { once } from "node:events";
import { hostname } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { allPages, dataOf } from "@paddock/sdk";
import { define, option } from "../command.ts";
import { type Context, defaultUrl, findOrg } from "../context.ts";
import { Failure, misuse } from "../failures.ts";
import { saveLogin } from "../login.ts";
import { readText } from "../reading.ts";
import type { Terminal } from "../terminal.ts";
import { connect, normalizeUrl } from "../transport.ts";

const pipeWaitMs = 3_000;

export const deviceName = () => `CLI on ${hostname()}`.slice(0, 100);

export async function tokenByDevice(terminal: Terminal, url: string): Promise<string> {
  const api = connect(url);
  const { deviceCode, userCode, verificationUrl, intervalMs } = await dataOf(
    api.POST("/v1/sign-in/device", { body: { name: deviceName() } }),
  );
  terminal.note(`Open ${verificationUrl}\nand check that it shows the code ${userCode}. Waiting…`);
  for (;;) {
    await sleep(intervalMs);
    const { status, token } = await dataOf(api.POST("/v1/sign-in/device/token", { body: { deviceCode } }));
    if (token) return token;
    if (status === "denied") throw new Failure("The sign-in was denied.");
  }
}

/** A token that is piped in is taken, also without --with-token. */
async function pipedToken({ io: { stdin } }: Terminal): Promise<string> {
  const hasBegun = !stdin.isTTY && (await Promise.race([once(stdin, "readable"), sleep(pipeWaitMs, false)]));
  return hasBegun ? (await readText(stdin, "Standard input")).trim() : "";
}

export async function keepLogin({ terminal }: Context, url: string, token: string, wantedOrg: string | undefined) {
  const api = connect(url, token);
  const user = await dataOf(api.GET("/v1/me"));
  const hasOrg = (await allPages((query) => api.GET("/v1/orgs", { params: { query } }), 1)).length > 0;
  const org = hasOrg ? await findOrg(api, wantedOrg) : undefined;
  saveLogin(terminal.io.env, { url, token, orgId: org?.id });
  const where = org ? `, in the organization ${org.name}.` : ". You are in no organization yet; ask for an invitation.";
  terminal.result({ url, user, org }, `Signed in to ${url} as ${user.name}${where}`);
}

export const login = define<{ url?: string; withToken?: boolean }>({
  usage: "login [url]",
  summary: "Sign in, by approving a code in a browser",
  options: [
    option("--url <url>", `the server (default: PADDOCK_URL, or ${defaultUrl})`),
    option("--with-token", "take a token from standard input, or from a prompt, instead"),
  ],
  examples: ["login https://paddock.example.com", "paddock token | agent cloud login --with-token"],
  async run(context, [given], { withToken, ...options }) {
    const { terminal } = context;
    const url = normalizeUrl(given ?? options.url ?? (terminal.io.env.PADDOCK_URL || defaultUrl));
    const token = withToken
      ? (await terminal.secret("Token")).trim()
      : (await pipedToken(terminal)) || (await tokenByDevice(terminal, url));
    if (!token) throw misuse("Give the token on standard input. On the server, `paddock token` prints the operator's.");
    await keepLogin(context, url, token, context.orgOption);
  },
});
