import type { Schemas } from "@paddock/sdk";
import { details } from "../format.ts";
import { Time } from "./text.tsx";

/** The columns of a list of events. Ids say little to a person, so they are left out. */
export const eventColumns = {
  Event: ({ type }: Schemas["Event"]) => <code>{type}</code>,
  Details: ({ data }: Schemas["Event"]) => (
    <span className="hint">
      {details(
        data,
        Object.keys(data).filter((name) => name.endsWith("Id")),
      )}
    </span>
  ),
  When: ({ timestamp }: Schemas["Event"]) => <Time at={timestamp} />,
};
