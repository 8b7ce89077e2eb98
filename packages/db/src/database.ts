import type { OrgId } from "@paddock/contract";
import { CamelCasePlugin, CompiledQuery, Kysely, sql, type Transaction } from "kysely";
import postgres, { type Sql } from "postgres";
import { dialectFor, executeOn } from "./dialect.ts";
import type { Tables } from "./tables.ts";

/** A pool or a transaction. */
export type Db = Kysely<Tables>;
export type Tx = Transaction<Tables>;

export interface Executor {
  executeQuery(query: CompiledQuery): Promise<{ rows: unknown[] }>;
}

export function openPool(url: string, max: number, role?: "paddock_tenant" | "paddock_system"): Sql {
  return postgres(url, {
    max,
    idle_timeout: 60,
    connect_timeout: 5,
    queue_timeout: 10,
    backoff: () => 0.2,
    onnotice: () => {},
    types: { bigint: postgres.BigInt },
    connection: {
      application_name: "paddock",
      TimeZone: "UTC",
      ...(role && { role, statement_timeout: 30_000, idle_in_transaction_session_timeout: 60_000 }),
    },
  }) as unknown as Sql;
}

export const kyselyOver = (pool: Sql): Db =>
  new Kysely({ dialect: dialectFor(pool), plugins: [new CamelCasePlugin({ maintainNestedObjectKeys: true })] });

/** Locks that are held across slow work each keep a connection, so they have a pool apart. */
export const lockConnections = 8;

const owners = new WeakMap<Tx, Database>();

/** The database that began a transaction. */
export const databaseOf = (tx: Tx) => owners.get(tx);

export class Database {
  /** Sees every row. For the worker, gateway and router, token look-up and the operator's routes. */
  readonly system: Db;
  readonly #tenant: Db;
  readonly #systemPool: Sql;
  readonly #lockPool: Sql;
  readonly #url: string;
  readonly #lines: Sql[] = [];

  constructor(url: string) {
    this.#url = url;
    this.#systemPool = openPool(url, 8, "paddock_system");
    this.#lockPool = openPool(url, lockConnections + 2, "paddock_system");
    this.system = kyselyOver(this.#systemPool);
    this.#tenant = kyselyOver(openPool(url, 8, "paddock_tenant"));
  }

  asSystem<T>(work: (tx: Tx) => Promise<T>): Promise<T> {
    return this.system.transaction().execute((tx) => {
      owners.set(tx, this);
      return work(tx);
    });
  }

  /** Runs a transaction in which row-level security hides every other organization. */
  asTenant<T>(orgIds: OrgId[], work: (tx: Tx) => Promise<T>): Promise<T> {
    return this.#tenant.transaction().execute(async (tx) => {
      await sql`select set_config('paddock.org_ids', ${orgIds.join(",")}, true)`.execute(tx);
      owners.set(tx, this);
      return work(tx);
    });
  }

  /** A system connection for one kind of frequent statement, which then waits for no pool and finds its plans warm. */
  openLine(): Executor {
    const line = openPool(this.#url, 1, "paddock_system");
    this.#lines.push(line);
    return { executeQuery: (query) => executeOn(line, query) };
  }

  /** Does `work` while no other process holds `name`. If one does, returns undefined at once. */
  async exclusively<T>(name: string, work: () => Promise<T>): Promise<{ result: T } | undefined> {
    const connection = await this.#lockPool.reserve();
    try {
      const [row] = await connection`select pg_try_advisory_lock(hashtextextended(${name}, 0)) as locked`;
      if (!row?.locked) return undefined;
      try {
        return { result: await work() };
      } finally {
        // A lost connection has let go of it already.
        await connection`select pg_advisory_unlock(hashtextextended(${name}, 0))`.catch(() => {});
      }
    } finally {
      connection.release();
    }
  }

  /** `onListening` runs again after each reconnection, when notifications may have been missed. */
  async listen(channel: string, onNotify: (payload: string) => void, onListening: () => void): Promise<void> {
    await this.#systemPool.listen(channel, onNotify, onListening);
  }

  async close(): Promise<void> {
    await Promise.all([
      ...[this.#systemPool, this.#lockPool, ...this.#lines].map((pool) => pool.end({ timeout: 5 })),
      this.#tenant.destroy(),
    ]);
  }
}

/** Waits for, and keeps until the transaction ends, a lock on a name. */
export async function lockName(tx: Tx, name: string): Promise<void> {
  await sql`select pg_advisory_xact_lock(hashtextextended(${name}, 0))`.execute(tx);
}

/** As `lockName`, but any number of transactions may share it. */
export async function shareName(tx: Db, name: string): Promise<void> {
  await sql`select pg_advisory_xact_lock_shared(hashtextextended(${name}, 0))`.execute(tx);
}

/** Postgres's clock decides every deadline and lease, so that replicas need not agree on the time. */
export const now = sql<Date>`now()`;
export const fromNow = (ms: number) => sql<Date>`now() + ${ms}::float8 * interval '1 millisecond'`;

/** Big integers become strings, which Postgres reads back as numbers where asked to. */
const toJson = (value: unknown) =>
  JSON.stringify(value, (_, item) => (typeof item === "bigint" ? item.toString() : item));

export const jsonb = <T>(value: T) => sql<T>`${toJson(value)}::text::jsonb`;

/** Runs SQL that needs no building, in a transaction or on a line. */
export async function runStatement<R>(db: Executor, text: string, parameters: unknown[]): Promise<R[]> {
  return (await db.executeQuery(CompiledQuery.raw(text, parameters))).rows as R[];
}
