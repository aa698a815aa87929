import { signal } from "@preact/signals";
import { CircleCheck, Hourglass, TriangleAlert, X } from "lucide-preact";
import type { ComponentChildren, VNode } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { failureOf } from "../lib/api";
import { submitOnModEnter, useAction } from "../lib/hooks";
import type { Failure } from "../types.gen";
import { Alert, Explanation, type Parent } from "./basics";

const TOASTS = {
  done: { Icon: CircleCheck, tone: "tone-completed", shownMs: 3000 },
  refused: { Icon: TriangleAlert, tone: "tone-failed", shownMs: 15_000 },
  warned: { Icon: TriangleAlert, tone: "tone-blocked", shownMs: 15_000 },
  busy: { Icon: Hourglass, tone: "tone-pending", shownMs: undefined },
};
type Toast = Failure & (typeof TOASTS)[keyof typeof TOASTS];
const SLOW_MS = 600;

const dialog = signal<VNode | null>(null);
const toast = signal<Toast | null>(null);
let toastTimer: number | undefined;

export function openDialog(content: VNode): void {
  dialog.value = content;
}

export function closeDialog(): void {
  // Closing it, before it is removed, gives the focus back to where it was.
  document.querySelector("dialog")?.close();
  dialog.value = null;
}

function show(kind: keyof typeof TOASTS, failure: Failure): void {
  const { shownMs } = TOASTS[kind];
  toast.value = { ...TOASTS[kind], ...failure };
  clearTimeout(toastTimer);
  if (shownMs) toastTimer = setTimeout(hideToast, shownMs);
}

function hideToast(): void {
  toast.value = null;
}

export const tell = (message: string) => show("done", { error: message, hint: null });
export const warn = (failure: Failure) => show("warned", failure);
export const refuse = (failure: Failure) => show("refused", failure);
export const complain = (error: unknown) => refuse(failureOf(error));

/** Says what is going on, if `task` turns out to be slow. */
export function patiently<T>(message: string, task: Promise<T>): Promise<T> {
  const timer = setTimeout(() => show("busy", { error: message, hint: null }), SLOW_MS);
  return task.finally(() => {
    clearTimeout(timer);
    if (toast.value?.error === message) hideToast();
  });
}

export function Overlays() {
  const shown = toast.value;
  return (
    <>
      {dialog.value}
      <div class="toasts" role="status">
        {shown && (
          <div class={`toast ${shown.tone}`}>
            <shown.Icon />
            <Explanation failure={shown} />
            <button type="button" class="icon-button" aria-label="Dismiss" onClick={hideToast}>
              <X />
            </button>
          </div>
        )}
      </div>
    </>
  );
}

/** `isLight` is for one with nothing to lose, which a click outside closes. */
export function Dialog(props: Parent & { name: string; isLight?: boolean }) {
  const element = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => element.current?.showModal(), []);
  return (
    <dialog
      ref={element}
      aria-label={props.name}
      onCancel={closeDialog}
      onPointerDown={(event) => props.isLight && event.target === element.current && closeDialog()}
    >
      {props.children}
    </dialog>
  );
}

export interface Values {
  text: (name: string) => string;
  all: (name: string) => string[];
}

interface FormProps extends Parent {
  title: string;
  text?: string;
  action: string;
  isDangerous?: boolean;
  onSubmit: (values: Values) => Promise<unknown>;
}

/** It stays open, with what was typed, until its action succeeds. */
export function FormDialog({ title, text, action, isDangerous, onSubmit, children }: FormProps) {
  const { run, isBusy, failure } = useAction();
  function submit(event: SubmitEvent) {
    event.preventDefault();
    const data = new FormData(event.currentTarget as HTMLFormElement);
    const all = (name: string) => data.getAll(name).map(String);
    run(() => onSubmit({ all, text: (name) => all(name)[0] ?? "" }).then(closeDialog));
  }
  return (
    <Dialog name={title}>
      <form class="form" onSubmit={submit} onKeyDown={submitOnModEnter}>
        <header>
          <h2>{title}</h2>
          {text && <p class="muted">{text}</p>}
        </header>
        {children}
        <Alert failure={failure} />
        <footer>
          <button type="button" class="button" onClick={closeDialog}>
            Cancel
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
  /** Makes it a menu of these options. */
  children?: ComponentChildren;
  onChange?: (event: Event) => void;
}

export function Field({
  label,
  hint,
  rows,
  children,
  defaultValue,
  placeholder,
  ...rest
}: FieldProps) {
  const id = useId();
  const text = { id, defaultValue, placeholder, ...rest };
  return (
    <div class="field">
      <span>
        <label for={id}>{label}</label> {hint && <span class="muted">{hint}</span>}
      </span>
      {children ? (
        <select id={id} {...rest}>
          {children}
        </select>
      ) : rows ? (
        <textarea rows={rows} {...text} />
      ) : (
        <input type="text" autocomplete="off" {...text} />
      )}
    </div>
  );
}
