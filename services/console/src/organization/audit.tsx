// An organization's audit log or, without an organization, the installation's.
import type { Schemas } from "@paddock/sdk";
import { useState } from "react";
import { call } from "../api/call.ts";
import { useMembers } from "../api/lists.ts";
import { count, details } from "../format.ts";
import { Action } from "../ui/button.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { download } from "../ui/download.ts";
import { FieldError } from "../ui/faults.ts";
import { Field, Fields, More } from "../ui/fields.tsx";
import { Form } from "../ui/form.tsx";
import { Notice, Section } from "../ui/page.tsx";
import { Listing } from "../ui/table.tsx";
import { Time } from "../ui/text.tsx";
import type { Values } from "../ui/values.ts";

const Verdict = ({ intact, entries, unchained, faults }: Schemas["AuditVerdict"]) => (
  <Notice tone={intact ? "good" : "bad"}>
    <p>
      {intact ? "The log is intact" : "The log has been tampered with"}. Entries checked: {entries}.
    </p>
    {unchained > 0 && <p>It cannot vouch for {count(unchained, "early one")}, from before the log was chained.</p>}
    <ul>
      {faults.map(({ sequence, problem }) => (
        <li key={`${sequence} ${problem}`}>
          Entry {sequence}: {problem}
        </li>
      ))}
    </ul>
  </Notice>
);

function readCheckpoint(values: Values): Schemas["Checkpoint"] | undefined {
  try {
    return values.optional("checkpoint") && JSON.parse(values.raw("checkpoint").trim());
  } catch {
    throw new FieldError("checkpoint", "is not a checkpoint. Paste the whole of the file");
  }
}

const Actor = ({ orgId, id }: { orgId: string; id: string }) => useMembers(orgId).nameOf(id);

export function AuditLog({ orgId }: { orgId?: string }) {
  const base = orgId ? "/v1/orgs/{orgId}" : "/v1/operator";
  const [filter, setFilter] = useState({});
  // The two sets of routes differ only in this parameter, and one that is undefined is not sent.
  const scope = { orgId: orgId as string };

  async function applyFilter(values: Values) {
    const next = Object.fromEntries(
      ["action", "actor", "target", "from", "to"].map((name) => [name, values.optional(name)]),
    );
    // Tried first, so that a mistake appears beside its field.
    await call("get", `${base}/audit`, { ...scope, ...next, limit: 1 });
    setFilter(next);
  }
  async function saveCheckpoint() {
    const checkpoint = await call("post", `${base}/audit/checkpoints`, scope);
    download(`checkpoint-${checkpoint.sequence}.json`, `${JSON.stringify(checkpoint, null, 2)}\n`);
  }
  const actions = (
    <>
      <Action run={saveCheckpoint}>Save a checkpoint</Action>
      <FormDialog
        label="Verify"
        title="Verify the audit log"
        verb="Verify"
        blame="checkpoint"
        submit={(values) => call("post", `${base}/audit/verify`, scope, { checkpoint: readCheckpoint(values) })}
        outcome={Verdict}
      >
        <p>This finds an entry that was edited, removed or moved.</p>
        <Field
          name="checkpoint"
          label="A checkpoint"
          rows={4}
          hint="Optional. With one that you saved earlier, it also finds a tail that was cut off."
        />
      </FormDialog>
    </>
  );
  return (
    <Section
      title="Audit log"
      about="Who did what, when and from where. Each entry is chained to the one before."
      actions={actions}
    >
      <More title="Filter">
        <Form verb="Apply" submit={applyFilter}>
          <Fields>
            <Field name="action" label="Action" placeholder="workspace.*" />
            <Field name="actor" label="Actor's id" />
            <Field name="target" label="Target" />
            <Field name="from" label="From" type="date" />
            <Field name="to" label="To" type="date" />
          </Fields>
        </Form>
      </More>
      <Listing
        path={`${base}/audit`}
        params={{ ...scope, ...filter }}
        keyOf={({ sequence }) => sequence}
        empty="No entry matches."
        columns={{
          Entry: ({ sequence }) => sequence,
          Action: ({ action }) => <code>{action}</code>,
          Actor: ({ actor, address }) => (
            <>
              <span title={actor}>{orgId ? <Actor orgId={orgId} id={actor} /> : <code>{actor}</code>}</span>
              <p className="hint">{address}</p>
            </>
          ),
          Target: (entry) => (
            <>
              <code>{entry.target}</code>
              <p className="hint">{details(entry.details)}</p>
            </>
          ),
          When: ({ at }) => <Time at={at} />,
        }}
        numeric={["Entry"]}
      />
    </Section>
  );
}
