import { Search } from "lucide-preact";
import { NewButton } from "../../components/create";
import { useApi } from "../../lib/api";
import { label, PRIORITIES } from "../../lib/format";
import { param, place, setParam } from "../../lib/router";
import type { MissionSummary } from "../../types.gen";

function Menu({ name, all, options }: { name: string; all: string; options: string[][] }) {
  const chosen = param(name);
  const isListed = !chosen || options.some(([value]) => value === chosen);
  return (
    <select
      class={chosen ? "chosen" : ""}
      aria-label={label(name)}
      value={chosen}
      onChange={(event) => setParam(name, event.currentTarget.value)}
    >
      <option value="">{all}</option>
      {(isListed ? options : [[chosen], ...options]).map(([value, text = value]) => (
        <option key={value} value={value}>
          {text}
        </option>
      ))}
    </select>
  );
}

export function Filters({ assignees }: { assignees: string[] }) {
  const missions = useApi<MissionSummary[]>("/missions").data ?? [];
  const open = missions.filter((mission) => !mission.archived);
  open.sort((a, b) => a.title.localeCompare(b.title, undefined, { numeric: true }));
  return (
    <div class="filters">
      <span class="search">
        <Search />
        <input
          type="search"
          aria-label="Filter assignments"
          placeholder="Filter"
          value={param("q")}
          onInput={(event) => setParam("q", event.currentTarget.value)}
        />
      </span>
      <Menu name="mission" all="All missions" options={open.map((it) => [it.slug, it.title])} />
      <Menu name="priority" all="Any priority" options={PRIORITIES.map((it) => [it, label(it)])} />
      <Menu name="assignee" all="Anyone" options={assignees.map((name) => [name])} />
      <button
        type="button"
        class="button"
        aria-pressed={!!param("ready")}
        onClick={() => setParam("ready", param("ready") ? "" : "1")}
      >
        Ready only
      </button>
      {place.value.search && (
        <a class="muted" href={place.value.pathname}>
          Clear
        </a>
      )}
      <span class="row-end">
        <span class="muted small wide-only">
          Drag a card, or use the arrows and <kbd>M</kbd>
        </span>
        <NewButton kind="assignment" isPrimary />
      </span>
    </div>
  );
}
