import type { Route } from "@playwright/test";
import { editor, goTo, retype, textIn } from "./support/editor";
import { button, expect, press, region, SCHEMA, test } from "./support/test";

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
    await editor(page).press("Control+End");
    await page.keyboard.insertText("\n## More\n\nBe **careful**.\n");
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
  await retype(page, "It migrates", "- [ ] It migrates twice");
  shop.cli("start schema");
  await button(page, "Save").click();
  await expect(page.getByRole("alert")).toContainText("+ status: in_progress");
  expect(await textIn(page)).toContain("It migrates twice");
  expect(shop.read("@schema/assignment.md")).not.toContain("twice");

  await button(page, "Merge into my text").click();
  await press(page, "Save");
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
  await retype(page, "It migrates", "- [ ] Mine");
  shop.replace("@schema/assignment.md", "It migrates", "Theirs");
  await button(page, "Save").click();
  await button(page, "Merge into my text").click();
  await expect(page.getByRole("alert")).toContainText("1 conflict to settle");
  expect(await textIn(page)).toMatch(/<<<<<<< yours\n.*Mine\n=======.*\n.*Theirs/);

  await retype(page, "<<<<<<< yours", "-");
  await expect(page.getByRole("alert")).toContainText("mark is left");
  await press(page, "Save");
  await expect(editor(page)).toBeFocused();
  expect(shop.read("@schema/assignment.md")).not.toContain("Mine");
  await page.keyboard.press("Control+z");
  await press(page, "Keep both");
  await press(page, "Save");
  await expect(region(page, "Acceptance criteria").getByRole("listitem")).toHaveText([
    "Mine",
    "Theirs",
  ]);
});

test("a write by an agent leaves the caret where it is @firefox", async ({ page, open, shop }) => {
  await open(`${SCHEMA}/edit`);
  await goTo(page, "It migrates");
  shop.cli("edit schema --add-tag fresh");
  shop.cli("progress --assignment schema", "Meanwhile.");
  await expect(region(page, "Preview")).toContainText("Meanwhile.");
  await page.keyboard.type(" twice");
  await page.keyboard.press("Control+s");
  await expect(page.getByLabel("It migrates twice")).toBeVisible();
  expect(shop.read("@schema/assignment.md")).toContain("Meanwhile.");
});

test("text that is typed during a save stays in the editor", async ({ page, open, shop }) => {
  await open(`${SCHEMA}/edit`);
  await goTo(page, "It migrates");
  const held = new Promise<Route>((resolve) =>
    page.route(`**/api${SCHEMA}`, resolve, { times: 1 }),
  );
  await page.keyboard.type(" forth");
  await page.keyboard.press("Control+s");
  const save = await held;
  await page.keyboard.type(" and back");
  await save.continue();
  await expect(page.getByText("Saved, but for what you typed since")).toBeVisible();
  expect(shop.read("@schema/assignment.md")).toContain("It migrates forth\n");
  await page.keyboard.press("Control+s");
  await expect(page.getByLabel("It migrates forth and back")).toBeVisible();
});

test("an edit of the heading renames the work", async ({ page, open, shop }) => {
  await open(`${SCHEMA}/edit`);
  await retype(page, "# Schema", "# Tables");
  await page.keyboard.press("Control+s");
  await expect(page).toHaveTitle("Tables · Syntaur");
  expect(shop.read("@schema/assignment.md")).toContain('title: "Tables"');
});

for (const [at, file] of [
  [SCHEMA, "@schema/handoff.md"],
  [SCHEMA, "@schema/decision-record.md"],
  ["/missions/shop", ".syntaur/missions/shop/memories/order.md"],
]) {
  test(`a broken ${file} is mended at its line`, async ({ page, open, shop }) => {
    shop.write(file, "---\nsource: me\nupdated: [soon\n---\nText\n");
    await open(at);
    await page.getByRole("link", { name: "Fix" }).click();
    await expect(page.getByRole("alert")).toContainText(/^Line 3: /);
    await expect(page.locator(".cm-lintRange-error").first()).toContainText("updated");
    await page.keyboard.press("Shift+Home");
    await page.keyboard.type("tags: []");
    await page.keyboard.press("Control+s");
    await expect(page).not.toHaveURL(/edit$/);
    expect(shop.read(file)).toMatch(/^---\nsource: me\ntags: \[\]\nupdated: .*\n---\nText\n$/);
  });
}

test("a file that is not UTF-8 is opened, and saved as UTF-8", async ({ page, open, shop }) => {
  shop.write("@schema/plan.md", Buffer.from("---\nstatus: draft\n---\nCafé\n", "latin1"));
  await open(SCHEMA);
  await page.getByRole("link", { name: "Fix" }).click();
  await expect(page.getByRole("alert")).toContainText("Line 4: this is not UTF-8");
  await page.keyboard.press("Backspace");
  await page.keyboard.insertText("é");
  await page.keyboard.press("Control+s");
  await expect(page).toHaveURL(/plan$/);
  expect(shop.read("@schema/plan.md")).toContain("\nCafé\n");
});

test("an edit cannot change the status, and survives a reload", async ({
  page,
  open,
  shop,
  expectedErrors,
}) => {
  expectedErrors.push(/409/);
  await open(`${SCHEMA}/edit`);
  await retype(page, "status: pending", "status: completed");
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
  await retype(page, "priority: soon", "priority: low");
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
