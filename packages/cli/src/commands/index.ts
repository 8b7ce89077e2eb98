import { budgetCreate } from "./budget/create.ts";
import { budgetDelete } from "./budget/delete.ts";
import { budgetList } from "./budget/list.ts";
import { budgetSet } from "./budget/set.ts";
import { create } from "./create.ts";
import { creditGrant } from "./credit/grant.ts";
import { creditSet } from "./credit/set.ts";
import { creditShow } from "./credit/show.ts";
import { remove } from "./delete.ts";
import { envList } from "./env/list.ts";
import { envSet } from "./env/set.ts";
import { envUnset } from "./env/unset.ts";
import { exec } from "./exec.ts";
import { list } from "./list.ts";
import { login } from "./login.ts";
import { priceList } from "./price/list.ts";
import { priceMachine } from "./price/machine.ts";
import { priceSet } from "./price/set.ts";
import { priceUnset } from "./price/unset.ts";
import { providerDelete } from "./provider/delete.ts";
import { providerList } from "./provider/list.ts";
import { providerSet } from "./provider/set.ts";
import { start } from "./start.ts";
import { status } from "./status.ts";
import { stop } from "./stop.ts";
import { usage } from "./usage.ts";
import { webhookCreate } from "./webhook/create.ts";
import { webhookDelete } from "./webhook/delete.ts";
import { webhookList } from "./webhook/list.ts";
import { webhookLog } from "./webhook/log.ts";
import { webhookTest } from "./webhook/test.ts";

/** The first words that have commands under them. */
export const groups: Record<string, string> = {
  env: "Write-only variables",
  credit: "The balance",
  budget: "Limits on spending, and alerts",
  webhook: "Where alerts go",
  provider: "Model providers (operator)",
  price: "What models and machines cost",
};

/** In the order of the help. */
export const commands = [
  login,
  create,
  list,
  status,
  start,
  stop,
  remove,
  exec,
  envList,
  envSet,
  envUnset,
  usage,
  creditGrant,
  creditSet,
  creditShow,
  budgetCreate,
  budgetDelete,
  budgetList,
  budgetSet,
  webhookCreate,
  webhookDelete,
  webhookList,
  webhookLog,
  webhookTest,
  providerDelete,
  providerList,
  providerSet,
  priceList,
  priceMachine,
  priceSet,
  priceUnset,
];
