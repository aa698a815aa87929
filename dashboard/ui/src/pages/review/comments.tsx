// Comments on one file: those that are saved with the work, and those still being typed.
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { ActionButton, Alert, Markdown } from "../../components/basics";
import { complain } from "../../components/overlays";
import { failureOf, send } from "../../lib/api";
import { useDraft } from "../../lib/drafts";
import { count } from "../../lib/format";
import { submitOnModEnter, useAction } from "../../lib/hooks";
import type { Row } from "../../on-demand/diffs";
import type { ChangedFile, ReviewComment } from "../../types.gen";
import { textOf } from "./rows";

/** A line as it was when the comment began. With no `line`, the comment is on the whole file. */
interface Spot {
  line: number | null;
  quote: string | null;
  isRemoved?: boolean;
}

interface Unsent extends Spot {
  text: string;
}

export interface Commenting {
  /** The address of the assignment, or of the mission whose branch is shown. */
  base: string;
  saved: ReviewComment[];
  isWithAgent?: boolean;
}

const keyOf = ({ line, isRemoved }: Spot) => `${line}${isRemoved ? " removed" : ""}`;
/** The box that the user has just opened, as opposed to one that a draft brings back. */
let wantsFocus = "";

/** Moves the focus from what is about to go to the line above it, or else to its file. */
export function focusPlaceOf(leaving: Element | null): void {
  let above = leaving?.previousElementSibling;
  while (above && !above.matches(".line, header")) above = above.previousElementSibling;
  const line = [...(above?.querySelectorAll<HTMLElement>("[data-row]") ?? [])].at(-1);
  (line ?? above?.querySelector("button"))?.focus({ preventScroll: true });
}

function CommentForm(props: {
  id: string;
  unsent: Unsent;
  isAdrift: boolean;
  save: () => Promise<unknown>;
  change: (text: string | null) => void;
}) {
  const { id, unsent, isAdrift, save, change } = props;
  const { run, isBusy, failure } = useAction();
  const field = useRef<HTMLTextAreaElement>(null);
  const opener = useRef(document.activeElement as HTMLElement | null);
  useLayoutEffect(() => {
    if (wantsFocus === id) field.current?.focus();
    wantsFocus = wantsFocus === id ? "" : wantsFocus;
  });
  function close() {
    if (opener.current?.matches(".file button") && opener.current.isConnected) {
      opener.current.focus({ preventScroll: true });
    } else focusPlaceOf(field.current?.form ?? null);
    change(null);
  }
  function submit(event: Event) {
    event.preventDefault();
    run(() => save().then(close));
  }
  function onKeyDown(event: KeyboardEvent) {
    if (event.key === "Escape" && !unsent.text) close();
    submitOnModEnter(event);
  }
  return (
    <form class="comment" onSubmit={submit} onKeyDown={onKeyDown}>
      {isAdrift && <Quote spot={unsent} />}
      <textarea
        ref={field}
        rows={3}
        required
        aria-label="Your comment"
        readOnly={isBusy}
        value={unsent.text}
        onInput={(event) => change(event.currentTarget.value)}
      />
      <Alert failure={failure} />
      <div class="actions">
        <button type="button" class="button" onClick={close}>
          {unsent.text ? "Discard" : "Cancel"}
        </button>
        <button type="submit" class="button primary" aria-busy={isBusy}>
          Add comment
        </button>
      </div>
    </form>
  );
}

function Quote({ spot: { line, quote } }: { spot: Spot }) {
  if (!line) return null;
  return (
    <p class="muted small clip">
      Line {line}: <code>{quote}</code>
    </p>
  );
}

export function SavedComment({
  commenting: { base, isWithAgent },
  comment,
  isAdrift,
  onEdit,
}: {
  commenting: Commenting;
  comment: ReviewComment;
  isAdrift: boolean;
  onEdit?: () => void;
}) {
  const element = useRef<HTMLElement>(null);
  function retract() {
    focusPlaceOf(element.current);
    return send("DELETE", `${base}/comments`, { place: comment.place, text: comment.text });
  }
  return (
    <article ref={element} class="comment" aria-label={`Comment on ${comment.place}`}>
      <header class="spread">
        <span class="muted small">
          {isWithAgent ? "With the agent" : "Goes to the agent when you send the work back"}
        </span>
        <span class="actions">
          {onEdit && <ActionButton name="Edit" act={() => retract().then(onEdit, complain)} />}
          <ActionButton name="Delete" act={() => retract().catch(complain)} />
        </span>
      </header>
      {isAdrift && <Quote spot={comment} />}
      <Markdown html={comment.html} base={base} />
    </article>
  );
}

