import { useCallback, useEffect, useState } from "react";
import { Link } from "wouter";
import { useRead } from "../api/read.ts";
import { recall, remember } from "../shell/preferences.ts";
import { useMe, useOrg } from "../shell/viewer.ts";
import { Button } from "../ui/button.tsx";
import { Section } from "../ui/page.tsx";

/** The way from a new installation to a working agent. Each step is ticked by what the server has, not by a click. */
export function Checklist() {
  const { orgId, home } = useOrg();
  const { operator } = useMe();
  const [isHidden, setHidden] = useState(() => recall(`checklist.${orgId}`) === "hidden");
  const reading = { enabled: !isHidden };
  const agents = useRead("/v1/orgs/{orgId}/agents", { orgId }, reading).data?.items;
  const workspaces = useRead("/v1/orgs/{orgId}/workspaces", { orgId, limit: 1 }, reading).data?.items;
  const usage = useRead("/v1/orgs/{orgId}/usage/report", { orgId, groupBy: "model" }, reading).data;
  const balance = useRead("/v1/orgs/{orgId}/balance", { orgId }, reading).data?.balance;
  const workspaceId = workspaces?.[0]?.id ?? "";
  const sessions = useRead(
    "/v1/workspaces/{workspaceId}/sessions",
    { workspaceId, limit: 20 },
    { enabled: !isHidden && workspaceId !== "" },
  ).data?.items;
  const hasCalledModel = usage?.items.some(({ model }) => !model?.startsWith("machine:"));
  const isFinished = hasCalledModel || sessions?.some(({ agent }) => agent);
  const hide = useCallback(() => {
    remember(`checklist.${orgId}`, "hidden");
    setHidden(true);
  }, [orgId]);
  useEffect(() => {
    if (isFinished) hide();
  }, [isFinished, hide]);
  if (isHidden || isFinished || !agents || !workspaces || !usage || !balance || (workspaceId && !sessions)) return null;

  const steps = [
    {
      title: "Add a provider",
      about: "Its key stays on the server, and never enters a workspace.",
      isDone: agents.some(({ model }) => model),
      to: operator && "/operator/providers",
      otherwise: "Ask the operator.",
    },
    ...(Number(balance) > 0
      ? []
      : [
          {
            title: "Get credit",
            about: "Model calls are paid for from the balance.",
            isDone: false,
            to: operator && "/operator/organizations",
            otherwise: "Ask the operator.",
          },
        ]),
    {
      title: "Create a workspace",
      about: "Give it a repository, and say what it may reach.",
      isDone: workspaceId !== "",
      to: `${home}/workspaces/new`,
    },
    {
      title: "Run an agent",
      about: "Give it a task and a budget, and watch it work.",
      isDone: false,
      to: workspaceId && `${home}/workspaces/${workspaceId}/sessions`,
      otherwise: "After the step above.",
    },
  ];
  return (
    <Section title="Get started" actions={<Button onClick={hide}>Hide</Button>}>
      <ol className="checklist">
        {steps.map(({ title, about, isDone, to, otherwise }) => (
          <li key={title} className="heading">
            <div>
              <h3>{to && !isDone ? <Link to={to}>{title}</Link> : title}</h3>
              <p className="hint">
                {about} {!to && !isDone && otherwise}
              </p>
            </div>
            <span className={`badge ${isDone ? "good" : ""}`}>{isDone ? "done" : "to do"}</span>
          </li>
        ))}
      </ol>
    </Section>
  );
}
