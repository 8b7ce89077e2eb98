import { repoPages } from "@paddock/contract/repos";
import { call } from "../api/call.ts";
import { useRead } from "../api/read.ts";
import { Action } from "../ui/button.tsx";
import { Copy } from "../ui/copy.tsx";
import { Confirm } from "../ui/dialog.tsx";
import { Loaded, Section } from "../ui/page.tsx";
import { Facts, Status } from "../ui/text.tsx";
import { useWorkspace } from "./current.ts";

export function RetrySetup() {
  const { workspace, workspaceId, cannotUse } = useWorkspace();
  const step = workspace.setup.find(({ status }) => status === "failed");
  if (!step) return null;
  return (
    <Action
      why={cannotUse || (workspace.status !== "running" && "It is tried again at the next start.")}
      run={() => call("post", "/v1/workspaces/{workspaceId}/setup/retry", { workspaceId })}
    >
      Retry the {step.name === "clone" ? "clone" : `${step.name} command`}
    </Action>
  );
}

function WhereToAdd({ url }: { url: string | undefined }) {
  if (!url) return "The workspace has no repository. Add the key to any that it should reach over SSH.";
  const { host, deployKeys } = repoPages(url);
  return (
    <>
      <p>
        {deployKeys ? (
          <a href={deployKeys} target="_blank" rel="noreferrer">
            The repository's deploy keys on {host}
          </a>
        ) : (
          `Among the repository's deploy keys, on ${host}.`
        )}
      </p>
      {url.startsWith("http") && (
        <p>This repository's address is not an SSH one, so a private clone needs a brokered secret instead.</p>
      )}
    </>
  );
}

export function DeployKey() {
  const { workspace, workspaceId, cannotUse } = useWorkspace();
  const query = useRead("/v1/workspaces/{workspaceId}/deploy-key", { workspaceId });
  const clone = workspace.setup.find(({ name }) => name === "clone");
  const rotate = (
    <Confirm
      label="Rotate"
      title="Rotate the deploy key"
      why={cannotUse}
      done="Rotated the key. Add the new one at the git host."
      run={() => call("post", "/v1/workspaces/{workspaceId}/deploy-key/rotate", { workspaceId })}
    >
      The workspace gets a new key at once. The old one works until you remove it at the git host.
    </Confirm>
  );
  return (
    <Section title="Deploy key" about="This workspace's own SSH key, so that it needs none of yours." actions={rotate}>
      <Loaded query={query}>
        {({ publicKey, fingerprint }) => (
          <Facts
            of={{
              "Public key": <Copy text={publicKey} what="public key" />,
              Fingerprint: <Copy text={fingerprint} what="fingerprint" />,
              "Where to add it": <WhereToAdd url={workspace.repo?.url} />,
              "Write access":
                "Give it only if the agent should push. Any code in the workspace can use this key, so protect the branches that matter.",
              Clone: clone && <Status of={clone.status} />,
            }}
          />
        )}
      </Loaded>
    </Section>
  );
}
