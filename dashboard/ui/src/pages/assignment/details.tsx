import { useState } from "preact/hooks";
import { AnswerForm } from "../../components/attention";
import { Ago, Markdown, Paged, Section, Ticked } from "../../components/basics";
import { pathOf } from "../../components/moves";
import { complain } from "../../components/overlays";
import { send } from "../../lib/api";
import type { AssignmentDetail, Criterion, LogEntry, Question } from "../../types.gen";

function CriterionRow({ path, criterion }: { path: string; criterion: Criterion }) {
  // The tick shows at once, until the file has been read again.
  const [pending, setPending] = useState<{ done: boolean; over: Criterion }>();
  async function tick(done: boolean) {
    setPending({ done, over: criterion });
    await send("PATCH", path, { checked: done, text: criterion.text }).catch(complain);
  }
  return (
    <li>
      <label class="criterion">
        <input
          type="checkbox"
          checked={pending?.over === criterion ? pending.done : criterion.done}
          onChange={(event) => tick(event.currentTarget.checked)}
        />
        <span>
          <Ticked text={criterion.text} />
        </span>
      </label>
    </li>
  );
}

function QuestionRow({ work, question }: { work: AssignmentDetail; question: Question }) {
  return (
    <li class="tile question">
      <Markdown html={question.html} />
      {question.answerHtml === null ? (
        <AnswerForm work={work} number={question.number} question={question.text} />
      ) : (
        <blockquote>
          <Markdown html={question.answerHtml} />
        </blockquote>
      )}
    </li>
  );
}

export function Details({ work }: { work: AssignmentDetail }) {
  const path = pathOf(work);
  const { criteria, questions, progress } = work;
  const met = criteria.filter((criterion) => criterion.done).length;
  const note = ({ title, html }: LogEntry) => (
    <li key={title + html}>
      <span class="muted small">
        <Ago time={title} />
      </span>
      <Markdown html={html} base={path} />
    </li>
  );
  return (
    <>
      {work.html.trim() ? (
        <Markdown html={work.html} base={path} />
      ) : (
        <p class="muted section">No objective yet. Edit the assignment to say what you want.</p>
      )}
      <Section
        title="Acceptance criteria"
        aside={criteria.length > 0 && `${met} of ${criteria.length} met`}
      >
        <ul class="panel rows">
          {criteria.map((criterion, index) => {
            const target = `${path}/acceptance-criteria/${index}`;
            return <CriterionRow key={target} path={target} criterion={criterion} />;
          })}
          {!criteria.length && (
            <li class="blank">
              <Ticked text="None yet. Add lines such as `- [ ] The tests pass` under that heading." />
            </li>
          )}
        </ul>
      </Section>
      {questions.length > 0 && (
        <Section title="Questions" count={questions.length}>
          <ul class="panel rows">
            {questions.map((question) => (
              <QuestionRow key={question.number} work={work} question={question} />
            ))}
          </ul>
        </Section>
      )}
      {progress.length > 0 && (
        <Section title="Progress">
          <ol class="thread">
            <Paged items={progress} size={20} row={note} />
          </ol>
        </Section>
      )}
    </>
  );
}
