import { button, dialog, expect, press, region, SCHEMA, stepAway, test } from "./support/test";

test("a first mission and assignment are made with forms @firefox", async ({
  page,
  open,
  world,
  expectedErrors,
}) => {
  await open("/");
  await button(page, "New mission").click();
  await page.getByLabel("Title").fill("Shop");
  await button(page, "Create mission").click();
  await expect(page.getByRole("heading", { name: "Shop" })).toBeVisible();

  await page.keyboard.press("c");
  await page.getByLabel("Title").fill("Schema");
  await page.getByLabel("Acceptance criteria").fill("- [ ] It migrates\n\nIt rolls back");
  await page.getByLabel("Priority").selectOption("high");
  await page.keyboard.press("Control+Enter");
  await page.getByLabel("It rolls back").check();
  await expect(page.getByText("1 of 2 met")).toBeVisible();
  await page.getByTitle("Change the priority").click();
  await page.getByRole("option", { name: "Critical" }).click();
  await expect(page.getByTitle("Change the priority")).toContainText("Critical");
  expect(world.read("@schema/assignment.md")).toMatch(
    /priority: critical[\s\S]*- \[ \] It migrates\n- \[x\] It rolls/,
  );

  expectedErrors.push(/409/);
  await page.getByRole("link", { name: "Shop" }).click();
  await button(page, "New assignment").click();
  await page.getByLabel("Title").fill("Schema");
  await page.getByRole("checkbox", { name: "Schema" }).check();
  await page.getByLabel("Priority").selectOption("low");
  await button(page, "Create assignment").click();
  await expect(page.getByRole("alert")).toContainText("already exists");
  await page.getByLabel("Slug").fill("again");
  await press(page, "Create assignment");
  await expect(page).toHaveURL(/assignments\/again$/);
  expect(world.read("@again/assignment.md")).toMatch(
    /priority: low[\s\S]*dependsOn:\n {2}- schema/,
  );
});

test("a question is answered on the overview @firefox", async ({ page, open, shop }) => {
  shop.cli("ask --assignment schema", "Which database?");
  shop.cli("ask --assignment schema", "Which port?");
  await open("/");
  const item = region(page, "Needs you").getByRole("listitem").filter({ hasText: "Which port?" });
  await item.getByLabel("Your answer").fill("5432");
  await button(item, "Answer").click();
  await stepAway(page);
  await expect(item).toHaveCount(0);
  expect(shop.read("@schema/assignment.md").match(/\*\*A:.*/g)).toEqual([
    "**A:** pending",
    "**A:** 5432",
  ]);
});

test("work that waits on cancelled work leads to its dependencies", async ({
  page,
  open,
  shop,
}) => {
  shop.cli("cancel schema --reason", "Not wanted");
  await open("/");
  const item = page.getByRole("listitem", { name: "Stranded: API" });
  await expect(item).toContainText("It depends on schema, which is cancelled");
  await button(item, "Edit its dependencies").click();
  await expect(page.getByRole("textbox")).toContainText("dependsOn");
});

test("reviews and blocks are resolved on the overview", async ({ page, open, shop }) => {
  shop.cli("block schema --reason", "No access");
  await open("/");
  await button(page, "Unblock").click();
  await button(dialog(page), "Unblock").click();
  await expect.poll(() => shop.status("schema")).toBe("in_progress");

  shop.cli("review schema");
  await stepAway(page);
  await button(page, "Send back").click();
  await page.getByLabel("What should change?").fill("Add an index");
  await button(page.getByRole("dialog"), "Send back").click();
  await expect.poll(() => shop.status("schema")).toBe("in_progress");
  expect(shop.read("@schema/assignment.md")).toContain("Sent back from review.\nAdd an index");

  await stepAway(page);
  await expect(page.getByRole("listitem", { name: "Review: Schema" })).toHaveCount(0);
  shop.cli("review schema");
  await button(page, "Approve").click();
  await expect(page.locator(".toast")).toContainText("approved with 1 of 1 criteria unticked");
  await stepAway(page);
  await expect(page.getByText("Nothing needs you")).toBeVisible();
  expect(shop.status("schema")).toBe("completed");
});

