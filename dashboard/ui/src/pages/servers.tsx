import { ArrowUpRight, GitBranch, Plus, Server as ServerIcon } from "lucide-preact";
import {
  ActionButton,
  Command,
  Empty,
  FilePath,
  LoadFailure,
  PageHeader,
  Problems,
  Section,
} from "../components/basics";
import { PulseDot } from "../components/icons";
import { complain } from "../components/overlays";
import { send, useApi } from "../lib/api";
import { shortPath } from "../lib/format";
import { useTitle } from "../lib/hooks";
import { workPath } from "../lib/router";
import { useSteady } from "../lib/steady";
import type { Pane, Server, Servers, ServerWindow } from "../types.gen";

/** Nothing announces that a pane has opened a port. */
const SCAN_EVERY_MS = 4000;

function PaneRow({ window, pane }: { window: ServerWindow; pane: Pane }) {
  const work = pane.assignment;
  return (
    <li class="pane-row">
      <span class="stack">
        <span class="strong clip">{pane.command}</span>
        <span class="muted small clip">
          {window.name} · {window.index}:{pane.index}
        </span>
      </span>
      <span class="stack">
        {work ? (
          <a class="strong clip" href={workPath(work.mission, work.slug)}>
            {work.title}
          </a>
        ) : (
          <span class="muted">No assignment</span>
        )}
        <span class="with-icon muted mono">
          <FilePath path={shortPath(pane.cwd)} />
          {pane.branch && <GitBranch />}
          {pane.branch && <span class="clip">{pane.branch}</span>}
        </span>
      </span>
      <span class="actions">
        {pane.urls.map((url) => (
          <a key={url} class="button port" href={url} target="_blank" rel="noreferrer">
            {url.replace("http://", "")} <ArrowUpRight />
          </a>
        ))}
      </span>
    </li>
  );
}

function Tracked({ server, isGone }: { server: Server; isGone: boolean }) {
  const forget = () =>
    send("DELETE", `/servers/${encodeURIComponent(server.name)}`).catch(complain);
  return (
    <section class={isGone ? "panel section gone" : "panel section"} aria-label={server.name}>
      <header class="row panel-head">
        <PulseDot pulse={server.alive ? "live" : "ended"} />
        <h2 class="clip">{server.name}</h2>
        {!server.alive && <span class="tag tone-pending">Not running</span>}
        <span class="row-end">
          <ActionButton name="Stop tracking" act={forget} isOff={isGone} />
        </span>
      </header>
      <ul class="rows">
        {server.windows.flatMap((window) =>
          window.panes.map((pane) => (
            <PaneRow key={`${window.index}:${pane.index}`} window={window} pane={pane} />
          )),
        )}
      </ul>
    </section>
  );
}

export function ServersPage() {
  useTitle("Servers");
  const loaded = useApi<Servers>("/servers", {
    on: (event) => event.type === "servers-updated",
    everyMs: SCAN_EVERY_MS,
  });
  const { sessions, untracked = [], tmuxAvailable, problems } = loaded.data ?? {};
  const { rows, listProps } = useSteady(sessions ?? [], (server) => server.name);
  return (
    <div class="page">
      <PageHeader
        title="Servers"
        text="What your tmux sessions are serving, and for which assignment."
      />
      <LoadFailure loaded={loaded} />
      <Problems problems={problems} />
      <div {...listProps}>
        {rows.map(({ key, item, isGone }) => (
          <Tracked key={key} server={item} isGone={isGone} />
        ))}
      </div>
      {((sessions && !rows.length) || tmuxAvailable === false) && (
        <div class="panel section">
          <Empty
            icon={ServerIcon}
            title={tmuxAvailable ? "No servers are tracked" : "tmux is not installed"}
            text="Run a dev server in a tmux session and track it. Its ports become links here."
          >
            <Command text="syntaur track-server NAME" />
          </Empty>
        </div>
      )}
      {untracked.length > 0 && (
        <Section title="Other tmux sessions">
          <div class="actions start">
            {untracked.map((name) => (
              <button
                key={name}
                type="button"
                class="button"
                onClick={() => send("POST", "/servers", { name }).catch(complain)}
              >
                <Plus /> Track {name}
              </button>
            ))}
          </div>
        </Section>
      )}
    </div>
  );
}
