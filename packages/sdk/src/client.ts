import createFetchClient, { type Client } from "openapi-fetch";
import type { components, paths } from "./schema.generated.ts";

export type Schemas = components["schemas"];
export type PaddockClient = Client<paths>;

export class ApiError extends Error {
  readonly status: number;
  readonly code: Schemas["Error"]["error"]["code"] | undefined;
  readonly requestId: string | undefined;

  constructor(status: number, error: Partial<Schemas["Error"]["error"]> = {}) {
    super(error.message ?? `The server answered with status ${status}, and not as Paddock would. Check its URL.`);
    this.status = status;
    this.code = error.code;
    this.requestId = error.requestId;
  }
}

export interface ClientSettings {
  url: string;
  /** Left out in a browser that is signed in. */
  token?: string;
  fetch?: (request: Request) => Promise<Response>;
}

export function createClient({ url, token, fetch }: ClientSettings): PaddockClient {
  const client = createFetchClient<paths>({
    baseUrl: url,
    headers: token ? { authorization: `Bearer ${token}` } : {},
    ...(fetch && { fetch }),
  });
  client.use({
    async onResponse({ response }) {
      if (response.ok) return;
      const body = (await response.json().catch(() => undefined)) as Partial<Schemas["Error"]> | undefined;
      throw new ApiError(response.status, body?.error ?? {});
    },
  });
  return client;
}

/** The body of a call's reply. */
export const dataOf = async <T>(call: Promise<{ data?: T }>) => (await call).data as T;

interface Page<T> {
  items: T[];
  nextCursor: string | null;
}

/** Follows a list's cursor to its end, or until there are `most` items. */
export async function allPages<T>(
  fetchPage: (query: { cursor?: string; limit: number }) => Promise<{ data?: Page<T> }>,
  most = Number.POSITIVE_INFINITY,
): Promise<T[]> {
  const items: T[] = [];
  let cursor: string | null = null;
  do {
    const page: Page<T> = await dataOf(
      fetchPage({ limit: Math.min(200, most - items.length), ...(cursor && { cursor }) }),
    );
    items.push(...page.items);
    cursor = page.nextCursor;
  } while (cursor && items.length < most);
  return items;
}
