// One row under "Needs you", with the actions that resolve it.
import {
  GitBranch,
  GitCompareArrows,
  History,
  MessageCircleQuestionMark,
  Moon,
  Unplug,
} from "lucide-preact";
import { asSentence, count, label } from "../lib/format";
import { missionPath, navigate } from "../lib/router";
import type { AttentionItem, Evidence } from "../types.gen";
import { AnswerForm } from "./answer";
import { ActionButton, Ago, Markdown, Ticked } from "./basics";
import { StatusIcon } from "./icons";
import { openLog } from "./log";
import { move, release, restore, reviewPath, takeOver, type Work } from "./moves";

const ICONS = new Map([
  ["question", <MessageCircleQuestionMark key="" class="tone-question" />],
  ["dropped", <History key="" class="tone-blocked" />],
  ["stranded", <Unplug key="" class="tone-blocked" />],
  ["abandoned", <Unplug key="" class="tone-blocked" />],
  ["conflict", <GitCompareArrows key="" class="tone-blocked" />],
  ["unmerged", <GitBranch key="" class="tone-review" />],
  ["quiet", <Moon key="" class="tone-pending" />],
]);

type Actions = Record<string, () => unknown>;

function actionsFor(item: AttentionItem, work: Work): Actions {
  const take = () => takeOver(work, item.workspace, item.kind === "quiet");
  const look = () =>
    navigate(item.isOfMission ? `${missionPath(item.missionSlug)}/review` : reviewPath(work));
  const actions: Record<string, Actions> = {
    failed: { Reopen: () => move(work, "reopen") },
    dropped: { Dismiss: () => restore(work, true), Restore: () => restore(work, false) },
    blocked: { Unblock: () => move(work, "unblock") },
    // Work that has a workspace has changes, which are approved where they are shown.
    review: {
      "Send back": () => move(work, "start"),
      ...(item.workspace || item.hasBranch
        ? { Review: look }
        : { Approve: () => move(work, "complete") }),
    },
    stranded: { "Edit its dependencies": () => navigate(`${item.href}/edit`) },
    conflict: { "See the changes": look },
    unmerged: { "Review and merge": look },
    abandoned: { ...(item.hasLog && { Log: () => openLog(work) }), "Take over": take },
    quiet: { Release: () => release(work), "Take over": take },
  };
  return actions[item.kind] ?? {};
}

function reasonOf({ kind, reason, stale, evidence }: AttentionItem): string {
  if (kind === "review" && evidence) {
    const { criteria, criteriaMet } = evidence;
    return criteria
      ? `${criteriaMet} of ${criteria} criteria are met`
      : "It is waiting for approval";
  }
  // A session's whole id is of use only in a terminal.
  const text = stale ? reason.replace(/ \(session \S+\)/, "’s session") : reason;
  return asSentence(text);
}

function Doubts({ evidence: { openQuestions, failedChecks } }: { evidence: Evidence }) {
  return (
    <>
      {openQuestions > 0 && (
        <span class="tag tone-question">{count(openQuestions, "open question")}</span>
      )}
      {failedChecks.length > 0 && (
        <span class="tag tone-failed" title={failedChecks.join("\n")}>
          {count(failedChecks.length, "check")} did not pass
        </span>
      )}
    </>
  );
}

export function Need({ item, isGone }: { item: AttentionItem; isGone: boolean }) {
  const work = { ...item, slug: item.assignmentSlug, title: item.assignmentTitle };
  return (
    <li
      class={isGone ? "need gone" : "need"}
      aria-label={`${label(item.kind)}: ${work.title}`}
      data-need={item.id}
    >
      <span class="need-icon">{ICONS.get(item.kind) ?? <StatusIcon status={item.status} />}</span>
      <div class="need-text">
        <p class="need-head">
          <a class="strong clip" href={item.href}>
            {work.title}
          </a>
          <span class="muted small clip">
            {item.missionTitle} · <Ago time={item.updated} />
          </span>
        </p>
        <div class="need-reason">
          <span class={`kind tone-${item.kind}`}>{label(item.kind)}</span>
          {item.questionHtml ? (
            <Markdown html={item.questionHtml} base={item.href} />
          ) : (
            <Ticked text={reasonOf(item)} />
          )}
          {item.evidence && <Doubts evidence={item.evidence} />}
        </div>
        {/* The note with which a run gave up is the reason already. */}
        {item.evidence?.lastNote && !item.hasLog && (
          <p class="need-note">
            <Ticked text={item.evidence.lastNote} />
          </p>
        )}
      </div>
      <div class="actions">
        {Object.entries(actionsFor(item, work)).map(([name, act]) => (
          <ActionButton
            key={name}
            name={name}
            act={act}
            isOff={isGone}
            isPrimary={["Approve", "Review"].includes(name)}
          />
        ))}
      </div>
      {item.question && <AnswerForm work={work} number={item.question} question={item.reason} />}
    </li>
  );
}
