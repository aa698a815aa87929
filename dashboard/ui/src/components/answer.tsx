import { send } from "../lib/api";
import { useDraft } from "../lib/drafts";
import { submitOnModEnter, useAction } from "../lib/hooks";
import { Alert } from "./basics";
import { pathOf, type Work } from "./moves";
import { tell } from "./overlays";

interface Props {
  work: Work;
  number: number;
  question: string;
  /** If it is answered, the form shows only for as long as it holds text of the user's. */
  isAnswered?: boolean;
}

export function AnswerForm({ work, number, question, isAnswered }: Props) {
  // Numbers change when a question is deleted by hand, so the draft goes by the question's text.
  const [answer, setAnswer] = useDraft<string>(`${pathOf(work)} answer to ${question}`);
  const { run, isBusy, failure } = useAction();
  function submit(event: Event) {
    event.preventDefault();
    run(async () => {
      await send("POST", `${pathOf(work)}/questions/${number}/answer`, { answer, question });
      setAnswer(null);
      tell("Answered");
    });
  }
  if (isAnswered && !answer) return null;
  return (
    <form class="answer" onSubmit={submit} onKeyDown={submitOnModEnter}>
      <textarea
        rows={1}
        aria-label="Your answer"
        placeholder="Your answer"
        required
        readOnly={isBusy}
        value={answer ?? ""}
        onInput={(event) => setAnswer(event.currentTarget.value)}
      />
      <button type="submit" class={answer ? "button primary" : "button"} aria-busy={isBusy}>
        Answer
      </button>
      <Alert failure={failure} />
    </form>
  );
}
