// What is shown is so, and everything can be found.

import { utimesSync } from "node:fs";
import { button, dialog, expect, press, region, SCHEMA, test } from "./support/test";

test("a denial names the refused path and its rule, and outlasts a read @firefox", async ({
  page,
  open,
  shop,
}) => {
  const agent = shop.agent("app");
  agent.cli("grab schema");
  await open("/agent-sessions");
  const deep = `~/blog/${"a-long-folder/".repeat(12)}README.md`;
  agent.propose(`mkdir -p build && cp README.md ${deep}`);
  agent.hook("PostToolUse", { tool_name: "Read", tool_input: { file_path: shop.path("app/a") } });
  const row = region(page, "Live").locator(".session-row");
  await expect(row.locator(".call").first()).toHaveText(/^\s*Read\s*$/);
  await expect(row.locator(".denial")).toHaveText(
    new RegExp(`^Denied Bash ${deep}boundaries/outside`),
  );
  await expect(row.getByText("README.md", { exact: true })).toBeInViewport({ ratio: 1 });
});

test("each session is listed once, as what it is", async ({ page, open, shop }) => {
  const done = shop.agent("app", "019a0000-0000-7000-8000-00000000aaaa");
  done.cli("grab schema");
  done.cli("criteria tick 1");
  done.cli("complete");
  const killed = shop.agent("app", "019a0000-0000-7000-8000-00000000bbbb");
  killed.cli("grab api");
  await killed.die();
  const earlier = new Date(Date.now() - 3.5 * 60 * 60 * 1000);
  utimesSync(shop.path(`.syntaur/state/sessions/${killed.id}/journal.jsonl`), earlier, earlier);
  shop
    .agent("blog", "019a0000-0000-7000-8000-00000000cccc")
    .hook("SessionEnd", { reason: "other" });
  await open("/agent-sessions");
  await expect(region(page, "Live").locator(".session-row")).toHaveText([/aaaaSchemaCompleted/]);
  await expect(region(page, "Ended").locator(".session-row")).toHaveText([
    /cccc.*No claim/,
    /bbbbAPI.*Ended 3h ago/,
  ]);
  const listed: { liveness: string }[] = JSON.parse(shop.cli("sessions --all --json"));
  expect(listed.map((it) => it.liveness).sort()).toEqual(["ended", "ended", "live"]);
});

test("a review's row has the new handoff, open questions and failed checks", async ({
  page,
  open,
  shop,
}) => {
  const agent = shop.agent("app");
  agent.cli("grab schema");
  agent.cli("review");
  shop.cli("start schema --reason", "Add an index");
  agent.cli("handoff --summary", "The index is in.");
  agent.cli("ask", "Which **one**?\n\n- B-tree\n- Hash");
  shop.write(".config/syntaur/hooks.yaml", "before-complete: [{run: ['false']}]\n");
  shop.cli("review schema --force");
  await open("/");
  const row = page.getByRole("listitem", { name: "Review: Schema" });
  await expect(row).toContainText(/1 open question1 check did not passThe index is in\./);
  await expect(
    page.getByRole("listitem", { name: "Question: Schema" }).locator("strong, li"),
  ).toHaveText(["one", "B-tree", "Hash"]);
});

test("records read as they were written", async ({ page, open, shop, expectedErrors }) => {
  shop.cli("criteria add --assignment schema", "Is **fast**");
  shop.replace("@schema/assignment.md", "No progress yet.", "### Step 1\nBegun.");
  shop.cli(
    "decision --assignment schema --title Keys --decision",
    "- One\n- Two",
    "--consequences",
    "Few",
  );
  await open(`${SCHEMA}/decision-record`);
  await expect(page.locator(".prose li")).toHaveText(["One", "Two"]);
  await open(SCHEMA);
  await expect(region(page, "Acceptance criteria").locator("strong")).toHaveText("fast");
  await expect(region(page, "Progress").getByRole("listitem")).toHaveText(/^Step 1Begun/);

  expectedErrors.push(/ERR_FAILED/);
  await page.route("**/api/**", (route) => route.abort());
  await page.getByLabel("It migrates").click();
  await expect(page.locator(".toast")).toBeVisible();
  await expect(page.getByLabel("It migrates")).not.toBeChecked();
});

test("an exact title or name comes first, even when Enter follows a paste @firefox", async ({
  page,
  open,
  shop,
}) => {
  const plan = Array.from({ length: 40 }, (_, at) => `## Job ${at}\n`);
  shop.write("plan.md", `# Many jobs\n${plan.join("")}## Job\n## Board\n`);
  shop.cli("create-mission --from plan.md --slug lots");
  await open("/");
  for (const [text, path] of [
    ["Job", "/missions/lots/assignments/job"],
    ["lots/job-3", "/missions/lots/assignments/job-3"],
    ["lots", "/missions/lots"],
    ["job 1", "/missions/lots/assignments/job-1"],
  ]) {
    await press(page, "Search Ctrl K");
    await page.getByRole("combobox").fill(text);
    await page.keyboard.press("Enter");
    await expect(page).toHaveURL(shop.url.origin + path);
  }
});

