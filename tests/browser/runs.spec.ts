// Watching a real `syntaur run`, whose agents are shell scripts.
import { once } from "node:events";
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
  await expect(page.getByRole("listitem", { name: "Schema" })).toContainText(
    /Second try.*attempt 2 of/,
  );
  await button(page, "Stop").click();
  expect(run.exitCode).toBe(null);
  await press(page, "Stop the run");
  await ended;
  await stepAway(page);
  await expect(region(page, "Latest run")).toContainText("You stopped it");
  await expect(button(page, "Stop")).toHaveCount(0);
  await expect(page.getByText("Review the branch")).toHaveCount(0);

  await open(`${SCHEMA}/timeline`);
  await press(page, "Logs of runs");
  await expect(dialog(page)).toContainText("Second try");
  await press(page, "Log 1");
  await expect(dialog(page)).toContainText("First try");
});

test("a run that was killed shows as interrupted", async ({ page, open, shop }) => {
  prepare(shop);
  const run = shop.startRun("shop", WAIT);
  await open("/missions/shop");
  await expect(region(page, "Run")).toContainText(/1 of \d+ agents? at work/);
  run.kill("SIGKILL");
  await once(run, "exit");
  shop.write("let-schema", "");
  await page.reload();
  await expect(region(page, "Latest run")).toContainText("Interrupted");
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
  await expect(page).toHaveTitle(/^Make the branch fit to merge/);
  expect(shop.read("@make-the-branch-fit-to-merge/assignment.md")).toContain("in schema.txt");
});

test("comments on the mission's branch go back together, and the next run's agent has them", async ({
  page,
  open,
  shop,
  expectedErrors,
}) => {
  prepare(shop);
  await once(shop.startRun("shop", `syntaur handoff --summary "Did $slug."; ${HAND_IN}`), "exit");
  await open("/missions/shop/review");
  await expect(region(page, "Completed")).toContainText("1 of 1 criteria met · Did schema.");
  async function comment(file: string, text: string) {
    await press(region(page, file), "Comment on line 1");
    await page.getByLabel("Your comment").fill(text);
    await page.keyboard.press("Control+Enter");
    await expect(region(page, file).getByRole("article")).toContainText(text);
  }
  await comment("api.txt", "Name the version");
  // The branch moves under the page, so the next comment is on a line that is there no more.
  shop.git("app", "switch", "-q", "syntaur-mission/shop");
  shop.commit("app", "Meanwhile", { "schema.txt": "moved\n" });
  shop.git("app", "switch", "-q", "main");
  expectedErrors.push(/409/);
  await comment("schema.txt", "Add an index");

  await open("/missions/shop");
  await page.getByRole("link", { name: "Go on with the review" }).click();
  // Only changes that were shown count as reviewed.
  await expect(region(page, "schema.txt")).toContainText("moved");
  await press(page, "Send back with 2 comments");
  await page.getByLabel("What should change?").fill("Nearly there");
  await page.keyboard.press("Control+Enter");
  await expect(page).toHaveTitle(/^Address the review/);
  await expect(page.locator("main")).toContainText("Name the version");

  await once(shop.startRun("shop", `cat > brief.md; ${HAND_IN}`), "exit");
  const brief = shop.git("app", "show", "syntaur-mission/shop:brief.md");
  expect(brief).toContain("Nearly there");
  expect(brief).toContain("api.txt:1 (`api`): Name the version");
  expect(brief).toMatch(/schema.txt: On what was line 1, `` schema ``:\s+Add an index/);
  await open("/missions/shop/review");
  await expect(button(page, "Send back")).toBeVisible();
  await press(page, "Since my last review");
  await expect(page.locator(".file h3")).toHaveText(["address-the-review.txt", "brief.md"]);
});

test("work that a run gave up on needs the user, with the cause and the log", async ({
  page,
  open,
  shop,
}) => {
  prepare(shop);
  await open("/");
  shop.startRun("shop", "echo Reading; echo No luck; exit 3", ["--attempts", "1"]);
  const need = page.getByRole("listitem", { name: "Abandoned: Schema" });
  await expect(need).toContainText("gave up after 1 attempt: stand-in exited with status 3");
  await press(need, "Log");
  await expect(dialog(page)).toContainText("Reading\nNo luck");
});
