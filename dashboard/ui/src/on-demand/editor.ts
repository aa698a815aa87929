// The text editor, and merging two texts.
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import {
  defineLanguageFacet,
  HighlightStyle,
  Language,
  syntaxHighlighting,
} from "@codemirror/language";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { Transaction } from "@codemirror/state";
import {
  EditorView,
  highlightActiveLineGutter,
  highlightSpecialChars,
  keymap,
  lineNumbers,
} from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { GFM, type MarkdownConfig, parser } from "@lezer/markdown";
import { diffIndices } from "node-diff3";

export { diff3Merge, diffPatch } from "node-diff3";

/** Lines to point out, counted from 1. */
export interface Mark {
  first: number;
  last: number;
  message: string;
}

interface Listeners {
  onChange: (text: string) => void;
  onSave: () => void;
  onScroll: (pane: Element) => void;
}

/** Markdown alone would read the frontmatter as one long heading. */
const FRONTMATTER: MarkdownConfig = {
  defineNodes: [{ name: "Frontmatter", block: true, style: tags.meta }],
  parseBlock: [
    {
      name: "Frontmatter",
      before: "HorizontalRule",
      parse(context, line) {
        const isFence = () => line.text === "---";
        if (context.lineStart > 0 || !isFence()) return false;
        while (context.nextLine() && !isFence());
        context.nextLine();
        context.addElement(context.elt("Frontmatter", 0, context.prevLineEnd()));
        return true;
      },
    },
  ],
};

const COLOURS = HighlightStyle.define([
  { tag: [tags.heading, tags.strong], fontWeight: "700" },
  { tag: tags.emphasis, fontStyle: "italic" },
  { tag: [tags.link, tags.url], color: "var(--link)" },
  { tag: tags.monospace, color: "var(--code-string)" },
  { tag: [tags.meta, tags.comment, tags.processingInstruction], color: "var(--muted)" },
]);

const THEME = EditorView.theme({
  "&": { height: "100%" },
  "&.cm-focused": { outline: "1px solid var(--link)", outlineOffset: "-1px" },
  ".cm-scroller": { font: "12.5px / 1.65 var(--mono)" },
  ".cm-content": { padding: "16px 8px 16px 0", caretColor: "var(--text)" },
  ".cm-gutters": { border: "0", background: "none", color: "var(--muted)" },
  ".cm-activeLineGutter": { background: "none", color: "var(--text)" },
  ".cm-tooltip": { border: "1px solid var(--line-strong)", background: "var(--raised)" },
  ".cm-lintRange-error": { background: "#e0484d2b", padding: "2px 0" },
  // The usual marker is an image in a data URL, which the page's security policy forbids.
  ".cm-lint-marker-error": {
    content: "normal",
    margin: "4px 0",
    borderRadius: "50%",
    background: "#e0484d",
    scale: "0.7",
  },
});

/** Gives the edits that turn `old` into `text`. Other lines stay, and the caret with them. */
function editsBetween(old: string, text: string) {
  const [from, to] = [old.split(/(?<=\n)/), text.split(/(?<=\n)/)];
  return diffIndices(from, to).map(({ buffer1: [first], buffer1Content, buffer2Content }) => {
    const start = from.slice(0, first).join("").length;
    const removed = [buffer1Content].flat().join("");
    return { from: start, to: start + removed.length, insert: [buffer2Content].flat().join("") };
  });
}

/** Chrome would type over coloured text with an inline style, which the security policy forbids. */
function typeOverSelection({ inputType, data }: InputEvent, view: EditorView): boolean {
  if (inputType !== "insertText" || !data || view.state.selection.main.empty) return false;
  view.dispatch(view.state.replaceSelection(data), { userEvent: "input.type" });
  return true;
}

export function mount(host: HTMLElement, doc: string, listeners: Listeners) {
  const save = () => {
    listeners.onSave();
    return true;
  };
  const view = new EditorView({
    doc,
    // In a shadow root it needs no inline style sheet, which the security policy forbids.
    parent: host.attachShadow({ mode: "open" }),
    extensions: [
      lintGutter(),
      lineNumbers(),
      highlightActiveLineGutter(),
      highlightSpecialChars(),
      history(),
      keymap.of([
        { key: "Mod-s", run: save },
        { key: "Mod-Enter", run: save },
        ...defaultKeymap,
        ...historyKeymap,
      ]),
      new Language(defineLanguageFacet(), parser.configure([GFM, FRONTMATTER])),
      syntaxHighlighting(COLOURS),
      THEME,
      EditorView.lineWrapping,
      EditorView.domEventHandlers({ beforeinput: typeOverSelection }),
      EditorView.contentAttributes.of({ "aria-label": "Markdown", tabindex: "0" }),
      EditorView.domEventObservers({ scroll: (_, { scrollDOM }) => listeners.onScroll(scrollDOM) }),
      EditorView.updateListener.of(({ transactions, state }) => {
        const isTyped = (it: Transaction) => it.docChanged && !it.annotation(Transaction.remote);
        if (transactions.some(isTyped)) listeners.onChange(state.doc.toString());
      }),
    ],
  });
  const line = (number: number) =>
    view.state.doc.line(Math.max(1, Math.min(number, view.state.doc.lines)));
  return {
    text: () => view.state.doc.toString(),
    setText(text: string) {
      const annotations = [Transaction.remote.of(true), Transaction.addToHistory.of(false)];
      view.dispatch({ changes: editsBetween(view.state.doc.toString(), text), annotations });
    },
    setMarks(marks: Mark[]) {
      const diagnostics = marks.map(({ first, last, message }) => ({
        from: line(first).from,
        to: line(last).to,
        severity: "error" as const,
        message,
      }));
      view.dispatch(setDiagnostics(view.state, diagnostics));
    },
    goTo(number: number) {
      const anchor = line(number).to;
      view.dispatch({
        selection: { anchor },
        effects: EditorView.scrollIntoView(anchor, { y: "center" }),
      });
      view.focus();
    },
    destroy: () => view.destroy(),
  };
}

export type TextEditor = ReturnType<typeof mount>;
