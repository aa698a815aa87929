import { FilePen, History } from "lucide-preact";
import { Ago, Empty, FilePath, LoadFailure, Paged } from "../../components/basics";
import { LogButton } from "../../components/log";
import { pathOf } from "../../components/moves";
import { DenialRow } from "../../components/rows";
import { LIVENESS_POLL_MS, ofAgents, useApi } from "../../lib/api";
import { compact, count, label, shortPath, shortSession } from "../../lib/format";
import type { AssignmentDetail, Stint, Timeline, Tokens, ToolCall } from "../../types.gen";
import { Snapshots } from "./snapshots";

const TONES = { live: "tone-completed", quiet: "tone-blocked", ended: "tone-pending" };

const total = (tokens: Tokens) => Object.values(tokens).reduce((sum, part) => sum + part, 0);

function duration({ firstCall, lastCall }: Stint): string {
  if (!firstCall || !lastCall) return "";
  const minutes = Math.round((Date.parse(lastCall) - Date.parse(firstCall)) / 60_000);
  if (minutes < 1) return "under a minute";
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

function Totals({ stints }: { stints: Stint[] }) {
  const sum = (of: (stint: Stint) => number) => stints.reduce((all, stint) => all + of(stint), 0);
  const figures = {
    Sessions: stints.length,
    "Tool calls": sum((stint) => stint.calls),
    "Files touched": new Set(stints.flatMap((stint) => stint.touched)).size,
    Denials: sum((stint) => stint.denials.length),
    Tokens: sum((stint) => total(stint.tokens)),
  };
  return (
    <dl class="figures panel section">
      {Object.entries(figures).map(([name, figure]) => (
        <div key={name}>
          <dt class="muted small">{name}</dt>
          <dd title={figure.toLocaleString()}>{compact(figure)}</dd>
        </div>
      ))}
    </dl>
  );
}

function TokenUse({ tokens }: { tokens: Tokens }) {
  if (!total(tokens)) return null;
  const parts = [
    `${compact(tokens.input)} in`,
    `${compact(tokens.output)} out`,
    `${compact(tokens.cacheRead)} read from the cache`,
    `${compact(tokens.cacheWrite)} written to it`,
  ];
  return <p class="muted small">Tokens: {parts.join(" · ")}</p>;
}

function StintEvent({ stint, folder }: { stint: Stint; folder: string | null }) {
  const denial = (call: ToolCall) => <DenialRow key={call.at} call={call} folder={folder} />;
  const file = (path: string) => (
    <li key={path} class="row">
      <FilePen class="muted" />
      <FilePath path={shortPath(path)} />
    </li>
  );
  const facts = [
    label(stint.liveness),
    duration(stint),
    count(stint.calls, "tool call"),
    stint.cost.tokens > 0 && stint.cost.text,
  ];
  return (
    <li class={`event ${TONES[stint.liveness]}`}>
      <p class="spread">
        <span>
          <span class="strong">{stint.host ?? "An agent"}</span>{" "}
          <span class="mono muted" title={stint.sessionId}>
            {shortSession(stint.sessionId)}
          </span>
        </span>
        <span class="muted small">
          <Ago time={stint.lastCall} />
        </span>
      </p>
      <p class="muted small">{facts.filter(Boolean).join(" · ")}</p>
      <TokenUse tokens={stint.tokens} />
      {stint.denials.length + stint.touched.length > 0 && (
        <ul class="panel rows">
          <Paged items={stint.denials} size={5} row={denial} />
          <Paged items={stint.touched} size={10} row={file} />
        </ul>
      )}
    </li>
  );
}

export function TimelineTab({ work }: { work: AssignmentDetail }) {
  const loaded = useApi<Timeline>(`${pathOf(work)}/timeline`, {
    on: ofAgents,
    everyMs: LIVENESS_POLL_MS,
  });
  const stints = loaded.data?.stints;
  if (!stints) return <LoadFailure loaded={loaded} />;
  if (!stints.length) {
    return (
      <>
        <div class="panel section">
          <Empty
            icon={History}
            title="No sessions yet"
            text="Once an agent claims this, each of its sessions shows here, with the files that it touched, its denials and its token use."
          />
        </div>
        <Snapshots work={work} />
      </>
    );
  }
  return (
    <>
      <Totals stints={stints} />
      {loaded.data?.hasLogs && (
        <p class="section">
          <LogButton work={work} name="Logs of runs" />
        </p>
      )}
      <ol class="thread">
        {stints.map((stint) => (
          <StintEvent key={stint.sessionId} stint={stint} folder={work.workspace.worktreePath} />
        ))}
        <li class="event spread muted">
          Created
          <span class="small">
            <Ago time={work.created} />
          </span>
        </li>
      </ol>
      <Snapshots work={work} />
    </>
  );
}
