import { chooseMove, pathOf } from "../../components/moves";
import type { Board } from "../../types.gen";

const STEPS: Record<string, [across: number, down: number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
  h: [-1, 0],
  l: [1, 0],
  k: [0, -1],
  j: [0, 1],
};

function cardElement(path: string): HTMLElement | null {
  return document.querySelector(`[data-card="${CSS.escape(path)}"]`);
}

/** A card that changes column is a new element, and the focus should go with it. */
export function keepFocus(path: string): void {
  if (path && document.activeElement === document.body) {
    cardElement(path)?.focus({ preventScroll: true });
  }
}

/** Arrows go from card to card, and `m` moves the card. */
export function onBoardKey(event: KeyboardEvent, board: Board): void {
  const path = (event.target as HTMLElement).dataset.card;
  const columns = board.columns.map((column) => column.cards).filter((cards) => cards.length);
  const across = columns.findIndex((cards) => cards.some((card) => pathOf(card) === path));
  const down = columns[across]?.findIndex((card) => pathOf(card) === path) ?? -1;
  const card = columns[across]?.[down];
  const step = STEPS[event.key];
  const first = columns[0]?.[0];
  if (event.metaKey || event.ctrlKey || event.altKey) return;
  if (step && first && (event.target as Element).matches("body, main")) {
    cardElement(pathOf(first))?.focus();
  } else if (step && card) {
    const cards = columns[across + step[0]] ?? [];
    const next = cards[Math.min(down + step[1], cards.length - 1)];
    if (next) cardElement(pathOf(next))?.focus();
  } else if (card && event.key === "m") {
    chooseMove(card);
  } else {
    return;
  }
  event.preventDefault();
}
