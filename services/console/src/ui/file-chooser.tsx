import { decodeText } from "@paddock/contract/dotenv";
import { useId, useState } from "react";

const largestBytes = 4 * 1024 * 1024;

async function readText(file: File): Promise<string> {
  if (file.size > largestBytes) throw new Error(`${file.name} is larger than 4 MiB.`);
  const text = decodeText(new Uint8Array(await file.arrayBuffer()));
  if (text === undefined) throw new Error(`${file.name} is not UTF-8 or UTF-16 text. Save it as UTF-8.`);
  return text;
}

/** Reads a text file, however an editor saved it. */
export function FileChooser({ label, onText }: { label: string; onText(text: string, fileName: string): void }) {
  const id = useId();
  const [fault, setFault] = useState<string>();
  // Otherwise choosing the same file again, once it is mended, would be no change.
  function forget(input: HTMLInputElement) {
    input.value = "";
  }
  function choose(file: File | undefined) {
    setFault(undefined);
    if (file)
      readText(file).then(
        (text) => onText(text, file.name),
        (error: Error) => setFault(error.message),
      );
  }
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <input
        id={id}
        type="file"
        onClick={({ currentTarget }) => forget(currentTarget)}
        onChange={({ target }) => choose(target.files?.[0])}
      />
      {fault && (
        <p role="alert" className="fault">
          {fault}
        </p>
      )}
    </div>
  );
}
