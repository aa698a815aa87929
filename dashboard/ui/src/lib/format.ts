import { signal } from "@preact/signals";

export const STATES = [
  "pending",
  "in_progress",
  "blocked",
  "review",
  "completed",
  "failed",
  "cancelled",
];
export const PRIORITIES = ["critical", "high", "medium", "low"];

const now = signal(Date.now());
setInterval(() => {
  if (!document.hidden) now.value = Date.now();
}, 30_000);

export function capitalise(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** `in_progress` as `In progress`. */
export function label(id: string): string {
  return capitalise(id.replaceAll("_", " "));
}

export function count(amount: number, noun: string): string {
  return `${amount.toLocaleString()} ${noun}${amount === 1 ? "" : "s"}`;
}

export function compact(amount: number): string {
  return amount.toLocaleString(undefined, { notation: "compact", maximumFractionDigits: 1 });
}

export function ago(time: string): string {
  const minutes = Math.floor((Math.max(now.value, Date.now()) - Date.parse(time)) / 60_000);
  if (Number.isNaN(minutes)) return time;
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes}m ago`;
  if (minutes < 24 * 60) return `${Math.floor(minutes / 60)}h ago`;
  if (minutes < 30 * 24 * 60) return `${Math.floor(minutes / (24 * 60))}d ago`;
  return new Date(time).toLocaleDateString(undefined, { dateStyle: "medium" });
}

export const home = signal<string | null>(null);

/** `path` as seen from `folder` if it is inside, and otherwise with `~` for the home. */
export function shortPath(path: string | null, folder?: string | null): string {
  if (!path) return "";
  if (folder && path.startsWith(`${folder}/`)) return path.slice(folder.length + 1);
  return home.value && path.startsWith(`${home.value}/`)
    ? `~${path.slice(home.value.length)}`
    : path;
}

/** `text` as one word of a command. A folder that was made by hand can have any name. */
export function shellWord(text: string): string {
  return /^[\w./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

/** Ids that begin with a time, as Codex's do, differ only at their ends. */
export function shortSession(id: string): string {
  return id.length > 10 ? `…${id.slice(-8)}` : id;
}

export function shortCommit(id: string): string {
  return id.slice(0, 7);
}

/** Opens a message with a capital, unless its first word may be the name of a program or an agent. */
export const asSentence = (text: string) =>
  text.replace(/^(it|its|nobody|no|a|the|you) /, capitalise);
