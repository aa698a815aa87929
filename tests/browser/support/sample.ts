// A store with something of everything, made through the real commands and hooks.
import type { World } from "./world";

const WORK: [slug: string, title: string, priority: string, dependsOn?: string][] = [
  ["schema", "Design the cart schema", "high"],
  ["audit", "Audit the old checkout", "medium"],
  ["api", "Build the cart API", "critical", "schema"],
  ["tax", "Calculate tax by region", "high", "schema,audit"],
  ["form", "Rebuild the payment form", "high", "audit"],
  ["coupons", "Port coupon codes", "medium", "schema"],
  ["wallets", "Add Apple Pay and Google Pay", "medium", "form"],
  ["receipts", "Send receipts by email", "low", "api,tax"],
  ["e2e", "Cover checkout with end-to-end tests", "high", "api,form"],
  ["rollout", "Roll out behind a flag", "medium", "e2e,receipts,coupons"],
];

const OTHERS: Record<string, string[]> = {
  "Faster search": [
    "Profile slow queries",
    "Index product titles",
    "Cache facet counts",
    "Rank by sales",
    "Tolerate typos",
  ],
  "Move to Postgres 17": [
    "Rehearse the upgrade",
    "Replace removed functions",
    "Switch over replicas",
    "Update the runbook",
  ],
};

const OBJECTIVES: Record<string, string> = {
  api: "Serve the cart over `/api/cart`, so that the new page never reads the session.",
  tax: "Charge each order the tax of the region that it ships to, in place of one fixed rate.",
};

const PLAN = `## Approach

Keep the cart in Postgres, with one row for each line. Every write takes the cart's \`version\`.

## Tasks

- [x] Routes for adding and removing a line
- [x] Optimistic locking
- [ ] Merge a guest's cart at sign-in

## Risks & Mitigations

| Risk | Mitigation |
|---|---|
| Two tabs edit one cart | Answer 409 with the current cart |`;

function createWork(world: World): void {
  world.cli("init");
  for (const [title, all] of Object.entries(OTHERS)) {
    const { slug } = JSON.parse(world.cli("create-mission --json", title));
    for (const work of all) world.cli(`create-assignment --mission ${slug}`, work);
  }
  const overview = "Replace the three-page checkout with one page, without losing a cart.";
  world.cli("create-mission --slug shop", "Rebuild the checkout", "--overview", overview);
  for (const [slug, title, priority, needs] of WORK) {
    const flags = `--slug ${slug} --priority ${priority}${needs ? ` --depends-on ${needs}` : ""}`;
    world.cli(
      `create-assignment --mission shop ${flags}`,
      title,
      ...(slug in OBJECTIVES ? ["--objective", OBJECTIVES[slug]] : []),
    );
  }
  for (const slug of [
    "schema",
    "audit",
    "profile-slow-queries",
    "index-product-titles",
    "rehearse-the-upgrade",
  ]) {
    world.cli(`start ${slug}`);
    world.cli(`complete ${slug}`);
  }
}

