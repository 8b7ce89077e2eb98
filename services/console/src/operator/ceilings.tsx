import { call } from "../api/call.ts";
import { useRead } from "../api/read.ts";
import { BoundFields, readBounds } from "../organization/bounds.tsx";
import { Form } from "../ui/form.tsx";
import { Loaded, Section } from "../ui/page.tsx";

export function Ceilings() {
  return (
    <Section
      title="Ceilings"
      about="These bind every organization, which can only tighten them. A blank field is no rule."
    >
      <Loaded query={useRead("/v1/ceilings", {}, { pace: "once" })}>
        {(ceilings) => (
          <Form
            verb="Save the ceilings"
            done="Saved the ceilings."
            submit={(values) => call("patch", "/v1/ceilings", {}, readBounds(values))}
          >
            <BoundFields initial={ceilings} />
          </Form>
        )}
      </Loaded>
    </Section>
  );
}
