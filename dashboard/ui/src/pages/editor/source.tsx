import { useLayoutEffect, useRef } from "preact/hooks";
import type * as Tools from "../../on-demand/editor";

interface Props {
  tools: typeof Tools;
  text: string;
  marks: Tools.Mark[];
  /** Whenever this is a new value, the caret goes to the first mark. */
  occasion: unknown;
  onChange: (text: string) => void;
  onSave: () => void;
  onScroll: (pane: Element) => void;
}

/** The text editor. A `text` that differs from what it holds is applied as edits, around the caret. */
export function Source(props: Props) {
  const { tools, text, marks, occasion } = props;
  const host = useRef<HTMLDivElement>(null);
  const editor = useRef<Tools.TextEditor>(null);
  const latest = useRef(props);
  latest.current = props;
  useLayoutEffect(() => {
    if (!host.current) return;
    editor.current = tools.mount(host.current, text, {
      onChange: (typed) => latest.current.onChange(typed),
      onSave: () => latest.current.onSave(),
      onScroll: (pane) => latest.current.onScroll(pane),
    });
    return editor.current.destroy;
  }, []);
  useLayoutEffect(() => {
    if (editor.current?.text() !== text) editor.current?.setText(text);
  }, [text]);
  useLayoutEffect(() => editor.current?.setMarks(marks), [JSON.stringify(marks)]);
  useLayoutEffect(() => {
    if (marks[0]) editor.current?.goTo(marks[0].first);
  }, [occasion]);
  return <div ref={host} class="source" />;
}
