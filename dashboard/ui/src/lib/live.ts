import { signal } from "@preact/signals";
import type { LiveEvent } from "../types.gen";

const RETRY_MS = { first: 200, longest: 2000 };

export const isOffline = signal(false);
export const isSignedOut = signal(false);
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

export function noteStatus(response?: Response): void {
  isSignedOut.value = response?.status === 401;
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
    // A socket does not say why it was refused.
    fetch("/icon.svg", { method: "HEAD", cache: "no-store" }).then(noteStatus, () => noteStatus());
    setTimeout(() => connect(Math.min(nextDelay * 2, RETRY_MS.longest)), nextDelay);
  };
}
