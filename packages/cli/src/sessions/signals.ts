/** Handles signals until the returned function is called. */
export function onSignals(handlers: Partial<Record<NodeJS.Signals | "exit", () => void>>): () => void {
  for (const [name, handler] of Object.entries(handlers)) process.on(name, handler);
  return () => {
    for (const [name, handler] of Object.entries(handlers)) process.off(name, handler);
  };
}
