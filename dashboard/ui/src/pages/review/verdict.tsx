// The bar in which the work is sent back, approved or merged.
import { Ellipsis, GitMerge } from "lucide-preact";
import { ActionButton } from "../../components/basics";
import { Status, StatusIcon } from "../../components/icons";
import { pathOf, seenForApproval, sendBack, transition } from "../../components/moves";
import { openDialog, tell } from "../../components/overlays";
import { Picker } from "../../components/picker";
import { send } from "../../lib/api";
import { refreshEverything } from "../../lib/live";
import type { AssignmentDetail } from "../../types.gen";
import type { Review } from "./changes";
import { sendBackName, wordOnComments } from "./comments";
import { Branches } from "./facts";
import { MergeNotices, useMerging } from "./merging";

export function Verdict({ work, review }: { work: AssignmentDetail; review: Review }) {
  const merging = useMerging(pathOf(work), review);
  const { run, obstacle } = merging;
  const changes = review.data;
  const isInReview = work.status === "review";
  const isUnmerged =
    work.status === "completed" &&
    !!changes?.parent &&
    !changes.mergedAs &&
    changes.commits.length > 0;
  const canMerge = !!changes && (work.hasBranch || isUnmerged);
  const isOff = merging.isBusy || review.hasMoved || !(changes || review.failure);
  const seen = seenForApproval(work, changes?.tip);

  // The server holds the commit to what was shown. Uncommitted files are in no commit.
  const checked = (act: () => Promise<unknown>) => () =>
    run(() => review.requireUnmoved().then(act).finally(refreshEverything));
  const approve = checked(() => transition(work, "complete", { seen }));
  const merge = (options = {}) => checked(() => merging.merge({ seen, ...options }));
  const handBack = () =>
    run(async () => {
      await send("POST", `${pathOf(work)}/hand-back`, { cause: obstacle?.cause, seen });
      tell(`Sent “${work.title}” back, with the details`);
    });
  function chooseOther() {
    const squash = {
      id: "squash",
      name: "Squash and merge",
      note: "As one commit",
      icon: <GitMerge />,
      pick: merge({ squash: true }),
    };
    const only = {
      id: "approve",
      name: "Approve without merging",
      icon: <StatusIcon status="completed" />,
      pick: approve,
    };
    openDialog(
      <Picker name="Other ways to accept it" choices={isInReview ? [squash, only] : [squash]} />,
    );
  }
  const comments = work.comments.length;
  return (
    <div class="verdict">
      <div class="verdict-bar">
        <Status status={work.status} />
        {changes && <Branches changes={changes} />}
        <span class="actions">
          {(isInReview || isUnmerged) && (
            <ActionButton
              name={sendBackName(comments)}
              act={() => sendBack(work, wordOnComments(comments))}
            />
          )}
          {isInReview && !canMerge && (
            <ActionButton name="Approve" isPrimary isOff={isOff} act={approve} />
          )}
          {canMerge && (
            <ActionButton
              name={isInReview ? "Approve and merge" : "Merge"}
              isPrimary
              isOff={isOff}
              act={merge()}
            />
          )}
          {canMerge && (
            <button
              type="button"
              class="icon-button"
              aria-label="Other ways to accept it"
              aria-disabled={isOff}
              onClick={() => isOff || chooseOther()}
            >
              <Ellipsis />
            </button>
          )}
        </span>
      </div>
      <MergeNotices review={review} merging={merging} isOpen={canMerge}>
        {obstacle?.cause.type === "uncommitted" && (
          <ActionButton name="Commit them and merge" act={merge({ commit: true })} />
        )}
        <ActionButton name="Hand it to the agent" act={handBack} />
      </MergeNotices>
    </div>
  );
}
