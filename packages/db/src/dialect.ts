import {
  CompiledQuery,
  type DatabaseConnection,
  type Dialect,
  type Driver,
  PostgresAdapter,
  PostgresIntrospector,
  PostgresQueryCompiler,
  type QueryResult,
} from "kysely";
import type { ReservedSql, Sql } from "postgres";

export async function executeOn<R>(
  connection: Pick<Sql, "unsafe">,
  { sql, parameters }: CompiledQuery,
): Promise<QueryResult<R>> {
  // Without parameters the simple protocol is used, which lets a migration hold many statements.
  const result = await connection.unsafe<R[]>(sql, parameters as never[], { prepare: true });
  return { rows: Array.from(result), numAffectedRows: BigInt(result.count ?? 0) };
}

class Connection implements DatabaseConnection {
  readonly reserved: ReservedSql;

  constructor(reserved: ReservedSql) {
    this.reserved = reserved;
  }

  executeQuery<R>(query: CompiledQuery): Promise<QueryResult<R>> {
    return executeOn(this.reserved, query);
  }

  streamQuery(): never {
    throw new Error("Streaming queries are not supported; page by key instead.");
  }
}

function driverFor(pool: Sql): Driver {
  const run = async (connection: DatabaseConnection, statement: string) => {
    await connection.executeQuery(CompiledQuery.raw(statement));
  };
  return {
    init: async () => {},
    acquireConnection: async () => new Connection(await pool.reserve()),
    beginTransaction: (connection, { isolationLevel }) =>
      run(connection, isolationLevel ? `begin isolation level ${isolationLevel}` : "begin"),
    commitTransaction: (connection) => run(connection, "commit"),
    // A rollback fails only on a lost connection, which has rolled back; the first error is the one to report.
    rollbackTransaction: (connection) => run(connection, "rollback").catch(() => {}),
    releaseConnection: async (connection) => (connection as Connection).reserved.release(),
    destroy: () => pool.end({ timeout: 5 }),
  };
}

/** Kysely over postgres 4. The published dialect pins version 3, whose pool hangs after a lost connection. */
export const dialectFor = (pool: Sql): Dialect => ({
  createAdapter: () => new PostgresAdapter(),
  createDriver: () => driverFor(pool),
  createIntrospector: (db) => new PostgresIntrospector(db),
  createQueryCompiler: () => new PostgresQueryCompiler(),
});
