// Assignments, missions and sessions, as lists show them.
import { Archive, MessageCircleQuestionMark } from "lucide-preact";
import { count, shortPath } from "../lib/format";
import { missionPath, workPath } from "../lib/router";
import type { Card, Cost, MissionSummary, Session, ToolCall } from "../types.gen";
import { Ago, FilePath, Notice, ProgressBar } from "./basics";
import { Price } from "./cost";
import { PriorityIcon, PulseDot, StatusIcon } from "./icons";
import { pathOf } from "./moves";

export function Flags({ card }: { card: Card }) {
  const isRunning = card.status === "in_progress";
  return (
    <>
      {card.archived && <span class="tag tone-pending">Archived</span>}
      {card.ready && (
        <span class={`tag ${isRunning ? "tone-blocked" : "tone-ready"}`}>
          {isRunning ? "No agent" : "Ready"}
        </span>
      )}
      {card.status === "pending" && card.waitingOn.length > 0 && (
        <span class="tag tone-pending" title={card.waitingOn.join(", ")}>
          Waits on {card.waitingOn.length}
        </span>
      )}
      {card.unanswered > 0 && !["completed", "cancelled"].includes(card.status) && (
        <span
          class="tag tone-question"
          role="img"
          aria-label={count(card.unanswered, "open question")}
        >
          <MessageCircleQuestionMark />
          {card.unanswered}
        </span>
      )}
    </>
  );
}

export function Assignee({ card }: { card: Card }) {
  if (!card.assignee) return null;
  return (
    <span class="assignee">
      {card.holder && <PulseDot pulse={card.holder} />}
      <span class="clip">{card.assignee}</span>
    </span>
  );
}

export function WorkLink({ card }: { card: Card }) {
  return (
    <a class="with-icon" href={pathOf(card)}>
      <StatusIcon status={card.status} isWaiting={card.waitingOn.length > 0} />
      <span class="clip">{card.title}</span>
    </a>
  );
}

export function WorkRow({ card, cost }: { card: Card; cost?: Cost }) {
  return (
    <li class="row work-row">
      <PriorityIcon priority={card.priority} />
      <WorkLink card={card} />
      <Flags card={card} />
      <span class="row-end muted">
        <Assignee card={card} />
        <Price cost={cost} />
        <Ago time={card.updated} />
      </span>
    </li>
  );
}

export function doneOf({ progress }: MissionSummary): string {
  return `${progress.completed ?? 0} of ${progress.total ?? 0}`;
}

export function MissionProgress({ mission }: { mission: MissionSummary }) {
  return (
    <li class="tile">
      <p class="spread">
        <a class="strong clip cover" href={missionPath(mission.slug)}>
          {mission.title}
        </a>
        <span class="muted small">{doneOf(mission)}</span>
      </p>
      <ProgressBar progress={mission.progress} />
    </li>
  );
}

export function SessionWork({ session }: { session: Session }) {
  const { missionSlug: mission, assignmentSlug: slug, status, liveness } = session;
  if (!mission) return <span class="muted clip">{session.description ?? "No assignment"}</span>;
  return (
    <span class="with-icon">
      <a class="strong clip" href={slug ? workPath(mission, slug) : missionPath(mission)}>
        {session.assignmentTitle ?? slug ?? mission}
      </a>
      {liveness !== "ended" && status !== "active" && (
        <span class="tag tone-pending">
          {status === "completed" ? "Completed" : "No longer on it"}
        </span>
      )}
    </span>
  );
}

/** `folder` is where the session works, from which its paths are shown. */
export function CallSummary({ call, folder }: { call: ToolCall | null; folder: string | null }) {
  if (!call) return null;
  const [first, ...others] = call.paths;
  return (
    <span class="with-icon call">
      {call.denied && <span class="tag tone-failed">Denied</span>} <span>{call.tool}</span>{" "}
      {first ? (
        <FilePath path={shortPath(first, folder)} />
      ) : (
        <span class="mono clip">{call.programs.join(", ")}</span>
      )}
      {others.length > 0 && <span title={others.join("\n")}> +{others.length}</span>}
    </span>
  );
}

export function DenialRow({ call, folder }: { call: ToolCall; folder: string | null }) {
  return (
    <li class="row denial">
      <CallSummary call={call} folder={folder} />
      <span class="row-end muted">
        <span class="clip">{call.rules.join(", ")}</span>
        <Ago time={call.at} />
      </span>
    </li>
  );
}

export function AgentTile({ session }: { session: Session }) {
  return (
    <li class="tile agent">
      <PulseDot pulse={session.liveness} />
      <p class="spread">
        <SessionWork session={session} />
        <span class="muted small">
          <Ago time={session.lastSeen ?? session.started} />
        </span>
      </p>
      <p class="with-icon small muted">
        <span class="agent-name">{session.agent}</span>
        <CallSummary call={session.lastCall} folder={session.path} />
        {session.denials.length > 0 && !session.lastCall?.denied && (
          <a class="tag tone-failed" href="/agent-sessions">
            {count(session.denials.length, "denial")}
          </a>
        )}
      </p>
    </li>
  );
}

export function ArchivedNotice() {
  return (
    <Notice tone="pending" icon={Archive}>
      <p class="explanation">
        This mission is archived. Its work cannot be started until it is unarchived.
      </p>
    </Notice>
  );
}
