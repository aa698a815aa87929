// Reading what an agent changed, commenting on it, and merging it.
import type { Locator } from "@playwright/test";
import { button, dialog, expect, press, region, SCHEMA, stepAway, test } from "./support/test";
import type { World } from "./support/world";

const REVIEW = `${SCHEMA}/review`;
const CART = `${"// A line that stays.\n".repeat(10)}export const limit = 10;\nexport const name = "cart";\n`;

/** An agent has changed cart.ts on a branch of its own, and handed that in. */
function handIn(shop: World, more: Record<string, string> = {}) {
  shop.commit("app", "Start", { "cart.ts": CART, "old.txt": "Some words.\n" });
  const agent = shop.worker("schema");
  const tip = shop.commit(agent.folder, "Raise the limit", {
    "cart.ts": CART.replace("10", "25"),
    ...more,
  });
  agent.cli("criteria tick 1");
  agent.cli("handoff --summary", "The limit is 25.");
  agent.cli("review");
  return { agent, tip };
}

const check = (script: string) => `before-complete: [{run: [sh, -c, '${script}']}]\n`;

test("the page shows the work, its checks and its changes @firefox", async ({
  page,
  open,
  shop,
}) => {
  shop.write(".config/syntaur/hooks.yaml", check("true"));
  const markup = '<img src=x onerror="document.body.remove()">\n';
  const { agent, tip } = handIn(shop, {
    "Cargo.lock": "version = 4\n",
    "logo.png": "\0",
    "page.html": markup,
    "rows.csv": "row\n".repeat(1500),
  });
  shop.git(agent.folder, "mv", "old.txt", "new.txt");
  await open("/");
  await button(page, "Review").click();
  await expect(region(page, "Latest handoff")).toContainText("The limit is 25.");
  await expect(region(page, "Checks")).toContainText(
    `They ran on ${tip.slice(0, 7)}, without the uncommitted changes`,
  );
  await expect(region(page, "Commits")).toContainText("Raise the limit");
  const cart = region(page, "cart.ts");
  await expect(cart.locator(".word")).toHaveText(["10", "25"]);
  await expect(cart.locator(".added .hljs-keyword")).toHaveText(["export", "const"]);
  await expect(region(page, "page.html").locator(".code")).toHaveText(markup);
  await expect(page.locator("main img")).toHaveCount(0);
  await expect(region(page, "new.txt")).toContainText(
    /from old.txtRenamedUncommitted.*Only its name/,
  );
  await expect(region(page, "logo.png")).toContainText("binary");
  await expect(region(page, "Cargo.lock")).toContainText("generated");

  await press(page, "Side by side");
  await expect(cart.locator(".line:has(.removed) .code")).toHaveText([/= 10/, /= 25/]);
  await press(cart, "Show the whole file");
  await expect(cart.locator(".line:has(.code)")).toHaveCount(12);
  await page.getByRole("link", { name: "rows.csv" }).click();
  await press(region(page, "rows.csv"), "Show the changes");
  await expect(button(region(page, "rows.csv"), "Comment on line 3")).toBeVisible();
  await expect(button(page, "Comment on line 1500")).toHaveCount(0);
});

test("awkward changes are shown for what they are", async ({ page, open, shop }) => {
  shop.commit("app", "Start", {
    "a.sql": "-- old\nkept\n",
    "b.txt": "same\n",
    "c.txt": "file\n",
    "d.sh": "true\n",
  });
  const { folder } = shop.worker("schema");
  shop.run("ln", ["-sf", "b.txt", "c.txt"], { cwd: folder });
  shop.run("chmod", ["+x", "d.sh"], { cwd: folder });
  shop.commit(folder, "Change", {
    "a.sql": "++ new\nkept",
    "b.txt": "same\r\n",
    "e.js": "a\u202eb\n",
  });
  await open(REVIEW);
  await expect(region(page, "a.sql").locator(".code")).toHaveText([
    "-- old",
    "kept",
    "++ new",
    "kept",
  ]);
  await expect(region(page, "a.sql")).toContainText("No newline at end of file");
  await expect(region(page, "b.txt").locator(".code")).toHaveText(["same", "same␍"]);
  await expect(region(page, "c.txt").locator(".code")).toHaveText(["file", "b.txt"]);
  await expect(region(page, "d.sh")).toContainText("Only its mode");
  await expect(region(page, "e.js")).toContainText("a‹U+202E›b");
  for (const file of ["b.txt", "e.js"]) {
    await press(region(page, file), "Comment on line 1");
    await page.getByLabel("Your comment").fill("Why?");
    await page.keyboard.press("Control+Enter");
    await expect(page.getByRole("article", { name: `${file}:1` })).toBeVisible();
    await expect(page.getByLabel("Your comment")).toHaveCount(0);
  }
});

