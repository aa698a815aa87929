// What the user can do to an assignment, from any page.
import { failureOf, send } from "../lib/api";
import { capitalise, label, PRIORITIES } from "../lib/format";
import { navigate, workPath } from "../lib/router";
import type { Card, Moved, Seen, Transition } from "../types.gen";
import { Alert } from "./basics";
import { Field, FormDialog } from "./forms";
import { PriorityIcon, StatusIcon } from "./icons";
import { complain, openDialog, patiently, tell, warn } from "./overlays";
import { Picker } from "./picker";

/** An assignment as the user saw it. Each request carries this, and is refused if it is out of date. */
export type Work = Pick<
  Card,
  "missionSlug" | "slug" | "title" | "status" | "session" | "updated" | "hasBranch"
>;

interface Prompt {
  action: string;
  /** The label of the field for the user's words. Without it, there is only a question. */
  field?: string;
  isRequired?: boolean;
  endsClaim?: boolean;
}

const PROMPTS: Record<string, Prompt> = {
  block: { action: "Block", field: "What stands in the way?", isRequired: true },
  unblock: { action: "Unblock", field: "Your reply" },
  fail: { action: "Mark as failed", field: "What went wrong?", endsClaim: true },
  cancel: {
    action: "Cancel work",
    field: "Why is it no longer wanted?",
    isRequired: true,
    endsClaim: true,
  },
};
const SEND_BACK: Prompt = { action: "Send back", field: "What should change?" };
const TAKES_CLAIM =
  "An agent is still on it. It will lose its claim, and the boundary that comes with it.";

export const pathOf = (work: Work) => workPath(work.missionSlug, work.slug);
export const reviewPath = (work: Work) => `${pathOf(work)}/review`;

/** An approval is of one hand-in, so any change to the assignment makes it out of date. */
export function seenForApproval(work: Work, commit?: string | null): Seen {
  return { session: work.session, updated: work.updated, commit };
}

export async function transition(work: Work, command: string, extra: object = {}): Promise<void> {
  const isApproval = work.status === "review" && command === "complete";
  const seen = isApproval ? seenForApproval(work) : { session: work.session };
  const path = `${pathOf(work)}/transitions/${command}`;
  const reply = send<{ transition: Moved }>("POST", path, { from: work.status, seen, ...extra });
  // The user's own checks may run first.
  const { toStatus, warnings } = (await patiently(`Checking and moving “${work.title}”…`, reply))
    .transition;
  const message = `Moved “${work.title}” to ${label(toStatus)}`;
  if (warnings.length) warn({ error: message, hint: warnings.map(capitalise).join("\n") });
  else tell(message);
}

function ask(work: Work, command: string, prompt: Prompt, text?: string): void {
  const { action, field, isRequired, endsClaim } = prompt;
  const onAgent = endsClaim ? TAKES_CLAIM : "Its agent hears of this at its next step.";
  async function submit(reason: string) {
    await transition(work, command, { reason: reason || null }).catch(offerToForce(work));
  }
  openDialog(
    <FormDialog
      title={`${action} “${work.title}”`}
      subject={pathOf(work)}
      text={[text, work.session && onAgent].filter(Boolean).join(" ")}
      action={action}
      isDangerous={endsClaim && !!work.session}
      onSubmit={(values) => submit(values.text("reason"))}
    >
      {field && <Field label={field} name="reason" rows={3} required={isRequired} />}
    </FormDialog>,
  );
}

/** Gives a handler that turns a refusal for unticked criteria into a question, and passes on any other. */
function offerToForce(work: Work) {
  return (error: unknown): void => {
    const failure = failureOf(error);
    if (failure.kind !== "unticked") throw error;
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
  };
}

export function sendBack(work: Work, text?: string): void {
  // Reopening counts as sending back only when it comes with a reason.
  if (work.status === "review") ask(work, "start", SEND_BACK, text);
  else ask(work, "reopen", { ...SEND_BACK, isRequired: true }, text);
}

/** Runs a lifecycle command, first asking for whatever it needs. */
export async function move(work: Work, command: string): Promise<void> {
  const prompt = PROMPTS[command];
  const isInReview = work.status === "review";
  if (prompt) {
    ask(work, command, prompt);
  } else if (command === "start" && isInReview) {
    sendBack(work);
  } else if (command === "complete" && work.hasBranch) {
    navigate(reviewPath(work));
  } else if (command === "complete" && work.session && !isInReview) {
    ask(work, command, { action: "Complete", endsClaim: true });
  } else {
    await transition(work, command).catch(offerToForce(work)).catch(complain);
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

export async function release(work: Work): Promise<void> {
  async function letGo() {
    await send("POST", `${pathOf(work)}/release`, { seen: { session: work.session } });
    tell(`Released “${work.title}”`);
  }
  if (!work.session) return letGo().catch(complain);
  openDialog(
    <FormDialog
      title={`Release “${work.title}”`}
      text={TAKES_CLAIM}
      action="Release"
      isDangerous
      onSubmit={letGo}
    />,
  );
}

/** Brings back what a save of the assignment's file dropped, or accepts the loss. */
export function restore(work: Work, dismiss: boolean): Promise<void> {
  const done = () => tell(dismiss ? "Dismissed" : `Restored what “${work.title}” had lost`);
  return send("POST", `${pathOf(work)}/restore`, { dismiss }).then(done, complain);
}

/** `force` takes it from a holder that has only gone quiet. */
export function takeOver(work: Work, folder: string | null, force: boolean): void {
  const warning = work.session ? ` ${TAKES_CLAIM}` : "";
  openDialog(
    <FormDialog
      title={`Take over “${work.title}”`}
      subject={pathOf(work)}
      text={`The next agent that you start in this folder carries on from its records.${warning}`}
      action="Take over"
      onSubmit={async (values) => {
        const workspace = values.text("workspace").trim();
        await send("POST", `${pathOf(work)}/take-over`, {
          workspace,
          force,
          seen: { session: work.session },
        });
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
