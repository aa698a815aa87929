// Keeps a list still while the user is in it, so that an action lands on the row that they saw.
import { useRef, useState } from "preact/hooks";

export interface SteadyRow<T> {
  key: string;
  item: T;
  /** It has left the list, and stays only so that the rows below it do not move. */
  isGone: boolean;
}

interface Options {
  /** A change of this means that the user asked for another list, which then shows at once. */
  filter?: string;
  /** Whether the keyboard's focus holds the list too. */
  holdsFocus?: boolean;
}

/** While the list is held, its rows keep their order, and new ones come last. */
export function useSteady<T>(
  items: T[],
  keyOf: (item: T) => string,
  { filter, holdsFocus = true }: Options = {},
) {
  const element = useRef<HTMLElement | null>(null);
  const last = useRef({ filter, rows: [] as SteadyRow<T>[], isPointedAt: false });
  const [, redraw] = useState({});
  const focused = document.activeElement;
  const hasFocus =
    holdsFocus &&
    element.current?.contains(focused) &&
    focused?.matches(":focus-visible, textarea");
  const isHeld = (last.current.isPointedAt || hasFocus) && last.current.filter === filter;

  const fresh = new Map(
    items.map((item) => [keyOf(item), { key: keyOf(item), item, isGone: false }]),
  );
  const held = (isHeld ? last.current.rows : []).map(
    (row) => [row.key, { ...row, isGone: true }] as const,
  );
  // A map keeps a key in the place where it was first set.
  const rows: SteadyRow<T>[] = [...new Map([...held, ...fresh]).values()];
  Object.assign(last.current, { filter, rows });

  const point = (isPointedAt: boolean) => {
    last.current.isPointedAt = isPointedAt;
    if (!isPointedAt) redraw({});
  };
  const listProps = {
    ref: (list: HTMLElement | null) => {
      if (list) element.current = list;
    },
    onPointerEnter: () => point(true),
    onPointerLeave: () => point(false),
    // The focus has not arrived at its next place yet.
    onFocusOut: () => setTimeout(() => redraw({})),
  };
  return { rows, listProps };
}
