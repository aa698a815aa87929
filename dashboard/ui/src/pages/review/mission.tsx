// The review of a mission's own branch, in which a run has collected its work.
import {
  ActionButton,
  LoadFailure,
  Markdown,
  Paged,
  PageHeader,
  Section,
  Ticked,
} from "../../components/basics";
import { CostSection, useSpending } from "../../components/cost";
import { Field, FormDialog } from "../../components/forms";
import { StatusIcon } from "../../components/icons";
import { reviewPath } from "../../components/moves";
import { openDialog, tell } from "../../components/overlays";
import { Flags } from "../../components/rows";
import { useBranch } from "../../components/run";
import { ofMission, send, useApi } from "../../lib/api";
import { label } from "../../lib/format";
import { useTitle } from "../../lib/hooks";
import { missionPath, navigate, place, workPath } from "../../lib/router";
import type { Card, Evidence, MissionDetail } from "../../types.gen";
import { type Review, useReview } from "./changes";
import { sendBackName, wordOnComments } from "./comments";
import { Branches, Facts } from "./facts";
import { CommentsApart, Files, NoChanges } from "./files";
import { MergeNotices, useMerging } from "./merging";

function Verdict({ mission, review }: { mission: MissionDetail; review: Review }) {
  const path = missionPath(mission.slug);
  // A branch that is merged is removed, which leaves nothing here to show.
  const leave = () => place.peek().pathname === `${path}/review` && navigate(path);
  const merging = useMerging(path, review, leave);
  const { run, obstacle } = merging;
  const [changes, comments] = [review.data, mission.comments.length];
  if (!changes && !comments) return null;
  const isOff =
    merging.isBusy || review.hasMoved || !(changes?.commits.length || changes?.isSinceReview);
  const merge = (squash: boolean) => () =>
    run(() => merging.merge({ seen: { commit: changes?.tip }, squash }));
  async function followUp(body: object) {
    const made = await send<{ slug: string }>("POST", `${path}/follow-ups`, body);
    navigate(workPath(mission.slug, made.slug));
    tell("A run of this mission takes it up. Start one, unless one is under way.");
  }
  const sendBack = () =>
    openDialog(
      <FormDialog
        title="Send the branch back"
        subject={path}
        text={`It becomes a new assignment, for the next run. ${wordOnComments(comments) ?? ""}`}
        action="Send back"
        onSubmit={(values) =>
          followUp({ reason: values.text("reason"), seen: { commit: changes?.tip } })
        }
      >
        <Field label="What should change?" name="reason" rows={3} required={!comments} />
      </FormDialog>,
    );
  return (
    <div class="verdict">
      <div class="verdict-bar">
        {changes && <Branches changes={changes} />}
        <span class="actions">
          <ActionButton name={sendBackName(comments)} act={sendBack} />
          <ActionButton name="Squash and merge" isOff={isOff} act={merge(true)} />
          <ActionButton name="Merge" isPrimary isOff={isOff} act={merge(false)} />
        </span>
      </div>
      <MergeNotices review={review} merging={merging} isOpen>
        {obstacle?.cause.type !== "uncommitted" && (
          <ActionButton
            name="Assign it to the next run"
            act={() => run(() => followUp({ cause: obstacle?.cause }))}
          />
        )}
      </MergeNotices>
    </div>
  );
}

type EvidenceBySlug = Record<string, Evidence>;

function accountOf({ criteria, criteriaMet, lastNote }: Evidence): string {
  const met = criteria ? `${criteriaMet} of ${criteria} criteria met` : "";
  return [met, lastNote].filter(Boolean).join(" · ");
}

function WorkList(props: { title: string; cards: Card[]; evidence?: EvidenceBySlug }) {
  const { title, cards, evidence = {} } = props;
  if (!cards.length) return null;
  const row = (card: Card) => {
    const found = Object.hasOwn(evidence, card.slug) && evidence[card.slug];
    return (
      <li key={card.slug} class="row work-account">
        <StatusIcon status={card.status} />
        <a class="clip cover" href={reviewPath(card)}>
          {card.title}
        </a>
        <Flags card={card} />
        <span class="row-end muted">{label(card.status)}</span>
        {found && accountOf(found) && (
          <p class="muted small">
            <Ticked text={accountOf(found)} />
          </p>
        )}
      </li>
    );
  };
  return (
    <Section title={title} count={cards.length}>
      <ul class="panel rows">
        <Paged items={cards} size={8} row={row} />
      </ul>
    </Section>
  );
}

export function MissionReviewPage({ slug }: { slug: string }) {
  const path = missionPath(slug);
  const loaded = useApi<MissionDetail>(path, { on: ofMission(slug) });
  const [review, spending] = [useReview(path, slug), useSpending(slug)];
  const [mission, changes] = [loaded.data, review.data];
  // The server lists the latest change first, which would shuffle the rows during a run.
  const cards = (mission?.assignments ?? [])
    .filter((card) => card.status !== "cancelled")
    .sort((one, other) => one.slug.localeCompare(other.slug));
  const evidence = useApi<EvidenceBySlug>(`${path}/evidence`, { on: ofMission(slug) }).data;
  const branch = useBranch(slug);
  const commenting = { base: path, saved: mission?.comments ?? [] };
  useTitle(mission && `Review: ${mission.title}`);
  return (
    <div class="page review-page">
      <LoadFailure loaded={loaded} />
      {mission && (
        <>
          <PageHeader
            title={mission.title}
            trail={[
              ["Missions", "/missions"],
              [slug, path],
            ]}
          />
          <Verdict mission={mission} review={review} />
          <div class="split roomy">
            <div>
              {mission.html.trim() && <Markdown html={mission.html} base={path} />}
              <WorkList
                title="Not finished"
                cards={cards.filter((card) => card.status !== "completed")}
                evidence={evidence}
              />
              <WorkList
                title="Completed"
                cards={cards.filter((card) => card.status === "completed")}
                evidence={evidence}
              />
            </div>
            <div>
              {changes && <Facts changes={changes} />}
              <CostSection cost={spending?.total} />
            </div>
          </div>
          {review.failure && <CommentsApart commenting={commenting} comments={commenting.saved} />}
          {changes ? (
            <Files
              changes={changes}
              source={review.source}
              canShowSinceReview={branch?.wasSentBack}
              commenting={commenting}
            />
          ) : (
            <NoChanges failure={review.failure} />
          )}
        </>
      )}
    </div>
  );
}
