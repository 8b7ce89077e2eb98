import { limits, PaddockError } from "@paddock/contract";

/** Reads a body as text, stopping at the limit whatever its headers say. */
export async function readBody(request: Request, mostBytes: number = limits.apiBodyBytes): Promise<string> {
  const tooLarge = () => new PaddockError("too_large", `The request body is larger than ${mostBytes} bytes.`);
  if (Number(request.headers.get("content-length")) > mostBytes) throw tooLarge();
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  try {
    for await (const chunk of request.body?.values({ preventCancel: true }) ?? []) {
      bytes += chunk.length;
      if (bytes > mostBytes) throw tooLarge();
      chunks.push(chunk);
    }
    return new TextDecoder("utf-8", { fatal: true }).decode(Buffer.concat(chunks));
  } catch (error) {
    throw error instanceof PaddockError
      ? error
      : new PaddockError("invalid_request", "The request body is cut short, or is not UTF-8.");
  }
}

const hasProtoKey = (value: unknown) =>
  typeof value === "object" && value !== null && Object.hasOwn(value, "__proto__");

export function parseJson(text: string): unknown {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    // The parser's own message quotes the body, which may hold a secret.
    const place = /line \d+ column \d+/.exec((error as Error).message)?.[0];
    throw new PaddockError(
      "invalid_request",
      text.trim() ? `The request body is not JSON${place ? ` (${place})` : ""}.` : "The request needs a JSON body.",
    );
  }
  // The schemas would drop such a member without a word.
  if (hasProtoKey(value) || hasProtoKey((value as { env?: unknown } | null)?.env)) {
    throw new PaddockError("invalid_request", 'The name "__proto__" is reserved.');
  }
  return value;
}
