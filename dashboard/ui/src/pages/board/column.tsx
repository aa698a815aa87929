import { signal } from "@preact/signals";
import { Ellipsis } from "lucide-preact";
import { More } from "../../components/basics";
import { PriorityIcon, Status } from "../../components/icons";
import { chooseMove, move, movesOf, pathOf } from "../../components/moves";
import { refuse } from "../../components/overlays";
import { Assignee, Flags } from "../../components/rows";
import { label } from "../../lib/format";
import { param } from "../../lib/router";
import { useSteady } from "../../lib/steady";
import type { Card, Column } from "../../types.gen";
import { cardElement, follow, limit, nameOf, PAGE } from "./place";

const dragged = signal<Card | null>(null);
const hovered = signal("");

// A card that a live update removes in mid-drag never hears that the drag ended.
addEventListener("pointerdown", () => {
  dragged.value = null;
});

/** The browser drops nothing on a column that refuses the card, so the reason is given here. */
function endDrag(): void {
  const [card, status] = [dragged.value, hovered.value];
  dragged.value = null;
  hovered.value = "";
  if (!card || !status || status === card.status) return;
  const allowed = movesOf(card).map((offer) => offer.targetStatus);
  if (allowed.includes(status)) return;
  const waits = card.availableTransitions.some((offer) => offer.targetStatus === status);
  refuse({
    error: `“${card.title}” cannot move from ${label(card.status)} to ${label(status)}`,
    hint: waits
      ? `It is waiting on ${card.waitingOn.join(", ")}.`
      : `It can move to: ${allowed.map(label).join(", ") || "nothing yet"}.`,
  });
}

function BoardCard({ card, isGone }: { card: Card; isGone: boolean }) {
  const path = pathOf(card);
  const look =
    card.status === "pending" && (card.ready ? "ready" : card.waitingOn.length && "waiting");
  return (
    <li
      class={`card ${look || ""} ${isGone ? "gone" : ""}`}
      inert={isGone}
      draggable
      onDragStart={(event) => {
        event.dataTransfer?.setData("application/x-syntaur-card", path);
        dragged.value = card;
        follow(nameOf(card));
      }}
      onDragEnd={endDrag}
    >
      {!param("mission") && <span class="card-mission muted clip">{card.missionTitle}</span>}
      <a
        class="card-title cover"
        href={path}
        data-card={isGone ? undefined : nameOf(card)}
        draggable={false}
        aria-keyshortcuts="m"
      >
        {card.title}
      </a>
      {card.blockedReason && <p class="card-reason">{card.blockedReason}</p>}
      <p class="card-foot muted">
        <PriorityIcon priority={card.priority} />
        <Flags card={card} />
        <Assignee card={card} />
      </p>
      <button
        type="button"
        class="icon-button card-menu"
        tabIndex={-1}
        aria-label={`Move ${card.title}`}
        onClick={() => {
          follow(nameOf(card));
          cardElement(nameOf(card))?.focus();
          chooseMove(card);
        }}
      >
        <Ellipsis />
      </button>
    </li>
  );
}

export function BoardColumn({ column, filter }: { column: Column; filter: string }) {
  const { status, total, cards } = column;
  // The focus goes with its card from column to column, so only the pointer holds one still.
  const { rows, listProps } = useSteady(cards, nameOf, { filter, holdsFocus: false });
  const card = dragged.value;
  const offer = card && movesOf(card).find(({ targetStatus }) => targetStatus === status);
  const look = offer
    ? hovered.value === status
      ? "accepts over"
      : "accepts"
    : card && card.status !== status && "refuses";
  function hover(event: DragEvent) {
    hovered.value = status;
    if (offer) event.preventDefault();
  }
  return (
    <section
      class={`column ${look || ""}`}
      aria-label={label(status)}
      onDragEnter={hover}
      onDragOver={hover}
      onDrop={(event) => {
        event.preventDefault();
        endDrag();
        if (card && offer) move(card, offer.command);
      }}
    >
      <header>
        <h2>
          <Status status={status} />
        </h2>
        <span class="count">{total.toLocaleString()}</span>
      </header>
      <ul data-scrolls={status} {...listProps}>
        {rows.map(({ key, item, isGone }) => (
          <BoardCard key={key} card={item} isGone={isGone} />
        ))}
        {total > cards.length && (
          <li>
            <More
              hidden={total - cards.length}
              onClick={() => {
                limit.value += PAGE;
              }}
            />
          </li>
        )}
      </ul>
    </section>
  );
}