test("a check that is slow, fails or cannot run is reported", async ({
  page,
  open,
  shop,
  expectedErrors,
}) => {
  expectedErrors.push(/409/);
  const settings =
    "before-complete: [{run: [sh, -c, 'until cat proof; do sleep 0.1; done; grep -q ok proof']}]\n";
  shop.write(".config/syntaur/hooks.yaml", settings);
  shop.agent("app").cli("grab schema");
  await open(SCHEMA);
  await button(page, "Send to review").click();
  await expect(page.getByText("Checking and moving")).toBeVisible();
  await page.getByLabel("It migrates").check();
  await expect(page.getByText("1 of 1 met")).toBeVisible();
  shop.write("app/proof", "two tests fail");
  await expect(page.locator(".toast")).toContainText(/Cannot review[\s\S]*two tests fail/);

  shop.write("app/proof", "ok");
  shop.write("app/.syntaur/hooks.yaml", settings);
  await press(page, "Send to review");
  await expect(page.locator(".toast")).toContainText(/checks cannot run.*not trusted/);
});

test("dead work is taken over for the next agent", async ({ page, open, shop }) => {
  const first = shop.agent("app");
  first.cli("grab schema");
  await open("/");
  await expect(region(page, "Live agents")).toContainText("Schema");
  await first.die();
  await button(page, "Take over").click({ timeout: 30_000 });
  await expect(page.getByLabel("Folder")).toHaveValue(shop.path("app"));
  await button(page.getByRole("dialog"), "Take over").click();
  await expect(dialog(page)).toHaveCount(0);
  await stepAway(page);
  await expect(page.getByText("Nothing needs you")).toBeVisible();

  const next = shop.agent("app");
  expect(JSON.parse(shop.cli("show schema --json")).claim.sessionId).toBe(next.id);
});

test("the graph shows what is ready, and follows the work", async ({ page, open, shop }) => {
  shop.cli("memory --assignment schema", "Lock order", "Carts come **first**.");
  await open("/missions/shop");
  const nodes = region(page, "Dependencies").getByRole("link");
  await expect(nodes).toHaveText(["SchemaReady to start", "APIWaiting"]);
  shop.cli("start schema");
  shop.cli("complete schema --force");
  await expect(nodes).toHaveText(["SchemaCompleted", "APIReady to start"]);
  await page.getByRole("link", { name: "Lock order" }).click();
  await expect(page.getByRole("dialog").locator("strong")).toHaveText("first");
});

test("script in a title or a body stays text", async ({ page, open, shop }) => {
  const attack =
    '<img src=x onerror="document.body.remove()"><script>document.body.remove()</script>';
  shop.cli("edit schema --title", attack);
  shop.cli("ask --assignment schema", attack);
  const links =
    "[link](javascript:document.body.remove()) ![picture](/icon.svg) [the plan](./plan.md)";
  shop.replace(
    "@schema/assignment.md",
    "## Objective\n",
    `## Objective\n\n${attack}\n\n${links}\n`,
  );
  for (const path of ["/", "/assignments", "/missions/shop", `${SCHEMA}/edit`, SCHEMA]) {
    await open(path);
    await expect(page.locator("main :not(textarea)", { hasText: attack }).first()).toBeAttached();
    await expect(
      page.locator("main").locator("img:not(.cm-widgetBuffer), script, [href^='javascript']"),
    ).toHaveCount(0);
  }
  await page.getByRole("link", { name: "the plan" }).click();
  await expect(page).toHaveURL(new RegExp(`${SCHEMA}/plan$`));
});

test("a browser without the token is told how to get in", async ({
  page,
  open,
  shop,
  expectedErrors,
}) => {
  expectedErrors.push(/401/);
  await shop.start();
  await page.goto(shop.url.origin);
  await expect(page.getByText("syntaur dashboard --print-url")).toBeVisible();
  await open("/missions");
  await expect(page).toHaveURL(`${shop.url.origin}/missions`);
  expect(await page.evaluate("document.cookie")).toBe("");
});
