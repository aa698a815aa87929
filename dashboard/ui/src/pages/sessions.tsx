import { Bot } from "lucide-preact";
import {
  Ago,
  Command,
  Empty,
  FilePath,
  LoadFailure,
  Paged,
  PageHeader,
  Section,
} from "../components/basics";
import { PulseDot } from "../components/icons";
import { CallSummary, DenialRow, SessionWork } from "../components/rows";
import { LIVENESS_POLL_MS, ofAgents, useApi } from "../lib/api";
import { label, shortPath, shortSession } from "../lib/format";
import { useTitle } from "../lib/hooks";
import type { Session, Sessions } from "../types.gen";

function row(session: Session) {
  const hasEnded = session.liveness === "ended";
  return (
    <li key={session.sessionId} class="session-row">
      <PulseDot pulse={session.liveness} />
      <span class="stack">
        <span class="strong clip">{session.agent}</span>
        <span class="mono muted clip" title={session.sessionId}>
          {shortSession(session.sessionId)}
        </span>
      </span>
      <span class="stack">
        <SessionWork session={session} />
        <span class="muted">
          <FilePath path={shortPath(session.path)} />
        </span>
      </span>
      <span class="stack muted">
        {hasEnded ? (
          label(session.status.replace("unclaimed", "no claim"))
        ) : (
          <CallSummary call={session.lastCall} folder={session.path} />
        )}
        {session.missionSlug && <span class="small clip">{session.description}</span>}
      </span>
      <span class="stack times">
        <span>
          {hasEnded ? "Ended" : "Active"}{" "}
          <Ago time={session.ended ?? session.lastSeen ?? session.started} />
        </span>
        {session.started && (
          <span class="muted small">
            Started <Ago time={session.started} />
          </span>
        )}
      </span>
      {session.denials.length > 0 && (
        <ul class="denials rows" aria-label="Denials">
          <Paged
            items={session.denials}
            size={3}
            row={(call) => <DenialRow key={call.at} call={call} folder={session.path} />}
          />
        </ul>
      )}
    </li>
  );
}

export function SessionsPage() {
  useTitle("Sessions");
  const loaded = useApi<Sessions>("/agent-sessions", { on: ofAgents, everyMs: LIVENESS_POLL_MS });
  const sessions = loaded.data?.sessions ?? [];
  const groups = {
    Live: sessions.filter((session) => session.liveness !== "ended"),
    Ended: sessions
      .filter((session) => session.liveness === "ended")
      .sort((a, b) => (b.ended ?? "").localeCompare(a.ended ?? "")),
  };
  return (
    <div class="page">
      <PageHeader title="Sessions" text="Every agent’s session, and what it was last seen doing." />
      <LoadFailure loaded={loaded} />
      {loaded.data && !sessions.length && (
        <div class="panel">
          <Empty
            icon={Bot}
            title="No sessions yet"
            text="A session appears when an agent starts work. Ask yours to run this in your project:"
          >
            <Command text="syntaur grab --next" />
          </Empty>
        </div>
      )}
      {Object.entries(groups).map(
        ([title, group]) =>
          group.length > 0 && (
            <Section key={title} title={title} count={group.length}>
              <ul class="panel rows">
                <Paged items={group} size={50} row={row} />
              </ul>
            </Section>
          ),
      )}
    </div>
  );
}
