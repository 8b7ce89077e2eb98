import { Dialog } from "radix-ui";
import { type ReactNode, useState } from "react";
import { Button, type ButtonProps } from "./button.tsx";
import { FieldError } from "./faults.ts";
import { Field } from "./fields.tsx";
import { Form, type FormProps } from "./form.tsx";

interface DialogProps<T> extends Omit<FormProps<T>, "verb" | "buttons"> {
  /** The words on the button that opens it. */
  label: string;
  title?: string;
  verb?: string;
  openerTone?: ButtonProps["tone"];
  /** Stays open after success, to show this. */
  outcome?(result: T): ReactNode;
}

export function FormDialog<T>({
  label,
  title = label,
  verb = "Save",
  openerTone,
  why,
  outcome,
  onDone,
  ...form
}: DialogProps<T>) {
  const [isOpen, setOpen] = useState(false);
  const [shown, setShown] = useState<ReactNode>();
  function change(open: boolean) {
    setOpen(open);
    setShown(undefined);
  }
  function finish(result: T) {
    const next = outcome?.(result);
    if (next) setShown(next);
    else change(false);
    onDone?.(result);
  }
  return (
    <Dialog.Root open={isOpen} onOpenChange={change}>
      <Dialog.Trigger asChild>
        <Button tone={openerTone} why={why}>
          {label}
        </Button>
      </Dialog.Trigger>
      <Dialog.Portal>
        <Dialog.Overlay className="overlay">
          {/* A stray click must not throw away what was typed. */}
          <Dialog.Content
            className="dialog"
            aria-describedby={undefined}
            onInteractOutside={(event) => event.preventDefault()}
          >
            <Dialog.Title>{title}</Dialog.Title>
            {shown ? (
              <>
                {shown}
                <div className="row">
                  <Button autoFocus onClick={() => change(false)}>
                    Done
                  </Button>
                </div>
              </>
            ) : (
              <Form
                {...form}
                verb={verb}
                onDone={finish}
                buttons={<Button onClick={() => change(false)}>Cancel</Button>}
              />
            )}
          </Dialog.Content>
        </Dialog.Overlay>
      </Dialog.Portal>
    </Dialog.Root>
  );
}

interface ConfirmProps<T> extends Omit<DialogProps<T>, "submit"> {
  run(): Promise<T>;
  /** What must be typed first, where nothing can bring it back. */
  name?: string;
}

export function Confirm<T>({ run, name, children, ...dialog }: ConfirmProps<T>) {
  return (
    <FormDialog
      verb={dialog.label}
      {...dialog}
      tone="danger"
      submit={async (values) => {
        if (name && values.optional("confirmation") !== name) throw new FieldError("confirmation", `is not ${name}`);
        return run();
      }}
    >
      <p>{children}</p>
      {name && <Field name="confirmation" label={`Type ${name} to confirm`} />}
    </FormDialog>
  );
}
