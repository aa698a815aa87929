import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { label } from "../lib/format";
import { useModule } from "../lib/hooks";
import type { Edge } from "../on-demand/layout";
import type { Card, Run } from "../types.gen";
import { Section } from "./basics";
import { StatusIcon, tone } from "./icons";
import { pathOf } from "./moves";
import { partIn } from "./run";

const NODE = { width: 216, height: 48 };
/** The most that shows without scrolling. */
const FRAME = { width: 1130, height: 516 };
/** Past this a picture helps nobody, and takes seconds to lay out. */
const MAX_EDGES = 400;
const MAX_LOOSE_NODES = 100;

const loadLayout = () => import("../on-demand/layout");

function edgesOf(cards: Card[]): Edge[] {
  const all = cards.flatMap((card) => card.dependsOn.map((from): Edge => [from, card.slug]));
  if (all.length <= MAX_EDGES) return all.sort();
  return cards.flatMap((card) => card.waitingOn.map((from): Edge => [from, card.slug])).sort();
}

function caption(card: Card): string {
  if (card.status !== "pending")
    return [label(card.status), card.assignee ?? []].flat().join(" · ");
  if (card.ready) return "Ready to start";
  return card.waitingOn.length ? "Waiting" : "Pending";
}

/** With a `run` under way, work that has no dependencies is drawn too. */
export function DependencyGraph({ cards, run }: { cards: Card[]; run?: Run }) {
  const [focus, setFocus] = useState("");
  const [zoom, setZoom] = useState(1);
  const frame = useRef<HTMLDivElement>(null);
  const shape = JSON.stringify([
    edgesOf(cards),
    run && cards.length <= MAX_LOOSE_NODES ? cards.map((card) => card.slug).sort() : [],
  ]);
  const layout = useModule(loadLayout);
  const picture = useMemo(() => {
    const [edges, others]: [Edge[], string[]] = JSON.parse(shape);
    return edges.length + others.length && edges.length <= MAX_EDGES
      ? layout?.arrange(edges, others, NODE)
      : undefined;
  }, [shape, layout]);
  // A graph that is wider than its frame opens where the run is at work.
  useLayoutEffect(() => {
    const busy = frame.current?.querySelector<HTMLElement>(".busy");
    if (!frame.current || !busy) return;
    frame.current.scrollLeft = busy.offsetLeft - (frame.current.clientWidth - NODE.width) / 2;
  }, [!!picture, !!run]);
  if (!layout) return null;
  if (!picture) {
    return (
      <p class="blank panel section">
        There are too many dependencies to draw. Each assignment lists its own.
      </p>
    );
  }
  const bySlug = new Map(cards.map((card) => [card.slug, card]));
  const lineClass = (edge: Edge) =>
    `edge ${bySlug.get(edge[0])?.status === "completed" ? "met" : ""} ${edge.includes(focus) ? "lit" : ""}`;
  const { width = 0, height = 0 } = picture.size;
  const fit = () =>
    Math.min((frame.current?.clientWidth ?? width) / width, FRAME.height / height, 1);
  const toggle = (
    <button
      type="button"
      class="chip"
      aria-pressed={zoom < 1}
      onClick={() => setZoom(zoom < 1 ? 1 : fit())}
    >
      Fit
    </button>
  );
  const isLarge = width > Math.min(FRAME.width, innerWidth) || height > FRAME.height;
  return (
    <Section title="Dependencies" aside={isLarge && toggle}>
      <div ref={frame} class="graph panel">
        <div class="canvas" style={{ width: `${width}px`, height: `${height}px`, zoom }}>
          <svg {...picture.size} aria-hidden="true">
            <marker
              id="arrow"
              viewBox="0 0 6 6"
              refX="6"
              refY="3"
              markerWidth="5"
              markerHeight="5"
              orient="auto"
            >
              <path d="M0 0 6 3 0 6z" />
            </marker>
            {picture.lines.map(({ edge, path }) => (
              <path key={edge.join()} class={lineClass(edge)} d={path} marker-end="url(#arrow)" />
            ))}
          </svg>
          {picture.nodes.map(({ slug, left, top }) => {
            const card = bySlug.get(slug);
            const style = {
              left: `${left}px`,
              top: `${top}px`,
              width: `${NODE.width}px`,
              height: `${NODE.height}px`,
            };
            const part = run && partIn(run, slug);
            const look = card?.status === "pending" && (card.ready ? "ready" : "waiting");
            return (
              <a
                key={slug}
                class={`node ${tone(card?.status ?? "failed")} ${look || ""} ${part ? "busy" : ""}`}
                style={style}
                href={card && pathOf(card)}
                title={card?.title}
                onPointerEnter={() => setFocus(slug)}
                onPointerLeave={() => setFocus("")}
                onFocus={() => setFocus(slug)}
                onBlur={() => setFocus("")}
              >
                <StatusIcon status={card?.status ?? "failed"} isWaiting={look === "waiting"} />
                <span class="strong clip">{card?.title ?? slug}</span>
                <span class="caption clip">
                  {part ?? (card ? caption(card) : "Missing or unreadable")}
                </span>
              </a>
            );
          })}
        </div>
      </div>
    </Section>
  );
}
