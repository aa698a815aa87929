import { NeedsYou } from "../components/attention";
import { Ago, Command, LoadFailure, Section } from "../components/basics";
import { NewButton } from "../components/create";
import { StatusIcon } from "../components/icons";
import { AgentTile, MissionProgress } from "../components/rows";
import { LIVENESS_POLL_MS, ofAgents, useApi } from "../lib/api";
import { useTitle } from "../lib/hooks";
import type { MissionSummary, Overview, Sessions } from "../types.gen";

const SHOWN = { agents: 12, missions: 8, changes: 6 };

function Welcome() {
  return (
    <div class="page welcome">
      <img src="/icon.svg" alt="" width="44" height="44" />
      <h1>Welcome to Syntaur</h1>
      <p class="muted">Run several coding agents at once, each inside its own assignment.</p>
      <ol class="steps panel">
        <li>
          <h2>Create a mission</h2>
          <p class="muted">One goal, such as a feature or a migration.</p>
          <NewButton kind="mission" isPrimary />
        </li>
        <li>
          <h2>Split it into assignments</h2>
          <p class="muted">Each is one agent’s job, with criteria that say when it is done.</p>
        </li>
        <li>
          <h2>Let an agent claim one</h2>
          <p class="muted">
            Ask it to run this in your project. Its questions and reviews arrive here.
          </p>
          <Command text="syntaur grab --next" />
        </li>
      </ol>
    </div>
  );
}

function LiveAgents() {
  const { data } = useApi<Sessions>("/agent-sessions?live", {
    on: ofAgents,
    everyMs: LIVENESS_POLL_MS,
  });
  const live = data?.sessions;
  return (
    <Section
      title="Live agents"
      count={live?.length}
      aside={<a href="/agent-sessions">All sessions</a>}
    >
      <ul class="panel rows">
        {live?.slice(0, SHOWN.agents).map((session) => (
          <AgentTile key={session.sessionId} session={session} />
        ))}
        {live?.length === 0 && (
          <li class="tile">
            <p class="muted">None is working. Ask one to run this in your project:</p>
            <Command text="syntaur grab --next" />
          </li>
        )}
      </ul>
    </Section>
  );
}

function RecentlyChanged() {
  const all = useApi<Overview>("/overview").data?.recentActivity ?? [];
  const work = all.filter((change) => change.assignmentSlug).slice(0, SHOWN.changes);
  if (!work.length) return null;
  return (
    <Section title="Recently changed" aside={<a href="/assignments">Board</a>}>
      <ul class="panel rows">
        {work.map((change) => (
          <li key={change.id} class="row">
            <StatusIcon status={change.status} />
            <a class="clip cover" href={change.href}>
              {change.title}
            </a>
            <span class="row-end muted">
              <span class="wide-only">{change.missionTitle}</span>
              <Ago time={change.updated} />
            </span>
          </li>
        ))}
      </ul>
    </Section>
  );
}

export function OverviewPage() {
  useTitle("Overview");
  const loaded = useApi<MissionSummary[]>("/missions");
  if (loaded.data?.length === 0) return <Welcome />;
  const open = loaded.data?.filter((mission) => !mission.archived) ?? [];
  const isDone = (mission: MissionSummary) => Number(mission.status === "completed");
  open.sort((a, b) => isDone(a) - isDone(b));
  return (
    <div class="page">
      <h1 class="unseen">Overview</h1>
      <LoadFailure loaded={loaded} />
      <div class="split roomy" hidden={!loaded.data}>
        <div>
          <NeedsYou />
          <RecentlyChanged />
        </div>
        <div>
          <LiveAgents />
          <Section
            title="Missions"
            count={open.length}
            aside={<a href="/missions">All missions</a>}
          >
            <ul class="panel rows">
              {open.slice(0, SHOWN.missions).map((mission) => (
                <MissionProgress key={mission.slug} mission={mission} />
              ))}
              {!open.length && <li class="blank">Every mission is archived.</li>}
            </ul>
          </Section>
        </div>
      </div>
    </div>
  );
}
