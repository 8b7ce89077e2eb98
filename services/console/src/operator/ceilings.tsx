import type { Schemas } from "@paddock/sdk";
import { useState } from "react";
import { call } from "../api/call.ts";
import { useRead } from "../api/read.ts";
import { BoundFields, readBounds } from "../organization/bounds.tsx";
import { Form } from "../ui/form.tsx";
import { Loaded, Section } from "../ui/page.tsx";
import type { Values } from "../ui/values.ts";
import { changedFrom } from "../workspaces/settings-fields.tsx";

function CeilingsForm({ initial }: { initial: Schemas["Ceilings"] }) {
  const [saved, setSaved] = useState(initial);
  async function save(values: Values) {
    const bounds = readBounds(values);
    await call("patch", "/v1/ceilings", {}, changedFrom(saved, bounds));
    setSaved(bounds);
  }
  return (
    <Form verb="Save the ceilings" done="Saved the ceilings." submit={save}>
      <BoundFields initial={saved} />
    </Form>
  );
}

export function Ceilings() {
  return (
    <Section
      title="Ceilings"
      about="These bind every organization, which can only tighten them. A blank field is no rule."
    >
      <Loaded query={useRead("/v1/ceilings", {}, { pace: "once" })}>
        {(ceilings) => <CeilingsForm initial={ceilings} />}
      </Loaded>
    </Section>
  );
}
