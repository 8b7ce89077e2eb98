import { once } from "node:events";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";

export interface Service {
  stop(): Promise<void>;
}

export interface ListeningService extends Service {
  url: string;
}

/** Listens on loopback and returns the URL. Port 0 picks a free one. */
export async function listen(server: Server, port: number): Promise<string> {
  // Longer than clients keep an idle connection, so that they never reuse one that is being closed.
  server.keepAliveTimeout = 75_000;
  try {
    await once(server.listen({ port, host: "127.0.0.1", backlog: 4096 }), "listening");
  } catch (cause) {
    const { code } = cause as NodeJS.ErrnoException;
    const problem = code === "EADDRINUSE" ? "is in use" : `cannot be opened (${code})`;
    throw new Error(`Port ${port} ${problem}. Choose another with --port, or --port 0 for any free one.`, { cause });
  }
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** Stops listening, gives requests under way some time to finish, then cuts them. */
export async function drain(server: Server, graceMs: number): Promise<void> {
  const idle = setInterval(() => server.closeIdleConnections(), 20);
  const deadline = setTimeout(() => server.closeAllConnections(), graceMs);
  await new Promise((resolve) => server.close(resolve));
  clearInterval(idle);
  clearTimeout(deadline);
}