test("links to the store's files lead to their pages", async ({ page, open, shop }) => {
  shop.cli("memory --assignment schema Order", "Carts first.");
  const links = {
    "../api/assignment.md": "/missions/shop/assignments/api",
    "../../_status.md": "/missions/shop",
    "../../memories/_index.md": "/missions/shop",
    "~/.syntaur/playbooks/test-before-done.md": "/playbooks/test-before-done",
    [shop.path("@api/plan.md")]: "/missions/shop/assignments/api/plan",
    "../../memories/order.md": "/missions/shop/notes/memories/order",
  };
  const written = [...Object.keys(links), "src/main.rs"].map((href) => `[file](${href})`);
  shop.replace("@schema/assignment.md", "## Objective\n", `## Objective\n${written.join(" ")}\n`);
  await open(SCHEMA);
  const found = page.getByRole("link", { name: "file", exact: true });
  await expect(found).toHaveCount(6);
  expect(await found.evaluateAll((all) => all.map((link) => link.getAttribute("href")))).toEqual(
    Object.values(links),
  );
  await found.last().click();
  await expect(dialog(page)).toContainText("Carts first.");
  await page.keyboard.press("Escape");
  await expect(page).toHaveURL(/missions\/shop$/);
});

test("unknown dependencies and cycles are flagged, and archived work is marked", async ({
  page,
  open,
  shop,
}) => {
  shop.replace("@schema/assignment.md", "dependsOn: []", "dependsOn: [api, ghost]");
  await open("/");
  await expect(page.locator(".problem")).toHaveText([
    /depends on ghost, which does not exist/,
    /cycle: api → schema → api/,
  ]);
  shop.cli("create-assignment --one-off Old");
  shop.cli("archive old");
  await open("/missions/old/assignments/old");
  await expect(page.getByText("This mission is archived")).toBeVisible();
  await press(page, "Move to…");
  await expect(page.getByRole("option")).toHaveText([/Blocked/, /Cancelled/]);
});

test("a playbook low in a long list opens in view", async ({ page, open, shop }) => {
  for (let number = 10; number < 40; number++)
    shop.write(`.syntaur/playbooks/z${number}.md`, `# Rule ${number}\nText\n`);
  await open("/playbooks");
  await page.getByRole("link", { name: "Rule 39" }).click();
  await expect(page.getByRole("article", { name: "Rule 39" })).toBeInViewport({ ratio: 1 });
});

test("a pasted plan is previewed, and becomes a mission", async ({
  page,
  open,
  shop,
  expectedErrors,
}) => {
  expectedErrors.push(/400/);
  await open("/missions");
  await button(page, "New mission from a plan").click();
  const plan = "# Search\n\n## Index\n- [ ] It is fast\n\n## Rank\nDepends on: ";
  await page.getByLabel("Plan", { exact: true }).fill(`${plan}Nothing known`);
  await expect(dialog(page).getByRole("status")).toContainText("Line 7: ");
  await page.getByLabel("Plan", { exact: true }).fill(`${plan}Index`);
  await expect(dialog(page).getByRole("listitem")).toHaveText(["Index", "Rank after index"]);
  expect(() => shop.read(".syntaur/missions/search/mission.md")).toThrow();
  await page.keyboard.press("Control+Enter");
  await expect(region(page, "Dependencies").getByRole("link")).toHaveText([
    "IndexReady to start",
    "RankWaiting",
  ]);
  await expect(page.locator("main")).toBeFocused();
});

test("cost shows on missions, assignments and reviews, and an unknown price is no zero", async ({
  page,
  open,
  shop,
  expectedErrors,
}) => {
  const agent = shop.agent("app");
  agent.cli("grab schema");
  agent.spend({ input_tokens: 1_000_000 });
  agent.write("tables.sql");
  await open("/missions");
  await expect(page.locator(".mission-row .price")).toHaveText("$3.00");
  expectedErrors.push(/409/);
  await open(`${SCHEMA}/review`);
  await expect(region(page, "Cost")).toContainText(/\$3.00.*At list prices/);

  agent.spend({ input_tokens: 5 }, { model: "homegrown" });
  await open("/missions/shop");
  await expect(page.locator(".work-row .price")).toHaveText("$3.00 + unknown");
  await expect(region(page, "Cost")).toContainText("No price is known for homegrown");
  await expect(region(page, "Cost").getByRole("img")).toHaveAccessibleName(/: \$3.00/);
  await open(`${SCHEMA}/timeline`);
  await expect(page.getByText("$3.00 + unknown")).toHaveCount(2);
});
