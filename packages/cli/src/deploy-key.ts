import { repoPages } from "@paddock/contract/repos";
import { dataOf, type Schemas } from "@paddock/sdk";
import { type Context, of } from "./context.ts";

export function deployKeyAdvice({ repo }: Pick<Schemas["Workspace"], "repo">): string {
  const { host, deployKeys } = repoPages(repo?.url ?? "");
  const place = deployKeys ? `at ${deployKeys}` : `in the repository's settings${host && ` on ${host}`}`;
  return `Add it as a deploy key ${place}\nGive it write access only if the agent should push.`;
}

export const deployKeyOf = ({ api }: Context, workspace: { id: string }) =>
  dataOf(api.GET("/v1/workspaces/{workspaceId}/deploy-key", of(workspace)));
