import {
  BookOpen,
  Bot,
  Columns3,
  Inbox,
  Plus,
  Search,
  Server,
  SunMoon,
  Target,
} from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { LIVENESS_POLL_MS, useApi } from "../lib/api";
import { home } from "../lib/format";
import { isOffline, isSignedOut, isUnwatched } from "../lib/live";
import { navigate, place } from "../lib/router";
import { isTyping } from "../lib/slips";
import type { Overview, SearchResult } from "../types.gen";
import { useBranchItems } from "./attention";
import { Ticked } from "./basics";
import { type Creatable, openForm } from "./create";
import { StatusIcon } from "./icons";
import { openDialog } from "./overlays";
import { type Choice, Picker } from "./picker";

const DEFAULT_PORT = "4800";

/** `key` goes there, after `g`. */
const PAGES = [
  { name: "Overview", href: "/", key: "o", Icon: Inbox },
  { name: "Board", href: "/assignments", key: "b", Icon: Columns3 },
  { name: "Missions", href: "/missions", key: "m", Icon: Target },
  { name: "Sessions", href: "/agent-sessions", key: "a", Icon: Bot },
  { name: "Servers", href: "/servers", key: "s", Icon: Server },
  { name: "Playbooks", href: "/playbooks", key: "p", Icon: BookOpen },
];

function Palette() {
  const [text, setText] = useState("");
  const {
    data,
    failure,
    path = "",
  } = useApi<SearchResult[]>(`/search?${new URLSearchParams({ q: text })}`);
  const answered = new URLSearchParams(path.split("?")[1]).get("q") ?? "";
  const link = (href: string) => ({ id: href, pick: () => navigate(href) });
  const found = (isExact: boolean) =>
    (data && !failure ? data : [])
      .filter(({ exact }) => exact === isExact)
      .map(({ href, title, missionTitle, status, archived }) => ({
        ...link(href),
        name: title,
        note: [missionTitle, archived && "Archived"].filter(Boolean).join(" · "),
        icon: missionTitle === null ? <Target /> : <StatusIcon status={status} />,
        isMatch: true,
      }));
  const choices: Choice[] = [
    ...found(true),
    ...PAGES.map(({ name, href, key, Icon }) => ({
      ...link(href),
      name,
      icon: <Icon />,
      note: `g ${key}`,
    })),
    ...(["assignment", "mission", "mission from a plan", "playbook"] as Creatable[]).map(
      (kind) => ({
        id: kind,
        name: `New ${kind}`,
        icon: <Plus />,
        pick: () => openForm(kind),
      }),
    ),
    ...found(false),
  ];
  return (
    <Picker
      name="Go to an assignment, a mission or a page"
      choices={choices}
      onSearch={setText}
      answered={answered}
    />
  );
}

const openPalette = () => openDialog(<Palette />);

let lastKey = "";

export function onShortcut(event: KeyboardEvent): void {
  const hasModifier = event.metaKey || event.ctrlKey || event.altKey;
  const page = lastKey === "g" ? PAGES.find(({ key }) => key === event.key) : undefined;
  const search = document.querySelector<HTMLElement>("input[type=search]");
  lastKey = isTyping(event) ? "" : event.key;
  if (event.key === "k" && hasModifier && !document.querySelector("dialog")) openPalette();
  else if (hasModifier || event.defaultPrevented || isTyping(event)) return;
  else if (page) navigate(page.href);
  else if (event.key === "c") openForm("assignment");
  else if (event.key === "/" && search) search.focus();
  else if (event.key === "/") openPalette();
  else return;
  event.preventDefault();
}

export function applyTheme(): void {
  document.documentElement.style.colorScheme = localStorage.getItem("theme") ?? "";
}

/** Switching back to the system's theme goes back to following it. */
function switchTheme(): void {
  const other = matchMedia("(prefers-color-scheme: dark)").matches ? "light" : "dark";
  if (localStorage.getItem("theme") === other) localStorage.removeItem("theme");
  else localStorage.setItem("theme", other);
  applyTheme();
}

function Outage() {
  const port = location.port === DEFAULT_PORT ? "" : ` --port ${location.port}`;
  if (isSignedOut.value) {
    return (
      <p class="banner">
        You are signed out, as the token has changed. Open the address from{" "}
        <code>syntaur dashboard --print-url</code>.
      </p>
    );
  }
  if (!isOffline.value) return null;
  return (
    <p class="banner">
      Reconnecting… If the dashboard was stopped, run <code>syntaur dashboard{port}</code>.
    </p>
  );
}

export function TopBar() {
  const overview = useApi<Overview>("/overview", { everyMs: LIVENESS_POLL_MS }).data;
  const notice = overview?.watchNotice;
  useEffect(() => {
    isUnwatched.value = !!notice;
    home.value = overview?.home ?? null;
  }, [overview]);
  const needs = useBranchItems(!!overview) + (overview?.attentionTotal ?? 0);
  const section = `/${place.value.pathname.split("/")[1]}`;
  return (
    <header>
      <a class="skip button" href="#main">
        Skip to the page
      </a>
      <div class="top-bar">
        <a class="brand" href="/">
          <img src="/icon.svg" alt="" width="20" height="20" />
          <span class="wide-only">Syntaur</span>
        </a>
        <nav aria-label="Pages">
          {PAGES.map(({ name, href, Icon }) => (
            <a
              key={href}
              href={href}
              title={name}
              aria-current={href === section ? "page" : undefined}
            >
              <Icon />
              <span class="page-name">{name}</span>
              {href === "/" && needs > 0 && <span class="badge">{needs.toLocaleString()}</span>}
            </a>
          ))}
        </nav>
        <button type="button" class="button search-button" onClick={openPalette}>
          <Search />
          <span class="wide-only">Search</span>
          <kbd class="wide-only">{navigator.userAgent.includes("Mac") ? "⌘K" : "Ctrl K"}</kbd>
        </button>
        <button
          type="button"
          class="icon-button"
          aria-label="Switch between light and dark"
          onClick={switchTheme}
        >
          <SunMoon />
        </button>
      </div>
      <div role="status">
        <Outage />
        {notice && (
          <p class="banner">
            <Ticked text={notice} />
          </p>
        )}
      </div>
    </header>
  );
}
