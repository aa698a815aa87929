import { Target } from "lucide-preact";
import {
  Ago,
  Empty,
  LoadFailure,
  Paged,
  PageHeader,
  ProgressBar,
  Section,
} from "../components/basics";
import { CostSection, costOf, Price, useSpending } from "../components/cost";
import { NewButton } from "../components/create";
import { StatusIcon } from "../components/icons";
import { doneOf } from "../components/rows";
import { useApi } from "../lib/api";
import { count } from "../lib/format";
import { useTitle } from "../lib/hooks";
import { missionPath } from "../lib/router";
import type { Cost, MissionSummary } from "../types.gen";

function row(mission: MissionSummary, cost?: Cost) {
  const { blockedCount, failedCount, unansweredQuestions } = mission.needsAttention;
  return (
    <li key={mission.slug} class="row mission-row">
      <StatusIcon status={mission.status} />
      <a class="strong clip cover" href={missionPath(mission.slug)}>
        {mission.title}
      </a>
      <span class="tags">
        {failedCount > 0 && <span class="tag tone-failed">{failedCount} failed</span>}
        {blockedCount > 0 && <span class="tag tone-blocked">{blockedCount} blocked</span>}
        {unansweredQuestions > 0 && (
          <span class="tag tone-question">{count(unansweredQuestions, "question")}</span>
        )}
        {mission.ready > 0 && <span class="tag tone-ready">{mission.ready} ready</span>}
      </span>
      <span class="row-end muted">
        <Price cost={cost} />
        <span>{doneOf(mission)}</span>
        <ProgressBar progress={mission.progress} />
        <Ago time={mission.updated} />
      </span>
    </li>
  );
}

export function MissionsPage() {
  useTitle("Missions");
  const loaded = useApi<MissionSummary[]>("/missions");
  const spending = useSpending();
  const groupOf = ({ archived, status }: MissionSummary) =>
    archived ? "Archived" : status === "completed" ? "Completed" : "Open";
  return (
    <div class="page">
      <PageHeader title="Missions">
        <NewButton kind="mission from a plan" />
        <NewButton kind="mission" isPrimary />
      </PageHeader>
      <LoadFailure loaded={loaded} />
      {loaded.data?.length === 0 && (
        <div class="panel">
          <Empty
            icon={Target}
            title="No missions yet"
            text="A mission is one goal, split into assignments that agents claim. Create one here, or with `syntaur create-mission`."
          />
        </div>
      )}
      {["Open", "Completed", "Archived"].map((group) => {
        const missions = loaded.data?.filter((mission) => groupOf(mission) === group) ?? [];
        return (
          missions.length > 0 && (
            <Section key={group} title={group} count={missions.length}>
              <ul class="panel rows">
                <Paged
                  items={missions}
                  size={100}
                  row={(mission) => row(mission, costOf(spending, mission.slug))}
                />
              </ul>
            </Section>
          )
        );
      })}
      <CostSection cost={spending?.total} {...spending} />
    </div>
  );
}
