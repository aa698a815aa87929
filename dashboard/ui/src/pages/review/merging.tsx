// Merging what is shown through the queue, with its progress and whatever stands in its way.
import { GitCommitHorizontal, Hourglass, TriangleAlert } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { ActionButton, Alert, Notice, type Parent } from "../../components/basics";
import { tell, warn } from "../../components/overlays";
import { send } from "../../lib/api";
import { capitalise, shortCommit } from "../../lib/format";
import { useAction } from "../../lib/hooks";
import { listen } from "../../lib/live";
import type { MergeOutcome, Obstacle } from "../../types.gen";
import type { Review } from "./changes";

/** `path` is that of the assignment or the mission. */
export function useMerging(path: string, review: Review, onLanded?: () => void) {
  const { run, isBusy, failure } = useAction();
  const [steps, setSteps] = useState<string[]>([]);
  const [setback, setSetback] = useState<{ obstacle: Obstacle; version?: string }>();
  const version = review.data?.version;
  useEffect(
    () =>
      listen((event) => {
        if (event.type !== "progress" || event.request !== `${path}/merge`) return;
        // An indented line is the latest output of the step above it.
        setSteps((last) =>
          event.text.startsWith(" ") ? [last[0] ?? "", event.text] : [event.text],
        );
      }),
    [path],
  );
  async function merge(body: object) {
    setSteps(["Merging…"]);
    setSetback(undefined);
    const outcome = await send<MergeOutcome>("POST", `${path}/merge`, body).finally(() =>
      setSteps([]),
    );
    if (outcome.type === "setback") return setSetback({ obstacle: outcome.obstacle, version });
    const { into, commit, remarks } = outcome;
    const message = commit
      ? `Merged into ${into}, as ${shortCommit(commit)}`
      : `${into} has all of it already`;
    if (remarks.length) warn({ error: message, hint: remarks.join("\n") });
    else tell(message);
    onLanded?.();
  }
  const met = setback?.version === version ? setback?.obstacle : undefined;
  return {
    run,
    isBusy,
    failure,
    merge,
    steps: isBusy ? steps : [],
    obstacle: met ?? review.data?.conflict,
  };
}

/** `children` are the ways out of the obstacle. Without `isOpen`, there is no merge to obstruct. */
export function MergeNotices({
  review,
  merging,
  isOpen,
  children,
}: Parent & { review: Review; merging: ReturnType<typeof useMerging>; isOpen: boolean }) {
  const { steps, obstacle, failure } = merging;
  const [step, output] = steps;
  return (
    <div class="merge-notices" role="status">
      {review.hasMoved && !step && (
        <Notice tone="blocked" icon={GitCommitHorizontal}>
          <p class="explanation">
            <b>The work has moved on</b> since these changes were shown.
          </p>
          <ActionButton name="Show the latest" act={review.reload} />
        </Notice>
      )}
      {step && (
        <Notice tone="in_progress" icon={Hourglass}>
          <div class="explanation">
            <p>{step}</p>
            {output && <p class="mono muted clip">{output}</p>}
          </div>
        </Notice>
      )}
      {isOpen && obstacle && !step && !review.hasMoved && (
        <Notice tone="failed" icon={TriangleAlert}>
          <div class="explanation">
            <p>
              <b>It cannot be merged.</b> {capitalise(obstacle.summary)}.
            </p>
            {obstacle.cause.type === "failedCheck" && (
              // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls
              <pre class="output" tabIndex={0}>
                {obstacle.cause.output}
              </pre>
            )}
          </div>
          <div class="actions">{children}</div>
        </Notice>
      )}
      <Alert failure={failure} />
    </div>
  );
}