/** The record names lines as the work has them now, so any other line is quoted in the text. */
function save(base: string, path: string, { line, quote, isRemoved, text }: Unsent) {
  const post = (body: object) => send("POST", `${base}/comments`, { path, ...body });
  const quoting = (which: string) =>
    post({ text: `On ${which} line ${line}, \`\` ${quote} \`\`:\n\n${text}` });
  if (isRemoved) return quoting("the removed");
  return post({ line, quote, text }).catch((error) => {
    if (failureOf(error).kind !== "stale") throw error;
    return quoting("what was");
  });
}

/** Says what becomes of the comments when the work is sent back. */
export function wordOnComments(added: number): string | undefined {
  const boxes = document.querySelectorAll<HTMLTextAreaElement>("form.comment textarea");
  const unsent = [...boxes].filter((box) => box.value.trim()).length;
  if (unsent)
    return `This leaves out ${count(unsent, "comment")} that you have typed and not added.`;
  return added ? "Your comments go with it." : undefined;
}

export const sendBackName = (added: number) =>
  added ? `Send back with ${count(added, "comment")}` : "Send back";

/** Gives a file's comments by the index of their row. Those that have none are under -1. */
export function useComments(
  file: ChangedFile,
  rows: Row[] | null | undefined,
  commenting: Commenting,
) {
  const { base } = commenting;
  const [drafts, setDrafts] = useDraft<Record<string, Unsent>>(`${base} comments on ${file.path}`);
  // A save ends later, when other boxes may have changed.
  const latest = useRef(drafts);
  latest.current = drafts;
  const byRow = new Map<number, ComponentChildren[]>();

  function change(spot: Spot, text: string | null) {
    const { [keyOf(spot)]: _, ...others } = latest.current ?? {};
    const all = text === null ? others : { ...latest.current, [keyOf(spot)]: { ...spot, text } };
    setDrafts(Object.keys(all).length ? all : null);
  }
  function open({ line, quote, isRemoved }: Spot, text = "") {
    const spot = { line, quote, isRemoved };
    wantsFocus = `${file.path} ${keyOf(spot)}`;
    change(spot, [latest.current?.[keyOf(spot)]?.text, text].filter(Boolean).join("\n\n"));
  }
  function rowOf({ line, quote, isRemoved }: Spot): number {
    const isIt = (row: Row) =>
      (isRemoved ? row.kind === "removed" && row.oldLine : row.newLine) === line &&
      textOf(row)
        .trim()
        .replace(/\s+/g, " ")
        .startsWith(quote?.replace(/\s+/g, " ") ?? "");
    return rows?.findIndex(isIt) ?? -1;
  }
  const put = (index: number, node: ComponentChildren) =>
    byRow.set(index, [...(byRow.get(index) ?? []), node]);

  const saved = commenting.saved.filter((comment) => comment.path === file.path);
  for (const comment of saved) {
    const index = rowOf(comment);
    put(
      index,
      <SavedComment
        key={comment.place + comment.text}
        commenting={commenting}
        comment={comment}
        isAdrift={index < 0}
        onEdit={() => open(comment, comment.text)}
      />,
    );
  }
  for (const [key, unsent] of Object.entries(drafts ?? {})) {
    const index = rowOf(unsent);
    put(
      index,
      <CommentForm
        key={key}
        id={`${file.path} ${key}`}
        unsent={unsent}
        isAdrift={index < 0}
        save={() => save(base, file.path, unsent)}
        change={(text) => change(unsent, text)}
      />,
    );
  }
  function onComment(index: number) {
    const row = rows?.[index];
    open({
      line: row?.newLine ?? row?.oldLine ?? null,
      quote: row ? textOf(row).trim() : null,
      isRemoved: row?.kind === "removed",
    });
  }
  return { byRow, count: saved.length, onComment };
}
