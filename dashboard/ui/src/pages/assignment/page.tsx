import { Ban, FileDiff, Pencil } from "lucide-preact";
import {
  ActionButton,
  LoadFailure,
  Notice,
  PageHeader,
  Problems,
  Ticked,
} from "../../components/basics";
import { chooseMove, move, movesOf, reviewPath } from "../../components/moves";
import { ArchivedNotice } from "../../components/rows";
import { ofMission, useApi } from "../../lib/api";
import { useTitle } from "../../lib/hooks";
import { missionPath, workPath } from "../../lib/router";
import type { AssignmentDetail } from "../../types.gen";
import { Details } from "./details";
import { Fields } from "./fields";
import { RecordTab } from "./records";
import { TimelineTab } from "./timeline";

const hasChanges = (work: AssignmentDetail) => work.hasBranch || !!work.workspace.worktreePath;

/** The moves that get a button of their own: the next step, and both answers to a review. */
function usualMoves(work: AssignmentDetail) {
  const onward = movesOf(work).filter(
    ({ command }) => !["block", "fail", "cancel", "put-back"].includes(command),
  );
  if (work.status !== "review") return onward.slice(0, 1);
  // Work that has changes is approved where they are shown.
  return onward.filter(({ command }) => command !== "complete" || !hasChanges(work));
}

function Tabs({ work, path, tab }: { work: AssignmentDetail; path: string; tab: string }) {
  const tabs: [id: string, name: string, count?: number][] = [
    ["", "Details"],
    ["plan", "Plan"],
    ["scratchpad", "Scratchpad"],
    ["handoff", "Handoffs", work.handoff?.handoffCount],
    ["decision-record", "Decisions", work.decisionRecord?.decisionCount],
    ["timeline", "Timeline"],
  ];
  return (
    <nav class="tabs" aria-label="Records">
      {tabs.map(([id, name, count]) => (
        <a
          key={id}
          href={id ? `${path}/${id}` : path}
          aria-current={id === tab ? "page" : undefined}
        >
          {name} {!!count && <span class="count">{count}</span>}
        </a>
      ))}
    </nav>
  );
}

function Content({ work, tab }: { work: AssignmentDetail; tab: string }) {
  if (tab === "timeline") return <TimelineTab work={work} />;
  return tab ? <RecordTab work={work} tab={tab} /> : <Details work={work} />;
}

export function AssignmentPage({
  mission,
  slug,
  tab,
}: {
  mission: string;
  slug: string;
  tab: string;
}) {
  const path = workPath(mission, slug);
  const loaded = useApi<AssignmentDetail>(path, {
    on: ofMission(mission),
  });
  const work = loaded.data;
  useTitle(work?.title);
  const usual = work ? usualMoves(work) : [];
  const edit = (
    <a class="button" href={`${path}/edit`}>
      <Pencil /> Edit
    </a>
  );
  return (
    <div class="page">
      <LoadFailure loaded={loaded}>{loaded.failure?.kind === "malformed" && edit}</LoadFailure>
      {work && (
        <>
          <PageHeader
            title={work.title}
            trail={[
              ["Missions", "/missions"],
              [work.missionTitle, missionPath(mission)],
            ]}
          >
            {edit}
            {movesOf(work).length > usual.length && (
              <button type="button" class="button" onClick={() => chooseMove(work)}>
                Move to…
              </button>
            )}
            {usual.map(({ command, label }) => (
              <ActionButton
                key={command}
                name={label}
                isPrimary={["complete", "unblock"].includes(command)}
                act={() => move(work, command)}
              />
            ))}
            {hasChanges(work) && (
              <a
                class={work.status === "review" ? "button primary" : "button"}
                href={reviewPath(work)}
              >
                <FileDiff /> {work.status === "review" ? "Review" : "Changes"}
              </a>
            )}
          </PageHeader>
          {work.archived && <ArchivedNotice />}
          <Problems problems={work.problems} />
          {work.blockedReason && (
            <Notice tone="blocked" icon={Ban}>
              <p class="explanation">
                <b>Blocked.</b> <Ticked text={work.blockedReason} />
              </p>
            </Notice>
          )}
          <div class="split">
            <div>
              <Tabs work={work} path={path} tab={tab} />
              <Content work={work} tab={tab} />
            </div>
            <Fields work={work} />
          </div>
        </>
      )}
    </div>
  );
}
