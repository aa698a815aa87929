// The form that makes a whole mission from a pasted plan.
import { useState } from "preact/hooks";
import { send, usePreview } from "../lib/api";
import { count } from "../lib/format";
import { missionPath, navigate } from "../lib/router";
import type { PlannedMission } from "../types.gen";
import { Ticked } from "./basics";
import { Field, FormDialog, useRestored, type Values } from "./forms";

const EXAMPLE = `# Rebuild the checkout

## Design the schema
- [ ] It migrates

## Build the API
Depends on: Design the schema`;

function Outline({ plan, slug }: { plan: string; slug: string }) {
  const { data, failure } = usePreview<PlannedMission>("/plans", { plan, slug, dryRun: true });
  if (failure) {
    const text = failure.flaw ? `Line ${failure.flaw.line}: ${failure.flaw.cause}` : failure.error;
    return (
      <p class="ink tone-failed">
        <Ticked text={text} />
      </p>
    );
  }
  if (!data) return null;
  return (
    <>
      <p>
        This makes <b>{data.title}</b>, with {count(data.assignments.length, "assignment")}:
      </p>
      <ul>
        {data.assignments.map(({ slug, title, dependsOn }) => (
          <li key={slug}>
            {title}{" "}
            {dependsOn.length > 0 && <span class="muted">after {dependsOn.join(", ")}</span>}
          </li>
        ))}
      </ul>
    </>
  );
}

function PlanFields() {
  const [plan, setPlan] = useState(useRestored("plan")?.[0] ?? "");
  const [slug, setSlug] = useState(useRestored("slug")?.[0] ?? "");
  return (
    <>
      <Field label="Plan" name="plan" rows={10} placeholder={EXAMPLE} required onChange={setPlan} />
      <Field label="Slug" name="slug" placeholder="Made from the title" onChange={setSlug} />
      <div class="outline" role="status">
        {plan.trim() && <Outline plan={plan} slug={slug} />}
      </div>
    </>
  );
}

export function PlanForm() {
  async function submit({ text }: Values) {
    const made = await send<PlannedMission>("POST", "/plans", {
      plan: text("plan"),
      slug: text("slug"),
    });
    navigate(missionPath(made.slug));
  }
  return (
    <FormDialog
      title="New mission from a plan"
      text="Paste markdown with one title, and a second-level heading for each assignment."
      action="Create mission"
      onSubmit={submit}
    >
      <PlanFields />
    </FormDialog>
  );
}
