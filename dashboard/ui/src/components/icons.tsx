import { label, PRIORITIES, STATES } from "../lib/format";
import type { Pulse } from "../types.gen";

const FILLED = <circle cx="7" cy="7" r="6.5" fill="currentColor" stroke="none" />;
const RING = <circle cx="7" cy="7" r="5.75" />;
const sector = (d: string) => <path d={d} fill="currentColor" stroke="none" />;

/** Each state has a shape of its own, so that colour is never the only sign. */
const SHAPES = new Map([
  ["waiting", [<circle key="" cx="7" cy="7" r="5.75" stroke-dasharray="1.6 2.4" />]],
  ["in_progress", [RING, sector("M7 3.5a3.5 3.5 0 0 1 0 7z")]],
  ["active", [RING, sector("M7 3.5a3.5 3.5 0 0 1 0 7z")]],
  ["review", [RING, sector("M7 7V3.5A3.5 3.5 0 1 1 3.5 7z")]],
  ["blocked", [FILLED, <path key="" class="cut" d="M4.3 7h5.4" />]],
  ["completed", [FILLED, <path key="" class="cut" d="m4.3 7.2 1.9 1.9 3.5-3.9" />]],
  ["failed", [FILLED, <path key="" class="cut" d="m4.8 4.8 4.4 4.4m0-4.4-4.4 4.4" />]],
  ["cancelled", [RING, <path key="" d="m3 11 8-8" />]],
]);

/** The class that gives an element the colour of a state. */
export function tone(status: string): string {
  if (status === "active") return "tone-in_progress";
  return `tone-${STATES.includes(status) ? status : "pending"}`;
}

export function StatusIcon({ status, isWaiting }: { status: string; isWaiting?: boolean }) {
  const shown = isWaiting && status === "pending" ? "waiting" : status;
  return (
    <svg
      class={`status-icon ${tone(status)}`}
      viewBox="0 0 14 14"
      role="img"
      aria-label={label(shown)}
    >
      {SHAPES.get(shown) ?? RING}
    </svg>
  );
}

export function Status({ status }: { status: string }) {
  return (
    <span class="with-icon">
      <span class="with-icon" aria-hidden="true">
        <StatusIcon status={status} />
      </span>
      {label(status)}
    </span>
  );
}

export function PriorityIcon({ priority }: { priority: string }) {
  const bars = PRIORITIES.length - PRIORITIES.indexOf(priority);
  return (
    <svg class={`priority-icon ${priority}`} viewBox="0 0 14 14" role="img">
      <title>{`${label(priority)} priority`}</title>
      {priority === "critical" ? (
        <>
          <rect x="1" y="1" width="12" height="12" rx="3" />
          <path class="cut" d="M7 4v3.4M7 10v.01" />
        </>
      ) : (
        [1, 2, 3].map((bar) => (
          <rect
            key={bar}
            x={bar * 4.3 - 3}
            y={11 - bar * 3}
            width="2.8"
            height={bar * 3 + 1.5}
            rx="1"
            opacity={bar <= bars ? 1 : 0.25}
          />
        ))
      )}
    </svg>
  );
}

export function PulseDot({ pulse }: { pulse: Pulse }) {
  return <span class={`pulse ${pulse}`} role="img" aria-label={pulse} title={label(pulse)} />;
}
