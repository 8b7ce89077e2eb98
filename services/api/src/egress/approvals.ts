import { Approval, ApprovalDecision, ApprovalQuery, PageOf } from "@paddock/contract";
import { route } from "../route.ts";

export const approvalRoutes = [
  route({
    id: "listApprovals",
    method: "get",
    path: "/v1/orgs/{orgId}/approvals",
    summary: "List the hosts that workspaces are asking to reach, oldest first",
    access: "viewer",
    query: ApprovalQuery,
    reply: PageOf(Approval),
    handle: ({ ops, params, query }) => ops.approvals.list(params.orgId, query),
  }),
  route({
    id: "decideApproval",
    method: "post",
    path: "/v1/approvals/{approvalId}",
    summary: "Allow or deny one; if the organization's rules ask, only an admin can allow it",
    access: "user",
    body: ApprovalDecision,
    reply: Approval,
    handle: ({ ops, params, body }) => ops.approvals.decide(params.approvalId, body.decision),
  }),
];
