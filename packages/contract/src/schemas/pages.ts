import { z } from "zod";
import { limits } from "../limits.ts";

export const PageQuery = z.object({
  limit: z.coerce.number().int().min(1).max(limits.pageItems).default(100),
  cursor: z
    .string()
    .regex(/^[\w.-]{1,128}$/, "must be the nextCursor of an earlier page")
    .optional(),
});
export type PageQuery = z.infer<typeof PageQuery>;

/** For lists whose cursor is a sequence number. */
export const NumberedPageQuery = PageQuery.extend({
  cursor: z
    .string()
    .regex(/^\d{1,18}$/, "must be the nextCursor of an earlier page")
    .optional(),
});

export const PageOf = <T extends z.ZodType>(item: T) =>
  z.object({ items: z.array(item), nextCursor: z.string().nullable() });

export interface Page<T> {
  items: T[];
  nextCursor: string | null;
}

/** Makes a page of rows that were fetched with `limit + 1`. */
export function toPage<Row, Item>(
  rows: Row[],
  { limit }: PageQuery,
  cursorOf: (row: Row) => string | bigint,
  toItem: (row: Row) => Item,
): Page<Item> {
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return { items: rows.slice(0, limit).map(toItem), nextCursor: last ? String(cursorOf(last)) : null };
}

export const wholePage = <T>(items: T[]): Page<T> => ({ items, nextCursor: null });
