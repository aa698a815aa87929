// The forms for new missions, assignments and playbooks.
import { Plus } from "lucide-preact";
import { useState } from "preact/hooks";
import { send, useApi } from "../lib/api";
import { label, PRIORITIES } from "../lib/format";
import { missionPath, navigate, param, place, playbookPath, workPath } from "../lib/router";
import type { MissionDetail, MissionSummary } from "../types.gen";
import { Field, FormDialog, useRestored, type Values } from "./forms";
import { StatusIcon } from "./icons";
import { openDialog } from "./overlays";
import { PlanForm } from "./plan";

function create(path: string, values: Values, extra: object = {}) {
  const [title, text, slug] = ["title", "text", "slug"].map(values.text);
  return send<{ slug: string }>("POST", path, { title, text, slug, ...extra });
}

const SLUG = <Field label="Slug" name="slug" placeholder="Made from the title" />;

function MissionForm() {
  return (
    <FormDialog
      title="New mission"
      text="A mission is one goal, split into assignments."
      action="Create mission"
      onSubmit={async (values) => navigate(missionPath((await create("/missions", values)).slug))}
    >
      <Field label="Title" name="title" placeholder="Rebuild the checkout" required />
      <Field
        label="Overview"
        name="text"
        rows={4}
        placeholder="What will be true when it is done, and why?"
      />
      {SLUG}
    </FormDialog>
  );
}

function Dependencies({ mission }: { mission: string }) {
  const all = useApi<MissionDetail>(missionPath(mission)).data?.assignments ?? [];
  const open = all.filter((card) => !["completed", "cancelled"].includes(card.status));
  const restored = useRestored("dependsOn");
  if (!open.length) return null;
  return (
    <fieldset class="field">
      <legend>Depends on</legend>
      <div class="checklist">
        {open.map((card) => (
          <label key={card.slug}>
            <input
              type="checkbox"
              name="dependsOn"
              value={card.slug}
              defaultChecked={restored?.includes(card.slug)}
            />
            <StatusIcon status={card.status} />
            <span class="clip">{card.title}</span>
          </label>
        ))}
      </div>
    </fieldset>
  );
}

/** The fields that depend on which mission is chosen. */
function Placement({ missions, usual }: { missions: MissionSummary[]; usual: string }) {
  const restored = useRestored("mission")?.[0];
  const [chosen, setChosen] = useState(restored ?? usual);
  return (
    <>
      <div class="field-row">
        <Field
          label="Mission"
          name="mission"
          required
          defaultValue={usual}
          options={missions.map(({ slug, title }) => [slug, title])}
          onChange={setChosen}
        />
        <Field
          label="Priority"
          name="priority"
          defaultValue="medium"
          options={PRIORITIES.map((priority) => [priority, label(priority)])}
        />
        {SLUG}
      </div>
      <Dependencies key={chosen} mission={chosen} />
    </>
  );
}

function AssignmentForm() {
  const inPath = place.value.pathname.match(/^\/missions\/([^/]+)/)?.[1];
  const inView = inPath ? decodeURIComponent(inPath) : param("mission");
  const all = useApi<MissionSummary[]>("/missions").data;
  const missions = all?.filter((mission) => !mission.archived || mission.slug === inView) ?? [];
  const usual = (missions.find(({ slug }) => slug === inView) ?? missions[0])?.slug;
  if (!all) return null;
  if (!usual) return <MissionForm />;
  const submit = async (values: Values) => {
    const mission = values.text("mission");
    const { slug } = await create(`${missionPath(mission)}/assignments`, values, {
      priority: values.text("priority"),
      dependsOn: values.all("dependsOn"),
      criteria: values.text("criteria").match(/\S.*/g) ?? [],
    });
    navigate(workPath(mission, slug));
  };
  return (
    <FormDialog
      title="New assignment"
      subject={inView}
      action="Create assignment"
      onSubmit={submit}
    >
      <Field label="Title" name="title" placeholder="Design the cart schema" required />
      <Field label="Objective" name="text" rows={3} placeholder="The outcome that you want" />
      <Field label="Acceptance criteria" hint="one on each line" name="criteria" rows={3} />
      <Placement missions={missions} usual={usual} />
    </FormDialog>
  );
}

function PlaybookForm() {
  const submit = async (values: Values) => {
    const extra = { description: values.text("description"), whenToUse: values.text("when") };
    navigate(playbookPath((await create("/playbooks", values, extra)).slug));
  };
  return (
    <FormDialog title="New playbook" action="Create playbook" onSubmit={submit}>
      <Field label="Name" name="title" placeholder="Small migrations" required />
      <Field label="Description" name="description" />
      <Field label="When to use" name="when" placeholder="Before changing the database schema" />
      <Field label="Rules" name="text" rows={5} placeholder="Short instructions to an agent" />
      {SLUG}
    </FormDialog>
  );
}

const FORMS = {
  mission: MissionForm,
  "mission from a plan": PlanForm,
  assignment: AssignmentForm,
  playbook: PlaybookForm,
};
export type Creatable = keyof typeof FORMS;

export function openForm(kind: Creatable): void {
  const Form = FORMS[kind];
  openDialog(<Form />);
}

export function NewButton({ kind, isPrimary }: { kind: Creatable; isPrimary?: boolean }) {
  return (
    <button
      type="button"
      class={isPrimary ? "button primary" : "button"}
      onClick={() => openForm(kind)}
    >
      <Plus />
      New {kind}
    </button>
  );
}
