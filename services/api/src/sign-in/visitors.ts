import { PaddockError } from "@paddock/contract";
import { beginDeviceSignIn, collectDeviceSignIn, joinAsNewPerson, readInvitation } from "@paddock/identity";
import type { Context } from "hono";
import { type ApiEnv, crossSite } from "../authenticate.ts";
import type { ApiDependencies } from "../operations.ts";
import { browserOf, keepSignIn } from "./browser.ts";

/** All that can be done without a token. */
export function visitorOperations(context: Context<ApiEnv>, { database, oidc }: ApiDependencies) {
  const { edge, address, baseUrl } = context.var;
  const attempt = () => edge.count("sign-in attempt", address);

  return {
    attempt,
    methods: () => ({ oidc: oidc !== undefined }),

    beginDevice: (name: string) =>
      attempt().then(() => beginDeviceSignIn(database.system, { kind: "api", name, address }, baseUrl)),

    collectDevice: (code: string) =>
      edge.count("call", address).then(() => collectDeviceSignIn(database, code, address)),

    async invitation(token: string) {
      await attempt();
      const { orgName, role } = await readInvitation(database.system, token);
      return { orgName, role };
    },

    /** With a device's name it gives a token. Without, it signs the browser in. */
    async join(invitation: string, name: string, device: string | undefined) {
      await attempt();
      if (oidc)
        throw new PaddockError(
          "wrong_state",
          "Sign in through the identity provider first, and then accept the invitation.",
        );
      if (!device && !edge.isFromOurPage(context.env.incoming)) throw crossSite();
      const visitor = device ? { kind: "api" as const, name: device, address } : browserOf(context);
      const { org, token } = await joinAsNewPerson(database, invitation, name, visitor);
      if (device) return { org, token };
      keepSignIn(context, token);
      return { org };
    },
  };
}

export type VisitorOperations = ReturnType<typeof visitorOperations>;
