import { createHmac, hkdfSync, randomBytes } from "node:crypto";
import type { OrgId, Scope } from "@paddock/contract";
import type { Db } from "@paddock/db";
import { LRUCache } from "lru-cache";
import { decrypt, encrypt } from "./cipher.ts";
import type { RootKey } from "./root-key.ts";

/** Where a secret is kept: its owner, then whatever tells it apart, such as a workspace and a name. */
export type Place = [Scope, ...string[]];

const readInstallation = (db: Db) => db.selectFrom("installation").selectAll().executeTakeFirst();

export const installationIdOf = async (db: Db) => (await readInstallation(db))?.id;

export class Vault {
  readonly installationId: string;
  readonly #rootKey: RootKey;
  readonly #installationKey: Buffer;
  readonly #dataKeys = new LRUCache<OrgId, Buffer>({ max: 1000, ttl: 300_000 });

  private constructor(installationId: string, rootKey: RootKey, installationKey: Buffer) {
    this.installationId = installationId;
    this.#rootKey = rootKey;
    this.#installationKey = installationKey;
  }

  /** Makes the installation's own key on first use. Afterwards, a root key that cannot unwrap it is refused. */
  static async open(db: Db, rootKey: RootKey): Promise<Vault> {
    const installation = await readInstallation(db);
    if (!installation) {
      const wrappedKey = await rootKey.wrap(randomBytes(32), "installation");
      await db
        .insertInto("installation")
        .values({ id: randomBytes(8).toString("hex"), wrappedKey })
        .onConflict((conflict) => conflict.doNothing())
        .execute();
      return Vault.open(db, rootKey);
    }
    const key = await rootKey.unwrap(installation.wrappedKey, "installation").catch((cause) => {
      throw new Error(
        `${rootKey.description} is not the root key of this database. Restore the right one from a backup.`,
        { cause },
      );
    });
    return new Vault(installation.id, rootKey, key);
  }

  async createDataKey(tx: Db, orgId: OrgId): Promise<void> {
    const wrappedKey = await this.#rootKey.wrap(randomBytes(32), orgId);
    await tx.insertInto("dataKeys").values({ orgId, wrappedKey }).execute();
  }

  async seal(db: Db, place: Place, plaintext: string): Promise<Buffer> {
    return encrypt(await this.#keyOf(db, place[0]), Buffer.from(plaintext), place);
  }

  async unseal(db: Db, place: Place, sealed: Buffer): Promise<string> {
    return decrypt(await this.#keyOf(db, place[0]), sealed, place).toString();
  }

  /** A keyed hash, the same on every replica. Each purpose has its own key. */
  mac(purpose: string, message: string | Uint8Array): Buffer {
    return createHmac("sha256", this.#derive(`mac ${purpose}`))
      .update(message)
      .digest();
  }

  #derive(purpose: string): Buffer {
    return Buffer.from(hkdfSync("sha256", this.#installationKey, "", purpose, 32));
  }

  async #keyOf(db: Db, scope: Scope): Promise<Buffer> {
    if (scope === "installation") return this.#derive("seal");
    const cached = this.#dataKeys.get(scope);
    if (cached) return cached;
    const row = await db
      .selectFrom("dataKeys")
      .select("wrappedKey")
      .where("orgId", "=", scope)
      .executeTakeFirstOrThrow();
    const key = await this.#rootKey.unwrap(row.wrappedKey, scope);
    this.#dataKeys.set(scope, key);
    return key;
  }
}
