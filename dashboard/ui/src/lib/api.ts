import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import type { Failure, LiveEvent } from "../types.gen";
import { isUnwatched, listen, noteStatus, refreshEverything } from "./live";

/** Changes that come faster than this share one request. */
const PAUSE_MS = 80;
const UNWATCHED_POLL_MS = 5000;
/** Nothing announces that an agent's process has died. */
export const LIVENESS_POLL_MS = 15_000;

export class ApiError extends Error {
  constructor(readonly failure: Failure) {
    super(failure.error);
  }
}

export function failureOf(error: unknown): Failure {
  return error instanceof ApiError ? error.failure : { error: String(error), hint: null };
}

/** Says whether the failure is one that ends when the connection is back. */
export function isOutage(failure?: Failure | null): boolean {
  return failure?.kind === "offline" || failure?.kind === "signed-out";
}

export async function request<T>(method: string, path: string, body?: object): Promise<T> {
  const options = body && {
    body: JSON.stringify(body),
    headers: { "content-type": "application/json" },
  };
  const response = await fetch(`/api${path}`, { method, ...options }).catch(() => {
    throw new ApiError({ kind: "offline", error: "the dashboard is not running", hint: null });
  });
  noteStatus(response);
  const data = await response.json();
  if (!response.ok) throw new ApiError(data);
  return data;
}

/** A request that changes something. Even a refusal may mean that the page is out of date. */
export function send<T>(method: string, path: string, body: object = {}): Promise<T> {
  return request<T>(method, path, body).finally(refreshEverything);
}

export interface Follow {
  /** The changes after which to fetch again. */
  on?: (event: LiveEvent) => boolean;
  everyMs?: number;
}

export const ofWork = (event: LiveEvent) => "missionSlug" in event;
export const ofAgents = (event: LiveEvent) =>
  ofWork(event) || event.type === "agent-sessions-updated";
export const ofMission = (slug: string) => (event: LiveEvent) =>
  "missionSlug" in event && event.missionSlug === slug;

export interface Loaded<T> {
  data?: T;
  failure?: Failure;
  /** The path that was last answered. It lags behind one that has just changed. */
  path?: string;
}

/** What `path` holds, kept up to date. The last answer stays until there is a newer one.
 * With no path, nothing is fetched. */
export function useApi<T>(path: string | null, { on = ofWork, everyMs }: Follow = {}): Loaded<T> {
  const [loaded, setLoaded] = useState<Loaded<T>>({});
  const interval = isUnwatched.value ? UNWATCHED_POLL_MS : everyMs;
  // The request goes out before the empty page is painted, and not after.
  useLayoutEffect(() => {
    if (path === null) return;
    const state = { isWanted: true, isBusy: false, isStale: false };
    const load = async () => {
      state.isStale = true;
      if (state.isBusy) return;
      state.isBusy = true;
      while (state.isStale && state.isWanted) {
        state.isStale = false;
        const next = await request<T>("GET", path).then(
          (data) => ({ data, failure: undefined }),
          (error) => ({ failure: failureOf(error) }),
        );
        if (state.isWanted) setLoaded((last) => ({ ...last, ...next, path }));
        await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
      }
      state.isBusy = false;
    };
    const loadIfShown = () => (document.hidden ? undefined : load());
    load();
    const stop = listen((event) => (event.type === "connected" || on(event)) && loadIfShown());
    const timer = interval ? setInterval(loadIfShown, interval) : undefined;
    document.addEventListener("visibilitychange", loadIfShown);
    return () => {
      state.isWanted = false;
      stop();
      clearInterval(timer);
      document.removeEventListener("visibilitychange", loadIfShown);
    };
  }, [path, interval]);
  return loaded;
}

const PREVIEW_PAUSE_MS = 120;

/** What the server makes of `body`, asked again whenever the typing pauses. */
export function usePreview<T>(path: string, body: object): Loaded<T> {
  const [loaded, setLoaded] = useState<Loaded<T>>({});
  useEffect(() => {
    let isWanted = true;
    const ask = () =>
      request<T>("POST", path, body).then(
        (data) => isWanted && setLoaded({ data }),
        (error) => isWanted && setLoaded((last) => ({ ...last, failure: failureOf(error) })),
      );
    const timer = setTimeout(ask, loaded.data || loaded.failure ? PREVIEW_PAUSE_MS : 0);
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [path, JSON.stringify(body)]);
  return loaded;
}
