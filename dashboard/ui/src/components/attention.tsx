import { CircleCheck, History, MessageCircleQuestionMark, Moon, Unplug } from "lucide-preact";
import { useState } from "preact/hooks";
import { LIVENESS_POLL_MS, send, useApi } from "../lib/api";
import { capitalise, label } from "../lib/format";
import { submitOnModEnter, useAction, useDraft } from "../lib/hooks";
import { param, setParam } from "../lib/router";
import type { Attention, AttentionItem } from "../types.gen";
import { Ago, Alert, Empty, LoadFailure, More, Problems, Section, Ticked } from "./basics";
import { StatusIcon } from "./icons";
import { move, pathOf, release, restore, takeOver, type Work } from "./moves";
import { tell } from "./overlays";

/** How many show at first, of each kind or of the one that is chosen, and how many more at a time. */
const SHOWN = { each: 4, chosen: 30, more: 20 };
const KINDS = ["failed", "dropped", "blocked", "question", "abandoned", "review", "quiet"];
const ICONS = new Map([
  ["question", <MessageCircleQuestionMark key="" class="tone-question" />],
  ["dropped", <History key="" class="tone-blocked" />],
  ["abandoned", <Unplug key="" class="tone-blocked" />],
  ["quiet", <Moon key="" class="tone-pending" />],
]);

export function AnswerForm(props: { work: Work; number: number; question: string }) {
  const path = `${pathOf(props.work)}/questions/${props.number}/answer`;
  const [answer, setAnswer] = useDraft<string>(path);
  const { run, isBusy, failure } = useAction();
  function submit(event: Event) {
    event.preventDefault();
    run(async () => {
      await send("POST", path, { answer, question: props.question });
      setAnswer(null);
      tell("Answered");
    });
  }
  return (
    <form class="answer" onSubmit={submit} onKeyDown={submitOnModEnter}>
      <textarea
        rows={1}
        aria-label="Your answer"
        placeholder="Your answer"
        required
        value={answer ?? ""}
        onInput={(event) => setAnswer(event.currentTarget.value)}
      />
      <button type="submit" class={answer ? "button primary" : "button"} aria-busy={isBusy}>
        Answer
      </button>
      <Alert failure={failure} />
    </form>
  );
}

export function ActionButton(props: { name: string; isPrimary?: boolean; act: () => unknown }) {
  const { run, isBusy } = useAction();
  return (
    <button
      type="button"
      class={props.isPrimary ? "button primary" : "button"}
      aria-busy={isBusy}
      onClick={() => run(async () => props.act())}
    >
      {props.name}
    </button>
  );
}

function actionsFor(item: AttentionItem, work: Work): Record<string, () => unknown> {
  const take = () => takeOver(work, item.workspace, item.kind === "quiet");
  const actions: Record<string, Record<string, () => unknown>> = {
    failed: { Reopen: () => move(work, "reopen") },
    dropped: { Dismiss: () => restore(work, true), Restore: () => restore(work, false) },
    blocked: { Unblock: () => move(work, "unblock") },
    review: { "Send back": () => move(work, "start"), Approve: () => move(work, "complete") },
    abandoned: { "Take over": take },
    quiet: { Release: () => release(work), "Take over": take },
  };
  return actions[item.kind] ?? {};
}

function reasonOf({ kind, reason, stale, evidence }: AttentionItem): string {
  if (kind === "review" && evidence?.criteria) {
    return `${evidence.criteriaMet} of ${evidence.criteria} criteria are met`;
  }
  // A session's whole id is of use only in a terminal.
  const text = stale ? reason.replace(/ \(session \S+\)/, "’s session") : reason;
  return text.replace(/^(it|its|nobody|no|a|the) /, capitalise);
}

function Row({ item }: { item: AttentionItem }) {
  const { missionSlug, assignmentSlug: slug, assignmentTitle: title, status } = item;
  const work = { missionSlug, slug, title, status };
  return (
    <li class="need" aria-label={`${label(item.kind)}: ${title}`}>
      <span class="need-icon">{ICONS.get(item.kind) ?? <StatusIcon status={status} />}</span>
      <div class="need-text">
        <p class="need-head">
          <a class="strong clip" href={item.href}>
            {title}
          </a>
          <span class="muted small clip">
            {item.missionTitle} · <Ago time={item.updated} />
          </span>
        </p>
        <p class="need-reason">
          <span class={`kind tone-${item.kind}`}>{label(item.kind)}</span>
          <Ticked text={reasonOf(item)} />
        </p>
        {item.evidence?.lastNote && (
          <p class="need-note">
            <Ticked text={item.evidence.lastNote} />
          </p>
        )}
      </div>
      <div class="actions">
        {Object.entries(actionsFor(item, work)).map(([name, act]) => (
          <ActionButton key={name} name={name} act={act} isPrimary={name === "Approve"} />
        ))}
      </div>
      {item.question && <AnswerForm work={work} number={item.question} question={item.reason} />}
    </li>
  );
}

export function NeedsYou() {
  const [extra, setExtra] = useState(0);
  const kind = param("kind");
  const each = (kind ? SHOWN.chosen : SHOWN.each) + extra;
  const query = new URLSearchParams({ kind, each: `${each}`, limit: `${each * KINDS.length}` });
  const loaded = useApi<Attention>(`/attention?${query}`, {
    everyMs: LIVENESS_POLL_MS,
  });
  if (!loaded.data) return <LoadFailure loaded={loaded} />;
  const { items, counts, problems } = loaded.data;
  const total = KINDS.reduce((sum, name) => sum + (counts[name] ?? 0), 0);
  const hidden = (kind ? (counts[kind] ?? 0) : total) - items.length;
  const filters = KINDS.filter((name) => counts[name] || name === kind).map((name) => (
    <button
      key={name}
      type="button"
      class="chip"
      aria-pressed={name === kind}
      onClick={() => setParam("kind", name === kind ? "" : name)}
    >
      {label(name)} <span class="count">{(counts[name] ?? 0).toLocaleString()}</span>
    </button>
  ));
  return (
    <Section
      title="Needs you"
      count={total + problems.length}
      aside={(filters.length > 1 || kind) && filters}
    >
      <Problems problems={problems} />
      <div class="panel">
        {items.length ? (
          <ul class="rows">
            {items.map((item) => (
              <Row key={item.id} item={item} />
            ))}
          </ul>
        ) : (
          <Empty
            icon={CircleCheck}
            title={total || problems.length ? "Nothing else needs you" : "Nothing needs you"}
            text="Questions, reviews, blocked work and agents that stopped show up here."
          />
        )}
        {items.length >= each && hidden > 0 && (
          <More hidden={hidden} onClick={() => setExtra(extra + SHOWN.more)} />
        )}
      </div>
    </Section>
  );
}
