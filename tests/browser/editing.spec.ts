import type { Page } from "@playwright/test";
import { button, expect, region, SCHEMA, test } from "./support/test";

const editor = (page: Page) => page.getByLabel("Markdown");

async function change(page: Page, old: string | RegExp, text: string): Promise<void> {
  await editor(page).fill((await editor(page).inputValue()).replace(old, text));
}

for (const [path, file] of [
  ["/missions/shop", ".syntaur/missions/shop/mission.md"],
  [SCHEMA, "@schema/assignment.md"],
  [`${SCHEMA}/plan`, "@schema/plan.md"],
  [`${SCHEMA}/scratchpad`, "@schema/scratchpad.md"],
  ["/playbooks/test-before-done", ".syntaur/playbooks/test-before-done.md"],
]) {
  test(`${path} is edited with a preview, and keeps CRLF`, async ({ page, open, shop }) => {
    shop.write(file, shop.read(file).replaceAll("\n", "\r\n"));
    await open(`${path}/edit`);
    await change(page, /$/, "\n## More\n\nBe **careful**.\n");
    await expect(region(page, "Preview").locator("strong").last()).toHaveText("careful");
    await page.keyboard.press("Control+s");
    await expect(page).toHaveURL(new RegExp(`${path}$`));
    await expect(page.getByText("Be careful.")).toBeVisible();
    expect(shop.read(file)).toContain("Be **careful**.\r\n");
    expect(shop.read(file)).not.toMatch(/[^\r]\n/);
  });
}

test("a stale save is a conflict that keeps both changes", async ({
  page,
  open,
  shop,
  expectedErrors,
}) => {
  expectedErrors.push(/409/);
  await open(`${SCHEMA}/edit`);
  await change(page, "It migrates", "It migrates twice");
  shop.cli("start schema");
  await button(page, "Save").click();
  await expect(page.getByRole("alert")).toContainText("+ status: in_progress");
  await expect(editor(page)).toHaveValue(/It migrates twice/);
  expect(shop.read("@schema/assignment.md")).not.toContain("twice");

  await button(page, "Merge into my text").click();
  await button(page, "Save").click();
  await expect(page.getByLabel("It migrates twice")).toBeVisible();
  expect(shop.status("schema")).toBe("in_progress");
});

test("changes to the same line are left to the user", async ({
  page,
  open,
  shop,
  expectedErrors,
}) => {
  expectedErrors.push(/409/);
  await open(`${SCHEMA}/edit`);
  await change(page, "It migrates", "Mine");
  shop.replace("@schema/assignment.md", "It migrates", "Theirs");
  await button(page, "Save").click();
  await button(page, "Merge into my text").click();
  await expect(editor(page)).toHaveValue(/<<<<<<< yours\n.*Mine\n=======\n.*Theirs/);
  await button(page, "Save").click();
  await expect(page.getByRole("alert")).toContainText("changed the same lines");
});

test("an edit cannot change the status, and survives a reload", async ({
  page,
  open,
  shop,
  expectedErrors,
}) => {
  expectedErrors.push(/409/);
  await open(`${SCHEMA}/edit`);
  await change(page, "status: pending", "status: completed");
  await page.reload();
  await button(page, "Save").click();
  await expect(page.getByRole("alert")).toContainText("cannot change the status");
  expect(shop.status("schema")).toBe("pending");
});

test("an unreadable file is one flagged item, which can be mended", async ({
  page,
  open,
  shop,
}) => {
  shop.replace("@schema/assignment.md", "priority: medium", "priority: soon");
  await open("/assignments");
  await expect(page.locator(".card-title")).toHaveText(["API"]);
  await page.getByRole("link", { name: "Overview" }).click();
  await expect(region(page, "Needs you").locator(".problem")).toHaveText([
    /schema\/assignment.md:6: priority/,
  ]);
  await page.getByRole("link", { name: "Fix" }).click();
  await change(page, "priority: soon", "priority: low");
  await button(page, "Save").click();
  await expect(page.getByRole("heading", { name: "Schema" })).toBeVisible();
});

test("a playbook is created and deleted", async ({ page, open, shop }) => {
  await open("/playbooks");
  await button(page, "New playbook").click();
  await page.getByLabel("Name").fill("Small steps");
  await button(page, "Create playbook").click();
  await expect(page.getByRole("article", { name: "Small steps" })).toBeVisible();
  expect(shop.read(".syntaur/playbooks/manifest.md")).toContain("Small steps");
  await button(page, "Delete").click();
  await button(page, "Delete playbook").click();
  await expect(page.getByText("Small steps")).toHaveCount(0);
  expect(shop.read(".syntaur/playbooks/manifest.md")).not.toContain("Small steps");
});
