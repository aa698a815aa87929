import { cpSync, renameSync, rmSync } from "node:fs";
import type { Page } from "@playwright/test";
import { expect, region, SCHEMA, test } from "./support/test";

/** Leaves /ws as the only way for the page to learn of a change. */
async function stopPolling(page: Page): Promise<void> {
  await page.addInitScript("window.setInterval = () => 0");
}

test("changes by the CLI, an editor and a hook all show", async ({ page, open, shop }) => {
  await stopPolling(page);
  await open("/assignments");
  await expect(region(page, "Pending")).toContainText("Schema");
  const agent = shop.agent("app");
  agent.cli("grab schema");
  await expect(region(page, "In progress")).toContainText("Schema");

  shop.cli("create-assignment --one-off Elsewhere");
  await expect(region(page, "Pending")).toContainText("Elsewhere");
  const file = ".syntaur/missions/elsewhere/assignments/elsewhere/assignment.md";
  shop.replace(file, '"Elsewhere"', "Renamed");
  await expect(page.locator(".card-title", { hasText: "Renamed" })).toBeVisible();
  rmSync(shop.path(".syntaur/missions/elsewhere"), { recursive: true });
  await expect(page.getByText("Renamed")).toHaveCount(0);

  await page.getByRole("link", { name: "Sessions" }).click();
  await expect(region(page, "Live")).toContainText("Schema");
  agent.write("src/tables.sql");
  await expect(region(page, "Live")).toContainText("Write src/tables.sql");
  agent.hook("SessionEnd", { reason: "other" });
  await expect(region(page, "Ended")).toContainText("Schema");
});

test("the board shows that a card's agent has ended", async ({ page, open, shop }) => {
  const agent = shop.agent("app");
  agent.cli("grab schema");
  await stopPolling(page);
  await open("/assignments");
  await expect(page.getByRole("img", { name: "live" })).toBeVisible();
  agent.hook("SessionEnd", { reason: "other" });
  await expect(region(page, "In progress")).toContainText("No agent");
});

test("the timeline follows sessions, files, denials and tokens", async ({ page, open, shop }) => {
  await stopPolling(page);
  await open(`${SCHEMA}/timeline`);
  await expect(page.getByText("No sessions yet")).toBeVisible();
  const first = shop.agent("app");
  first.cli("grab schema");
  first.spend({ input_tokens: 100, output_tokens: 20 });
  first.write("tables.sql");
  first.hook("SessionEnd", { reason: "other" });
  const second = shop.agent("app");
  second.spend({ input_tokens: 3, cache_read_input_tokens: 400 });
  second.write("../elsewhere/notes.txt");

  await expect(page.locator(".event")).toHaveText([
    /Live.*3 in · 0 out · 400 read.*Denied Write ~\/elsewhere\/notes.txt/,
    /Ended.*1 tool call.*100 in · 20 out.*tables.sql/,
    /Created/,
  ]);
  await expect(page.locator(".figures dd")).toHaveText(["2", "1", "1", "1", "523"]);
});

test("a missions folder that is replaced whole is watched again", async ({ page, open, shop }) => {
  await stopPolling(page);
  await open("/assignments");
  await expect(region(page, "Pending")).toContainText("Schema");
  cpSync(shop.path(".syntaur/missions"), shop.path("copy"), { recursive: true });
  renameSync(shop.path(".syntaur/missions"), shop.path("old"));
  await expect(page.getByText("No assignments yet")).toBeVisible();
  renameSync(shop.path("copy"), shop.path(".syntaur/missions"));
  await expect(region(page, "Pending")).toContainText("Schema");
  shop.cli("start schema");
  await expect(region(page, "In progress")).toContainText("Schema");
});

test("an update disturbs neither typing nor scroll", async ({ page, open, shop }) => {
  shop.replace(
    "@schema/assignment.md",
    "## Objective\n",
    `## Objective\n${"\nA line.\n".repeat(60)}`,
  );
  shop.cli("ask --assignment schema", "Which database?");
  await open(SCHEMA);
  const answer = page.getByLabel("Your answer");
  await answer.click();
  await page.keyboard.type("Post");
  const scroll = () => page.locator("main").evaluate((main) => main.scrollTop);
  const before = await scroll();
  expect(before).toBeGreaterThan(500);
  shop.cli("progress --assignment schema", "Still waiting.");
  await expect(page.getByText("Still waiting.")).toBeAttached();
  await page.keyboard.type("gres");
  await expect(answer).toHaveValue("Postgres");
  expect(await scroll()).toBe(before);
});

test("the page reconnects after a restart", async ({ page, open, shop, expectedErrors }) => {
  expectedErrors.push(/ERR_CONNECTION_(REFUSED|RESET)|WebSocket connection/);
  await stopPolling(page);
  await open("/assignments");
  await expect(region(page, "Pending")).toContainText("Schema");
  await shop.stop();
  await expect(page.getByText("Reconnecting")).toContainText(`--port ${shop.url.port}`);
  expect(() => shop.cli(`dashboard --print-url --port ${shop.url.port}`)).toThrow(
    /no dashboard is running/,
  );
  await page.getByRole("link", { name: "Schema" }).press("m");
  await page.keyboard.press("Enter");
  await expect(page.getByText("The dashboard is not running")).toBeVisible();
  shop.cli("start schema");
  await shop.start();
  await expect(region(page, "In progress")).toContainText("Schema");
  await expect(page.getByText(/Reconnecting|is not running/)).toHaveCount(0);
});

test("after a new token the page says how to sign in", async ({
  page,
  open,
  shop,
  expectedErrors,
}) => {
  expectedErrors.push(/401|ERR_CONNECTION_(REFUSED|RESET)|WebSocket connection/);
  await open("/assignments");
  await expect(region(page, "Pending")).toContainText("Schema");
  rmSync(shop.path(".config/syntaur/dashboard-token"));
  await shop.stop();
  await shop.start();
  await expect(page.getByText("You are signed out")).toContainText("--print-url");
  await (await page.context().newPage()).goto(shop.cli("dashboard --print-url").trim());
  await expect(page.getByText(/signed out|Reconnecting/)).toHaveCount(0);
});

test("at the watch limit it says so, and changes still show", async ({ page, open, shop }) => {
  // The limit is lowered in a user namespace of the server's own.
  const limited = 'echo 4 > /proc/sys/user/max_inotify_watches && exec "$@"';
  await shop.start(["unshare", "--user", "--map-root-user", "sh", "-c", limited, "sh"]);
  await open("/assignments");
  await expect(page.getByText("watch limit was reached")).toBeVisible();
  await expect(region(page, "Pending")).toContainText("Schema");
  shop.cli("start schema");
  await expect(region(page, "In progress")).toContainText("Schema", { timeout: 30_000 });
});
