import { operatorOf } from "../installation.ts";
import type { StateOptions } from "../invocation.ts";
import { onInstallation } from "./installed.ts";

export const token = (options: StateOptions & { json?: true }) =>
  onInstallation(options, async (installation) => {
    const { token, orgId } = await operatorOf(installation);
    console.log(options.json ? JSON.stringify({ token, orgId }) : token);
  });
