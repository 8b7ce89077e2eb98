import { readDotenv } from "@paddock/contract/dotenv";
import { useMemo, useRef, useState } from "react";
import { count } from "../format.ts";
import { FieldError } from "../ui/faults.ts";
import { Field } from "../ui/fields.tsx";
import { FileChooser } from "../ui/file-chooser.tsx";
import { Names } from "../ui/text.tsx";
import type { Values } from "../ui/values.ts";

const describe = (faults: { line: number; problem: string }[]) =>
  faults
    .slice(0, 5)
    .map(({ line, problem }) => `Line ${line} ${problem}.`)
    .join(" ");

/** Variables that are pasted or uploaded. The names that were understood are shown before anything is sent. */
export function DotenvField({ existing = [] }: { existing?: string[] }) {
  const box = useRef<HTMLTextAreaElement>(null);
  const [text, setText] = useState("");
  const { variables, faults } = useMemo(() => readDotenv(text), [text]);
  const names = [...variables.keys()];
  const replaced = names.filter((name) => existing.includes(name));
  function append(contents: string) {
    if (!box.current) return;
    box.current.value = text.trim() ? `${text}\n${contents}` : contents;
    setText(box.current.value);
  }
  return (
    <>
      <Field
        name="env"
        label="Variables"
        rows={4}
        ref={box}
        onChange={setText}
        placeholder="NAME=value"
        hint="As in a dotenv file. Once saved, a value is never shown again."
      />
      <FileChooser label="Or upload a dotenv file" onText={append} />
      <div role="status" aria-label="Preview" className="stack">
        {names.length > 0 && (
          <p>
            {count(names.length, "variable")}: <Names of={names} />
          </p>
        )}
        {replaced.length > 0 && (
          <p>
            Replaces <Names of={replaced} />
          </p>
        )}
        {faults.length > 0 && <p className="hint">{describe(faults)}</p>}
      </div>
    </>
  );
}

export function readVariables(values: Values): Record<string, string> {
  const { variables, faults } = readDotenv(values.raw("env"));
  if (faults.length > 0) throw new FieldError("env", describe(faults));
  return Object.fromEntries(variables);
}
