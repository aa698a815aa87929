import {
  Archive,
  Columns3,
  FileText,
  Lightbulb,
  ListTodo,
  MessageSquare,
  Pencil,
} from "lucide-preact";
import {
  Command,
  Empty,
  LoadFailure,
  Markdown,
  Notice,
  Paged,
  PageHeader,
  Problems,
  ProgressBar,
  Section,
} from "../components/basics";
import { CostSection, costOf, useSpending } from "../components/cost";
import { NewButton } from "../components/create";
import { DependencyGraph } from "../components/graph";
import { Status } from "../components/icons";
import { closeDialog, complain, Dialog } from "../components/overlays";
import { ArchivedNotice, doneOf, WorkLink, WorkRow } from "../components/rows";
import { isUnderWay, RunPanel, useRun } from "../components/run";
import { ofMission, send, useApi } from "../lib/api";
import { count, PRIORITIES, STATES, shellWord } from "../lib/format";
import { useTitle } from "../lib/hooks";
import { missionPath, navigate } from "../lib/router";
import type { Card, MissionDetail, Note, Rendered } from "../types.gen";

const LIST_ORDER = [
  "failed",
  "blocked",
  "review",
  "in_progress",
  "pending",
  "completed",
  "cancelled",
];

function byUrgency(a: Card, b: Card): number {
  return (
    LIST_ORDER.indexOf(a.status) - LIST_ORDER.indexOf(b.status) ||
    Number(b.ready) - Number(a.ready) ||
    PRIORITIES.indexOf(a.priority) - PRIORITIES.indexOf(b.priority) ||
    a.slug.localeCompare(b.slug)
  );
}

/** `note` is the folder and the slug, such as `memories/lock-order`. */
function NoteDialog({ mission, note }: { mission: MissionDetail; note: string }) {
  const base = missionPath(mission.slug);
  const loaded = useApi<Rendered>(`${base}/notes/${note}`);
  const [kind, slug = ""] = note.split("/") as ["resources" | "memories", string];
  const name = mission[kind].find((it) => encodeURIComponent(it.slug) === slug)?.name ?? slug;
  return (
    <Dialog name={name} isLight onClose={() => navigate(base, { replace: true })}>
      <div class="form">
        <h2>{name}</h2>
        <LoadFailure loaded={loaded} />
        <Markdown html={loaded.data?.html ?? ""} base={`${base}/${kind}`} />
        <footer>
          <a class="button" href={`${base}/notes/${note}/edit`}>
            <Pencil /> Edit
          </a>
          <button type="button" class="button" onClick={closeDialog}>
            Close
          </button>
        </footer>
      </div>
    </Dialog>
  );
}

function Notes({ mission, kind }: { mission: MissionDetail; kind: "resources" | "memories" }) {
  const [title, Icon, blank] =
    kind === "resources"
      ? (["Resources", FileText, "Links and references that agents share appear here."] as const)
      : (["Memories", Lightbulb, "What agents learn for each other appears here."] as const);
  const row = (note: Note) => {
    const path = `${missionPath(mission.slug)}/notes/${kind}/${encodeURIComponent(note.slug)}`;
    return (
      <li key={note.slug} class="row">
        <Icon class="muted" />
        <a class="clip cover" href={path}>
          {note.name}
        </a>
        <span class="row-end muted">{note.category ?? note.source}</span>
      </li>
    );
  };
  return (
    <Section title={title} count={mission[kind].length}>
      <ul class="panel rows">
        <Paged items={mission[kind]} size={8} row={row} />
        {!mission[kind].length && <li class="blank">{blank}</li>}
      </ul>
    </Section>
  );
}

