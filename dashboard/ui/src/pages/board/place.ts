// Where the user is on the board, which outlasts a visit to another page and a card's move.
import { signal } from "@preact/signals";
import type { Card } from "../../types.gen";

export const PAGE = 40;

export const nameOf = (card: Card) => `${card.missionSlug}/${card.slug}`;

export const limit = signal(PAGE);
/** The card that the user last moved or was on. It is shown even past the limit of its column. */
export const followed = signal("");

let scrolls = new Map<string | undefined, [left: number, top: number]>();
let filterOfPlace = "";
let columnOfFollowed: string | null | undefined;

export function cardElement(name: string): HTMLElement | null {
  return document.querySelector(`[data-card="${CSS.escape(name)}"]`);
}

const columnOf = (card: Element | null) => card?.closest("section")?.ariaLabel;

export function follow(name: string): void {
  followed.value = name;
  columnOfFollowed = columnOf(cardElement(name));
}

const panes = () => [...document.querySelectorAll<HTMLElement>("[data-scrolls]")];

export function notePlace(): void {
  scrolls = new Map(
    panes().map((pane) => [pane.dataset.scrolls, [pane.scrollLeft, pane.scrollTop]]),
  );
}

/** A place makes sense only among the same cards. */
export function forgetPlaceUnless(filter: string): void {
  if (filter === filterOfPlace) return;
  [filterOfPlace, scrolls, limit.value, followed.value] = [filter, new Map(), PAGE, ""];
}

export function restorePlace(): void {
  // Scrolling makes the browser lay the board out at once, which a first visit need not wait for.
  if (!scrolls.size) return;
  for (const pane of panes()) pane.scrollTo(...(scrolls.get(pane.dataset.scrolls) ?? [0, 0]));
}

/** A card that changes column is a new element. The focus goes with it, and it is brought into view. */
export function keepUpWithCard(): void {
  const card = cardElement(followed.peek());
  if (!card || !document.activeElement?.matches("body, main, .gone *")) return;
  if (columnOf(card) !== columnOfFollowed)
    card.parentElement?.scrollIntoView({ block: "nearest", inline: "nearest" });
  card.focus({ preventScroll: true });
}
