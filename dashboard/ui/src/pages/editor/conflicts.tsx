// Merging the user's text with a file that changed meanwhile, and settling what both changed.
import { GitMerge } from "lucide-preact";
import { count } from "../../lib/format";
import type * as Tools from "../../on-demand/editor";

/** The middle mark has words of its own, since a bare row of `=` is also markdown. */
const MARKS = ["<<<<<<< yours", "======= yours above, on disk below", ">>>>>>> on disk"] as const;

export const linesOf = (text: string) => text.split(/\r\n?|\n/);

export function merged(tools: typeof Tools, mine: string, base: string, theirs: string): string {
  const parts = tools.diff3Merge(linesOf(mine), linesOf(base), linesOf(theirs));
  const lines = parts.flatMap(({ ok = [], conflict }) =>
    conflict ? [MARKS[0], ...conflict.a, MARKS[1], ...conflict.b, MARKS[2]] : ok,
  );
  return lines.join("\n");
}

/** Lines that are still to be settled. `sides` is missing for a mark whose fellows were deleted. */
interface Conflict extends Tools.Mark {
  sides?: [mine: string[], theirs: string[]];
}

export function conflictsIn(text: string): Conflict[] {
  const lines = linesOf(text);
  const marks = lines.flatMap((line, at) =>
    MARKS.some((mark) => line.includes(mark)) ? [at] : [],
  );
  const found: Conflict[] = [];
  while (marks.length) {
    const [start = 0, middle = 0, end = 0] = marks;
    const isWhole = [start, middle, end].every((at, index) => lines[at] === MARKS[index]);
    const sides: Conflict["sides"] = isWhole
      ? [lines.slice(start + 1, middle), lines.slice(middle + 1, end)]
      : undefined;
    const message = isWhole
      ? "You and someone else changed these lines"
      : "A conflict's mark is left here";
    found.push({ first: start + 1, last: (isWhole ? end : start) + 1, sides, message });
    marks.splice(0, isWhole ? 3 : 1);
  }
  return found;
}

export function Unsettled({ text, onChange }: { text: string; onChange: (text: string) => void }) {
  const all = conflictsIn(text);
  if (!all[0]) return null;
  const { first, last, sides, message } = all[0];
  const choices = sides
    ? { "Keep mine": sides[0], "Keep theirs": sides[1], "Keep both": sides.flat() }
    : { "Remove the line": [] };
  return (
    <div class="notice tone-failed" role="alert">
      <GitMerge />
      <div class="explanation">
        <p class="strong">{count(all.length, "conflict")} to settle before you can save</p>
        <p class="muted">
          Line {first}: {message}.
        </p>
      </div>
      <div class="actions">
        {Object.entries(choices).map(([name, kept]) => (
          <button
            key={name}
            type="button"
            class="button"
            onClick={() =>
              onChange(
                linesOf(text)
                  .toSpliced(first - 1, last - first + 1, ...kept)
                  .join("\n"),
              )
            }
          >
            {name}
          </button>
        ))}
      </div>
    </div>
  );
}

interface ChangedProps {
  tools: typeof Tools;
  base: string;
  theirs: string;
  onMerge: () => void;
  onDiscard: () => void;
}

export function ChangedOnDisk({ tools, base, theirs, onMerge, onDiscard }: ChangedProps) {
  return (
    <div class="notice conflict tone-blocked" role="alert">
      <GitMerge />
      <div class="explanation">
        <p class="strong">Not saved: the file changed while you were editing</p>
        <p class="muted">Your text is still in the editor. This is what changed on disk:</p>
        {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls */}
        <pre tabIndex={0}>
          {tools.diffPatch(linesOf(base), linesOf(theirs)).map(({ buffer1, buffer2 }) => (
            <span key={buffer1.offset}>
              {buffer1.length > 0 && <del>{buffer1.chunk.map((line) => `− ${line}\n`)}</del>}
              {buffer2.length > 0 && <ins>{buffer2.chunk.map((line) => `+ ${line}\n`)}</ins>}
            </span>
          ))}
        </pre>
        <div class="actions start">
          <button type="button" class="button primary" onClick={onMerge}>
            Merge into my text
          </button>
          <button type="button" class="button" onClick={onDiscard}>
            Discard my text
          </button>
        </div>
      </div>
    </div>
  );
}
