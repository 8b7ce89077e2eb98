import type { Schemas } from "@paddock/sdk";
import { useState } from "react";
import { call } from "../api/call.ts";
import { useMe, useOrg } from "../shell/viewer.ts";
import { Button } from "../ui/button.tsx";
import { Confirm, FormDialog } from "../ui/dialog.tsx";
import { Field } from "../ui/fields.tsx";
import { Notice, Section } from "../ui/page.tsx";
import { Listing } from "../ui/table.tsx";
import { Names } from "../ui/text.tsx";

type Member = Schemas["Member"];
export type Role = Member["role"];

export function RoleField({ initial = "member" }: { initial?: Role }) {
  const hint = "A viewer runs nothing. A member uses their own workspaces. An admin uses all, and sets the rules.";
  return <Field name="role" label="Role" options={useOrg().grantable} initial={initial} hint={hint} />;
}

function Aftermath({
  name,
  stopped,
  deployKeys,
  serviceTokens,
  byGroup,
  dismiss,
}: Schemas["Removal"] & { name: string; dismiss(): void }) {
  return (
    <Notice tone={deployKeys.length > 0 ? "warn" : "good"} actions={<Button onClick={dismiss}>Dismiss</Button>}>
      <p>
        Removed {name}.{" "}
        {stopped.length > 0 && (
          <>
            Stopped <Names of={stopped} />
          </>
        )}
      </p>
      {deployKeys.length > 0 && <p>They could have copied these deploy keys. Withdraw them at the git host:</p>}
      <ul>
        {deployKeys.map(({ workspaceId, workspaceName, repo, fingerprint }) => (
          <li key={workspaceId}>
            {workspaceName}
            {repo && `, for ${repo}`}: <code>{fingerprint}</code>
          </li>
        ))}
      </ul>
      {serviceTokens.length > 0 && (
        <p>
          They made these service tokens, which still work: <Names of={serviceTokens.map((token) => token.name)} />
        </p>
      )}
      {byGroup && <p>Their group will let them in again. Take them out of it at the identity provider.</p>}
    </Notice>
  );
}

const path = "/v1/orgs/{orgId}/members/{memberId}";

export function Members() {
  const { org, orgId, needs } = useOrg();
  const me = useMe();
  const [removal, setRemoval] = useState<Schemas["Removal"] & { name: string }>();
  const refusal = ({ role }: Member) => needs("admin") || needs(role);
  const remove = async ({ id, name }: Member) =>
    setRemoval({ name, ...(await call("delete", path, { orgId, memberId: id })) });
  return (
    <Section title="Members" about="People join by invitation. Each service token is a member too.">
      {removal && <Aftermath {...removal} dismiss={() => setRemoval(undefined)} />}
      <Listing
        path="/v1/orgs/{orgId}/members"
        params={{ orgId }}
        empty="There are no members."
        columns={{
          Name: ({ id, name }) => (
            <>
              {name} {id === me.id && <span className="badge">you</span>}
            </>
          ),
          Email: ({ email }) => email,
          Kind: ({ kind }) => kind,
          Role: ({ role, byGroup }) => `${role}${byGroup ? ", by group" : ""}`,
        }}
        actions={(member) => (
          <>
            <FormDialog
              label="Change role"
              title={`Change the role of ${member.name}`}
              why={refusal(member)}
              submit={(values) =>
                call("patch", path, { orgId, memberId: member.id }, { role: values.text<Role>("role") })
              }
            >
              <RoleField initial={member.role} />
            </FormDialog>
            {member.id === me.id ? (
              <Confirm
                label="Leave"
                title={`Leave ${org.name}`}
                name={org.name}
                run={() => remove(member).then(() => location.assign("/"))}
              >
                Your workspaces are stopped, and you will need an invitation to come back.
              </Confirm>
            ) : (
              <Confirm
                label="Remove"
                title={`Remove ${member.name}`}
                name={member.name}
                why={refusal(member)}
                run={() => remove(member)}
              >
                Their workspaces are stopped and their tokens revoked.
              </Confirm>
            )}
          </>
        )}
      />
    </Section>
  );
}
