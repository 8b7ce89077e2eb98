import { type Installation, openInstallation } from "../installation.ts";
import { type Invocation, invoke, type StateOptions } from "../invocation.ts";
import { borrowDatabase } from "../servers/locate.ts";

/** Runs a short command on an installation that exists, whether or not it is up. */
export const onInstallation = (
  options: StateOptions,
  work: (installation: Installation, invocation: Invocation) => Promise<void>,
) =>
  invoke(options, { create: false }, async (invocation) => {
    const url = await borrowDatabase(invocation, { create: false });
    await work(await openInstallation(invocation, url, { upgrade: false }), invocation);
  });
