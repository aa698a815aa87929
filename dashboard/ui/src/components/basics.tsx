import { Check, Copy, type LucideIcon, TriangleAlert } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Loaded } from "../lib/api";
import { ago, capitalise, label, STATES } from "../lib/format";
import { useAction } from "../lib/hooks";
import { addressOf } from "../lib/links";
import { isOffline, isSignedOut } from "../lib/live";
import type { Failure, MissionSummary, Problem } from "../types.gen";
import { tone } from "./icons";

export interface Parent {
  children?: ComponentChildren;
}

export function Ago({ time }: { time: string | null }) {
  if (!time) return null;
  return (
    <time dateTime={time} title={new Date(time).toLocaleString()}>
      {ago(time)}
    </time>
  );
}

/** `html` was made and sanitised by the server. `base` is the page that its links start from. */
export function Markdown({ html, base = "" }: { html: string; base?: string }) {
  const element = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    for (const link of element.current?.querySelectorAll("a[href]") ?? []) {
      const written = link.getAttribute("href") ?? "";
      const address = addressOf(written, base);
      link.setAttribute("title", written);
      if (address) link.setAttribute("href", address);
      else link.removeAttribute("href");
    }
  }, [html]);
  return <div ref={element} class="prose" dangerouslySetInnerHTML={{ __html: html }} />;
}

/** A path that loses its folders, and not its file's name, where there is too little room. */
export function FilePath({ path }: { path: string }) {
  const cut = path.lastIndexOf("/", path.length - 2) + 1;
  return (
    <span class="path mono" title={path}>
      <span class="clip">{path.slice(0, cut)}</span>
      <span class="clip">{path.slice(cut)}</span>
    </span>
  );
}

export function ActionButton(props: {
  name: string;
  isPrimary?: boolean;
  isOff?: boolean;
  act: () => unknown;
}) {
  const { run, isBusy } = useAction();
  return (
    <button
      type="button"
      class={props.isPrimary ? "button primary" : "button"}
      aria-busy={isBusy}
      aria-disabled={props.isOff}
      onClick={() => props.isOff || run(async () => props.act())}
    >
      {props.name}
    </button>
  );
}

/** A line of plain text in which backticks mark code. */
export function Ticked({ text }: { text: string }) {
  const parts = text.split(/`([^`]+)`/);
  return <>{parts.map((part, at) => (at % 2 ? <code key={at}>{part}</code> : part))}</>;
}

export function Command({ text }: { text: string }) {
  const [isCopied, setCopied] = useState(false);
  const copy = () => navigator.clipboard.writeText(text).then(() => setCopied(true));
  return (
    <span class="command">
      <code>{text}</code>
      <button
        type="button"
        class="icon-button"
        aria-label={isCopied ? "Copied" : "Copy the command"}
        onClick={copy}
        onBlur={() => setCopied(false)}
      >
        {isCopied ? <Check /> : <Copy />}
      </button>
    </span>
  );
}

interface EmptyProps extends Parent {
  icon: LucideIcon;
  title: string;
  text: string;
}

export function Empty({ icon: Icon, title, text, children }: EmptyProps) {
  return (
    <div class="empty">
      <span class="empty-icon">
        <Icon />
      </span>
      <p class="empty-title">{title}</p>
      <p class="muted">
        <Ticked text={text} />
      </p>
      {children && <div class="empty-actions">{children}</div>}
    </div>
  );
}

export function Explanation({ failure }: { failure: Failure }) {
  // A message that opens with a path keeps its letter case.
  const message = /^\S*[/.]/.test(failure.error) ? failure.error : capitalise(failure.error);
  return (
    <div class="explanation">
      <p>
        <Ticked text={message} />
      </p>
      {failure.hint && (
        <p class="muted">
          <Ticked text={capitalise(failure.hint)} />
        </p>
      )}
    </div>
  );
}

export function Alert({ failure, children }: Parent & { failure?: Failure }) {
  if (!failure) return null;
  return (
    <div class="notice tone-failed" role="alert">
      <TriangleAlert />
      <Explanation failure={failure} />
      {children}
    </div>
  );
}

/** Why a page has no data, or why its data is old. The top bar already tells of a lost connection. */
export function LoadFailure({ loaded, children }: Parent & { loaded: Loaded<unknown> }) {
  if (loaded.data && (isOffline.value || isSignedOut.value)) return null;
  return <Alert failure={loaded.failure}>{children}</Alert>;
}

export function Problems({ problems = [] }: { problems?: Problem[] }) {
  return problems.map(({ message, href }) => (
    <div key={message} class="notice problem tone-blocked">
      <TriangleAlert />
      <Explanation failure={{ error: message, hint: null }} />
      {href && (
        <a class="button" href={href}>
          Fix
        </a>
      )}
    </div>
  ));
}

export function Notice({
  tone,
  icon: Icon,
  children,
}: Parent & { tone: string; icon: LucideIcon }) {
  return (
    <div class={`notice tone-${tone}`}>
      <Icon />
      {children}
    </div>
  );
}

export function ProgressBar({ progress }: Pick<MissionSummary, "progress">) {
  const order = ["completed", "review", "in_progress", "blocked", "failed"];
  const used = STATES.filter((state) => progress[state]);
  const words = used.map((state) => `${progress[state]} ${label(state).toLowerCase()}`).join(", ");
  const width = (state: string) => `${(100 * (progress[state] ?? 0)) / (progress.total || 1)}%`;
  return (
    <span class="bar" role="img" aria-label={words || "No assignments"} title={words}>
      {order
        .filter((state) => progress[state])
        .map((state) => (
          <span key={state} class={tone(state)} style={{ width: width(state) }} />
        ))}
    </span>
  );
}

interface SectionProps extends Parent {
  title: string;
  count?: number;
  aside?: ComponentChildren;
}

export function Section({ title, count, aside, children }: SectionProps) {
  return (
    <section class="section" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {!!count && <span class="count">{count.toLocaleString()}</span>}
        {aside && <div class="aside">{aside}</div>}
      </header>
      {children}
    </section>
  );
}

interface HeaderProps extends Parent {
  title: string;
  text?: string;
  trail?: [name: string, href: string][];
}

export function PageHeader({ title, text, trail, children }: HeaderProps) {
  return (
    <header class="page-header">
      <div>
        {trail && (
          <nav class="trail" aria-label="Breadcrumb">
            {trail.map(([name, href]) => (
              <a key={href} href={href}>
                {name}
              </a>
            ))}
          </nav>
        )}
        <h1>{title}</h1>
        {text && <p class="muted">{text}</p>}
      </div>
      <div class="actions">{children}</div>
    </header>
  );
}

/** The rows of a list that may be long, a page at a time. */
export function Paged<T>(props: { items: T[]; size: number; row: (item: T) => ComponentChildren }) {
  const [shown, setShown] = useState(props.size);
  const hidden = props.items.length - shown;
  return (
    <>
      {props.items.slice(0, shown).map(props.row)}
      {hidden > 0 && (
        <li>
          <More hidden={hidden} onClick={() => setShown(shown + Math.max(props.size, 50))} />
        </li>
      )}
    </>
  );
}

export function More({ hidden, onClick }: { hidden: number; onClick: () => void }) {
  return (
    <button type="button" class="more" onClick={onClick}>
      Show more ({hidden.toLocaleString()})
    </button>
  );
}
