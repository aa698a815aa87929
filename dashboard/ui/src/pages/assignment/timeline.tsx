import { Ban, FilePen, History } from "lucide-preact";
import { Ago, Empty, LoadFailure, Paged } from "../../components/basics";
import { pathOf } from "../../components/moves";
import { LIVENESS_POLL_MS, ofAgents, useApi } from "../../lib/api";
import { compact, count, label, shortPath } from "../../lib/format";
import type { AssignmentDetail, Denial, Stint, Timeline, Tokens } from "../../types.gen";

const TONES = { live: "tone-completed", quiet: "tone-blocked", ended: "tone-pending" };

const total = (tokens: Tokens) => Object.values(tokens).reduce((sum, part) => sum + part, 0);

function duration({ firstCall, lastCall }: Stint): string {
  if (!firstCall || !lastCall) return "";
  const minutes = Math.round((Date.parse(lastCall) - Date.parse(firstCall)) / 60_000);
  if (minutes < 1) return "under a minute";
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

function Totals({ stints }: Timeline) {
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
  const denial = ({ at, tool, paths, programs, rules }: Denial) => (
    <li key={at} class="row">
      <Ban class="tone-failed" />
      <span class="clip" title={[...programs, ...paths].join("\n")}>
        {tool} denied{" "}
        <span class="mono">
          {(paths.length ? paths : programs).map((name) => shortPath(name, folder)).join(", ")}
        </span>
      </span>
      <span class="row-end muted">
        <span class="wide-only">{rules.join(", ")}</span>
        <Ago time={at} />
      </span>
    </li>
  );
  const file = (path: string) => (
    <li key={path} class="row">
      <FilePen class="muted" />
      <span class="mono clip">{shortPath(path)}</span>
    </li>
  );
  const facts = [label(stint.liveness), duration(stint), count(stint.calls, "tool call")];
  return (
    <li class={`event ${TONES[stint.liveness]}`}>
      <p class="spread">
        <span>
          <span class="strong">{stint.host ?? "An agent"}</span>{" "}
          <span class="mono muted" title={stint.sessionId}>
            {stint.sessionId.slice(0, 8)}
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
      <div class="panel">
        <Empty
          icon={History}
          title="No sessions yet"
          text="Once an agent claims this, each of its sessions shows here, with the files that it touched, its denials and its token use."
        />
      </div>
    );
  }
  return (
    <>
      <Totals stints={stints} />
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
    </>
  );
}
