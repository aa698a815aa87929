// Input that was meant for something else: the rest of a double click, a key that is held down, and
// typing whose field has gone.

const DOUBLE_CLICK = { ms: 500, pixels: 5 };
const TYPING_PAUSE_MS = 1000;
const CONTROLS = "button, a[href]";

let lastClick:
  | { at: number; x: number; y: number; control: Element | null; text?: string }
  | undefined;
let lastTyped: { at: number; field: Element } | undefined;

/** Says whether the pointer is pressed again where it has just clicked. */
export function isSecondPress(event: MouseEvent): boolean {
  return (
    !!lastClick &&
    event.timeStamp - lastClick.at < DOUBLE_CLICK.ms &&
    Math.hypot(event.clientX - lastClick.x, event.clientY - lastClick.y) < DOUBLE_CLICK.pixels
  );
}

function onClick(event: MouseEvent): void {
  // A click that the keyboard makes has no count.
  if (!event.detail) return;
  const control = (event.target as Element).closest(CONTROLS);
  const text = control?.textContent;
  const isAnother = control !== lastClick?.control || text !== lastClick?.text;
  if (control && (event.detail > 1 || (isSecondPress(event) && isAnother))) {
    event.preventDefault();
    event.stopPropagation();
  } else {
    lastClick = { at: event.timeStamp, x: event.clientX, y: event.clientY, control, text };
  }
}

function fieldOf(event: Event): Element | null {
  const target = event.composedPath()[0] as Element;
  return target.closest("input:not([type=checkbox]), textarea, select, [contenteditable]");
}

export function isTyping(event: KeyboardEvent): boolean {
  return !!(fieldOf(event) ?? (event.target as Element).closest("dialog"));
}

function onKeyDown(event: KeyboardEvent): void {
  const field = fieldOf(event);
  const isText = event.key.length === 1 && !event.ctrlKey && !event.metaKey;
  if (field) {
    lastTyped = isText ? { at: event.timeStamp, field } : undefined;
  } else if (event.key === "Enter" && event.repeat) {
    event.preventDefault();
  } else if (
    isText &&
    lastTyped?.field.isConnected === false &&
    event.timeStamp - lastTyped.at < TYPING_PAUSE_MS
  ) {
    lastTyped.at = event.timeStamp;
    event.preventDefault();
    event.stopPropagation();
  }
}

export function ignoreSlips(): void {
  addEventListener("click", onClick, { capture: true });
  addEventListener("keydown", onKeyDown, { capture: true });
  addEventListener("pointerdown", () => {
    lastTyped = undefined;
  });
}
