import { ArrowRightLeft, Map as MapIcon, NotebookPen, Pencil, Plus, Scale } from "lucide-preact";
import { Ago, Empty, Markdown } from "../../components/basics";
import { Field, FormDialog } from "../../components/forms";
import { pathOf } from "../../components/moves";
import { openDialog } from "../../components/overlays";
import { send } from "../../lib/api";
import { label } from "../../lib/format";
import type { AssignmentDetail } from "../../types.gen";

/** `entry` is what is added to a record that is never edited. */
const RECORDS = [
  {
    id: "plan",
    key: "plan",
    icon: MapIcon,
    name: "plan",
    text: "The agent writes its approach and tasks here before it changes code.",
  },
  {
    id: "scratchpad",
    key: "scratchpad",
    icon: NotebookPen,
    name: "notes",
    text: "The agent’s working notes, which survive the end of its session.",
  },
  {
    id: "handoff",
    key: "handoff",
    icon: ArrowRightLeft,
    name: "handoffs",
    entry: "handoff",
    text: "When an agent stops, it says where things stand and what comes next.",
  },
  {
    id: "decision-record",
    key: "decisionRecord",
    icon: Scale,
    name: "decisions",
    entry: "decision",
    text: "Choices that later work has to respect, each with its reasons.",
  },
] as const;

function addEntry(path: string, entry: string): void {
  openDialog(
    <FormDialog
      title={`Record a ${entry}`}
      subject={path}
      action="Record"
      onSubmit={({ text }) =>
        send("POST", `${path}/entries`, { title: text("title"), body: text("body") })
      }
    >
      <Field label={entry === "handoff" ? "Reason" : "Title"} name="title" required />
      <Field label={entry === "handoff" ? "Summary" : "Decision"} name="body" rows={5} required />
    </FormDialog>,
  );
}

export function RecordTab({ work, tab }: { work: AssignmentDetail; tab: string }) {
  const record = RECORDS.find(({ id }) => id === tab) ?? RECORDS[0];
  const file = work[record.key];
  const path = `${pathOf(work)}/${record.id}`;
  const action =
    "entry" in record ? (
      <button type="button" class="button" onClick={() => addEntry(path, record.entry)}>
        <Plus /> Record a {record.entry}
      </button>
    ) : (
      <a class="button" href={`${path}/edit`}>
        <Pencil /> Edit the {record.id}
      </a>
    );
  if (!file?.html.trim()) {
    return (
      <div class="panel">
        <Empty icon={record.icon} title={`No ${record.name} yet`} text={record.text}>
          {action}
        </Empty>
      </div>
    );
  }
  return (
    <>
      <div class="spread section">
        <span class="with-icon muted">
          {file.status && <span class="tag tone-pending">{label(file.status)}</span>}
          {file.updated && (
            <span>
              Updated <Ago time={file.updated} />
            </span>
          )}
        </span>
        {action}
      </div>
      <Markdown html={file.html} base={pathOf(work)} />
    </>
  );
}
