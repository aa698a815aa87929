import { GitMerge } from "lucide-preact";
import { diffPatch, merge } from "node-diff3";
import { useEffect, useState } from "preact/hooks";
import { Alert, LoadFailure, Markdown, PageHeader } from "../components/basics";
import { tell } from "../components/overlays";
import { ApiError, ofWork, request, send, useApi } from "../lib/api";
import { useAction, useDraft, useTitle } from "../lib/hooks";
import { navigate } from "../lib/router";
import type { Current, Editable, Rendered } from "../types.gen";

const PREVIEW_PAUSE_MS = 120;
const MARKS = { a: "yours", b: "on disk" };

/** The user's text, and the file as it was when they began. */
interface Draft {
  text: string;
  base: Current;
}

const linesOf = (text: string) => text.split(/\r?\n/);

function usePreview(content: string): string {
  const [html, setHtml] = useState<string>();
  const pause = html ? PREVIEW_PAUSE_MS : 0;
  useEffect(() => {
    let isWanted = true;
    const show = (preview: Rendered) => isWanted && setHtml(preview.html);
    // A lost connection or too long a text is reported when saving.
    const timer = setTimeout(
      () => request<Rendered>("POST", "/preview", { content }).then(show, () => {}),
      pause,
    );
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [content]);
  return html ?? "";
}

function scrollPreview(source: Element): void {
  const preview = source.nextElementSibling;
  const range = (pane: Element) => pane.scrollHeight - pane.clientHeight;
  if (preview) preview.scrollTop = (source.scrollTop / (range(source) || 1)) * range(preview);
}

function Conflict(props: {
  draft: Draft;
  current: Current;
  resolve: (draft: Draft | null) => void;
}) {
  const { draft, current, resolve } = props;
  const [mine, base, theirs] = [
    linesOf(draft.text),
    linesOf(draft.base.content),
    linesOf(current.content),
  ];
  const combine = () => {
    const { result } = merge(mine, base, theirs, { label: MARKS });
    resolve({ text: result.join("\n"), base: current });
  };
  return (
    <div class="notice conflict tone-blocked" role="alert">
      <GitMerge />
      <div class="explanation">
        <p class="strong">Not saved: the file changed while you were editing</p>
        <p class="muted">Your text is still below. This is what changed on disk:</p>
        {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls */}
        <pre tabIndex={0}>
          {diffPatch(base, theirs).map(({ buffer1, buffer2 }) => (
            <span key={buffer1.offset}>
              {buffer1.length > 0 && <del>{buffer1.chunk.map((line) => `− ${line}\n`)}</del>}
              {buffer2.length > 0 && <ins>{buffer2.chunk.map((line) => `+ ${line}\n`)}</ins>}
            </span>
          ))}
        </pre>
        <div class="actions start">
          <button type="button" class="button primary" onClick={combine}>
            Merge into my text
          </button>
          <button type="button" class="button" onClick={() => resolve(null)}>
            Discard my text
          </button>
        </div>
      </div>
    </div>
  );
}

function Editor({ path, file }: { path: string; file: Editable }) {
  const [draft, setDraft] = useDraft<Draft>(path);
  const { run, isBusy, failure, clear } = useAction();
  const text = draft?.text ?? linesOf(file.content).join("\n");
  const base = draft?.base ?? { content: file.content, version: file.version };
  const html = usePreview(text);

  function leave() {
    setDraft(null);
    navigate(path, { replace: true });
  }
  async function save() {
    if (linesOf(text).includes(`<<<<<<< ${MARKS.a}`)) {
      const hint = "keep what you want between `<<<<<<<` and `>>>>>>>`, and remove the marks";
      throw new ApiError({ error: "both of you changed the same lines", hint });
    }
    await send(file.documentType === "playbook" ? "PUT" : "PATCH", path, {
      content: text,
      version: base.version,
    });
    tell("Saved");
    leave();
  }
  function onKeyDown(event: KeyboardEvent) {
    if ((event.metaKey || event.ctrlKey) && ["s", "Enter"].includes(event.key)) {
      event.preventDefault();
      run(save);
    }
  }
  const name = file.assignmentSlug ?? file.missionSlug ?? file.slug ?? "";
  return (
    <>
      <PageHeader title={`Edit ${file.documentType}`} trail={[[name, path]]}>
        {draft && <span class="muted">Unsaved changes</span>}
        <button type="button" class="button" onClick={leave}>
          {draft ? "Discard" : "Cancel"}
        </button>
        <button type="button" class="button primary" aria-busy={isBusy} onClick={() => run(save)}>
          Save
        </button>
      </PageHeader>
      {failure?.current ? (
        <Conflict
          draft={{ text, base }}
          current={failure.current}
          resolve={(next) => {
            setDraft(next);
            clear();
          }}
        />
      ) : (
        <Alert failure={failure} />
      )}
      <div class="editor panel">
        <textarea
          aria-label="Markdown"
          spellcheck={false}
          value={text}
          onKeyDown={onKeyDown}
          onScroll={({ currentTarget }) => scrollPreview(currentTarget)}
          onInput={(event) => setDraft({ text: event.currentTarget.value, base })}
        />
        {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls */}
        <section aria-label="Preview" tabIndex={0}>
          <Markdown html={html} base={path.replace(/\/(plan|scratchpad)$/, "")} />
        </section>
      </div>
    </>
  );
}

/** `path` is both the document's page and its endpoint. */
export function EditorPage({ path }: { path: string }) {
  const loaded = useApi<Editable>(`${path}/edit`, {
    on: (event) => ofWork(event) || event.type === "playbooks-updated",
  });
  useTitle(loaded.data?.title);
  return (
    <div class="editor-page">
      <LoadFailure loaded={loaded} />
      {loaded.data && <Editor path={path} file={loaded.data} />}
    </div>
  );
}
