import { store } from "../store.ts";

const latest = store<{ text: string; isFailure: boolean } | undefined>(undefined);

/** Good news goes by itself. A failure stays until it is dismissed. */
export function tell(text: string, isFailure = false): void {
  const toast = { text, isFailure };
  latest.set(toast);
  if (!isFailure) setTimeout(() => latest.get() === toast && latest.set(undefined), 4_000);
}

export function Toasts() {
  const toast = latest.use();
  return (
    <div className="toasts" aria-live="polite">
      {toast && (
        <div className={`notice ${toast.isFailure ? "bad" : "good"}`}>
          <p>{toast.text}</p>
          <button type="button" className="button" onClick={() => latest.set(undefined)}>
            Dismiss
          </button>
        </div>
      )}
    </div>
  );
}
