import { expect, test } from "vitest";
import { openApiDocument } from "./document.ts";

test("a named schema that may be null is a choice of the two", () => {
  expect(openApiDocument().components.schemas.Policy.properties.egress).toEqual({
    anyOf: [{ $ref: "#/components/schemas/Egress" }, { type: "null" }],
  });
});
