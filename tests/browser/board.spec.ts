import type { Page } from "@playwright/test";
import { button, dialog, expect, region, test } from "./support/test";

const card = (page: Page, name: string) => page.getByRole("link", { name, exact: true });

async function drag(page: Page, name: string, column: string): Promise<void> {
  await card(page, name).hover();
  await page.mouse.down();
  // A browser sends `dragover` only at the second move.
  await region(page, column).hover({ position: { x: 40, y: 300 } });
  await region(page, column).hover({ position: { x: 60, y: 320 } });
  await page.mouse.up();
}

test("six columns fit, and ready and waiting cards differ", async ({ page, open, shop }) => {
  shop.cli("create-assignment --mission shop", "Unbreakable".repeat(12));
  await open("/assignments");
  const columns = ["Pending", "In progress", "Blocked", "Review", "Completed", "Failed"];
  for (const name of columns) await expect(region(page, name)).toBeInViewport({ ratio: 1 });
  await expect(page.locator(".card", { hasText: "Schema" })).toContainText("Ready");
  await expect(page.locator(".card", { hasText: "API" })).toContainText("Waits on 1");
  await expect(page.locator(".card", { hasText: "API" })).toHaveCSS("border-style", "dashed");
});

test("a start is the user's own, and can be taken back", async ({ page, open, shop }) => {
  await open("/assignments");
  await drag(page, "Schema", "In progress");
  await expect(region(page, "In progress")).toContainText("dev");
  expect(JSON.parse(shop.cli("attention --json"))).toEqual([]);
  await drag(page, "Schema", "Pending");
  await expect(page.locator(".card:not(.gone)", { hasText: "Schema" })).toContainText("Ready");
  expect(shop.status("schema")).toBe("pending");
});

test("failing a live agent's card asks first, and the agent hears why", async ({
  page,
  open,
  shop,
}) => {
  const agent = shop.agent("app");
  agent.cli("grab schema");
  await open("/assignments");
  await drag(page, "Schema", "Failed");
  await expect(dialog(page)).toContainText("An agent is still on it");
  expect(shop.status("schema")).toBe("in_progress");
  await page.getByLabel("What went wrong?").fill("Wrong database");
  await button(page, "Mark as failed").click();
  await expect(region(page, "Failed")).toContainText("Schema");
  expect(agent.propose("ls")).toContain(
    "marked as failed. Stop work on it. The user says: Wrong database",
  );
});

test("the board keeps its place on Back, and follows a card past a column's limit", async ({
  page,
  open,
  shop,
}) => {
  const plan = Array.from({ length: 45 }, (_, at) => `## Job ${at}\nPriority: high\n`);
  shop.write("plan.md", `# Many\n${plan.join("")}`);
  shop.cli("create-mission --from plan.md");
  shop.cli("start schema");
  await open("/assignments");
  const last = region(page, "Pending").getByRole("link").last();
  const name = await last.innerText();
  await last.click();
  await expect(page.getByRole("heading", { name })).toBeVisible();
  await page.goBack();
  await expect(card(page, name)).toBeInViewport();
  await expect(card(page, name)).toBeFocused();

  await region(page, "Pending").getByRole("link").first().scrollIntoViewIfNeeded();
  await card(page, "Schema").press("m");
  await page.keyboard.type("Put back");
  await page.keyboard.press("Enter");
  const moved = region(page, "Pending").getByRole("link", { name: "Schema" });
  await expect(moved).toBeFocused();
  await expect(moved).toBeInViewport();
});

test("a drag runs the lifecycle, and blocking asks why", async ({ page, open, shop }) => {
  await open("/assignments");
  await drag(page, "Schema", "In progress");
  await expect(region(page, "In progress")).toContainText("Schema");
  expect(shop.status("schema")).toBe("in_progress");

  await drag(page, "Schema", "Blocked");
  await page.getByLabel("What stands in the way?").fill("No: database");
  await button(page, "Block").click();
  await expect(region(page, "Blocked")).toContainText("No: database");
  expect(shop.read("@schema/assignment.md")).toContain('blockedReason: "No: database"');
});

test("an invalid drag changes nothing, and says why", async ({ page, open, shop }) => {
  await open("/assignments");
  await drag(page, "Schema", "Completed");
  await expect(page.getByText("cannot move from Pending to Completed")).toBeVisible();
  await drag(page, "API", "In progress");
  await expect(page.getByText("It is waiting on schema.")).toBeVisible();
  expect([shop.status("schema"), shop.status("api")]).toEqual(["pending", "pending"]);
});

test("unticked criteria need a second word", async ({ page, open, shop, expectedErrors }) => {
  expectedErrors.push(/409/);
  shop.cli("start schema");
  await open("/assignments");
  await drag(page, "Schema", "Completed");
  await expect(page.getByRole("dialog")).toContainText("1. It migrates");
  expect(shop.status("schema")).toBe("in_progress");
  await button(page, "Complete anyway").click();
  await expect(region(page, "Completed")).toContainText("Schema");
});

test("the keyboard offers valid states only, and stays on the card @firefox", async ({
  page,
  open,
  shop,
}) => {
  await open("/assignments");
  await expect(card(page, "API")).toBeVisible();
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("ArrowDown");
  await expect(card(page, "API")).toBeFocused();
  await page.keyboard.press("ArrowUp");
  await page.keyboard.press("m");
  await expect(page.getByRole("dialog").getByRole("option")).toHaveText([
    /In progress/,
    /Blocked/,
    /Cancelled/,
  ]);
  await page.keyboard.press("Enter");
  await expect(region(page, "In progress")).toContainText("Schema");
  await expect(card(page, "Schema")).toBeFocused();
  expect(shop.status("schema")).toBe("in_progress");
});

test("filters and search live in the address", async ({ page, open, shop }) => {
  shop.cli("create-assignment --mission shop --priority high", "Schema tests");
  await open("/assignments?priority=medium");
  await page.getByRole("searchbox").fill("sche");
  await expect(page).toHaveURL(/\/assignments\?priority=medium&q=sche$/);
  await page.reload();
  await expect(page.locator(".card-title")).toHaveText(["Schema"]);
  await page.getByRole("link", { name: "Clear" }).click();
  await expect(page.locator(".card-title")).toHaveCount(3);
});
