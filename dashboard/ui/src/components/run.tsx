// A mission's latest run: who is on what, what waits to be merged, and what it has cost.
import { GitMerge } from "lucide-preact";
import { LIVENESS_POLL_MS, ofAgents, ofMission, send, useApi } from "../lib/api";
import { asSentence, compact, count, label } from "../lib/format";
import { missionPath } from "../lib/router";
import { useSteady } from "../lib/steady";
import type { Card, Run, RunBranch } from "../types.gen";
import { ActionButton, Ago, Section, Ticked } from "./basics";
import { Price } from "./cost";
import { FormDialog } from "./forms";
import { PulseDot } from "./icons";
import { LogButton } from "./log";
import { complain, openDialog } from "./overlays";
import { WorkLink } from "./rows";

const PULSES = {
  running: "live",
  paused: "quiet",
  stopping: "quiet",
  finished: "ended",
  interrupted: "ended",
} as const;

export const isUnderWay = (run: Run) => PULSES[run.phase] !== "ended";
const failuresOf = (run: Run, slug: string) =>
  (Object.hasOwn(run.failures, slug) && run.failures[slug]) || [];

export function useRun(mission: string): Run | undefined {
  return (
    useApi<Run | null>(`${missionPath(mission)}/run`, { on: ofAgents, everyMs: LIVENESS_POLL_MS })
      .data ?? undefined
  );
}

/** Says what the run is doing with an assignment, if anything. */
export function partIn(run: Run, slug: string): string | undefined {
  const agent = run.agents.find((it) => it.slug === slug);
  if (agent) return `${run.program} · attempt ${agent.attempt} of ${run.maxAttempts}`;
  const place = run.mergeQueue.indexOf(slug);
  if (place >= 0) return place ? `Number ${place + 1} in the merge queue` : "Being merged";
}

function Limit({ used, limit, words }: { used: number | null; limit: number; words: string }) {
  const share = Math.min((used ?? 0) / limit, 1);
  return (
    <span class="limit">
      {words}
      {used !== null && (
        <span class="bar" aria-hidden="true">
          <span
            class={share < 1 ? "tone-in_progress" : "tone-failed"}
            style={{ width: `${100 * share}%` }}
          />
        </span>
      )}
    </span>
  );
}

function Budget({ run: { cost, maxCost, maxCostText, maxTokens } }: { run: Run }) {
  return (
    <>
      {maxCost ? (
        <Limit used={cost.dollars} limit={maxCost} words={`${cost.text} of ${maxCostText}`} />
      ) : (
        <Price cost={cost} />
      )}
      {!!maxTokens && (
        <Limit
          used={cost.tokens}
          limit={maxTokens}
          words={`${compact(cost.tokens)} of ${compact(maxTokens)} tokens`}
        />
      )}
    </>
  );
}

function Controls({ path, run }: { path: string; run: Run }) {
  const give = (order: string) =>
    send("POST", `${path}/run/orders`, { order, started: run.started });
  const confirmStop = () =>
    openDialog(
      <FormDialog
        title="Stop the run?"
        text="Its agents are stopped. Their work stays in their worktrees, and the next run goes on from there."
        action="Stop the run"
        isDangerous
        onSubmit={() => give("stop")}
      />,
    );
  if (run.phase !== "running" && run.phase !== "paused") return null;
  const order = run.phase === "paused" ? "resume" : "pause";
  return (
    <>
      <ActionButton name={label(order)} act={() => give(order).catch(complain)} />
      <ActionButton name="Stop" act={confirmStop} />
    </>
  );
}

function remarkOn({ phase, halt, pausedUntil, agents, maxAgents }: Run): string {
  if (phase === "interrupted") return "Its process ended before the run did.";
  if (halt) return asSentence(halt);
  if (phase === "finished") return "";
  if (pausedUntil)
    return `It waits for a rate limit, until ${new Date(pausedUntil).toLocaleTimeString()}.`;
  if (phase === "paused") return "No agent is started, and those at work go on.";
  return `${agents.length} of ${count(maxAgents, "agent")} at work`;
}

function WorkInRun({ run, card }: { run: Run; card: Card }) {
  const agent = run.agents.find(({ slug }) => slug === card.slug);
  const failures = failuresOf(run, card.slug);
  const state =
    partIn(run, card.slug) ??
    (failures.length ? count(failures.length, "failed attempt") : label(card.status));
  return (
    <li class="row run-row" aria-label={card.title}>
      <span class="stack">
        <WorkLink card={card} />
        <span class="muted small clip" title={failures.join("\n")}>
          {agent?.action ? (
            <span class="mono">{agent.action}</span>
          ) : (
            <Ticked text={asSentence(failures.at(-1) ?? "")} />
          )}
        </span>
      </span>
      <span class="row-end muted">
        <span>{state}</span>
        <Price cost={agent?.cost} />
        <LogButton work={card} />
      </span>
    </li>
  );
}

/** Gives the mission's own branch, while that has something to review. */
export function useBranch(mission: string): RunBranch | null | undefined {
  return useApi<RunBranch | null>(`${missionPath(mission)}/branch`, { on: ofMission(mission) })
    .data;
}

export function RunPanel({ mission, run, cards }: { mission: string; run: Run; cards: Card[] }) {
  const path = missionPath(mission);
  const branch = useBranch(mission);
  const slugs = new Set([
    ...run.agents.map(({ slug }) => slug),
    ...run.mergeQueue,
    ...Object.keys(run.failures),
  ]);
  const involved = [...slugs].flatMap((slug) => cards.find((card) => card.slug === slug) ?? []);
  const { rows, listProps } = useSteady(involved, (card) => card.slug);
  return (
    <Section
      title={isUnderWay(run) ? "Run" : "Latest run"}
      aside={
        <span>
          Started <Ago time={run.started} />
        </span>
      }
    >
      <div class="panel">
        <header class="row panel-head run-head">
          <PulseDot pulse={PULSES[run.phase]} />
          <span class="strong">{label(run.phase)}</span>
          <span class="muted">
            <Ticked text={remarkOn(run)} />
          </span>
          <Budget run={run} />
          <span class="actions">
            {branch && (
              <a
                class={isUnderWay(run) ? "button" : "button primary"}
                href={`${path}/review`}
                title={branch.name}
              >
                <GitMerge /> Review the branch
              </a>
            )}
            <Controls path={path} run={run} />
          </span>
        </header>
        <ul class="rows" {...listProps}>
          {rows.map(({ key, item }) => (
            <WorkInRun key={key} run={run} card={cards.find((card) => card.slug === key) ?? item} />
          ))}
        </ul>
      </div>
    </Section>
  );
}
