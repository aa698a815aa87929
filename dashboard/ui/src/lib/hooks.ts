import { useEffect, useState } from "preact/hooks";
import type { Failure } from "../types.gen";
import { failureOf } from "./api";

export function useTitle(title: string | undefined): void {
  useEffect(() => {
    document.title = title ? `${title} · Syntaur` : "Syntaur";
  }, [title]);
}

/** Unsent text. It outlives a reload, and a visit to another page. */
export function useDraft<T>(key: string): [T | null, (draft: T | null) => void] {
  const [draft, setDraft] = useState<T | null>(() =>
    JSON.parse(sessionStorage.getItem(key) ?? "null"),
  );
  function keep(next: T | null) {
    setDraft(next);
    try {
      if (next) sessionStorage.setItem(key, JSON.stringify(next));
      else sessionStorage.removeItem(key);
    } catch {
      // Too large to store; it is still on the page.
    }
  }
  return [draft, keep];
}

/** Runs a form's action, one at a time, and keeps what went wrong. */
export function useAction() {
  const [isBusy, setBusy] = useState(false);
  const [failure, setFailure] = useState<Failure>();
  async function run(action: () => Promise<unknown>) {
    if (isBusy) return;
    setBusy(true);
    setFailure(undefined);
    await action().catch((error) => setFailure(failureOf(error)));
    setBusy(false);
  }
  return { run, isBusy, failure, clear: () => setFailure(undefined) };
}

/** For `onKeyDown` in a form: Ctrl-Enter or ⌘-Enter submits it. */
export function submitOnModEnter(event: KeyboardEvent): void {
  if (event.key === "Enter" && (event.metaKey || event.ctrlKey)) {
    event.preventDefault();
    (event.target as Element).closest("form")?.requestSubmit();
  }
}

export function isTyping(event: KeyboardEvent): boolean {
  return !!(event.target as Element).closest(
    "input:not([type=checkbox]), textarea, select, dialog",
  );
}