function Rollup({ mission }: { mission: MissionDetail }) {
  return (
    <section class="rollup panel" aria-label="Progress">
      <p class="spread">
        <span class="strong">
          <Status status={mission.status} />
        </span>
        <span class="muted">{doneOf(mission)} completed</span>
      </p>
      <ProgressBar progress={mission.progress} />
      <ul>
        {STATES.filter((state) => state !== "cancelled" || mission.progress[state]).map((state) => (
          <li key={state} class={mission.progress[state] ? "" : "muted"}>
            <Status status={state} /> <b>{mission.progress[state] ?? 0}</b>
          </li>
        ))}
      </ul>
    </section>
  );
}

function Ready({ mission, cards }: { mission: string; cards: Card[] }) {
  const row = (card: Card) => (
    <li key={card.slug} class="row">
      <WorkLink card={card} />
    </li>
  );
  return (
    <Section title="Ready to start" count={cards.length}>
      <ul class="panel rows">
        <Paged items={cards} size={6} row={row} />
        <li class={cards.length ? "tile" : "blank"}>
          {cards.length ? (
            <Command text={`syntaur grab --next --mission ${shellWord(mission)}`} />
          ) : (
            "Nothing is ready now."
          )}
        </li>
      </ul>
    </Section>
  );
}

export function MissionPage({ slug, note }: { slug: string; note?: string }) {
  const path = missionPath(slug);
  const loaded = useApi<MissionDetail>(path, { on: ofMission(slug) });
  const mission = loaded.data;
  const run = useRun(slug);
  const liveRun = run && isUnderWay(run) ? run : undefined;
  const spending = useSpending(slug);
  useTitle(mission?.title);
  const cards = mission?.assignments.toSorted(byUrgency) ?? [];
  const archive = () =>
    send("POST", `${path}/archive`, { archived: !mission?.archived }).catch(complain);
  return (
    <div class="page">
      <LoadFailure loaded={loaded} />
      {mission && (
        <>
          <PageHeader title={mission.title} trail={[["Missions", "/missions"]]}>
            <button type="button" class="button" onClick={archive}>
              <Archive /> {mission.archived ? "Unarchive" : "Archive"}
            </button>
            <a class="button" href={`${path}/edit`}>
              <Pencil /> Edit
            </a>
            <a class="button" href={`/assignments?mission=${encodeURIComponent(slug)}`}>
              <Columns3 /> Board
            </a>
            <NewButton kind="assignment" isPrimary />
          </PageHeader>
          {note && <NoteDialog key={note} mission={mission} note={note} />}
          {mission.archived && <ArchivedNotice />}
          {mission.comments.length > 0 && (
            <Notice tone="review" icon={MessageSquare}>
              <p class="explanation">
                You have yet to send back {count(mission.comments.length, "comment")} on the branch.
              </p>
              <a class="button" href={`${path}/review`}>
                Go on with the review
              </a>
            </Notice>
          )}
          <Problems problems={mission.problems} />
          {cards.length > 0 && <Rollup mission={mission} />}
          {run && <RunPanel mission={slug} run={run} cards={cards} />}
          {(liveRun || cards.some((card) => card.dependsOn.length > 0)) && (
            <DependencyGraph cards={cards} run={liveRun} />
          )}
          <div class="split roomy">
            <div>
              {mission.html.trim() && <Markdown html={mission.html} base={path} />}
              <Section title="Assignments" count={cards.length}>
                {cards.length ? (
                  <ul class="panel rows">
                    <Paged
                      items={cards}
                      size={100}
                      row={(card) => (
                        <WorkRow key={card.slug} card={card} cost={costOf(spending, card.slug)} />
                      )}
                    />
                  </ul>
                ) : (
                  <div class="panel">
                    <Empty
                      icon={ListTodo}
                      title="No assignments yet"
                      text="Split the mission into jobs that one agent can finish, and say which wait for which."
                    />
                  </div>
                )}
              </Section>
            </div>
            <div>
              <Ready mission={slug} cards={cards.filter((card) => card.ready)} />
              <CostSection cost={spending?.total} {...spending} />
              <Notes mission={mission} kind="resources" />
              <Notes mission={mission} kind="memories" />
            </div>
          </div>
        </>
      )}
    </div>
  );
}
