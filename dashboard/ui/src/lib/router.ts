import { signal } from "@preact/signals";

/** The address bar. Filters and tabs live here, so every view can be linked to. */
export const place = signal(new URL(location.href));

export function navigate(href: string, { replace = false } = {}): void {
  history[replace ? "replaceState" : "pushState"](null, "", href);
  place.value = new URL(location.href);
}

export function param(name: string): string {
  return place.value.searchParams.get(name) ?? "";
}

export function setParam(name: string, value: string): void {
  const url = new URL(place.value);
  if (value) url.searchParams.set(name, value);
  else url.searchParams.delete(name);
  navigate(url.href, { replace: true });
}

export function missionPath(slug: string): string {
  return `/missions/${encodeURIComponent(slug)}`;
}

export function workPath(mission: string, slug: string): string {
  return `${missionPath(mission)}/assignments/${encodeURIComponent(slug)}`;
}

export function playbookPath(slug: string): string {
  return `/playbooks/${encodeURIComponent(slug)}`;
}

addEventListener("popstate", () => {
  place.value = new URL(location.href);
});

addEventListener("click", (event) => {
  const link = (event.target as Element).closest<HTMLAnchorElement>("a[href]:not([href^='#'])");
  if (!link || event.defaultPrevented || event.metaKey || event.ctrlKey || event.shiftKey) return;
  if (link.origin !== location.origin) return;
  event.preventDefault();
  navigate(link.href);
});
