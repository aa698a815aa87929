import { signal } from "@preact/signals";
import { CircleCheck, Hourglass, TriangleAlert, X } from "lucide-preact";
import { Fragment, type VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { failureOf, isOutage } from "../lib/api";
import { isOffline } from "../lib/live";
import { isSecondPress } from "../lib/slips";
import type { Failure } from "../types.gen";
import { Explanation, type Parent } from "./basics";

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

let dialogsOpened = 0;

export function openDialog(content: VNode): void {
  // The key keeps one dialog from inheriting the state of the one that it replaces.
  dialog.value = <Fragment key={dialogsOpened++}>{content}</Fragment>;
}

/** Gives a function that says whether the dialog that is open now still is. */
export function watchDialog(): () => boolean {
  const open = dialog.peek();
  return () => dialog.peek() === open;
}

export function closeDialog(): void {
  // Closing it, before it is removed, gives the focus back to where it was.
  const element = document.querySelector("dialog");
  element?.close();
  // That place is gone if the dialog has led to another page.
  if (element && document.activeElement?.matches("body, dialog, dialog *")) {
    document.getElementById("main")?.focus({ preventScroll: true });
  }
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

isOffline.subscribe((isStillOffline) => {
  if (!isStillOffline && isOutage(toast.peek())) hideToast();
});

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
export function Dialog(props: Parent & { name: string; isLight?: boolean; onClose?: () => void }) {
  const element = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => element.current?.showModal(), []);
  return (
    <dialog
      ref={element}
      aria-label={props.name}
      onCancel={closeDialog}
      onClose={props.onClose}
      onPointerDown={(event) =>
        props.isLight && event.target === element.current && !isSecondPress(event) && closeDialog()
      }
    >
      {props.children}
    </dialog>
  );
}
