import { chooseMove } from "../../components/moves";
import type { Board } from "../../types.gen";
import { nameOf } from "./place";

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

/** Arrows go from card to card as they stand on the page, and `m` moves the card. */
export function onBoardKey(event: KeyboardEvent, board: Board): void {
  const target = event.target as HTMLElement;
  const cardsIn = (column: Element) => [...column.querySelectorAll<HTMLElement>("[data-card]")];
  const columns = [...document.querySelectorAll(".column")]
    .map(cardsIn)
    .filter((cards) => cards.length);
  const across = columns.findIndex((cards) => cards.includes(target));
  const down = columns[across]?.indexOf(target) ?? -1;
  const card = board.columns
    .flatMap((it) => it.cards)
    .find((it) => nameOf(it) === target.dataset.card);
  const step = STEPS[event.key];
  if (event.metaKey || event.ctrlKey || event.altKey) return;
  if (step && target.matches("body, main")) {
    columns[0]?.[0]?.focus();
  } else if (step && card) {
    const cards = columns[across + step[0]] ?? [];
    cards[Math.min(down + step[1], cards.length - 1)]?.focus();
  } else if (card && event.key === "m") {
    chooseMove(card);
  } else {
    return;
  }
  event.preventDefault();
}
