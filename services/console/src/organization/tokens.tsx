import { Link } from "wouter";
import { call } from "../api/call.ts";
import { useOrg } from "../shell/viewer.ts";
import { ShownOnce } from "../ui/copy.tsx";
import { Confirm, FormDialog } from "../ui/dialog.tsx";
import { Check, Field } from "../ui/fields.tsx";
import { Empty, Section } from "../ui/page.tsx";
import { Listing } from "../ui/table.tsx";
import { Time } from "../ui/text.tsx";
import { type Role, RoleField } from "./members.tsx";

export function Tokens() {
  const { orgId, needs } = useOrg();
  const isAdmin = !needs("admin");
  const create = (
    <FormDialog
      label="New token"
      verb="Create"
      submit={(values) =>
        call(
          "post",
          "/v1/orgs/{orgId}/tokens",
          { orgId },
          {
            name: values.text("name"),
            role: values.text<Role>("role"),
            expiresAt: values.expiry("expiresAt"),
            personal: !isAdmin || values.has("personal"),
          },
        )
      }
      outcome={({ token }) => <ShownOnce text={token} what="token" />}
    >
      <Field name="name" label="Name" />
      <RoleField />
      <Field
        name="expiresAt"
        label="Expires in (days)"
        numeric
        hint="If blank, 90 days for a personal token, and never for another."
      />
      {isAdmin && <Check name="personal" label="Personal: it acts as you, and not as a new member" />}
    </FormDialog>
  );
  return (
    <Section title="Tokens" about="For scripts and services. Each is good for this organization only." actions={create}>
      {isAdmin ? (
        <Listing
          path="/v1/orgs/{orgId}/tokens"
          params={{ orgId }}
          empty="There are no tokens."
          columns={{
            Name: ({ name }) => name,
            Kind: ({ personal }) => (personal ? "personal" : "service"),
            Role: ({ role }) => role,
            "Last used": ({ lastUsedAt }) => <Time at={lastUsedAt} />,
            Expires: ({ expiresAt }) => <Time at={expiresAt} />,
          }}
          actions={({ id, name, role }) => (
            <Confirm
              label="Revoke"
              title={`Revoke ${name}`}
              why={needs(role)}
              run={() => call("delete", "/v1/orgs/{orgId}/tokens/{tokenId}", { orgId, tokenId: id })}
            >
              Whatever uses it stops working at once.
            </Confirm>
          )}
        />
      ) : (
        <Empty>
          You can make personal tokens, which are listed in <Link to="/account">your account</Link>.
        </Empty>
      )}
    </Section>
  );
}
