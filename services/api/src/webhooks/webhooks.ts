import { Delivery, IssuedWebhook, NewWebhook, NumberedPageQuery, PageOf, Webhook, wholePage } from "@paddock/contract";
import { route } from "../route.ts";

export const webhookRoutes = [
  route({
    id: "createWebhook",
    method: "post",
    path: "/v1/orgs/{orgId}/webhooks",
    summary: "Send events to a signed webhook, a Slack-style one, or an email address",
    access: "admin",
    body: NewWebhook,
    status: 201,
    reply: IssuedWebhook,
    handle: ({ ops, params, body }) => ops.webhooks.create(params.orgId, body),
  }),
  route({
    id: "listWebhooks",
    method: "get",
    path: "/v1/orgs/{orgId}/webhooks",
    summary: "List webhooks",
    access: "admin",
    reply: PageOf(Webhook),
    handle: async ({ ops, params }) => wholePage(await ops.webhooks.list(params.orgId)),
  }),
  route({
    id: "deleteWebhook",
    method: "delete",
    path: "/v1/webhooks/{webhookId}",
    summary: "Delete a webhook",
    access: "admin",
    handle: ({ ops, params }) => ops.webhooks.delete(params.webhookId),
  }),
  route({
    id: "testWebhook",
    method: "post",
    path: "/v1/webhooks/{webhookId}/test",
    summary: "Send a test event",
    access: "admin",
    status: 202,
    reply: Delivery,
    handle: ({ ops, params }) => ops.webhooks.test(params.webhookId),
  }),
  route({
    id: "listDeliveries",
    method: "get",
    path: "/v1/webhooks/{webhookId}/deliveries",
    summary: "List deliveries, newest first",
    access: "admin",
    query: NumberedPageQuery,
    reply: PageOf(Delivery),
    handle: ({ ops, params, query }) => ops.webhooks.deliveries(params.webhookId, query),
  }),
];
