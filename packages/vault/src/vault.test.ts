import { chmodSync, existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { freshDatabase } from "#test/database.ts";
import { scratch } from "#test/scratch.ts";
import { keyFile, Vault } from "./index.ts";

const { database, admin } = await freshDatabase();
const db = database.system;
const path = join(scratch(), "root.key");
const vault = await Vault.open(db, keyFile(path, { create: true }));
await admin`insert into orgs (id, name) values ('org_a', 'a'), ('org_b', 'b')`;
for (const orgId of ["org_a", "org_b"]) await vault.createDataKey(db, orgId);

test("a value opens in another process, and only in its own place", async () => {
  const sealed = await vault.seal(db, ["org_a", "ws_1", "A"], "sécret");
  const other = await Vault.open(db, keyFile(path, { create: false }));
  expect(await other.unseal(db, ["org_a", "ws_1", "A"], sealed)).toBe("sécret");
  for (const place of [
    ["org_b", "ws_1", "A"],
    ["org_a", "ws_2", "A"],
    ["org_a", "ws_1", "B"],
    ["org_a", "ws_1A"],
  ]) {
    await expect(other.unseal(db, place, sealed)).rejects.toThrow("authenticate");
  }
});

test("a missing, wrong or exposed root key is refused, and nothing is reset", async () => {
  const elsewhere = join(scratch(), "root.key");
  expect(() => keyFile(elsewhere, { create: false })).toThrow("is missing");
  expect(existsSync(elsewhere)).toBe(false);
  await expect(Vault.open(db, keyFile(elsewhere, { create: true }))).rejects.toThrow(
    "is not the root key of this database",
  );
  expect(statSync(elsewhere).mode & 0o777).toBe(0o600);
  chmodSync(elsewhere, 0o644);
  expect(() => keyFile(elsewhere, { create: false })).toThrow("chmod 600");
  expect((await Vault.open(db, keyFile(path, { create: true }))).mac("p", "m")).toEqual(vault.mac("p", "m"));
});
