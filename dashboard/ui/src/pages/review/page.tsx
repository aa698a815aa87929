import { LoadFailure, Markdown, PageHeader, Problems, Section } from "../../components/basics";
import { CostSection, costOf, useSpending } from "../../components/cost";
import { ofMission, useApi } from "../../lib/api";
import { useTitle } from "../../lib/hooks";
import { missionPath, workPath } from "../../lib/router";
import type { AssignmentDetail } from "../../types.gen";
import { Criteria, Objective, Questions } from "../assignment/details";
import { useReview } from "./changes";
import { Facts } from "./facts";
import { Files, NoChanges } from "./files";
import { Verdict } from "./verdict";

export function ReviewPage({ mission, slug }: { mission: string; slug: string }) {
  const path = workPath(mission, slug);
  const loaded = useApi<AssignmentDetail>(path, { on: ofMission(mission) });
  const review = useReview(path, mission);
  const [work, changes] = [loaded.data, review.data];
  const cost = costOf(useSpending(mission), slug);
  useTitle(work && `Review: ${work.title}`);
  return (
    <div class="page review-page">
      <LoadFailure loaded={loaded} />
      {work && (
        <>
          <PageHeader
            title={work.title}
            trail={[
              ["Missions", "/missions"],
              [work.missionTitle, missionPath(mission)],
              [slug, path],
            ]}
          />
          <Verdict work={work} review={review} />
          <Problems problems={work.problems} />
          <div class="split roomy">
            <div>
              <Objective work={work} />
              {work.criteria.length > 0 && <Criteria work={work} />}
              <Questions
                work={work}
                title="Open questions"
                questions={work.questions.filter((it) => it.answerHtml === null)}
              />
              {work.accountHtml && (
                <Section title="Latest handoff">
                  <div class="panel tile">
                    <Markdown html={work.accountHtml} base={path} />
                  </div>
                </Section>
              )}
            </div>
            <div>
              {changes && <Facts changes={changes} />}
              <CostSection cost={cost} />
            </div>
          </div>
          {changes && (
            <Files
              changes={changes}
              source={review.source}
              canShowSinceReview={work.wasSentBack}
              commenting={{
                base: path,
                saved: work.comments,
                isWithAgent: work.status === "in_progress",
              }}
            />
          )}
          {!changes && <NoChanges failure={review.failure} />}
        </>
      )}
    </div>
  );
}
