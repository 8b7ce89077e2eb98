import { useRef } from "react";
import { tell } from "./toasts.tsx";

export function Copy({ text, what }: { text: string; what: string }) {
  const shown = useRef<HTMLElement>(null);
  async function copy() {
    try {
      await navigator.clipboard.writeText(text);
      tell(`Copied the ${what}.`);
    } catch {
      // There is no clipboard over plain HTTP, except on loopback.
      if (shown.current) getSelection()?.selectAllChildren(shown.current);
      tell(`The browser would not copy the ${what}. It is selected, so copy it with the keyboard.`, true);
    }
  }
  return (
    <span className="copy">
      <code ref={shown}>{text}</code>
      <button type="button" className="button" aria-label={`Copy the ${what}`} onClick={copy}>
        Copy
      </button>
    </span>
  );
}

/** For a secret that the server gives once. */
export const ShownOnce = ({ text, what }: { text: string; what: string }) => (
  <>
    <p>Copy the {what} now. It will not be shown again.</p>
    <Copy text={text} what={what} />
  </>
);
