import { useEffect, useState } from "preact/hooks";
import type { Failure, LiveEvent } from "../types.gen";
import { isUnwatched, listen, refreshEverything } from "./live";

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

export async function request<T>(method: string, path: string, body?: object): Promise<T> {
  const options = body && {
    body: JSON.stringify(body),
    headers: { "content-type": "application/json" },
  };
  const response = await fetch(`/api${path}`, { method, ...options }).catch(() => {
    const hint = "start it again with `syntaur dashboard`";
    throw new ApiError({ error: "the dashboard is not running", hint });
  });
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
}

/** What `path` holds, kept up to date. The last answer stays until there is a newer one. */
export function useApi<T>(path: string, { on = ofWork, everyMs }: Follow = {}): Loaded<T> {
  const [loaded, setLoaded] = useState<Loaded<T>>({});
  const interval = isUnwatched.value ? UNWATCHED_POLL_MS : everyMs;
  useEffect(() => {
    const state = { isWanted: true, isBusy: false, isStale: false };
    async function load() {
      state.isStale = true;
      if (state.isBusy) return;
      state.isBusy = true;
      while (state.isStale && state.isWanted) {
        state.isStale = false;
        const next = await request<T>("GET", path).then(
          (data) => ({ data, failure: undefined }),
          (error) => ({ failure: failureOf(error) }),
        );
        if (state.isWanted) setLoaded((last) => ({ ...last, ...next }));
        await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
      }
      state.isBusy = false;
    }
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
