import { useEffect, useRef, useState } from "preact/hooks";
import type { Failure } from "../types.gen";
import { failureOf, isOutage } from "./api";
import { isOffline, listen } from "./live";

export function useTitle(title: string | undefined): void {
  useEffect(() => {
    document.title = title ? `${title} · Syntaur` : "Syntaur";
  }, [title]);
}

/** Runs a form's action, one at a time, and keeps what went wrong. */
export function useAction() {
  const [isBusy, setBusy] = useState(false);
  const [failure, setFailure] = useState<Failure>();
  useEffect(() => {
    if (!isOffline.value) setFailure((last) => (isOutage(last) ? undefined : last));
  }, [isOffline.value]);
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

/** Fetches a bundle of src/on-demand, and tries again whenever the server may be back. */
export function useModule<T>(load: () => Promise<T>): T | undefined {
  const [loaded, setLoaded] = useState<T>();
  useEffect(() => {
    const attempt = () => load().then(setLoaded, () => {});
    attempt();
    return listen((event) => event.type === "connected" && attempt());
  }, []);
  return loaded;
}

/** How far outside the window something may be, and count as near. */
const NEAR = "1500px 0px";

/** Says whether the element has ever come near the window, so that it is worth drawing. */
export function useNear<T extends Element>() {
  const ref = useRef<T>(null);
  const [isNear, setNear] = useState(false);
  useEffect(() => {
    if (isNear || !ref.current) return;
    const watcher = new IntersectionObserver(
      (entries) => entries.some((entry) => entry.isIntersecting) && setNear(true),
      { root: document.getElementById("main"), rootMargin: NEAR },
    );
    watcher.observe(ref.current);
    return () => watcher.disconnect();
  }, [isNear]);
  return { ref, isNear };
}
