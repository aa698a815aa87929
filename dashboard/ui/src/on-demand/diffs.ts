// A worker that turns a patch into coloured rows, so that the page never waits for a grammar.
import { diffWordsWithSpace, parsePatch } from "diff";
import { common, createLowlight } from "lowlight";

/** A run of text, with the classes that colour it. */
export type Span = [text: string, classes: string];

export interface Row {
  /** A `note` is the head of a hunk, or git's remark on a missing newline. */
  kind: "context" | "added" | "removed" | "note";
  oldLine?: number;
  newLine?: number;
  spans: Span[];
}

export interface Question {
  id: number;
  path: string;
  patch: string;
}

export interface Answer {
  id: number;
  /** This is missing if the patch could not be read. */
  rows?: Row[];
}

/** Longer lines are minified code or data, on which grammars and word diffs are slow. */
const LONGEST_COLOURED_LINE = 1000;
/** Two lines with less in common are a rewrite, where marking words would only add noise. */
const LEAST_SHARED = 0.35;
/** These characters can make code read as something that it is not. */
const HIDDEN = /[\u200b\u202a-\u202e\u2066-\u2069]/g;
const KINDS: Record<string, Row["kind"]> = { "+": "added", "-": "removed", "\\": "note" };
const LANGUAGES: Record<string, string> = { htm: "xml", vue: "xml", svelte: "xml", lock: "ini" };

const lowlight = createLowlight(common);
type Tree = ReturnType<typeof lowlight.highlight>["children"];

const textOf = (row: Row) => row.spans.map(([text]) => text).join("");

function languageOf(path: string): string | undefined {
  const ending = path.toLowerCase().split(/[./]/).at(-1) ?? "";
  const name = Object.hasOwn(LANGUAGES, ending) ? LANGUAGES[ending] : ending;
  return name && lowlight.registered(name) ? name : undefined;
}

function leaves(tree: Tree, classes = ""): Span[] {
  return tree.flatMap((node): Span[] => {
    if (node.type === "text") return [[node.value, classes]];
    if (node.type !== "element") return [];
    return leaves(node.children, [node.properties.className].flat().join(" "));
  });
}

/** The rows are one side of a hunk, which is coloured whole since strings and comments span lines. */
function colour(rows: Row[], language: string): void {
  const texts = rows.map(textOf);
  if (texts.some((text) => text.length > LONGEST_COLOURED_LINE)) return;
  const lines: Span[][] = [[]];
  for (const [text, classes] of leaves(lowlight.highlight(language, texts.join("\n")).children)) {
    text.split("\n").forEach((part, at) => {
      if (at > 0) lines.push([]);
      if (part) lines.at(-1)?.push([part, classes]);
    });
  }
  rows.forEach((row, at) => {
    row.spans = lines[at] ?? row.spans;
  });
}

function markRange(spans: Span[], from: number, to: number): Span[] {
  let offset = 0;
  return spans.flatMap(([text, classes]) => {
    const [start, end] = [Math.max(from - offset, 0), Math.max(to - offset, 0)];
    offset += text.length;
    const parts: Span[] = [
      [text.slice(0, start), classes],
      [text.slice(start, end), `${classes} word`],
      [text.slice(end), classes],
    ];
    return parts.filter(([part]) => part);
  });
}

function markWords(removed: Row, added: Row): void {
  const [old, text] = [textOf(removed), textOf(added)];
  const longest = Math.max(old.length, text.length);
  if (longest > LONGEST_COLOURED_LINE) return;
  const parts = diffWordsWithSpace(old, text);
  const shared = parts.filter((part) => !part.added && !part.removed).map((part) => part.value);
  if (shared.join("").length < LEAST_SHARED * longest) return;
  for (const [row, other] of [
    [removed, "added"],
    [added, "removed"],
  ] as const) {
    let offset = 0;
    for (const part of parts.filter((part) => !part[other])) {
      const end = offset + part.value.length;
      if (part.added || part.removed) row.spans = markRange(row.spans, offset, end);
      offset = end;
    }
  }
}

/** Pairs each added line with the removed line that it takes the place of. */
function markChangedWords(rows: Row[]): void {
  let waiting: Row[] = [];
  for (const row of rows) {
    if (row.kind === "removed") waiting.push(row);
    if (row.kind === "context") waiting = [];
    const removed = row.kind === "added" && waiting.shift();
    if (removed) markWords(removed, row);
  }
}

function rowsOf({ path, patch }: Question): Row[] {
  const language = languageOf(path);
  const heads = patch.match(/^@@ .*/gm) ?? [];
  const hunks = parsePatch(patch).flatMap((file) => file.hunks);
  // A line's ending is worth showing only where the file has both kinds.
  const isMixed = hunks.some(({ lines }) => lines.some((line) => /^[-+ ].*(?<!\r)$/s.test(line)));
  const spell = (hidden: string) => `‹U+${hidden.charCodeAt(0).toString(16).toUpperCase()}›`;
  const visible = (text: string) =>
    text
      .replace(HIDDEN, spell)
      .replace(/\r$/, isMixed ? "␍" : "")
      .replaceAll("\r", "␍");
  return hunks.flatMap((hunk, index): Row[] => {
    let [oldLine, newLine] = [hunk.oldStart, hunk.newStart];
    const rows = hunk.lines.map((line): Row => {
      const kind = KINDS[line.charAt(0)] ?? "context";
      const row: Row = { kind, spans: [[visible(line.slice(1)), ""]] };
      if (kind === "context" || kind === "removed") row.oldLine = oldLine++;
      if (kind === "context" || kind === "added") row.newLine = newLine++;
      return row;
    });
    if (language) {
      if (rows.some((row) => row.kind === "removed"))
        colour(
          rows.filter((row) => row.oldLine),
          language,
        );
      colour(
        rows.filter((row) => row.newLine),
        language,
      );
    }
    markChangedWords(rows);
    return [{ kind: "note", spans: [[heads[index] ?? "", ""]] }, ...rows];
  });
}

addEventListener("message", ({ data }: MessageEvent<Question>) => {
  try {
    postMessage({ id: data.id, rows: rowsOf(data) } satisfies Answer);
  } catch {
    postMessage({ id: data.id } satisfies Answer);
  }
});
