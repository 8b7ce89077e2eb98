import { type ReactNode, type Ref, use, useId } from "react";
import { Faults } from "./form.tsx";

interface FieldProps {
  name: string;
  label: string;
  hint?: ReactNode;
  initial?: string | number | null;
  placeholder?: string;
  /** Makes it a choice: values, each with a label if it needs one. */
  options?: readonly (string | [value: string, label: string])[];
  /** Makes it a box of several lines. */
  rows?: number;
  type?: "password" | "date";
  numeric?: boolean;
  readOnly?: boolean;
  onChange?(value: string): void;
  ref?: Ref<HTMLTextAreaElement>;
}

export function Field({
  name,
  label,
  hint,
  initial,
  options,
  rows,
  type,
  numeric,
  onChange,
  ref,
  ...rest
}: FieldProps) {
  const id = useId();
  const fault = use(Faults).get(name);
  const shared = {
    id,
    name,
    defaultValue: initial ?? undefined,
    "aria-invalid": Boolean(fault),
    "aria-describedby": `${id}-notes`,
    onChange: (event: { target: { value: string } }) => onChange?.(event.target.value),
  };
  // A spelling checker may send what is typed elsewhere, and much of it here is secret.
  const typed = { ...shared, ...rest, spellCheck: false, autoCapitalize: "off", autoComplete: "off" };
  const choices = options?.map((option) => (typeof option === "string" ? [option, option] : option));
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {choices ? (
        <select {...shared}>
          {choices.map(([value, text]) => (
            <option key={value} value={value}>
              {text}
            </option>
          ))}
        </select>
      ) : rows ? (
        <textarea {...typed} rows={rows} ref={ref} />
      ) : (
        <input {...typed} type={type} inputMode={numeric ? "decimal" : undefined} />
      )}
      <div id={`${id}-notes`}>
        {fault && (
          <p role="alert" className="fault">
            {fault}
          </p>
        )}
        {!fault && hint && <p className="hint">{hint}</p>}
      </div>
    </div>
  );
}

export function Check({ name, label, initial }: { name: string; label: string; initial?: boolean | null }) {
  const fault = use(Faults).get(name);
  return (
    <div>
      <label className="check">
        <input type="checkbox" name={name} defaultChecked={initial ?? false} aria-invalid={Boolean(fault)} /> {label}
      </label>
      {fault && (
        <p role="alert" className="fault">
          {fault}
        </p>
      )}
    </div>
  );
}

/** Fields side by side, where there is room. */
export const Fields = ({ title, children }: { title?: string; children: ReactNode }) => (
  <fieldset>
    {title && <legend>{title}</legend>}
    <div className="fields">{children}</div>
  </fieldset>
);

export const More = ({ title, children }: { title: string; children: ReactNode }) => (
  <details>
    <summary>{title}</summary>
    <div className="stack">{children}</div>
  </details>
);
