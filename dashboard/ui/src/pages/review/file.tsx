// One changed file, with its changes unless it is folded.
import { ChevronDown, ChevronRight, MessageSquarePlus, UnfoldVertical } from "lucide-preact";
import { useMemo, useState } from "preact/hooks";
import { Alert, FilePath } from "../../components/basics";
import { request } from "../../lib/api";
import { count, label } from "../../lib/format";
import { useAction, useNear } from "../../lib/hooks";
import type { ChangedFile, Patch } from "../../types.gen";
import { type Commenting, focusPlaceOf, useComments } from "./comments";
import { LINE_HEIGHT, Lines } from "./lines";
import { useRows } from "./rows";

const FOLDS: Record<NonNullable<ChangedFile["fold"]>, string> = {
  binary: "This file is binary.",
  renamed: "Only its name has changed.",
  generated: "This file is generated.",
  deleted: "This file was deleted.",
  large: "This change is large.",
  overflow: "The changes above fill the page.",
};

export function Counts({ added, removed }: Pick<ChangedFile, "added" | "removed">) {
  return (
    <span class="counts small">
      {!!added && <span class="ink tone-completed">+{added.toLocaleString()}</span>}
      {!!removed && <span class="ink tone-failed">−{removed.toLocaleString()}</span>}
    </span>
  );
}

interface Props {
  id: string;
  file: ChangedFile;
  /** The address, but for the file's path, from which a folded file is fetched. */
  source: string;
  isSplit: boolean;
  commenting: Commenting;
}

export function FileChanges({ id, file, source, isSplit, commenting }: Props) {
  const { ref, isNear } = useNear<HTMLElement>();
  const [isOpen, setOpen] = useState(true);
  const [fetched, setFetched] = useState<Patch & { isWhole: boolean }>();
  const { run, isBusy, failure } = useAction();
  const patch = fetched?.patch ?? file.patch;
  const rows = useRows(file.path, isNear ? patch : null);
  const comments = useComments(file, rows, commenting);
  const height = useMemo(() => (patch?.match(/\n/g)?.length ?? 0) * LINE_HEIGHT, [patch]);

  const load = (isWhole: boolean) =>
    run(async () => {
      const address = `${source}&path=${encodeURIComponent(file.path)}${isWhole ? "&whole" : ""}`;
      setFetched({ ...(await request<Patch>("GET", address)), isWhole });
    });
  function unfold(event: Event) {
    focusPlaceOf((event.currentTarget as Element).parentElement);
    load(false);
  }
  const hasLines = !!(file.added || file.removed);
  const hasMore = hasLines && !!patch && ["changed", "renamed"].includes(file.kind);

  function body() {
    if (patch === null) {
      return (
        <p class="blank with-icon">
          {file.fold && FOLDS[file.fold]}
          {hasLines && (
            <button type="button" class="button" aria-busy={isBusy} onClick={unfold}>
              Show the changes
            </button>
          )}
        </p>
      );
    }
    if (!hasLines)
      return (
        <p class="blank">
          {file.kind === "added" ? "This file is empty." : "Only its mode has changed."}
        </p>
      );
    if (!patch || rows === null) return <p class="blank">Its changes cannot be shown here.</p>;
    if (!rows) return <div style={{ height: `${height}px` }} />;
    // A new or a deleted file has only one side.
    return (
      <Lines
        rows={rows}
        isSplit={isSplit && hasMore}
        onComment={comments.onComment}
        under={(index) => comments.byRow.get(index)}
      />
    );
  }
  return (
    <section ref={ref} id={id} class="file" aria-label={file.path}>
      <header>
        <button
          type="button"
          class="icon-button"
          aria-label={`Changes to ${file.path}`}
          aria-expanded={isOpen}
          onClick={() => setOpen(!isOpen)}
        >
          {isOpen ? <ChevronDown /> : <ChevronRight />}
        </button>
        <h3>
          <FilePath path={file.path} />
        </h3>
        {file.formerPath && <span class="muted small clip">from {file.formerPath}</span>}
        {file.kind !== "changed" && <span class="tag tone-pending">{label(file.kind)}</span>}
        {file.isUncommitted && <span class="tag tone-blocked">Uncommitted</span>}
        {!isOpen && comments.count > 0 && (
          <span class="tag tone-review">{count(comments.count, "comment")}</span>
        )}
        <Counts {...file} />
        {isNear && isOpen && hasMore && (
          <button
            type="button"
            class="icon-button"
            aria-label="Show the whole file"
            title="Show the whole file"
            aria-pressed={!!fetched?.isWhole}
            onClick={() => load(!fetched?.isWhole)}
          >
            <UnfoldVertical />
          </button>
        )}
        {isNear && isOpen && (
          <button
            type="button"
            class="icon-button"
            aria-label="Comment on the file"
            title="Comment on the file"
            onClick={() => comments.onComment(-1)}
          >
            <MessageSquarePlus />
          </button>
        )}
      </header>
      {isOpen && (
        <>
          <Alert failure={failure} />
          {comments.byRow.get(-1)}
          {body()}
        </>
      )}
    </section>
  );
}
