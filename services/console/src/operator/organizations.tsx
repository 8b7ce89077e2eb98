import type { Schemas } from "@paddock/sdk";
import { call } from "../api/call.ts";
import { amount } from "../format.ts";
import { FormDialog } from "../ui/dialog.tsx";
import { Check, Field } from "../ui/fields.tsx";
import { Section } from "../ui/page.tsx";
import { useSearch } from "../ui/search.tsx";
import { Listing } from "../ui/table.tsx";

const Credit = ({ id: orgId, name, monthlyRefill, unboundedRequests }: Schemas["OrgSummary"]) => (
  <>
    <FormDialog
      label="Grant credit"
      title={`Grant credit to ${name}`}
      verb="Grant"
      submit={(values) =>
        call("post", "/v1/orgs/{orgId}/credits", { orgId }, { amount: values.requiredDecimal("amount") })
      }
    >
      <Field name="amount" label="Credits" numeric hint="One credit is one US cent. A grant cannot be taken back." />
    </FormDialog>
    <FormDialog
      label="Settings"
      title={`Billing for ${name}`}
      submit={(values) =>
        call(
          "patch",
          "/v1/orgs/{orgId}/billing",
          { orgId },
          {
            monthlyRefill: values.decimal("monthlyRefill") ?? null,
            unboundedRequests: values.has("unboundedRequests"),
          },
        )
      }
    >
      <Field
        name="monthlyRefill"
        label="Monthly refill (credits)"
        numeric
        initial={monthlyRefill}
        hint="Each month the balance is topped up to this. None, if blank."
      />
      <Check
        name="unboundedRequests"
        label="Allow hosted tools and linked documents. An overrun turns this off."
        initial={unboundedRequests}
      />
    </FormDialog>
  </>
);

export function Organizations() {
  const { search, box } = useSearch("Search by name");
  const create = (
    <FormDialog
      label="New organization"
      verb="Create"
      submit={(values) => call("post", "/v1/orgs", {}, { name: values.text("name") })}
    >
      <Field name="name" label="Name" hint="You will own it, and it begins without credit." />
    </FormDialog>
  );
  return (
    <Section title="Organizations" actions={create}>
      {box}
      <Listing
        path="/v1/operator/orgs"
        params={{ search }}
        empty="No organization matches."
        columns={{
          Name: ({ name, unboundedRequests }) => (
            <>
              {name} {!unboundedRequests && <span className="badge warn">hosted tools off</span>}
            </>
          ),
          Members: ({ members }) => amount(members),
          Workspaces: ({ workspaces }) => amount(workspaces),
          Balance: ({ balance }) => amount(balance),
          "Monthly refill": ({ monthlyRefill }) => (monthlyRefill ? amount(monthlyRefill) : "none"),
        }}
        numeric={["Members", "Workspaces", "Balance", "Monthly refill"]}
        actions={Credit}
      />
    </Section>
  );
}
