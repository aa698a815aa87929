import { useRef, useState } from "preact/hooks";
import { Alert, LoadFailure, Markdown, PageHeader } from "../../components/basics";
import { tell } from "../../components/overlays";
import { ofWork, send, useApi, usePreview } from "../../lib/api";
import { useDraft } from "../../lib/drafts";
import { useAction, useModule, useTitle } from "../../lib/hooks";
import { navigate } from "../../lib/router";
import type * as Tools from "../../on-demand/editor";
import type { Current, Editable, Failure, Rendered } from "../../types.gen";
import { ChangedOnDisk, conflictsIn, linesOf, merged, Unsettled } from "./conflicts";
import { Source } from "./source";

/** The user's text, and the file as it was when they began. */
interface Draft {
  text: string;
  base: Current;
}

const loadTools = () => import("../../on-demand/editor");
const withPlainNewlines = (text: string) => linesOf(text).join("\n");

/** The file is on the page, so its line says more than its path. */
function atItsLine(failure?: Failure | null): Failure | undefined {
  if (!failure?.flaw) return failure ?? undefined;
  const cause = failure.flaw.cause.replace("save the file as UTF-8", "saving it here makes it so");
  return { ...failure, error: `Line ${failure.flaw.line}: ${cause}` };
}

function Editor({ path, file, tools }: { path: string; file: Editable; tools: typeof Tools }) {
  const [draft, setDraft] = useDraft<Draft>(path);
  const { run, isBusy, failure, clear } = useAction();
  const [merges, setMerges] = useState(0);
  const text = draft?.text ?? withPlainNewlines(file.content);
  const base = draft?.base ?? { content: file.content, version: file.version };
  const html = usePreview<Rendered>("/preview", { content: text }).data?.html ?? "";
  const preview = useRef<HTMLElement>(null);
  // A key can arrive before the page is drawn again, and a save takes a while.
  const typed = useRef(text);
  typed.current = text;

  function change(next: string) {
    typed.current = next;
    setDraft(next === withPlainNewlines(base.content) ? null : { text: next, base });
  }
  function leave() {
    setDraft(null);
    navigate(path, { replace: true });
  }
  async function save() {
    const sent = typed.current;
    if (conflictsIn(sent).length) return setMerges(merges + 1);
    const method = file.documentType === "playbook" ? "PUT" : "PATCH";
    const saved = await send<Current>(method, path, { content: sent, version: base.version });
    if (typed.current === sent) {
      tell("Saved");
      return preview.current ? leave() : setDraft(null);
    }
    setDraft({ text: merged(tools, typed.current, sent, saved.content), base: saved });
    tell("Saved, but for what you typed since");
  }
  function settle(next: Draft | null) {
    setDraft(next);
    setMerges(merges + 1);
    clear();
  }
  function scrollPreview(source: Element) {
    const range = (pane: Element) => pane.scrollHeight - pane.clientHeight;
    preview.current?.scrollTo(
      0,
      (source.scrollTop / (range(source) || 1)) * range(preview.current),
    );
  }

  const fault = failure ?? file.fault;
  const conflicts = conflictsIn(text);
  const flaws = [fault?.flaw ?? []]
    .flat()
    .map(({ line, cause }) => ({ first: line, last: line, message: cause }));
  const current = failure?.current;
  return (
    <>
      <PageHeader
        title={`Edit ${file.documentType}`}
        trail={[[file.slug ?? file.assignmentSlug ?? file.missionSlug ?? "", path]]}
      >
        {draft && <span class="muted">Unsaved changes</span>}
        <button type="button" class="button" onClick={leave}>
          {draft ? "Discard" : "Cancel"}
        </button>
        <button type="button" class="button primary" aria-busy={isBusy} onClick={() => run(save)}>
          Save
        </button>
      </PageHeader>
      <div class="editor panel">
        <Source
          tools={tools}
          text={text}
          marks={conflicts.length ? conflicts : flaws}
          occasion={failure?.flaw ?? merges}
          onChange={change}
          onSave={() => run(save)}
          onScroll={scrollPreview}
        />
        {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls */}
        <section ref={preview} aria-label="Preview" tabIndex={0}>
          <Markdown html={html} base={folderOf(path, file)} />
        </section>
      </div>
      <Unsettled text={text} onChange={(next) => settle({ text: next, base })} />
      {current ? (
        <ChangedOnDisk
          tools={tools}
          base={base.content}
          theirs={current.content}
          onMerge={() =>
            settle({ text: merged(tools, text, base.content, current.content), base: current })
          }
          onDiscard={() => settle(null)}
        />
      ) : (
        <Alert failure={atItsLine(fault)} />
      )}
    </>
  );
}

/** Gives the folder that the file's links start from, in the terms of pages. */
function folderOf(path: string, { documentType }: Editable): string {
  if (["mission", "assignment"].includes(documentType)) return path;
  return path.replace(/\/notes(?=\/[^/]+\/[^/]+$)/, "").replace(/\/[^/]+$/, "");
}

/** `path` is both the document's page and its endpoint. */
export function EditorPage({ path }: { path: string }) {
  const tools = useModule(loadTools);
  const loaded = useApi<Editable>(`${path}/edit`, {
    on: (event) => ofWork(event) || event.type === "playbooks-updated",
  });
  useTitle(loaded.data?.title);
  return (
    <div class="editor-page">
      <LoadFailure loaded={loaded} />
      {loaded.data && tools && <Editor path={path} file={loaded.data} tools={tools} />}
    </div>
  );
}
