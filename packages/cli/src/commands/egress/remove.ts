import { listEditor } from "./rules.ts";

export const egressRemove = listEditor("remove", "Take hosts off both lists", ["egress remove demo api.example.com"]);
