// The forms for new missions, assignments and playbooks.
import { Plus } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { send, useApi } from "../lib/api";
import { label, PRIORITIES } from "../lib/format";
import { missionPath, navigate, param, place, playbookPath, workPath } from "../lib/router";
import type { MissionDetail, MissionSummary } from "../types.gen";
import { StatusIcon } from "./icons";
import { Field, FormDialog, openDialog, type Values } from "./overlays";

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
  if (!open.length) return null;
  return (
    <fieldset class="field">
      <legend>Depends on</legend>
      <div class="checklist">
        {open.map((card) => (
          <label key={card.slug}>
            <input type="checkbox" name="dependsOn" value={card.slug} />
            <StatusIcon status={card.status} />
            <span class="clip">{card.title}</span>
          </label>
        ))}
      </div>
    </fieldset>
  );
}

function AssignmentForm() {
  const inView = place.value.pathname.match(/^\/missions\/([^/]+)/)?.[1];
  const [chosen, setChosen] = useState(inView ? decodeURIComponent(inView) : param("mission"));
  const all = useApi<MissionSummary[]>("/missions").data;
  const missions = all?.filter((mission) => !mission.archived || mission.slug === chosen) ?? [];
  const mission = (missions.find(({ slug }) => slug === chosen) ?? missions[0])?.slug;
  // The default is the mission that changed last, and must not change under the user's hands.
  useEffect(() => {
    if (mission) setChosen(mission);
  }, [mission]);
  if (!all) return null;
  if (!mission) return <MissionForm />;
  const submit = async (values: Values) => {
    const { slug } = await create(`${missionPath(mission)}/assignments`, values, {
      priority: values.text("priority"),
      dependsOn: values.all("dependsOn"),
      criteria: values.text("criteria").match(/\S.*/g) ?? [],
    });
    navigate(workPath(mission, slug));
  };
  return (
    <FormDialog title="New assignment" action="Create assignment" onSubmit={submit}>
      <Field label="Title" name="title" placeholder="Design the cart schema" required />
      <Field label="Objective" name="text" rows={3} placeholder="The outcome that you want" />
      <Field label="Acceptance criteria" hint="one on each line" name="criteria" rows={3} />
      <div class="field-row">
        <Field
          label="Mission"
          name="mission"
          onChange={(event) => setChosen((event.target as HTMLSelectElement).value)}
        >
          {missions.map(({ slug, title }) => (
            <option key={slug} value={slug} selected={slug === mission}>
              {title}
            </option>
          ))}
        </Field>
        <Field label="Priority" name="priority">
          {PRIORITIES.map((priority) => (
            <option key={priority} value={priority} selected={priority === "medium"}>
              {label(priority)}
            </option>
          ))}
        </Field>
        {SLUG}
      </div>
      <Dependencies key={mission} mission={mission} />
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

const FORMS = { mission: MissionForm, assignment: AssignmentForm, playbook: PlaybookForm };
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
