import { useEffect, useState } from "react";
import { useSearchParams } from "wouter";

const pauseMs = 200;

/** A search box whose text is kept in the address, once the typing pauses. */
export function useSearch(label: string) {
  const [params, setParams] = useSearchParams();
  const search = params.get("search") ?? "";
  const [draft, setDraft] = useState<string>();
  useEffect(() => {
    if (draft === undefined) return;
    const timer = setTimeout(() => {
      setParams(draft ? { search: draft } : {}, { replace: true });
      setDraft(undefined);
    }, pauseMs);
    return () => clearTimeout(timer);
  }, [draft, setParams]);
  const box = (
    <input
      type="search"
      aria-label={label}
      placeholder={label}
      maxLength={200}
      value={draft ?? search}
      onChange={({ target }) => setDraft(target.value)}
    />
  );
  return { search: search.replace(/\p{Cc}/gu, " ").trim() || undefined, box };
}
