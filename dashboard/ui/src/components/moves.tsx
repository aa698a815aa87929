// What the user can do to an assignment, from any page.
import { failureOf, send } from "../lib/api";
import { label, PRIORITIES } from "../lib/format";
import { workPath } from "../lib/router";
import type { Card, Moved, Transition } from "../types.gen";
import { Alert } from "./basics";
import { PriorityIcon, StatusIcon } from "./icons";
import { complain, Field, FormDialog, openDialog, patiently, refuse, tell, warn } from "./overlays";
import { Picker } from "./picker";

export type Work = Pick<Card, "missionSlug" | "slug" | "title" | "status">;

export const pathOf = (work: Work) => workPath(work.missionSlug, work.slug);

async function transition(work: Work, command: string, extra: object = {}): Promise<void> {
  const path = `${pathOf(work)}/transitions/${command}`;
  const reply = send<{ transition: Moved }>("POST", path, { from: work.status, ...extra });
  // The user's own checks may run first.
  const moved = await patiently(`Checking and moving “${work.title}”…`, reply);
  const message = `Moved “${work.title}” to ${label(moved.transition.toStatus)}`;
  if (moved.transition.warnings.length)
    warn({ error: message, hint: moved.transition.warnings.join("\n") });
  else tell(message);
}

function askWhy(work: Work, command: string, action: string, question: string): void {
  openDialog(
    <FormDialog
      title={`${action} “${work.title}”`}
      action={action}
      onSubmit={(values) => transition(work, command, { reason: values.text("reason") })}
    >
      <Field label={question} name="reason" rows={3} required={command !== "start"} />
    </FormDialog>,
  );
}

function offerToForce(work: Work, error: unknown): void {
  const failure = failureOf(error);
  if (failure.kind !== "unticked") {
    refuse(failure);
    return;
  }
  openDialog(
    <FormDialog
      title={`Complete “${work.title}”?`}
      text="This also skips any before-complete checks, and is noted under Progress."
      action="Complete anyway"
      onSubmit={() => transition(work, "complete", { force: true })}
    >
      <Alert failure={{ ...failure, hint: null }} />
    </FormDialog>,
  );
}

/** Runs a lifecycle command, first asking for whatever it needs. */
export async function move(work: Work, command: string): Promise<void> {
  if (command === "block") {
    askWhy(work, command, "Block", "What stands in the way?");
  } else if (command === "cancel") {
    askWhy(work, command, "Cancel work", "Why is it no longer wanted?");
  } else if (command === "start" && work.status === "review") {
    askWhy(work, command, "Send back", "What should change?");
  } else {
    await transition(work, command).catch((error) => offerToForce(work, error));
  }
}

export function movesOf(card: Card): Transition[] {
  return card.availableTransitions.filter((offer) => !offer.disabled);
}

export function chooseMove(card: Card): void {
  const choices = movesOf(card).map((offer) => ({
    id: offer.command,
    name: label(offer.targetStatus),
    note: offer.label,
    icon: <StatusIcon status={offer.targetStatus} />,
    pick: () => move(card, offer.command),
  }));
  openDialog(<Picker name={`Move “${card.title}” to…`} choices={choices} />);
}

export function choosePriority(work: Work): void {
  const choices = PRIORITIES.map((priority) => ({
    id: priority,
    name: label(priority),
    icon: <PriorityIcon priority={priority} />,
    pick: () => send("POST", `${pathOf(work)}/priority`, { priority }).catch(complain),
  }));
  openDialog(<Picker name="Set the priority to…" choices={choices} />);
}

export function release(work: Work): Promise<void> {
  const done = () => tell(`Released “${work.title}”`);
  return send("POST", `${pathOf(work)}/release`).then(done, complain);
}

/** Brings back what a save of the assignment's file dropped, or accepts the loss. */
export function restore(work: Work, dismiss: boolean): Promise<void> {
  const done = () => tell(dismiss ? "Dismissed" : `Restored what “${work.title}” had lost`);
  return send("POST", `${pathOf(work)}/restore`, { dismiss }).then(done, complain);
}

/** `force` takes it from a holder that has only gone quiet. */
export function takeOver(work: Work, folder: string | null, force: boolean): void {
  const warning = force ? " Its agent has not ended, and will lose the claim." : "";
  openDialog(
    <FormDialog
      title={`Take over “${work.title}”`}
      text={`The next agent that you start in this folder carries on from its records.${warning}`}
      action="Take over"
      onSubmit={async (values) => {
        const workspace = values.text("workspace").trim();
        await send("POST", `${pathOf(work)}/take-over`, { workspace, force });
        tell(`Reserved for the next agent in ${workspace}`);
      }}
    >
      <Field
        label="Folder"
        name="workspace"
        defaultValue={folder ?? ""}
        placeholder="~/code/project"
        required
      />
    </FormDialog>,
  );
}
