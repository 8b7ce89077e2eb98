import type { Schemas } from "@paddock/sdk";
import { useState } from "react";
import { call } from "../api/call.ts";
import { useRead } from "../api/read.ts";
import { count } from "../format.ts";
import { Confirm, FormDialog } from "../ui/dialog.tsx";
import { Check, Field, Fields } from "../ui/fields.tsx";
import { Loaded, Section } from "../ui/page.tsx";
import { Table } from "../ui/table.tsx";
import { Time } from "../ui/text.tsx";
import type { Values } from "../ui/values.ts";

type Provider = Schemas["Provider"];
type Protocol = Provider["protocol"];

const makers: Record<Protocol, string> = {
  anthropic: "https://api.anthropic.com",
  openai: "https://api.openai.com/v1",
};

function ProviderFields({ provider }: { provider?: Provider }) {
  const [protocol, setProtocol] = useState(provider?.protocol ?? "anthropic");
  return (
    <>
      {!provider && (
        <Fields>
          <Field
            name="protocol"
            label="Protocol"
            options={Object.keys(makers)}
            onChange={(value) => setProtocol(value as Protocol)}
          />
          <Field name="name" label="Name" placeholder={protocol} />
        </Fields>
      )}
      <Field
        name="baseUrl"
        label="Base URL"
        initial={provider?.baseUrl}
        placeholder={makers[protocol]}
        hint={`As the provider's own SDK takes it. If blank, ${makers[protocol]}.`}
      />
      <Field name="apiKey" label="API key" type="password" hint="Every change needs it again, and it is never shown." />
      <Check name="isKeyless" label="It needs no key" />
      <Check
        name="catalogue"
        label="Serve the models of this protocol's maker, at their list prices"
        initial={provider?.catalogue ?? true}
      />
    </>
  );
}

function SetProvider({ provider, taken = [] }: { provider?: Provider; taken?: string[] }) {
  function save(values: Values) {
    const protocol = provider?.protocol ?? values.text<Protocol>("protocol");
    const name = provider?.name ?? values.newName(taken, "provider", protocol);
    const catalogue = values.has("catalogue");
    const apiKey = values.has("isKeyless") ? "" : values.text("apiKey");
    return call(
      "put",
      "/v1/providers/{name}",
      { name },
      { protocol, baseUrl: values.optional("baseUrl") ?? makers[protocol], apiKey, catalogue },
    );
  }
  return (
    <FormDialog
      label={provider ? "Change" : "Add a provider"}
      title={provider && `Change ${provider.name}`}
      submit={save}
    >
      <ProviderFields provider={provider} />
    </FormDialog>
  );
}

export function Providers() {
  const query = useRead("/v1/providers", {});
  return (
    <Section
      title="Providers"
      about="Where model calls go. Their keys never enter a workspace."
      actions={<SetProvider taken={query.data?.items.map(({ name }) => name)} />}
    >
      <Loaded query={query}>
        {({ items }) => (
          <Table
            rows={items}
            empty="There is no provider yet, so no agent can run."
            columns={{
              Name: ({ name }) => name,
              Protocol: ({ protocol }) => protocol,
              "Base URL": ({ baseUrl }) => <code>{baseUrl}</code>,
              Prices: ({ catalogue, models }) =>
                [catalogue && "the maker's list", (!catalogue || models.length > 0) && count(models.length, "price")]
                  .filter(Boolean)
                  .join(" and "),
              Changed: ({ updatedAt }) => <Time at={updatedAt} />,
            }}
            actions={(provider) => (
              <>
                <SetProvider provider={provider} />
                <Confirm
                  label="Delete"
                  title={`Delete ${provider.name}`}
                  name={provider.name}
                  run={() => call("delete", "/v1/providers/{name}", { name: provider.name })}
                >
                  Its key and its prices are removed, and calls to its models are refused.
                </Confirm>
              </>
            )}
          />
        )}
      </Loaded>
    </Section>
  );
}
