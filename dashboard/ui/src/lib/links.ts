// The links in markdown name the store's files. Each leads to the page that shows that file.

const NAME = "[^/]+";
const PAGES: [file: string, page: string][] = [
  [
    `(/missions/${NAME}/assignments/${NAME})/(plan|scratchpad|handoff|decision-record)\\.md`,
    "$1/$2",
  ],
  [`(/missions/${NAME}/assignments/${NAME})(?:/assignment\\.md)?`, "$1"],
  [`(/missions/${NAME})/(resources|memories)/([^/_]${NAME}|[^/_])\\.md`, "$1/notes/$2/$3"],
  [
    `(/missions/${NAME})(?:/assignments|/resources|/memories)?(?:/(?:_${NAME}|mission|manifest)\\.md)?`,
    "$1",
  ],
  ["(/playbooks)(?:/manifest\\.md)?", "$1"],
  [`(/playbooks/${NAME})\\.md`, "$1"],
];

/** Gives the address for `href` as written in the folder `base`, or null if no page shows that file. */
export function addressOf(href: string, base: string): string | null {
  if (/^([a-z]+:|#|\/\/)/i.test(href)) return href;
  const inStore = href.replace(/^[/~].*?(?=\/(missions|playbooks)\/)/, "");
  const path = new URL(inStore, `${location.origin}${base}/`).pathname;
  for (const [file, page] of PAGES) {
    const pattern = new RegExp(`^${file}/?$`);
    if (pattern.test(path)) return path.replace(pattern, page);
  }
  return null;
}
