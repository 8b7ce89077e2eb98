import { dataOf, type Schemas } from "@paddock/sdk";
import { type Context, of } from "./context.ts";

/** Where each of the common hosts keeps a repository's deploy keys. */
const settingsPages = new Map([
  ["github.com", "settings/keys/new"],
  ["gitlab.com", "-/settings/repository#js-deploy-keys-settings"],
  ["bitbucket.org", "admin/access-keys/"],
  ["codeberg.org", "settings/keys"],
]);

export function deployKeyAdvice({ repo }: Pick<Schemas["Workspace"], "repo">): string {
  const [, host = "", path] =
    /^(?:\w+:\/\/)?(?:[^@/]*@)?([^:/]+)(?::\d+\/|[:/])\/?(.*?)(?:\.git)?\/?$/.exec(repo?.url ?? "") ?? [];
  const page = settingsPages.get(host.toLowerCase());
  const place = page ? `at https://${host}/${path}/${page}` : `in the repository's settings${host && ` on ${host}`}`;
  return `Add it as a deploy key ${place}\nGive it write access only if the agent should push.`;
}

export const deployKeyOf = ({ api }: Context, workspace: { id: string }) =>
  dataOf(api.GET("/v1/workspaces/{workspaceId}/deploy-key", of(workspace)));
