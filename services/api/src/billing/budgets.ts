import { Budget, BudgetChange, NewBudget, PageOf, PageQuery } from "@paddock/contract";
import { route } from "../route.ts";

export const budgetRoutes = [
  route({
    id: "createBudget",
    method: "post",
    path: "/v1/orgs/{orgId}/budgets",
    summary: "Create a budget, which counts what its period has spent already",
    access: "admin",
    body: NewBudget,
    status: 201,
    reply: Budget,
    handle: ({ ops, params, body }) => ops.budgets.create(params.orgId, body),
  }),
  route({
    id: "listBudgets",
    method: "get",
    path: "/v1/orgs/{orgId}/budgets",
    summary: "List budgets with this period's spending",
    access: "viewer",
    query: PageQuery,
    reply: PageOf(Budget),
    handle: ({ ops, params, query }) => ops.budgets.list(params.orgId, query),
  }),
  route({
    id: "getBudget",
    method: "get",
    path: "/v1/budgets/{budgetId}",
    summary: "Get a budget",
    access: "viewer",
    reply: Budget,
    handle: ({ ops, params }) => ops.budgets.get(params.budgetId),
  }),
  route({
    id: "changeBudget",
    method: "patch",
    path: "/v1/budgets/{budgetId}",
    summary: "Change a budget, for later holds",
    access: "admin",
    body: BudgetChange,
    reply: Budget,
    handle: ({ ops, params, body }) => ops.budgets.change(params.budgetId, body),
  }),
  route({
    id: "deleteBudget",
    method: "delete",
    path: "/v1/budgets/{budgetId}",
    summary: "Delete a budget",
    access: "admin",
    handle: ({ ops, params }) => ops.budgets.delete(params.budgetId),
  }),
];