test("the keyboard alone leads from the overview to a merge, with the focus always in view", async ({
  page,
  open,
  shop,
}) => {
  handIn(shop, { "long.txt": "line\n".repeat(200), "z.txt": "last\n" });
  const isUncovered = (element: Element) => {
    const { left, top, width, height } = element.getBoundingClientRect();
    return element.contains(document.elementFromPoint(left + width / 2, top + height / 2));
  };
  async function tabTo(target: Locator, key = "Tab") {
    await target.waitFor();
    for (let stops = 0; !(await target.evaluate((it) => it.matches(":focus"))); stops++) {
      expect(stops).toBeLessThan(25);
      await page.keyboard.press(key);
      await expect.poll(() => page.locator(":focus").evaluate(isUncovered)).toBe(true);
    }
  }
  await open("/");
  await tabTo(button(page, "Review"));
  await page.keyboard.press("Enter");
  await tabTo(button(region(page, "long.txt"), "Comment on line 1"));
  await tabTo(button(page, "Changes to z.txt"));
  await tabTo(button(page, "Approve and merge"), "Shift+Tab");
  await page.keyboard.press("Enter");
  await expect.poll(() => shop.status("schema")).toBe("completed");
});

test("the focus stays in the file when a fold or a comment goes", async ({ page, open, shop }) => {
  handIn(shop, { "Cargo.lock": "version = 4\n" });
  shop.cli("comment schema cart.ts:11 Why?");
  await open(REVIEW);
  await press(page, "Show the changes");
  await expect(button(page, "Changes to Cargo.lock")).toBeFocused();
  const line = button(region(page, "cart.ts"), "Comment on line 11");
  await press(page, "Edit");
  await expect(page.getByLabel("Your comment")).toBeFocused();
  await page.keyboard.press("Control+Enter");
  await expect(page.getByLabel("Your comment")).toHaveCount(0);
  await expect(line).toBeFocused();
  await press(page, "Delete");
  await expect(page.getByRole("article")).toHaveCount(0);
  await expect(line).toBeFocused();
});

test("comments go back together, and the next round shows only what is new @firefox", async ({
  page,
  open,
  shop,
}) => {
  const { agent } = handIn(shop, { "notes.md": "Notes\n" });
  await open(REVIEW);
  const cart = region(page, "cart.ts");
  await button(cart, "Comment on line 8").focus();
  for (let step = 0; step < 3; step++) await page.keyboard.press("ArrowDown");
  for (const text of ["Why was it 10?", "Name this number"]) {
    await page.keyboard.press("Enter");
    await expect(page.getByLabel("Your comment")).toBeFocused();
    await page.keyboard.type(text);
    await page.keyboard.press("Control+Enter");
    await expect(page.getByLabel("Your comment")).toHaveCount(0);
    await expect(cart.getByRole("article").filter({ hasText: text })).toBeVisible();
    await page.keyboard.press("ArrowDown");
  }
  await press(page.getByRole("article", { name: "cart.ts:11" }), "Edit");
  await page.getByLabel("Your comment").fill("Name this constant");
  await press(page, "Add comment");
  await expect(page.getByRole("article", { name: "cart.ts:11" })).toContainText(
    "Name this constant",
  );
  expect(agent.propose("ls")).not.toContain("Name this");

  await press(page, "Send back with 2 comments");
  await press(dialog(page), "Send back");
  await expect.poll(() => shop.status("schema")).toBe("in_progress");
  const heard = agent.propose("ls");
  expect(heard).toContain("cart.ts:11 (`export const limit = 25;`): Name this constant");
  expect(heard).toMatch(/removed line 11.*limit = 10.*Why was it 10\?/);
  expect(heard).not.toContain("this number");

  shop.commit(agent.folder, "Say more", { "notes.md": "More notes\n" });
  agent.cli("review");
  await press(page, "Show the latest");
  await press(page, "Since my last review");
  await expect(page.locator(".file h3")).toHaveText(["notes.md"]);
});

test("a comment that is being typed outlives a reload", async ({ page, open, shop }) => {
  handIn(shop);
  await open(REVIEW);
  await button(page, "Comment on line 11").click();
  await page.getByLabel("Your comment").fill("Half a thou");
  await page.reload();
  await expect(page.locator(".line:has(.added) + form textarea")).toHaveValue("Half a thou");
  await press(page, "Send back");
  await expect(dialog(page)).toContainText("leaves out 1 comment");
});

