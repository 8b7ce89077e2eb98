import { Tooltip } from "radix-ui";
import { type ComponentProps, useState } from "react";
import { refresh } from "../api/read.ts";
import { tell } from "./toasts.tsx";

export interface ButtonProps extends ComponentProps<"button"> {
  tone?: "primary" | "danger";
  /** Why it cannot be used. It can still be focused, so that the reason can be read. */
  why?: string | false | null;
  busy?: boolean;
}

export function Button({ tone, why, busy, onClick, ...rest }: ButtonProps) {
  const [isOpen, setOpen] = useState(false);
  return (
    <Tooltip.Root open={isOpen && Boolean(why)} onOpenChange={setOpen}>
      <Tooltip.Trigger asChild>
        <button
          type="button"
          {...rest}
          className={`button ${tone ?? ""}`}
          aria-disabled={Boolean(why || busy)}
          onClick={(event) => {
            if (!why && !busy) return onClick?.(event);
            event.preventDefault();
            // A finger cannot hover.
            setOpen(true);
          }}
        />
      </Tooltip.Trigger>
      <Tooltip.Portal>
        <Tooltip.Content className="tooltip" sideOffset={6} collisionPadding={8}>
          {why}
        </Tooltip.Content>
      </Tooltip.Portal>
    </Tooltip.Root>
  );
}

/** A button that makes one change. */
export function Action({ run, done, ...rest }: ButtonProps & { run(): Promise<unknown>; done?: string }) {
  const [busy, setBusy] = useState(false);
  async function perform() {
    setBusy(true);
    await run().then(
      () => done && tell(done),
      (error: Error) => tell(error.message, true),
    );
    await refresh();
    setBusy(false);
  }
  return <Button {...rest} busy={busy} onClick={perform} />;
}
