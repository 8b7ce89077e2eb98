import { allPages } from "@paddock/sdk";
import { define } from "../../command.ts";
import { type Context, pick } from "../../context.ts";

const allPeople = ({ api }: Context) => allPages((query) => api.GET("/v1/operator/people", { params: { query } }));

export async function findPerson(context: Context, wanted: string) {
  const named = (await allPeople(context)).map(({ id, name, email }) => ({
    id,
    name: email === wanted ? wanted : name,
  }));
  return { path: { person: pick(named, wanted, "person", "See: agent cloud person list").id } };
}

export const personList = define({
  usage: "person list",
  summary: "List everybody who can sign in",
  isDefault: true,
  examples: ["person list"],
  async run(context) {
    context.terminal.table(
      await allPeople(context),
      { name: (p) => p.name, email: (p) => p.email, id: (p) => p.id },
      "None.",
    );
  },
});
