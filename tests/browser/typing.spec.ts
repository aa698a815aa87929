// Typed text is never lost or moved. editing.spec.ts has the editor's share of this.
import { button, dialog, expect, press, region, SCHEMA, test } from "./support/test";

test("newer questions leave an answer box where it is", async ({ page, open, shop }) => {
  shop.cli("ask --assignment schema", "Which database?");
  shop.write(
    "@schema/assignment.md",
    shop.read("@schema/assignment.md").replace(/^updated: .*/m, "updated: 2020-01-01"),
  );
  await open("/");
  const rows = region(page, "Needs you").getByRole("listitem");
  await page.getByLabel("Your answer").focus();
  await page.keyboard.type("Post");
  for (const number of [1, 2, 3, 4, 5]) shop.cli("ask --assignment api", `Question ${number}?`);
  await expect(region(page, "Needs you").locator("header .count").first()).toHaveText("6");
  await page.keyboard.type("gres, of course");
  await expect(rows.first()).not.toHaveClass(/gone/);
  await expect(rows.first().getByLabel("Your answer")).toHaveValue("Postgres, of course");
  await page.keyboard.press("Control+Enter");
  await expect
    .poll(() => shop.read("@schema/assignment.md"))
    .toContain("**A:** Postgres, of course");
});

test("an answer stays on the page when someone else answers first", async ({
  page,
  open,
  shop,
}) => {
  shop.cli("ask --assignment schema", "Which database?");
  await open(SCHEMA);
  await page.getByLabel("Your answer").pressSequentially("Post");
  shop.cli("answer --assignment schema", "MariaDB");
  await expect(page.getByText("MariaDB")).toBeVisible();
  await page.keyboard.type("gres");
  await expect(page.getByLabel("Your answer")).toHaveValue("Postgres");
});

test("Escape and a reload keep a form, and only Discard drops it @firefox", async ({
  page,
  open,
  shop,
}) => {
  await open("/missions/shop");
  await press(page, "New assignment");
  await page.getByLabel("Priority").selectOption("low");
  await page.getByRole("checkbox", { name: "Schema" }).check();
  await page.getByLabel("Title").fill("Receipts");
  await page.keyboard.press("Escape");
  await expect(dialog(page)).toHaveCount(0);
  await page.reload();
  await press(page, "New assignment");
  await expect(page.getByRole("checkbox", { name: "Schema" })).toBeChecked();
  await press(page, "Create assignment");
  await expect(page).toHaveURL(/receipts$/);
  expect(shop.read("@receipts/assignment.md")).toMatch(/priority: low[\s\S]*- schema/);

  await press(page, "Move to…");
  await page.getByRole("option", { name: "Blocked" }).click();
  await page.getByLabel("What stands in the way?").fill("Never mind");
  await press(page, "Discard");
  expect(await page.evaluate("localStorage.length")).toBe(0);
});

test("closing a tab with unsent text asks first, and the text is there next time", async ({
  page,
  open,
  shop,
}) => {
  shop.cli("ask --assignment schema", "Which database?");
  await open(SCHEMA);
  await page.getByLabel("Your answer").click();
  await page.keyboard.type("Postgres");
  const asked = page.waitForEvent("dialog");
  await page.close({ runBeforeUnload: true });
  expect((await asked).type()).toBe("beforeunload");
  await (await asked).accept();
  const next = await page.context().newPage();
  await next.goto(shop.url.href);
  await expect(next.getByLabel("Your answer")).toHaveValue("Postgres");
  await expect(button(next, "Answer")).toBeVisible();
});
