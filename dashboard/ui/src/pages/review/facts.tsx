// What is known of the code beside its changes: its checks, its commits and its overlaps.
import { CircleCheck, CircleX, GitCommitHorizontal } from "lucide-preact";
import { Markdown, Paged, Section } from "../../components/basics";
import { shortCommit } from "../../lib/format";
import type { Changes, Commit } from "../../types.gen";

/** Says how the code that the checks ran on stands to what is shown, and whether that is a worry. */
function standing({ checks, tip, mergedAs, files }: Changes): [text: string, isDoubtful: boolean] {
  if (checks?.hadUncommitted) return ["with uncommitted changes", true];
  if (checks?.commit === mergedAs) return ["the merge", false];
  if (checks?.commit !== tip) return ["which is not the latest commit", true];
  const hasUncommitted = files.some((file) => file.isUncommitted);
  return hasUncommitted ? ["without the uncommitted changes", true] : ["the latest commit", false];
}

function Checks({ changes }: { changes: Changes }) {
  const { checks } = changes;
  const [text, isDoubtful] = standing(changes);
  return (
    <Section title="Checks">
      <ul class="panel rows">
        {checks?.results.map(({ passed, html }) => (
          <li key={html} class="row check">
            {passed ? <CircleCheck class="tone-completed" /> : <CircleX class="tone-failed" />}
            <Markdown html={html} />
          </li>
        ))}
        {checks?.commit && (
          <li class={isDoubtful ? "blank ink tone-blocked" : "blank"}>
            They ran on <code>{shortCommit(checks.commit)}</code>, {text}.
          </li>
        )}
        {!checks && <li class="blank">None has run.</li>}
      </ul>
    </Section>
  );
}

function commitRow({ id, subject, author }: Commit) {
  return (
    <li key={id} class="row" title={`${subject}\n${author}`}>
      <GitCommitHorizontal class="muted" />
      <span class="clip">{subject}</span>
      <span class="row-end mono muted">{shortCommit(id)}</span>
    </li>
  );
}

export function Facts({ changes }: { changes: Changes }) {
  const { commits, overlaps } = changes;
  return (
    <>
      <Checks changes={changes} />
      <Section title="Commits" count={commits.length}>
        <ul class="panel rows">
          <Paged items={commits} size={5} row={commitRow} />
          {!commits.length && <li class="blank">There are none.</li>}
        </ul>
      </Section>
      {overlaps.length > 0 && (
        <Section title="Also changed by other work">
          <ul class="panel rows">
            {overlaps.map(({ name, href, files, outlook }) => (
              <li key={name} class="tile overlap">
                <a class="strong clip" href={`${href}/review`}>
                  {name}
                </a>
                <span class="mono clip" title={files.join("\n")}>
                  {files.join(", ")}
                </span>
                <span class="muted small">{outlook}</span>
              </li>
            ))}
          </ul>
        </Section>
      )}
    </>
  );
}

export function Branches({ changes: { branch, parent, tip, mergedAs } }: { changes: Changes }) {
  return (
    <span class="muted clip">
      {branch && <code>{branch}</code>}
      {parent && (
        <>
          {mergedAs ? " merged into " : " into "}
          <code>{parent}</code>
        </>
      )}
      {tip && (
        <>
          {" at "}
          <code>{shortCommit(tip)}</code>
        </>
      )}
    </span>
  );
}
