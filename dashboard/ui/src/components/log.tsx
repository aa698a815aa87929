// What a run's agent printed, attempt by attempt.
import { ScrollText } from "lucide-preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { useApi } from "../lib/api";
import type { RunLog } from "../types.gen";
import { LoadFailure } from "./basics";
import { pathOf, type Work } from "./moves";
import { closeDialog, Dialog, openDialog } from "./overlays";

const POLL_MS = 1000;
/** A reader who is this near the end wants to see what comes next. */
const NEAR_END_PIXELS = 40;

function LogDialog({ work }: { work: Work }) {
  const [chosen, setChosen] = useState<number>();
  const loaded = useApi<RunLog>(`${pathOf(work)}/log${chosen ? `?attempt=${chosen}` : ""}`, {
    on: () => false,
    everyMs: POLL_MS,
  });
  const { attempt, attempts = [], text } = loaded.data ?? {};
  const pane = useRef<HTMLPreElement>(null);
  const followsEnd = useRef(true);
  useLayoutEffect(() => {
    if (followsEnd.current) pane.current?.scrollTo(0, pane.current.scrollHeight);
  }, [text]);
  function onScroll({ currentTarget }: Event) {
    const { scrollHeight, scrollTop, clientHeight } = currentTarget as Element;
    followsEnd.current = scrollHeight - scrollTop - clientHeight < NEAR_END_PIXELS;
  }
  const name = `Log of “${work.title}”`;
  return (
    <Dialog name={name} isLight>
      <div class="form log">
        <h2>{name}</h2>
        <LoadFailure loaded={loaded} />
        {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls */}
        <pre ref={pane} class="output" tabIndex={0} onScroll={onScroll}>
          {text === "" ? "The agent has printed nothing yet." : text}
        </pre>
        <footer>
          <span class="actions start">
            {attempts.map((number) => (
              <button
                key={number}
                type="button"
                class="chip"
                aria-pressed={number === attempt}
                onClick={() => setChosen(number)}
              >
                Log {number}
              </button>
            ))}
          </span>
          <button type="button" class="button" onClick={closeDialog}>
            Close
          </button>
        </footer>
      </div>
    </Dialog>
  );
}

export const openLog = (work: Work) => openDialog(<LogDialog work={work} />);

export function LogButton({ work, name = "Log" }: { work: Work; name?: string }) {
  return (
    <button type="button" class="button" onClick={() => openLog(work)}>
      <ScrollText /> {name}
    </button>
  );
}
