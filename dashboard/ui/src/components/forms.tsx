// Forms in dialogs. What is typed in one stays as a draft until it is sent or discarded.
import { type ComponentChildren, createContext } from "preact";
import { useContext, useId, useState } from "preact/hooks";
import { useDraft } from "../lib/drafts";
import { submitOnModEnter, useAction } from "../lib/hooks";
import { Alert, type Parent } from "./basics";
import { closeDialog, Dialog, watchDialog } from "./overlays";

/** The values of each field, by its name. */
type Filled = Record<string, string[]>;

export interface Values {
  text: (name: string) => string;
  all: (name: string) => string[];
}

const Form = createContext<{ restored: Filled | null; isBusy: boolean }>({
  restored: null,
  isBusy: false,
});

function valuesOf(form: HTMLFormElement): Values & { filled: Filled } {
  const data = new FormData(form);
  const all = (name: string) => data.getAll(name).map(String);
  const filled = Object.fromEntries([...data.keys()].map((name) => [name, all(name)]));
  return { all, text: (name) => all(name)[0] ?? "", filled };
}

/** Gives what the field had in the draft that its form was opened with, if there was one. */
export function useRestored(name: string): string[] | undefined {
  return useContext(Form).restored?.[name];
}

interface FormProps extends Parent {
  title: string;
  /** What the form is about. Forms with the same title and subject share a draft. */
  subject?: string;
  text?: string;
  action: string;
  isDangerous?: boolean;
  onSubmit: (values: Values) => Promise<unknown>;
}

/** It stays open, with what was typed, until its action succeeds. */
export function FormDialog({
  title,
  subject = "",
  text,
  action,
  isDangerous,
  onSubmit,
  children,
}: FormProps) {
  const { run, isBusy, failure } = useAction();
  const [draft, setDraft] = useDraft<Filled>(`${subject} ${title}`);
  const [restored] = useState(draft);
  function submit(event: SubmitEvent) {
    event.preventDefault();
    const form = event.currentTarget as HTMLFormElement;
    const isStillOpen = watchDialog();
    run(async () => {
      await onSubmit(valuesOf(form));
      setDraft(null);
      // The action, or the user meanwhile, may have opened another dialog.
      if (isStillOpen()) closeDialog();
    });
  }
  function keep(form: HTMLFormElement) {
    const fields = form.querySelectorAll<HTMLInputElement>("input[type=text], textarea");
    setDraft([...fields].some((field) => field.value) ? valuesOf(form).filled : null);
  }
  function discard() {
    setDraft(null);
    closeDialog();
  }
  return (
    <Dialog name={title}>
      <form
        class="form"
        onSubmit={submit}
        onKeyDown={submitOnModEnter}
        onInput={(event) => keep(event.currentTarget)}
      >
        <header>
          <h2>{title}</h2>
          {text && <p class="muted">{text}</p>}
        </header>
        <Form.Provider value={{ restored, isBusy }}>{children}</Form.Provider>
        <Alert failure={failure} />
        <footer>
          {draft && <span class="muted small">Escape keeps this as a draft.</span>}
          <button type="button" class="button" onClick={discard}>
            {draft ? "Discard" : "Cancel"}
          </button>
          <button
            type="submit"
            class={`button ${isDangerous ? "danger" : "primary"}`}
            aria-busy={isBusy}
          >
            {action}
          </button>
        </footer>
      </form>
    </Dialog>
  );
}

interface FieldProps {
  label: string;
  name: string;
  hint?: string;
  placeholder?: string;
  defaultValue?: string;
  required?: boolean;
  /** Makes it a text area. */
  rows?: number;
  /** Makes it a menu of these. */
  options?: [value: string, text: string][];
  onChange?: (value: string) => void;
}

export function Field({
  label,
  hint,
  rows,
  options,
  defaultValue,
  placeholder,
  onChange,
  ...rest
}: FieldProps) {
  const id = useId();
  const [value, setValue] = useState(useRestored(rest.name)?.[0] ?? defaultValue ?? "");
  const onInput = (event: Event) => {
    const typed = (event.target as HTMLInputElement).value;
    setValue(typed);
    onChange?.(typed);
  };
  const shared = { id, value, onInput, ...rest };
  // What was typed while the form is being sent would be in neither the request nor the draft.
  const text = { placeholder, readOnly: useContext(Form).isBusy, ...shared };
  let control: ComponentChildren = <input type="text" autocomplete="off" {...text} />;
  if (rows) control = <textarea rows={rows} {...text} />;
  if (options) {
    control = (
      <select {...shared}>
        {options.map(([option, name]) => (
          <option key={option} value={option}>
            {name}
          </option>
        ))}
      </select>
    );
  }
  return (
    <div class="field">
      <span>
        <label for={id}>{label}</label> {hint && <span class="muted">{hint}</span>}
      </span>
      {control}
    </div>
  );
}
