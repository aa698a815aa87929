import { signal } from "@preact/signals";
import type { LiveEvent } from "../types.gen";

const RETRY_MS = { first: 200, longest: 2000 };

export const isOffline = signal(false);
/** While the server cannot watch the store, pages ask again every few seconds instead. */
export const isUnwatched = signal(false);

const listeners = new Set<(event: LiveEvent) => void>();

export function listen(listener: (event: LiveEvent) => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

function announce(event: LiveEvent): void {
  for (const listener of listeners) listener(event);
}

export function refreshEverything(): void {
  announce({ type: "connected" });
}

export function connect(delay = RETRY_MS.first): void {
  const socket = new WebSocket(`ws://${location.host}/ws`);
  let nextDelay = delay;
  socket.onmessage = (message) => {
    isOffline.value = false;
    nextDelay = RETRY_MS.first;
    announce(JSON.parse(message.data));
  };
  socket.onclose = () => {
    isOffline.value = true;
    setTimeout(() => connect(Math.min(nextDelay * 2, RETRY_MS.longest)), nextDelay);
  };
}
