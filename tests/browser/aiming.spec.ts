// An action hits only what the user saw.
import type { Locator, Page } from "@playwright/test";
import { button, dialog, expect, press, region, SCHEMA, stepAway, test } from "./support/test";
import type { World } from "./support/world";

const needs = (page: Page) => region(page, "Needs you").getByRole("listitem");

function handIn(world: World, ...slugs: string[]): void {
  for (const slug of slugs) {
    world.cli(`create-assignment ${slug} --mission shop`);
    world.cli(`start ${slug}`);
    world.cli(`review ${slug}`);
  }
}

/** A double click whose second half comes only once the page has changed under the pointer. */
async function doubleClick(
  page: Page,
  target: Locator,
  between: () => Promise<void>,
): Promise<void> {
  await target.click();
  await between();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
}

test("rows stay put under the pointer, so a second click approves nothing else @firefox", async ({
  page,
  open,
  shop,
}) => {
  handIn(shop, "one", "two");
  await open("/");
  await expect(needs(page)).toHaveCount(2);
  const order = await needs(page).getByRole("link").allTextContents();
  await button(needs(page).first(), "Approve").click();
  await expect(button(needs(page).first(), "Approve")).toBeDisabled();
  shop.cli("block schema --reason Stuck");
  await expect(needs(page).getByRole("link")).toHaveText([...order, "Schema"]);
  await page.mouse.down();
  await page.mouse.up();
  await stepAway(page);
  await expect(needs(page).getByRole("link")).toHaveText(["Schema", order[1]]);
  expect(order.map((slug) => shop.status(slug))).toEqual(["completed", "review"]);
});

test("a control that has just appeared ignores the rest of a double click", async ({
  page,
  open,
  shop,
}) => {
  shop.cli("start schema");
  await open(SCHEMA);
  const posts: string[] = [];
  page.on("request", (request) => request.method() === "POST" && posts.push(request.url()));
  await doubleClick(page, button(page, "Send to review"), () => button(page, "Approve").hover());
  await button(page, "Send back").focus();
  expect(posts).toEqual([expect.stringMatching(/transitions\/review$/)]);
  expect(shop.status("schema")).toBe("review");
});

test("work that is sent back while its checks run is not approved", async ({
  page,
  open,
  shop,
  expectedErrors,
}) => {
  expectedErrors.push(/409/);
  const agent = shop.agent("app");
  agent.cli("grab schema");
  agent.cli("review schema");
  shop.write("app/started", "");
  shop.write(
    ".config/syntaur/hooks.yaml",
    "before-complete: [{run: [sh, -c, 'echo yes > started; until test -f go; do sleep 0.1; done']}]\n",
  );
  await open(`${SCHEMA}/review`);
  await expect(button(page, "Approve")).toBeEnabled();
  await press(page, "Approve");
  await expect.poll(() => shop.read("app/started")).toBe("yes\n");
  await press(page, "Send back");
  await press(dialog(page), "Send back");
  await expect.poll(() => shop.status("schema")).toBe("in_progress");
  shop.write("app/go", "");
  await expect(page.getByRole("alert")).toContainText("The status changed after it was read");
  expect(shop.status("schema")).toBe("in_progress");
});

test("an agent that arrives while a dialog is open keeps its claim", async ({
  page,
  open,
  shop,
  expectedErrors,
}) => {
  expectedErrors.push(/409/);
  shop.cli("start schema");
  await open("/");
  await button(page, "Take over").click();
  await page.getByLabel("Folder").fill(shop.path("app"));
  const agent = shop.agent("app");
  agent.cli("grab schema");
  await press(dialog(page), "Take over");
  await expect(page.getByRole("alert")).toContainText("The agent on it changed");
  expect(JSON.parse(shop.cli("show schema --json")).claim.sessionId).toBe(agent.id);
});

test("a live agent hears of a block and its reply, and is released only on a second word", async ({
  page,
  open,
  shop,
}) => {
  const agent = shop.agent("app");
  agent.cli("grab schema");
  await open(SCHEMA);
  await button(page, "Move to…").click();
  await page.getByRole("option", { name: "Blocked" }).click();
  await page.getByLabel("What stands in the way?").fill("Wait for legal");
  await press(dialog(page), "Block");
  await press(page, "Unblock");
  await page.getByLabel("Your reply").fill("Legal agrees");
  await press(dialog(page), "Unblock");
  await expect(button(page, "Send to review")).toBeVisible();
  expect(agent.propose("ls")).toMatch(/blocked.*Wait for legal.*unblocked.*Legal agrees/);

  await press(page, "Release");
  await expect(dialog(page)).toContainText("It will lose its claim");
  expect(shop.read("@schema/assignment.md")).toContain("assignee: claude");
  await press(dialog(page), "Release");
  await expect.poll(() => shop.read("@schema/assignment.md")).toContain("assignee: null");
});

test("cancelling needs a reason, and can be undone", async ({ page, open, shop }) => {
  await open(SCHEMA);
  await button(page, "Move to…").click();
  await page.getByRole("option", { name: "Cancelled" }).click();
  await page.getByLabel("Why is it no longer wanted?").fill("We buy one");
  await press(page, "Cancel work");
  await expect(page.locator(".toast")).toContainText("api depends on it");
  expect(shop.status("schema")).toBe("cancelled");
  await press(page, "Reopen");
  await expect.poll(() => shop.status("schema")).toBe("pending");
});
