// Unsent text, for every form, dialog and editor. It outlives a reload and a closed tab.
import { type Signal, signal } from "@preact/signals";
import { useLayoutEffect } from "preact/hooks";

const drafts = new Map<string, Signal<unknown>>();
/** The drafts whose fields are on the page now. */
const shown = new Set<Signal<unknown>>();

const storageKey = (key: string) => `draft ${key}`;

function draftAt(key: string): Signal<unknown> {
  const draft =
    drafts.get(key) ?? signal(JSON.parse(localStorage.getItem(storageKey(key)) ?? "null"));
  drafts.set(key, draft);
  return draft;
}

/** Gives the draft that is kept under `key`, and a function that replaces it or, with null, drops it. */
export function useDraft<T>(key: string): [T | null, (next: T | null) => void] {
  const draft = draftAt(key);
  useLayoutEffect(() => {
    shown.add(draft);
    return () => shown.delete(draft);
  }, [draft]);
  function keep(next: T | null) {
    draft.value = next || null;
    try {
      if (next) localStorage.setItem(storageKey(key), JSON.stringify(next));
      else localStorage.removeItem(storageKey(key));
    } catch {
      // It is too large to store. It is still on the page, which asks before it closes.
    }
  }
  return [draft.value as T | null, keep];
}

addEventListener("beforeunload", (event) => {
  if ([...shown].some((draft) => draft.peek())) event.preventDefault();
});
