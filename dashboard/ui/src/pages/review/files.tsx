// All the changed files: their list, and the changes to each.
import { FileCheck, MessageSquare, Search } from "lucide-preact";
import { useState } from "preact/hooks";
import { Empty, FilePath, Section, Ticked } from "../../components/basics";
import { capitalise } from "../../lib/format";
import { param, setParam } from "../../lib/router";
import type { Changes, Failure, ReviewComment } from "../../types.gen";
import { type Commenting, SavedComment } from "./comments";
import { Counts, FileChanges } from "./file";

interface Props {
  changes: Changes;
  /** The address of the diff, with its query. */
  source: string;
  canShowSinceReview?: boolean;
  commenting: Commenting;
}

function jumpTo(event: Event, id: string): void {
  event.preventDefault();
  const file = document.getElementById(id);
  file?.scrollIntoView();
  file?.querySelector("button")?.focus({ preventScroll: true });
}

/** The list is one stop for Tab, within which the arrows move. */
function onListKey(event: KeyboardEvent): void {
  const link = event.target as Element;
  const next = { ArrowDown: link.nextElementSibling, ArrowUp: link.previousElementSibling }[
    event.key
  ];
  if (!(next instanceof HTMLElement)) return;
  next.focus();
  event.preventDefault();
}

/** Shows comments whose files are not on the page. */
export function CommentsApart(props: { commenting: Commenting; comments: ReviewComment[] }) {
  return (
    <>
      {props.comments.map((comment) => (
        <div key={comment.place + comment.text} class="file">
          <header>
            <FilePath path={comment.path} />
          </header>
          <SavedComment commenting={props.commenting} comment={comment} isAdrift />
        </div>
      ))}
    </>
  );
}

export function Files({ changes, source, canShowSinceReview, commenting }: Props) {
  const [filter, setFilter] = useState("");
  const [isSplit, setSplit] = useState(localStorage.getItem("diffs") === "split");
  const all = changes.files.map((file, index) => ({ file, id: `file-${index}` }));
  const shown = all.filter(({ file }) => file.path.toLowerCase().includes(filter.toLowerCase()));
  const comments = commenting.saved;
  const elsewhere = comments.filter(
    ({ path }) => !changes.files.some((file) => file.path === path),
  );
  const sum = (side: "added" | "removed") =>
    changes.files.reduce((total, file) => total + (file[side] ?? 0), 0);
  const layoutChip = (name: string, value: boolean) => (
    <button
      type="button"
      class="chip roomy-only"
      aria-pressed={isSplit === value}
      onClick={() => {
        localStorage.setItem("diffs", value ? "split" : "unified");
        setSplit(value);
      }}
    >
      {name}
    </button>
  );
  const aside = (
    <>
      <Counts added={sum("added")} removed={sum("removed")} />
      {canShowSinceReview && (
        <button
          type="button"
          class="chip"
          aria-pressed={!!param("since")}
          onClick={() => setParam("since", param("since") ? "" : "review")}
        >
          Since my last review
        </button>
      )}
      {layoutChip("Unified", false)}
      {layoutChip("Side by side", true)}
    </>
  );
  return (
    <Section title="Files" count={all.length} aside={aside}>
      {changes.leftOut.length > 0 && (
        <p class="blank panel section">
          Uncommitted, and too large to show: {changes.leftOut.join(", ")}
        </p>
      )}
      <CommentsApart commenting={commenting} comments={elsewhere} />
      {all.length ? (
        <div class="files">
          <div class="file-list">
            <span class="search">
              <Search />
              <input
                type="search"
                aria-label="Filter files"
                placeholder="Filter files"
                value={filter}
                onInput={(event) => setFilter(event.currentTarget.value)}
              />
            </span>
            <nav aria-label="Changed files" onKeyDown={onListKey}>
              {shown.map(({ file, id }, index) => (
                <a
                  key={id}
                  href={`#${id}`}
                  tabIndex={index ? -1 : 0}
                  onClick={(event) => jumpTo(event, id)}
                >
                  <FilePath path={file.path} />
                  {comments.some(({ path }) => path === file.path) && (
                    <MessageSquare class="tone-review" />
                  )}
                  <Counts {...file} />
                </a>
              ))}
            </nav>
          </div>
          <div key={changes.version}>
            {shown.map(({ file, id }) => (
              <FileChanges
                key={id}
                id={id}
                file={file}
                source={`${source.replace("?", "/file?")}&version=${changes.version}`}
                isSplit={isSplit && matchMedia("(width >= 900px)").matches}
                commenting={commenting}
              />
            ))}
          </div>
        </div>
      ) : (
        <div class="panel">
          <Empty
            icon={FileCheck}
            title="No file has changed"
            text={
              changes.isSinceReview
                ? "It is as it was at your last review."
                : "The work has changed no code so far."
            }
          />
        </div>
      )}
    </Section>
  );
}

/** Stands in for the files while they are being read, or where there are none to read. */
export function NoChanges({ failure }: { failure?: Failure }) {
  return (
    <p class="blank panel">
      <Ticked text={capitalise(failure?.error ?? "reading the changes…")} />
    </p>
  );
}
