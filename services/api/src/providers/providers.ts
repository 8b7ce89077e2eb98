import {
  Handle,
  ListedPrice,
  ModelPrice,
  PageOf,
  Provider,
  ProviderSettings,
  parseInput,
  wholePage,
} from "@paddock/contract";
import { route } from "../route.ts";

export const providerRoutes = [
  route({
    id: "setProvider",
    method: "put",
    path: "/v1/providers/{name}",
    summary: "Add or change a provider; its key is never shown again",
    access: "operator",
    body: ProviderSettings,
    reply: Provider,
    handle: ({ ops, params, body }) => ops.providers.set(parseInput(Handle, params.name, "name"), body),
  }),
  route({
    id: "listProviders",
    method: "get",
    path: "/v1/providers",
    summary: "List providers",
    access: "operator",
    reply: PageOf(Provider),
    handle: async ({ ops }) => wholePage(await ops.providers.list()),
  }),
  route({
    id: "deleteProvider",
    method: "delete",
    path: "/v1/providers/{name}",
    summary: "Remove a provider",
    access: "operator",
    handle: ({ ops, params }) => ops.providers.delete(params.name),
  }),
  route({
    id: "listPrices",
    method: "get",
    path: "/v1/prices",
    summary: "List every price in force, with its source",
    access: "operator",
    reply: PageOf(ListedPrice),
    handle: async ({ ops }) => wholePage(await ops.providers.prices()),
  }),
  route({
    id: "setPrice",
    method: "put",
    path: "/v1/providers/{name}/prices/{model}",
    summary: "Price a model, or override the catalogue's price",
    access: "operator",
    body: ModelPrice.omit({ id: true }),
    reply: ListedPrice,
    handle: ({ ops, params, body }) =>
      ops.providers.setPrice(params.name, { id: parseInput(ModelPrice.shape.id, params.model, "model"), ...body }),
  }),
  route({
    id: "deletePrice",
    method: "delete",
    path: "/v1/providers/{name}/prices/{model}",
    summary: "Remove a price that the operator set",
    access: "operator",
    handle: ({ ops, params }) => ops.providers.deletePrice(params.name, params.model),
  }),
];
