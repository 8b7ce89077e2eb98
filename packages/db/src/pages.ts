import type { Page, PageQuery } from "@paddock/contract";
import { type SelectQueryBuilder, type StringReference, sql } from "kysely";

/** Reads one page of a query, by a unique column that it selects. The cursor is the last row's value in that column. */
export async function readPage<DB, Table extends keyof DB, Row, Item>(
  query: SelectQueryBuilder<DB, Table, Row>,
  [column, order]: [NoInfer<StringReference<DB, Table>>, "asc" | "desc"],
  { cursor, limit }: PageQuery,
  toItem: (row: Row) => Item,
): Promise<Page<Item>> {
  const key = sql.ref(column);
  const rest = cursor ? query.where(key, order === "asc" ? ">" : "<", cursor) : query;
  const rows = (await rest
    .orderBy(key, order)
    .limit(limit + 1)
    .execute()) as Row[];
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  const field = column.replace(/.*\./, "") as keyof Row;
  return { items: rows.slice(0, limit).map(toItem), nextCursor: last ? String(last[field]) : null };
}
