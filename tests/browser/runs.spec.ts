// Watching a real `syntaur run`, whose agents are shell scripts.
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { button, dialog, expect, press, region, SCHEMA, stepAway, test } from "./support/test";
import type { World } from "./support/world";

/** An agent waits at this until the test lets its assignment go on. */
const WAIT = 'until test -f "$HOME/let-$slug"; do sleep 0.1; done';
const HAND_IN =
  'echo "$slug" > "$slug.txt"; git add -A; git commit -qm "Add $slug"; syntaur complete';

function prepare(shop: World): void {
  shop.commit("app", "Start", { "schema.txt": "start\n" });
  shop.cli("criteria tick 1 --assignment schema");
}

test("a run is watched on the graph, paused, resumed, and merged as one branch @firefox", async ({
  page,
  open,
  shop,
  expectedErrors,
}) => {
  prepare(shop);
  shop.write(
    ".config/syntaur/hooks.yaml",
    `before-complete: [{run: [sh, -c, 'git symbolic-ref -q HEAD || until test -f $HOME/let-merge; do sleep 0.1; done']}]\n`,
  );
  await open("/missions/shop");
  const run = shop.startRun("shop", `echo "<b>Reading</b> $slug"; ${WAIT}; ${HAND_IN}`);
  const ended = once(run, "exit");
  const nodes = region(page, "Dependencies").getByRole("link");
  await expect(nodes).toHaveText([/^Schemastand-in · attempt 1 of \d/, "APIWaiting"]);
  await press(page.getByRole("listitem", { name: "Schema" }), "Log");
  await expect(dialog(page)).toContainText("<b>Reading</b> schema");
  await page.keyboard.press("Escape");

  await press(page, "Pause");
  await expect(region(page, "Run")).toContainText("Paused");
  shop.write("let-schema", "");
  await expect(nodes.first()).toHaveText("SchemaBeing merged");
  shop.write("let-merge", "");
  await expect(nodes).toHaveText([/^SchemaCompleted/, "APIReady to start"]);
  shop.write("let-api", "");
  await press(page, "Resume");
  expect((await ended)[0]).toBe(0);
  await expect(region(page, "Latest run")).toContainText("Finished");

  await page.getByRole("link", { name: "Review the branch" }).click();
  await expect(page.locator(".file h3")).toHaveText(["api.txt", "schema.txt"]);
  await expect(region(page, "Checks")).toContainText("the latest commit");
  expect(shop.read("app/schema.txt")).toBe("start\n");
  // The page may look at the branch once more, just after the merge has removed it.
  expectedErrors.push(/409/);
  await press(page, "Merge");
  await expect(page).toHaveURL(/missions\/shop$/);
  expect([shop.read("app/schema.txt"), shop.read("app/api.txt")]).toEqual(["schema\n", "api\n"]);
  await expect(region(page, "Latest run")).toBeVisible();
  await expect(page.getByText("Review the branch")).toHaveCount(0);
});

test("attempts and their logs show, and a run is stopped on a second word", async ({
  page,
  open,
  shop,
}) => {
  prepare(shop);
  const failOnce = 'test -f tried || { touch tried; echo "First try"; exit 3; }; echo "Second try"';
  const run = shop.startRun("shop", `${failOnce}; ${WAIT}`);
  const ended = once(run, "exit");
  await open("/missions/shop");
  await expect(page.getByRole("listitem", { name: "Schema" })).toContainText("attempt 2 of");
  await button(page, "Stop").click();
  expect(run.exitCode).toBe(null);
  await press(page, "Stop the run");
  await ended;
  await stepAway(page);
  await expect(region(page, "Latest run")).toBeVisible();
  await expect(button(page, "Stop")).toHaveCount(0);

  await open(`${SCHEMA}/timeline`);
  await press(page, "Logs of runs");
  await expect(dialog(page)).toContainText("Second try");
  await press(page, "Attempt 1");
  await expect(dialog(page)).toContainText("First try");
});

test("a run that was killed shows as interrupted, with its cost against its limit", async ({
  page,
  open,
  shop,
}) => {
  prepare(shop);
  const run = shop.startRun("shop", WAIT);
  await open("/missions/shop");
  await expect(region(page, "Run")).toContainText(/1 of \d+ agents? at work/);
  run.kill("SIGKILL");
  await once(run, "exit");
  shop.write("let-schema", "");
  // A script costs nothing, so the record is given a cost and a limit.
  const record = `.syntaur/state/runs/${readdirSync(shop.path(".syntaur/state/runs"))[0]}/run.json`;
  const { limits, spent, ...rest } = JSON.parse(shop.read(record));
  shop.write(
    record,
    JSON.stringify({
      ...rest,
      limits: { ...limits, maxCost: 5 },
      spent: { ...spent, tokens: 9, dollars: 1.25 },
    }),
  );
  await expect(region(page, "Latest run")).toContainText(/Interrupted.*\$1.25 of \$5.00/);
  await expect(page.getByText("attempt 1 of")).toHaveCount(0);
});

test("the mission's branch needs the user, and its conflict becomes an assignment", async ({
  page,
  open,
  shop,
}) => {
  prepare(shop);
  await once(shop.startRun("shop", HAND_IN), "exit");
  shop.commit("app", "Meanwhile", { "schema.txt": "the user's\n" });
  await open("/");
  await expect(region(page, "Needs you")).toContainText(
    "syntaur-mission/shop, which is not merged",
  );
  await press(page, "Review and merge");
  await expect(page.locator(".verdict")).toContainText("It conflicts with main in schema.txt");
  await press(page, "Assign it to the next run");
  await expect(page).toHaveTitle(/^Merge main and mend the result/);
  expect(shop.read("@merge-main-and-mend-the-result/assignment.md")).toContain("in schema.txt");
});
