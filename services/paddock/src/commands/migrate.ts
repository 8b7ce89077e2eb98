import { openInstallation, operatorOf } from "../installation.ts";
import { invoke, type StateOptions } from "../invocation.ts";
import { borrowDatabase } from "../servers/locate.ts";

export const migrate = (options: StateOptions) =>
  invoke(options, { create: true }, async (invocation) => {
    const url = await borrowDatabase(invocation, { create: true });
    const installation = await openInstallation(invocation, url, { upgrade: true });
    const { isNew } = await operatorOf(installation);
    const { applied } = installation;
    console.log(applied.length > 0 ? `Applied ${applied.join(", ")}.` : "The database is up to date.");
    if (isNew)
      console.log("Made the operator and the first organization. For the operator's token, run: paddock token");
  });
