// The lines of one file. They are drawn a block at a time, as they come near the window.
import { type ComponentChildren, Fragment } from "preact";
import { useMemo } from "preact/hooks";
import { useNear } from "../../lib/hooks";
import type { Row } from "../../on-demand/diffs";
import { type Line, sideBySide } from "./rows";

export const LINE_HEIGHT = 20;
const BLOCK_LINES = 60;
const SIGNS = { added: "+", removed: "−", context: "", note: "" };
const STEPS: Record<string, number> = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 };

interface Props {
  rows: Row[];
  isSplit: boolean;
  onComment: (index: number) => void;
  /** Gives what stands under a row. */
  under: (index: number) => ComponentChildren;
}

function Side({
  row,
  index,
  numbers,
  isStop,
}: {
  row: Row;
  index: number;
  numbers: (number | undefined)[];
  isStop: boolean;
}) {
  const gutter = [...numbers, SIGNS[row.kind]].map((text, at) => (
    <span key={at} data-text={text} />
  ));
  const name = row.newLine ? `line ${row.newLine}` : `removed line ${row.oldLine}`;
  return (
    <div class={`side ${row.kind}`}>
      <button
        type="button"
        class="gutter"
        data-row={index}
        tabIndex={isStop ? 0 : -1}
        aria-label={`Comment on ${name}`}
      >
        {gutter}
      </button>
      <span class="code">
        {row.spans.map(([text, classes], at) =>
          classes ? (
            <span key={at} class={classes}>
              {text}
            </span>
          ) : (
            text
          ),
        )}
      </span>
    </div>
  );
}

function Block({ lines, rows, under }: Props & { lines: Line[] }) {
  const { ref, isNear } = useNear<HTMLDivElement>();
  const drawn = useMemo(() => {
    const draw = (line: Line) =>
      line.map((index, side) => {
        const row = rows[index ?? -1];
        if (!row || index === undefined) return <div key={side} class="side absent" />;
        if (row.kind === "note")
          return (
            <div key={side} class="side note">
              {row.spans[0]?.[0]}
            </div>
          );
        const both = [row.oldLine, row.newLine];
        // A file is one stop for Tab, from which the arrows go on.
        return (
          <Side
            key={side}
            row={row}
            index={index}
            numbers={line.length > 1 ? [both[side]] : both}
            isStop={index === 1}
          />
        );
      });
    return isNear
      ? lines.map((line) => (
          <div key="line" class="line">
            {draw(line)}
          </div>
        ))
      : [];
  }, [lines, isNear]);
  const height = `${lines.length * LINE_HEIGHT}px`;
  return (
    <div
      ref={ref}
      class="block"
      style={{ minHeight: height, containIntrinsicHeight: `auto ${height}` }}
    >
      {drawn.map((line, at) => (
        <Fragment key={at}>
          {line}
          {[...new Set(lines[at])].map((index) => index !== undefined && under(index))}
        </Fragment>
      ))}
    </div>
  );
}

function onKeyDown(event: KeyboardEvent): void {
  const [target, step] = [event.target as HTMLElement, STEPS[event.key]];
  if (!step || !target.dataset.row || event.ctrlKey || event.metaKey) return;
  const all = [...(event.currentTarget as Element).querySelectorAll<HTMLElement>("[data-row]")];
  all[all.indexOf(target) + step]?.focus();
  event.preventDefault();
}

export function Lines(props: Props) {
  const { rows, isSplit, onComment } = props;
  const blocks = useMemo(() => {
    const lines = isSplit ? sideBySide(rows) : rows.map((_, index) => [index]);
    const length = Math.ceil(lines.length / BLOCK_LINES);
    return Array.from({ length }, (_, at) => lines.slice(at * BLOCK_LINES, (at + 1) * BLOCK_LINES));
  }, [rows, isSplit]);
  function onClick(event: Event) {
    const index = (event.target as Element).closest<HTMLElement>("[data-row]")?.dataset.row;
    if (index) onComment(Number(index));
  }
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: it listens for its thousands of buttons
    <div class="lines" onClick={onClick} onKeyDown={onKeyDown}>
      {blocks.map((lines, at) => (
        <Block key={at} {...props} lines={lines} />
      ))}
    </div>
  );
}
