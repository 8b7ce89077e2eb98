// Brokered secrets, for one workspace or for a whole organization.
import type { Schemas } from "@paddock/sdk";
import type { UseQueryResult } from "@tanstack/react-query";
import type { Body } from "../api/call.ts";
import { Confirm, FormDialog } from "../ui/dialog.tsx";
import { Field, Fields, More } from "../ui/fields.tsx";
import { Loaded, Section } from "../ui/page.tsx";
import { Table } from "../ui/table.tsx";
import { Names, Time } from "../ui/text.tsx";

type Secret = Schemas["Secret"];

interface Keeper {
  owner: Secret["owner"];
  why: string | false;
  set(name: string, settings: Body<"put", "/v1/orgs/{orgId}/secrets/{name}">): Promise<unknown>;
  unset(name: string): Promise<unknown>;
}

const SetSecret = ({ secret, why, set }: Keeper & { secret?: Secret }) => (
  <FormDialog
    label={secret ? "Replace" : "Add a secret"}
    title={secret && `Replace ${secret.name}`}
    why={why}
    blame={secret ? undefined : "name"}
    submit={(values) =>
      set(secret?.name ?? values.text("name"), {
        value: values.text("value"),
        hosts: values.list("hosts") ?? [values.text("hosts")],
        methods: values.list("methods"),
        paths: values.list("paths"),
        expiresAt: values.expiry("expiresAt") ?? secret?.expiresAt,
        gitUsername: values.optional("gitUsername"),
      })
    }
  >
    {!secret && (
      <Field name="name" label="Name" placeholder="GH_TOKEN" hint="A new name reaches a workspace at its next start." />
    )}
    <Field name="value" label="Value" type="password" hint="Every change needs it again, and it is never shown." />
    <Field
      name="hosts"
      label="Hosts"
      initial={secret?.hosts.join(" ")}
      placeholder="api.github.com"
      hint="It is sent only to these. The egress rules must allow them too."
    />
    <More title="Methods, paths and expiry">
      <Fields>
        <Field name="methods" label="Methods" initial={secret?.methods?.join(" ")} hint="Any, if blank." />
        <Field name="paths" label="Paths" initial={secret?.paths?.join(" ")} hint="Any, if blank." />
        <Field
          name="expiresAt"
          label="Expires in (days)"
          numeric
          hint={secret?.expiresAt ? "As before, if blank." : "Never, if blank."}
        />
        <Field
          name="gitUsername"
          label="User name for git"
          initial={secret?.gitUsername}
          placeholder="x-access-token"
        />
      </Fields>
    </More>
  </FormDialog>
);

export function SecretList({ query, ...keeper }: Keeper & { query: UseQueryResult<{ items: Secret[] }> }) {
  const { owner, why, unset } = keeper;
  return (
    <Section
      title="Brokered secrets"
      about={`${owner === "workspace" ? "The" : "Every"} workspace gets a stand-in. The real value is swapped in outside the machine, on the way to the secret's own hosts.`}
      actions={<SetSecret {...keeper} />}
    >
      <Loaded query={query}>
        {({ items }) => (
          <Table
            rows={items}
            empty="There are no secrets. Add a token that agents should use but never see."
            columns={{
              Name: ({ name }) => <code>{name}</code>,
              Hosts: ({ hosts }) => <Names of={hosts} />,
              Limits: ({ methods, paths }) => <Names of={[...(methods ?? []), ...(paths ?? [])]} />,
              Expires: ({ expiresAt }) => <Time at={expiresAt} />,
            }}
            actions={(secret) =>
              secret.owner === owner ? (
                <>
                  <SetSecret {...keeper} secret={secret} />
                  <Confirm label="Revoke" title={`Revoke ${secret.name}`} why={why} run={() => unset(secret.name)}>
                    It stops working at once, also on open connections.
                  </Confirm>
                </>
              ) : (
                <span className="hint">The organization's</span>
              )
            }
          />
        )}
      </Loaded>
    </Section>
  );
}
