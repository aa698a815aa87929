// The rows of a patch, as the worker in on-demand/diffs.ts makes them.
import { useEffect, useState } from "preact/hooks";
import type { Answer, Question, Row } from "../../on-demand/diffs";

const waiting = new Map<number, (answer: Answer) => void>();
let worker: Worker | undefined;
let lastId = 0;

/** A page calls this early, so that the worker loads while git is still at work. */
export function startWorker(): Worker {
  if (worker) return worker;
  worker = new Worker("/diffs.js", { type: "module" });
  worker.onmessage = ({ data }: MessageEvent<Answer>) => waiting.get(data.id)?.(data);
  worker.onerror = () => {
    worker = undefined;
    for (const [id, answer] of waiting) answer({ id });
  };
  return worker;
}

/** Gives undefined until the rows are there, and null if they cannot be made. */
export function useRows(path: string, patch: string | null): Row[] | null | undefined {
  const [rows, setRows] = useState<Row[] | null>();
  useEffect(() => {
    if (patch === null) return;
    const id = ++lastId;
    waiting.set(id, (answer) => setRows(answer.rows ?? null));
    startWorker().postMessage({ id, path, patch } satisfies Question);
    return () => waiting.delete(id);
  }, [path, patch]);
  return rows;
}

/** Gives a line as its file has it, without the marks that make hidden characters visible. */
export const textOf = (row: Row) =>
  row.spans
    .map(([text]) => text)
    .join("")
    .replaceAll("␍", "\r")
    .replace(/‹U\+([0-9A-F]{1,4})›/g, (_, code) => String.fromCharCode(Number.parseInt(code, 16)));

/** The indexes of the rows on one line of the page: one, or a left and a right side. */
export type Line = (number | undefined)[];

/** Sets each run of added rows beside the removed rows before it. */
export function sideBySide(rows: Row[]): Line[] {
  const lines: Line[] = [];
  let unpaired: Line[] = [];
  rows.forEach(({ kind }, index) => {
    const partner = kind === "added" && unpaired.shift();
    if (partner) {
      partner[1] = index;
      return;
    }
    const line = {
      note: [index],
      context: [index, index],
      removed: [index, undefined],
      added: [undefined, index],
    }[kind];
    lines.push(line);
    if (kind === "removed") unpaired.push(line);
    if (kind === "context") unpaired = [];
  });
  return lines;
}
