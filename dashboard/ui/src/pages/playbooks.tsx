import { BookOpen, Pencil, Trash } from "lucide-preact";
import { useLayoutEffect } from "preact/hooks";
import { Empty, LoadFailure, Markdown, PageHeader, Problems } from "../components/basics";
import { NewButton } from "../components/create";
import { FormDialog } from "../components/forms";
import { openDialog } from "../components/overlays";
import { send, useApi } from "../lib/api";
import { useTitle } from "../lib/hooks";
import { navigate, playbookPath } from "../lib/router";
import type { Playbook, Playbooks } from "../types.gen";

function confirmDelete({ slug, name }: Playbook): void {
  openDialog(
    <FormDialog
      title={`Delete “${name}”?`}
      text="Its file is removed, which cannot be undone."
      action="Delete playbook"
      isDangerous
      onSubmit={() => send("DELETE", playbookPath(slug)).then(() => navigate("/playbooks"))}
    />,
  );
}

function Reader({ playbook }: { playbook: Playbook }) {
  return (
    <article class="panel reader" aria-label={playbook.name}>
      <header class="spread">
        <h2>{playbook.name}</h2>
        <span class="actions">
          <button type="button" class="button" onClick={() => confirmDelete(playbook)}>
            <Trash /> Delete
          </button>
          <a class="button" href={`${playbookPath(playbook.slug)}/edit`}>
            <Pencil /> Edit
          </a>
        </span>
      </header>
      {playbook.whenToUse && <p class="muted">When to use: {playbook.whenToUse}</p>}
      <Markdown html={playbook.html} base="/playbooks" />
    </article>
  );
}

export function PlaybooksPage({ slug }: { slug?: string }) {
  useTitle("Playbooks");
  const loaded = useApi<Playbooks>("/playbooks", {
    on: (event) => event.type === "playbooks-updated",
  });
  const all = loaded.data?.playbooks;
  const open = slug ? all?.find((playbook) => playbook.slug === slug) : all?.[0];
  // The list keeps its own place, and a playbook is read from its top.
  useLayoutEffect(() => {
    document.getElementById("main")?.scrollTo(0, 0);
    const list = document.querySelector("nav.index");
    const chosen = list?.querySelector<HTMLElement>("[aria-current]");
    if (list && chosen && chosen.offsetTop > list.scrollTop + list.clientHeight)
      list.scrollTo(0, chosen.offsetTop);
  }, [open?.slug]);
  return (
    <div class="page">
      <PageHeader
        title="Playbooks"
        text="Your standing rules, which every agent reads before it works."
      >
        <NewButton kind="playbook" isPrimary />
      </PageHeader>
      <LoadFailure loaded={loaded} />
      <Problems problems={loaded.data?.problems} />
      {all?.length === 0 && (
        <div class="panel">
          <Empty
            icon={BookOpen}
            title="No playbooks yet"
            text="Write down a rule that you keep repeating, or get a starter set with `syntaur init`."
          />
        </div>
      )}
      {!!all?.length && (
        <div class={slug ? "split list-first reading" : "split list-first"}>
          <nav class="panel rows index" aria-label="Playbooks">
            {all.map((playbook) => (
              <a
                key={playbook.slug}
                class="tile"
                href={playbookPath(playbook.slug)}
                aria-current={playbook === open ? "page" : undefined}
              >
                <span class="strong clip">{playbook.name}</span>
                <span class="muted small clip">{playbook.description}</span>
              </a>
            ))}
          </nav>
          {open ? (
            <Reader playbook={open} />
          ) : (
            <p class="blank panel">There is no such playbook.</p>
          )}
        </div>
      )}
    </div>
  );
}
