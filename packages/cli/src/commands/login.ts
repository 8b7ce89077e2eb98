import { dataOf } from "@paddock/sdk";
import { define, option } from "../command.ts";
import { defaultUrl, findOrg } from "../context.ts";
import { misuse } from "../failures.ts";
import { saveLogin } from "../login.ts";
import { connect, normalizeUrl } from "../transport.ts";

export const login = define<{ url?: string }>({
  usage: "login [url]",
  summary: "Check a token and save it. It is read from a prompt or standard input",
  options: [option("--url <url>", `the server (default: PADDOCK_URL, or ${defaultUrl})`)],
  examples: ["login --url https://paddock.example.com", "paddock token | agent cloud login"],
  async run({ terminal, orgOption }, [given], options) {
    const { env } = terminal.io;
    const url = normalizeUrl(given ?? options.url ?? (env.PADDOCK_URL || defaultUrl));
    const token = (await terminal.secret("Token")).trim();
    if (!token) throw misuse("Give the token on standard input. On the server, `paddock token` prints the operator's.");
    const api = connect(url, token);
    const [user, org] = await Promise.all([dataOf(api.GET("/v1/me")), findOrg(api, orgOption)]);
    saveLogin(env, { url, token, orgId: org.id });
    terminal.result({ url, user, org }, `Signed in to ${url} as ${user.name}, in the organization ${org.name}.`);
  },
});
