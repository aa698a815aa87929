// The diff under review. It stays as it was shown, until the user asks for the latest.
import { useEffect, useState } from "preact/hooks";
import { ApiError, failureOf, type Loaded, ofMission, request, useApi } from "../../lib/api";
import { param } from "../../lib/router";
import type { Changes } from "../../types.gen";
import { startWorker } from "./rows";

/** Nothing announces a commit, or an edit in a worktree. */
const POLL_MS = 10_000;

export interface Review extends Loaded<Changes> {
  source: string;
  hasMoved: boolean;
  reload: () => void;
  /** Fails if the files are no longer those that are shown. */
  requireUnmoved: () => Promise<void>;
}

/** `path` is that of the assignment or the mission. */
export function useReview(path: string, mission: string): Review {
  const source = `${path}/diff?since=${encodeURIComponent(param("since"))}`;
  const [loads, setLoads] = useState(0);
  const [shown, setShown] = useState<Loaded<Changes>>({});
  useEffect(() => {
    let isWanted = true;
    startWorker();
    request<Changes>("GET", source).then(
      (data) => isWanted && setShown({ data, path: source }),
      (error) => isWanted && setShown({ failure: failureOf(error), path: source }),
    );
    return () => {
      isWanted = false;
    };
  }, [source, loads]);

  // The version is part of the address, so that an answer from before a reload is known as such.
  const summary = shown.data ? `${shown.path}&summary&after=${shown.data.version}` : null;
  const followed = useApi<Changes>(summary, { on: ofMission(mission), everyMs: POLL_MS });
  const latest = followed.path === summary && !followed.failure ? followed.data : undefined;
  const hasMoved = !!latest && latest.version !== shown.data?.version;
  async function requireUnmoved() {
    if (summary && (await request<Changes>("GET", summary)).version !== shown.data?.version) {
      throw new ApiError({
        error: "the work changed after it was shown",
        hint: "look at it again",
      });
    }
  }
  return {
    // Checks and conflicts can change while the files do not.
    data: shown.data && latest && !hasMoved ? { ...latest, files: shown.data.files } : shown.data,
    failure: shown.failure,
    source: shown.path ?? source,
    hasMoved,
    reload: () => setLoads(loads + 1),
    requireUnmoved,
  };
}
