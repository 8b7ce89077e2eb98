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

export const wholePage = <T>(items: T[]): Page<T> => ({ items, nextCursor: null });
