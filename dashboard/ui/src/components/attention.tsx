import { signal } from "@preact/signals";
import { CircleCheck } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { LIVENESS_POLL_MS, ofWork, useApi } from "../lib/api";
import { label } from "../lib/format";
import { param, place, setParam } from "../lib/router";
import { useSteady } from "../lib/steady";
import type { Attention, AttentionItem } from "../types.gen";
import { Empty, LoadFailure, More, Problems, Section } from "./basics";
import { Need } from "./need";

/** How many show at first, of each kind or of the one that is chosen, and how many more at a time. */
const SHOWN = { each: 4, chosen: 30, more: 20 };
const KINDS = [
  "failed",
  "dropped",
  "blocked",
  "question",
  "stranded",
  "abandoned",
  "conflict",
  "review",
  "unmerged",
  "quiet",
];

const branchItems = signal<AttentionItem[]>([]);

/** Follows conflicts and unmerged work, and gives their number. Git is slow, so they are
 * asked for apart from the rest, and after it. */
export function useBranchItems(isDue: boolean): number {
  const { data } = useApi<AttentionItem[]>(isDue ? "/attention/branches" : null, {
    on: (event) =>
      ofWork(event) && (place.peek().pathname === "/" || branchItems.peek().length > 0),
    everyMs: LIVENESS_POLL_MS,
  });
  useEffect(() => {
    branchItems.value = data ?? [];
  }, [data]);
  return data?.length ?? 0;
}

function combined({ items, counts }: Attention, kind: string, each: number) {
  const ofBranches = (name: string) => branchItems.value.filter((item) => item.kind === name);
  const ofKind = (name: string) => [
    ...items.filter((item) => item.kind === name),
    ...ofBranches(name).slice(0, each),
  ];
  return {
    items: (kind ? [kind] : KINDS).flatMap(ofKind),
    countOf: (name: string) => (counts[name] ?? 0) + ofBranches(name).length,
  };
}

export function NeedsYou() {
  const [extra, setExtra] = useState(0);
  const [keep, setKeep] = useState("");
  const kind = param("kind");
  const each = (kind ? SHOWN.chosen : SHOWN.each) + extra;
  const query = new URLSearchParams({
    kind,
    each: `${each}`,
    limit: `${each * KINDS.length}`,
    keep,
  });
  const loaded = useApi<Attention>(`/attention?${query}`, { everyMs: LIVENESS_POLL_MS });
  const attention = loaded.data ?? { items: [], counts: {}, problems: [] };
  const { items, countOf } = combined(attention, kind, each);
  const { rows, listProps } = useSteady(loaded.data ? items : [], (item) => item.id, {
    filter: kind,
  });
  if (!loaded.data) return <LoadFailure loaded={loaded} />;

  const { problems } = attention;
  const total = KINDS.reduce((sum, name) => sum + countOf(name), 0);
  const hidden = (kind ? countOf(kind) : total) - items.length;
  const filters = KINDS.filter((name) => countOf(name) || name === kind).map((name) => (
    <button
      key={name}
      type="button"
      class="chip"
      aria-pressed={name === kind}
      onClick={() => setParam("kind", name === kind ? "" : name)}
    >
      {label(name)} <span class="count">{countOf(name).toLocaleString()}</span>
    </button>
  ));
  const onFocusIn = (event: Event) =>
    setKeep((event.target as Element).closest<HTMLElement>("[data-need]")?.dataset.need ?? "");
  return (
    <Section
      title="Needs you"
      count={total + problems.length}
      aside={(filters.length > 1 || kind) && filters}
    >
      <Problems problems={problems} />
      <div class="panel" {...listProps} onFocusIn={onFocusIn}>
        {rows.length ? (
          <ul class="rows">
            {rows.map(({ key, item, isGone }) => (
              <Need key={key} item={item} isGone={isGone} />
            ))}
          </ul>
        ) : (
          <Empty
            icon={CircleCheck}
            title={total || problems.length ? "Nothing else needs you" : "Nothing needs you"}
            text="Questions, reviews, blocked work, conflicts and agents that stopped show up here."
          />
        )}
        {items.length >= each && hidden > 0 && (
          <More hidden={hidden} onClick={() => setExtra(extra + SHOWN.more)} />
        )}
      </div>
    </Section>
  );
}