function workOnApi(world: World): void {
  world.run("git", ["init", "-qb", "feat/cart-api"], { cwd: "code/cart-api" });
  const first = world.agent("code/cart-api");
  first.cli("grab api");
  first.write("migrations/004_carts.sql");
  first.spend({ input_tokens: 5200, output_tokens: 9100, cache_read_input_tokens: 214_000 });
  first.hook("SessionEnd", { reason: "other" });
  const agent = world.agent("code/cart-api");
  for (const text of [
    "Lines can be added and removed",
    "A stale write gets 409",
    "A guest's cart survives sign-in",
  ]) {
    agent.cli("criteria add", text);
  }
  agent.cli("criteria tick 1 2");
  world.replace(
    "@api/plan.md",
    world.read("@api/plan.md").replace(/[\s\S]*?(?=## Approach)/, ""),
    PLAN,
  );
  agent.cli("progress", "Added the routes and optimistic locking. All 41 cart tests pass.");
  agent.cli(
    "decision --title",
    "Store prices in cents",
    "--decision",
    "Every amount is an integer.",
  );
  agent.cli("handoff --summary", "The routes are done.", "--next", "Merge guests' carts.");
  agent.cli("resource --category api", "Payment provider's API", "Use the test keys.");
  agent.cli("memory", "Lock the cart before its lines", "The other order deadlocks.");
  agent.cli(
    "ask",
    "When a guest signs in with two carts, should I merge them or keep the newer one?",
  );
  for (const file of [
    "src/cart/routes.ts",
    "../billing/prices.ts",
    "src/cart/routes.test.ts",
    "src/cart/merge.ts",
  ]) {
    agent.spend({ input_tokens: 900, output_tokens: 4300, cache_creation_input_tokens: 31_000 });
    agent.write(file);
  }
}

const TOTALS = `import type { Cart } from "./cart";

const TAX_RATE = 0.2;

/** What the customer pays, in cents. */
export function total(cart: Cart): number {
  const net = cart.lines.reduce((sum, line) => sum + line.price * line.quantity, 0);
  return Math.round(net * (1 + TAX_RATE));
}
`;

const RATES = `import { table } from "./db";

/** The rate of a region, or else that of its country. */
export function rateFor(region: string): number {
  const [country] = region.split("-");
  return table("tax_rates").get(region) ?? table("tax_rates").get(country) ?? 0;
}
`;

function handInTax(world: World): void {
  world.commit("code/shop", "Start", { "src/totals.ts": TOTALS, "package-lock.json": "{}\n" });
  world.write(".config/syntaur/hooks.yaml", "before-complete: [{run: [git, diff, --check]}]\n");
  const agent = world.worker("tax", "code/shop");
  world.commit(agent.folder, "Read rates from the tax table", {
    "src/rates.ts": RATES,
    "package-lock.json": "{ }\n",
  });
  const totals = TOTALS.replace("\nconst TAX_RATE = 0.2;", 'import { rateFor } from "./rates";')
    .replace("cart: Cart", "cart: Cart, region: string")
    .replace("TAX_RATE", "rateFor(region)");
  world.commit(agent.folder, "Tax each cart by its region", { "src/totals.ts": totals });
  for (const text of ["Rates come from the tax table", "Totals match last month's orders"]) {
    agent.cli("criteria add", text);
  }
  agent.cli("criteria tick 1 2");
  agent.spend({ input_tokens: 4100, output_tokens: 12_800, cache_read_input_tokens: 380_000 });
  agent.write(".syntaur/worktrees/tax/src/totals.ts");
  agent.cli(
    "handoff --summary",
    "Replayed last month's orders, and every total matches to the cent.",
  );
  agent.cli("review");
  agent.hook("SessionEnd", { reason: "other" });
  world.cli("comment tax src/rates.ts:6", "An unknown region should be an error, not tax-free.");
}

export async function fill(world: World): Promise<void> {
  createWork(world);
  handInTax(world);
  world.cli("start switch-over-replicas --agent codex");
  world.cli(
    "progress --assignment switch-over-replicas",
    "Replication cannot start, because `events` has no primary key.",
  );
  world.cli("fail switch-over-replicas");
  world.cli(
    "block replace-removed-functions --reason",
    "Needs read access to the reporting database.",
  );
  const gone = world.agent("code/search");
  gone.cli("grab cache-facet-counts");
  gone.hook("SessionEnd", { reason: "other" });
  await gone.die();
  for (const [slug, name, file] of [
    ["form", "claude", "src/pay/CardFields.tsx"],
    ["rank-by-sales", "codex", "search/ranking.py"],
  ]) {
    const agent = world.agent(`code/${slug}`);
    agent.cli(`grab ${slug} --agent ${name}`);
    agent.write(file);
  }
  workOnApi(world);
  serve(world, "shop-dev", "code/cart-api");
  world.cli("track-server shop-dev");
}

/** Starts a tmux session whose pane's child listens, and writes the port to `port` in `folder`. */
export function serve(world: World, session: string, folder: string): void {
  const listen = `const server = require("net").createServer().listen(0, "127.0.0.1", () =>
    require("fs").writeFileSync("port", String(server.address().port)))`;
  world.write(`${folder}/server.cjs`, listen);
  world.write(`${folder}/port`, "");
  const command = ["sh", "-c", '"$0" server.cjs; true', process.execPath];
  world.tmux("new-session", "-d", "-s", session, "-n", "web", "-c", world.path(folder), ...command);
}

/** Starts a run that merges one assignment, and then has two under way, one at its second attempt. */
export function startSampleRun(world: World): void {
  world.commit("app", "Start", { "README.md": "# Shop\n" });
  const later = ["Cache facet counts", "Tolerate typos"].map(
    (title) => `## ${title}\nDepends on: Index titles\n`,
  );
  world.write(
    "plan.md",
    `# Search\n## Index titles\n${later.join("")}## Rank by sales\nDepends on: Tolerate typos\n`,
  );
  world.cli("create-mission --from plan.md");
  const script = `echo "Reading the brief of $slug"
    case $slug in
      index-titles) echo "INDEX = ['title']" > index.py; git add -A; git commit -qm "Index titles"; exec syntaur complete;;
      tolerate-typos) test -f tried || { touch tried; exit 1; };;
    esac
    exec sleep 600`;
  world.startRun("search", script, ["--agents", "2"]);
}
