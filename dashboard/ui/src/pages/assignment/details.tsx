import { useId, useState } from "preact/hooks";
import { AnswerForm } from "../../components/answer";
import { Ago, Markdown, Paged, Section, Ticked } from "../../components/basics";
import { pathOf, reviewPath } from "../../components/moves";
import { complain } from "../../components/overlays";
import { send } from "../../lib/api";
import type { AssignmentDetail, Criterion, LogEntry, Question } from "../../types.gen";

function CriterionRow({
  base,
  index,
  criterion,
}: {
  base: string;
  index: number;
  criterion: Criterion;
}) {
  const id = useId();
  // The tick shows at once, until the file has been read again or the tick is refused.
  const [pending, setPending] = useState<{ done: boolean; over: Criterion }>();
  function tick(done: boolean) {
    setPending({ done, over: criterion });
    const body = { checked: done, text: criterion.text };
    send("PATCH", `${base}/acceptance-criteria/${index}`, body).catch((error) => {
      setPending(undefined);
      complain(error);
    });
  }
  return (
    <li>
      <label class="criterion" for={id}>
        <input
          id={id}
          type="checkbox"
          checked={pending?.over === criterion ? pending.done : criterion.done}
          onChange={(event) => tick(event.currentTarget.checked)}
        />
        <Markdown html={criterion.html} base={base} />
      </label>
    </li>
  );
}

export function Criteria({ work }: { work: AssignmentDetail }) {
  const { criteria } = work;
  const met = criteria.filter((criterion) => criterion.done).length;
  return (
    <Section
      title="Acceptance criteria"
      aside={criteria.length > 0 && `${met} of ${criteria.length} met`}
    >
      <ul class="panel rows">
        {criteria.map((criterion, index) => (
          <CriterionRow
            key={`${index} ${criterion.text}`}
            base={pathOf(work)}
            index={index}
            criterion={criterion}
          />
        ))}
        {!criteria.length && (
          <li class="blank">
            <Ticked text="None yet. Add lines such as `- [ ] The tests pass` under that heading." />
          </li>
        )}
      </ul>
    </Section>
  );
}

export function Questions({
  work,
  title,
  questions,
}: {
  work: AssignmentDetail;
  title: string;
  questions: Question[];
}) {
  if (!questions.length) return null;
  return (
    <Section title={title} count={questions.length}>
      <ul class="panel rows">
        {questions.map(({ number, text, html, answerHtml }) => (
          <li key={number} class="tile question">
            <Markdown html={html} base={pathOf(work)} />
            {answerHtml !== null && (
              <blockquote>
                <Markdown html={answerHtml} base={pathOf(work)} />
              </blockquote>
            )}
            <AnswerForm
              key="form"
              work={work}
              number={number}
              question={text}
              isAnswered={answerHtml !== null}
            />
          </li>
        ))}
      </ul>
    </Section>
  );
}

export function Objective({ work }: { work: AssignmentDetail }) {
  if (work.html.trim()) return <Markdown html={work.html} base={pathOf(work)} />;
  return <p class="muted section">No objective yet. Edit the assignment to say what you want.</p>;
}

export function Details({ work }: { work: AssignmentDetail }) {
  const { comments, progress } = work;
  const note = ({ title, at, html }: LogEntry) => (
    <li key={title + html}>
      <span class="muted small">{at ? <Ago time={at} /> : title}</span>
      <Markdown html={html} base={pathOf(work)} />
    </li>
  );
  return (
    <>
      <Objective work={work} />
      <Criteria work={work} />
      <Questions work={work} title="Questions" questions={work.questions} />
      {comments.length > 0 && (
        <Section
          title="Review comments"
          count={comments.length}
          aside={<a href={reviewPath(work)}>See them in the changes</a>}
        >
          <ul class="panel rows">
            {comments.map(({ place, text, html }) => (
              <li key={place + text} class="tile">
                <span class="mono muted">{place}</span>
                <Markdown html={html} base={pathOf(work)} />
              </li>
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
