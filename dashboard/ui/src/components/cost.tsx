// What the agents have cost, in all and day by day.
import { ofMission, useApi } from "../lib/api";
import { compact } from "../lib/format";
import { missionPath } from "../lib/router";
import type { Cost, Day, Spending } from "../types.gen";
import { Section } from "./basics";

/** Every call of every agent costs something, which is too often to follow. A mission's page
 * also asks when its work changes, so that the sum is right when an agent ends. */
const POLL_MS = 15_000;
const AT_LIST_PRICES = "At list prices. A subscription is not billed this way.";

/** Gives the spending on one mission, or on all, unless there has been none. */
export function useSpending(mission?: string): Spending | undefined {
  const path = `${mission ? missionPath(mission) : ""}/spending?minutesEast=${-new Date().getTimezoneOffset()}`;
  const { data } = useApi<Spending>(path, {
    on: mission ? ofMission(mission) : () => false,
    everyMs: POLL_MS,
  });
  return data?.total.tokens ? data : undefined;
}

export function costOf(spending: Spending | undefined, slug: string): Cost | undefined {
  return spending && Object.hasOwn(spending.parts, slug) ? spending.parts[slug] : undefined;
}

export function Price({ cost }: { cost?: Cost }) {
  if (!cost?.tokens) return null;
  return (
    <span class="price" title={`${compact(cost.tokens)} tokens. ${AT_LIST_PRICES}`}>
      {cost.text}
    </span>
  );
}

const dayName = ({ date }: Day) =>
  new Date(`${date}T12:00`).toLocaleDateString(undefined, { month: "short", day: "numeric" });
const dayWords = (day: Day) => `${dayName(day)}: ${day.cost.text}`;

function Chart({ days }: { days: Day[] }) {
  const active = days.filter((day) => day.cost.tokens);
  const [dearest] = active.toSorted((a, b) => (b.cost.dollars ?? 0) - (a.cost.dollars ?? 0));
  if (!dearest || !days[0])
    return <p class="muted small">None of it was in the last {days.length} days.</p>;
  // A day with no known price has no height to give, so it is hatched from top to bottom.
  const share = ({ dollars }: Cost) =>
    dollars === null ? 1 : dollars / (dearest.cost.dollars || 1);
  return (
    <figure>
      <div class="chart" role="img" aria-label={`Cost by day. ${active.map(dayWords).join(", ")}`}>
        {days.map((day) => (
          <span key={day.date} title={dayWords(day)}>
            {day.cost.tokens > 0 && (
              <span
                class={day.cost.dollars === null ? "unpriced" : ""}
                style={{ height: `${100 * share(day.cost)}%` }}
              />
            )}
          </span>
        ))}
      </div>
      <figcaption class="spread muted small">
        <span>{dayName(days[0])}</span>
        <span>At most {dearest.cost.text} a day</span>
        <span>Today</span>
      </figcaption>
    </figure>
  );
}

/** Without `days` there is no chart. */
export function CostSection({
  cost,
  days,
  unpriced = [],
}: {
  cost?: Cost;
  days?: Day[];
  unpriced?: string[];
}) {
  if (!cost?.tokens) return null;
  return (
    <Section title="Cost">
      <div class="panel tile">
        <p class="spread">
          <span class="figure">{cost.text}</span>
          <span class="muted small">{compact(cost.tokens)} tokens</span>
        </p>
        {days && <Chart days={days} />}
        <p class="muted small">
          {AT_LIST_PRICES}{" "}
          {unpriced.length > 0 &&
            `No price is known for ${unpriced.map((name) => name || "an unnamed model").join(", ")}.`}
        </p>
      </div>
    </Section>
  );
}