test("approving merges through the queue, with its progress @firefox", async ({
  page,
  open,
  shop,
}) => {
  handIn(shop);
  shop.write(
    ".config/syntaur/hooks.yaml",
    check("until test -f $HOME/proceed; do sleep 0.1; done"),
  );
  await open(REVIEW);
  await button(page, "Approve and merge").click();
  await expect(page.getByText("Checking shop/schema as merged")).toBeVisible();
  expect(shop.read("app/cart.ts")).toBe(CART);
  shop.write("proceed", "");
  await expect(page.locator(".toast")).toContainText(/Merged into main.*Now ready: api/s);
  expect([shop.status("schema"), shop.read("app/cart.ts")]).toEqual([
    "completed",
    CART.replace("10", "25"),
  ]);
  await expect(page.locator(".verdict")).toContainText(/Completed.*merged into main/);
  await expect(page.locator(".verdict button")).toHaveCount(0);
});

test("a commit that was not shown is not merged", async ({ page, open, shop, expectedErrors }) => {
  expectedErrors.push(/409/);
  const { agent } = handIn(shop);
  await open(REVIEW);
  await expect(region(page, "cart.ts")).toContainText("25");
  const unseen = async () =>
    void shop.commit(agent.folder, "Slip this in", { "late.txt": "Unseen\n" });
  await page.route("**/merge", (route) => unseen().then(() => route.continue()), { times: 1 });
  await button(page, "Approve and merge").click();
  await expect(page.getByText("The work has moved on")).toBeVisible();
  await expect(button(page, "Approve and merge")).toBeDisabled();
  await expect(region(page, "late.txt")).toHaveCount(0);
  expect([shop.status("schema"), shop.read("app/cart.ts")]).toEqual(["review", CART]);

  await press(page, "Show the latest");
  await expect(region(page, "late.txt")).toContainText("Unseen");
  await press(page, "Other ways to accept it");
  await page.getByRole("option", { name: "Squash" }).click();
  await expect.poll(() => shop.status("schema")).toBe("completed");
  expect(shop.git("app", "rev-list", "--count", "main")).toBe("2");
});

for (const [name, shown, heard, arrange] of [
  [
    "a conflict",
    "It conflicts with main in cart.ts",
    "resolve the conflicts",
    (shop: World) => shop.commit("app", "Lower", { "cart.ts": CART.replace("10", "5") }),
  ],
  [
    "a failed check",
    "3 tests fail",
    "3 tests fail",
    (shop: World) =>
      shop.write(".config/syntaur/hooks.yaml", check("echo $((1 + 2)) tests fail; false")),
  ],
] as const) {
  test(`${name} is handed to the agent with one click`, async ({ page, open, shop }) => {
    const { agent } = handIn(shop);
    arrange(shop);
    await open(REVIEW);
    const answered = page.waitForResponse("**/merge");
    await button(page, "Approve and merge").click();
    await answered;
    await expect(page.locator(".verdict")).toContainText(shown);
    await expect(button(page, "Approve and merge")).toBeEnabled();
    await press(page, "Hand it to the agent");
    await expect.poll(() => shop.status("schema")).toBe("in_progress");
    expect(agent.propose("ls")).toContain(heard);
  });
}

test("conflicts and unmerged work need the user", async ({ page, open, shop }) => {
  handIn(shop);
  shop.cli("complete schema");
  shop.cli("create-assignment Rival --mission shop");
  shop.commit(shop.worker("rival").folder, "Lower", { "cart.ts": CART.replace("10", "5") });
  await open("/");
  await expect(region(page, "Needs you").locator(".need-reason")).toHaveText([
    /Conflict.*in cart.ts/,
    /Unmerged.*not merged into main/,
  ]);
  await expect(page.locator(".badge")).toHaveText("2");
  await button(page, "Review and merge").click();
  await expect(region(page, "Also changed by other work")).toContainText(
    "would conflict in cart.ts",
  );
  await stepAway(page);
  await button(page, "Merge").click();
  await expect.poll(() => shop.read("app/cart.ts")).toContain("25");
});

test("a snapshot is gone back to from the timeline, under a live agent only on a second word", async ({
  page,
  open,
  shop,
  expectedErrors,
}) => {
  expectedErrors.push(/409/);
  const { agent } = handIn(shop);
  const { number } = JSON.parse(shop.cli("undo schema --json")).at(-1);
  shop.write(`${agent.folder}/cart.ts`, "Ruined\n");
  await open(`${SCHEMA}/timeline`);
  await press(page.getByRole("listitem", { name: `Snapshot ${number}` }), "Undo to here");
  await press(page, "Go back");
  await expect(dialog(page)).toContainText("is at work on it");
  expect(shop.read(`${agent.folder}/cart.ts`)).toBe("Ruined\n");
  await press(page, "Go back anyway");
  await expect(page.locator(".toast")).toContainText(`Back at snapshot ${number}`);
  expect(shop.read(`${agent.folder}/cart.ts`)).toContain("25");
});
