import { ChevronDown } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { ActionButton, Ago, Command } from "../../components/basics";
import { costOf, Price, useSpending } from "../../components/cost";
import { PriorityIcon, Status } from "../../components/icons";
import { chooseMove, choosePriority, release, takeOver } from "../../components/moves";
import { Assignee, WorkLink } from "../../components/rows";
import { label, shellWord, shortPath, shortSession } from "../../lib/format";
import type { AssignmentDetail, Card, ExternalId } from "../../types.gen";

type Row = [name: string, value: ComponentChildren];

function Group({ rows }: { rows: Row[] }) {
  const filled = rows.filter(([, value]) => value && !(Array.isArray(value) && !value.length));
  if (!filled.length) return null;
  return (
    <dl>
      {filled.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

const mono = (text: string | null | undefined) => text && <span class="mono">{text}</span>;
const time = (at: string | null | undefined) => at && <Ago time={at} />;
const links = (cards: Card[]) => cards.map((card) => <WorkLink key={card.slug} card={card} />);

function external({ system, id, url }: ExternalId) {
  const name = [system, id].filter(Boolean).join(" ") || url;
  return (
    <a key={name} href={url && /^https?:\/\//.test(url) ? url : undefined} rel="noreferrer">
      {name}
    </a>
  );
}

export function Fields({ work }: { work: AssignmentDetail }) {
  const { claim, workspace } = work;
  const cost = costOf(useSpending(work.missionSlug), work.slug);
  const missing = work.dependsOn.filter(
    (slug) => !work.dependencies.some((it) => it.slug === slug),
  );
  const isRunning = work.status === "in_progress";
  const folder = claim?.workspace ?? workspace.worktreePath;
  const reserved = claim && !claim.sessionId && "Reserved for the next one";
  const status = (
    <button
      type="button"
      class="field-button"
      title="Move to another state"
      onClick={() => chooseMove(work)}
    >
      <Status status={work.status} /> <ChevronDown />
    </button>
  );
  const priority = (
    <button
      type="button"
      class="field-button"
      title="Change the priority"
      onClick={() => choosePriority(work)}
    >
      <PriorityIcon priority={work.priority} /> {label(work.priority)} <ChevronDown />
    </button>
  );
  return (
    <aside class="fields panel" aria-label="Fields">
      <Group
        rows={[
          ["Status", status],
          ["Priority", priority],
          ["Assignee", work.assignee ? <Assignee key="" card={work} /> : "Nobody"],
          ["Session", reserved || mono(claim?.sessionId && shortSession(claim.sessionId))],
          ["Claimed", time(claim?.grabbedAt)],
          ["Cost", cost && <Price key="" cost={cost} />],
          ["Tags", work.tags.join(", ")],
          ["Links", work.externalIds.map(external)],
        ]}
      />
      {(claim || (isRunning && work.assignee) || work.ready) && (
        <div class="actions">
          {work.ready && !isRunning && (
            <Command text={`syntaur grab ${shellWord(`${work.missionSlug}/${work.slug}`)}`} />
          )}
          {isRunning && (work.ready || work.holder === "quiet") && (
            <ActionButton name="Take over" act={() => takeOver(work, folder, !work.ready)} />
          )}
          {(claim || (isRunning && work.assignee)) && (
            <ActionButton name="Release" act={() => release(work)} />
          )}
        </div>
      )}
      <Group
        rows={[
          ["Depends on", links(work.dependencies)],
          ["Missing", mono(missing.join(", "))],
          ["Needed by", links(work.dependents)],
        ]}
      />
      <Group
        rows={[
          ["Repository", mono(shortPath(workspace.repository))],
          ["Worktree", mono(shortPath(folder))],
          ["Branch", mono(workspace.branch)],
          ["Parent", mono(workspace.parentBranch)],
        ]}
      />
      <Group
        rows={[
          ["Slug", mono(work.slug)],
          ["ID", mono(work.id)],
          ["Created", time(work.created)],
          ["Updated", time(work.updated)],
        ]}
      />
    </aside>
  );
}
