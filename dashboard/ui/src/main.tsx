import "./styles/index.css";
import { Compass } from "lucide-preact";
import { render, type VNode } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { Empty } from "./components/basics";
import { Overlays } from "./components/overlays";
import { applyTheme, onShortcut, TopBar } from "./components/shell";
import { connect } from "./lib/live";
import { place } from "./lib/router";
import { ignoreSlips } from "./lib/slips";
import { AssignmentPage } from "./pages/assignment/page";
import { BoardPage } from "./pages/board/page";
import { EditorPage } from "./pages/editor/page";
import { MissionPage } from "./pages/mission";
import { MissionsPage } from "./pages/missions";
import { OverviewPage } from "./pages/overview";
import { PlaybooksPage } from "./pages/playbooks";
import { MissionReviewPage } from "./pages/review/mission";
import { ReviewPage } from "./pages/review/page";
import { ServersPage } from "./pages/servers";
import { SessionsPage } from "./pages/sessions";

/** `@` is any one part of the path. A page keeps its state and scroll while its key stays the same. */
const ROUTES: [pattern: string, page: (...parts: string[]) => VNode][] = [
  ["/(?:attention)?", () => <OverviewPage key="overview" />],
  ["/assignments", () => <BoardPage key="board" />],
  ["/agent-sessions", () => <SessionsPage key="sessions" />],
  ["/servers", () => <ServersPage key="servers" />],
  ["/playbooks(?:/@)?", (slug) => <PlaybooksPage key="playbooks" slug={slug} />],
  ["/missions/@/review", (slug) => <MissionReviewPage key={`review /${slug}`} slug={slug} />],
  ["/missions", () => <MissionsPage key="missions" />],
  [
    "/missions/@(?:/notes/(resources|memories)/@)?",
    (slug, kind, note) => (
      <MissionPage
        key={`/${slug}`}
        slug={slug}
        note={note && `${kind}/${encodeURIComponent(note)}`}
      />
    ),
  ],
  [
    "/missions/@/assignments/@/review",
    (mission, slug) => (
      <ReviewPage key={`review /${mission}/${slug}`} mission={mission} slug={slug} />
    ),
  ],
  [
    "/missions/@/assignments/@(?:/(plan|scratchpad|handoff|decision-record|timeline))?",
    (mission, slug, tab) => (
      <AssignmentPage key={`/${mission}/${slug}`} mission={mission} slug={slug} tab={tab} />
    ),
  ],
  [
    "/(?:missions|playbooks)/.+/edit",
    () => {
      const path = place.value.pathname.replace(/\/edit\/?$/, "");
      return <EditorPage key={`edit ${path}`} path={path} />;
    },
  ],
];

function decode(part = ""): string {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

function pageAt(path: string): VNode {
  for (const [pattern, page] of ROUTES) {
    const found = path.match(`^${pattern.replaceAll("@", "([^/]+)")}/?$`);
    if (found) return page(...found.slice(1).map((part) => decode(part)));
  }
  return (
    <Empty icon={Compass} title="There is no such page" text="Check the address.">
      <a class="button" href="/">
        Go to the overview
      </a>
    </Empty>
  );
}

function App() {
  const page = pageAt(place.value.pathname);
  // So that the keyboard scrolls the new page, and a screen reader starts there.
  useLayoutEffect(() => document.getElementById("main")?.focus(), [page.key]);
  return (
    <>
      <TopBar />
      <main id="main" key={page.key} tabIndex={-1}>
        {page}
      </main>
      <Overlays />
    </>
  );
}

applyTheme();
connect();
ignoreSlips();
addEventListener("keydown", onShortcut);
render(<App />, document.body);
