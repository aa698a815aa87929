// The snapshots of the workspace, each of which can be gone back to.
import { Camera } from "lucide-preact";
import { ActionButton, Ago, Alert, LoadFailure, Paged, Section } from "../../components/basics";
import { FormDialog } from "../../components/forms";
import { pathOf, type Work } from "../../components/moves";
import { openDialog, tell } from "../../components/overlays";
import { failureOf, ofMission, send, useApi } from "../../lib/api";
import { count, shortCommit } from "../../lib/format";
import { type SteadyRow, useSteady } from "../../lib/steady";
import type { Failure, WorkSnapshot } from "../../types.gen";

/** Snapshots are kept in git, where nothing announces them. */
const POLL_MS = 5000;

/** `disturbance` is the server's word on whom an undo would disturb, which the user may overrule. */
function confirmUndo(work: Work, number: number, disturbance?: Failure): void {
  async function undo() {
    const body = { force: !!disturbance, seen: { session: work.session } };
    try {
      const { kept } = await send<{ kept: number }>(
        "POST",
        `${pathOf(work)}/snapshots/${number}/restore`,
        body,
      );
      tell(`Back at snapshot ${number}. Snapshot ${kept} has what was there.`);
    } catch (error) {
      if (failureOf(error).kind !== "disturbs") throw error;
      confirmUndo(work, number, failureOf(error));
    }
  }
  openDialog(
    <FormDialog
      title={`Go back to snapshot ${number}?`}
      text="The files and the branch are put back. What is there now is kept as a new snapshot, so this can be undone too."
      action={disturbance ? "Go back anyway" : "Go back"}
      isDangerous={!!disturbance}
      onSubmit={undo}
    >
      <Alert failure={disturbance} />
    </FormDialog>,
  );
}

export function Snapshots({ work }: { work: Work }) {
  const loaded = useApi<WorkSnapshot[]>(`${pathOf(work)}/snapshots`, {
    on: ofMission(work.missionSlug),
    everyMs: POLL_MS,
  });
  const { rows, listProps } = useSteady(loaded.data ?? [], ({ number }) => `${number}`);
  if (!rows.length) return <LoadFailure loaded={loaded} />;
  const row = ({ item, isGone }: SteadyRow<WorkSnapshot>) => {
    const { number, at, cause, changed, head, leftOut } = item;
    const facts = [
      cause,
      head && shortCommit(head),
      leftOut.length && `without ${count(leftOut.length, "large file")}`,
    ];
    return (
      <li key={number} class="row" aria-label={`Snapshot ${number}`}>
        <Camera class="muted" />
        <span class="stack">
          <span class="clip" title={changed}>
            <span class="strong">Snapshot {number}</span> {changed}
          </span>
          <span class="muted small clip">
            <Ago time={at} /> · {facts.filter(Boolean).join(" · ")}
          </span>
        </span>
        <span class="row-end">
          <ActionButton name="Undo to here" isOff={isGone} act={() => confirmUndo(work, number)} />
        </span>
      </li>
    );
  };
  return (
    <Section title="Snapshots" count={rows.length}>
      <ul class="panel rows" {...listProps}>
        <Paged items={rows} size={10} row={row} />
      </ul>
    </Section>
  );
}
