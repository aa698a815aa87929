// Every page, empty and full, in both themes and two widths. With SCREENSHOTS=DIR it saves each.
import type { Page } from "@playwright/test";
import axe from "axe-core";
import { fill, startSampleRun } from "./support/sample";
import { button, expect, test } from "./support/test";

const API = "/missions/shop/assignments/api";
const TAX = "/missions/shop/assignments/tax";
const LISTS = ["/", "/assignments", "/missions", "/agent-sessions", "/servers", "/playbooks"];
const DETAILS = [
  "/missions/shop",
  API,
  `${API}/plan`,
  `${API}/handoff`,
  `${API}/timeline`,
  `${API}/edit`,
  `${TAX}/review`,
  `${TAX}/timeline`,
];

async function inspect(page: Page, name: string): Promise<void> {
  await page.waitForLoadState("networkidle");
  await expect(page.locator("main h1").first()).toBeAttached();
  if (process.env.SCREENSHOTS) {
    await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name.replace(/\W+/g, "-")}.png` });
  }
  await page.evaluate(axe.source);
  const { violations } = (await page.evaluate("axe.run()")) as axe.AxeResults;
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  const found = serious.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}`));
  expect.soft(found, name).toEqual([]);
  const overflow = await page
    .locator("main")
    .evaluate((main) => main.scrollWidth - main.clientWidth);
  expect.soft(overflow, `${name} scrolls sideways`).toBe(0);
}

for (const colorScheme of ["light", "dark"] as const) {
  for (const width of [1280, 390]) {
    const look = `${colorScheme} ${width}`;
    test.describe(look, () => {
      test.use({ colorScheme, viewport: { width, height: 800 } });

      test("empty pages are accessible and fit", async ({ page, open, world, expectedErrors }) => {
        await world.start();
        expectedErrors.push(/401/);
        await page.goto(world.url.origin);
        await inspect(page, `${look} sign-in`);
        for (const path of LISTS) {
          await open(path);
          await inspect(page, `${look} empty ${path}`);
        }
        world.cli("create-mission Shop");
        await open("/missions/shop");
        await inspect(page, `${look} empty mission`);
        world.cli("create-assignment API --mission shop");
        await open(API);
        await inspect(page, `${look} empty assignment`);
        await open(`${API}/plan`);
        await expect(page.getByText("No plan yet")).toBeVisible();
        await inspect(page, `${look} empty plan`);
        await open("/missions");
        await button(page, "New mission from a plan").click();
        await page.keyboard.insertText("# Search\n## Index\n## Rank\nDepends on: Index");
        await expect(page.getByText("after index")).toBeVisible();
        await inspect(page, `${look} pasted plan`);
      });

      test("a run and its branch are accessible and fit", async ({ page, open, world }) => {
        startSampleRun(world);
        await open("/missions/search");
        await expect(page.getByText("attempt 2 of")).toHaveCount(2);
        await expect(page.getByText("attempt 1 of")).toHaveCount(2);
        await page.reload();
        const busy = page.locator(".node.busy").first();
        await busy.evaluate((node) => node.closest("section")?.scrollIntoView());
        await expect(busy).toBeInViewport({ ratio: 1 });
        await inspect(page, `${look} run`);
        await button(page, "Log").first().click();
        await expect(page.getByRole("dialog")).toContainText("Reading");
        await inspect(page, `${look} log`);
        await open("/missions/search/review");
        await button(page, "Comment on line 1").press("Enter");
        await page.getByLabel("Your comment").fill("Index the brand too");
        await page.keyboard.press("Control+Enter");
        await expect(button(page, "Send back with 1 comment")).toBeVisible();
        await inspect(page, `${look} mission review`);
      });

      test("full pages and dialogs are accessible and fit", async ({ page, open, world }) => {
        await fill(world);
        for (const path of [...LISTS, ...DETAILS]) {
          await open(path);
          await inspect(page, `${look} full ${path}`);
        }
        await open(`${TAX}/review`);
        if (width > 900) await button(page, "Side by side").press("Enter");
        await page.getByLabel("Changed files").getByTitle("src/rates.ts").click();
        await inspect(page, `${look} diff`);
        await button(page, "Comment on line 6").last().click();
        await inspect(page, `${look} comment`);
        await page.getByLabel("Your comment").press("Escape");
        await open("/missions/shop");
        await button(page, "New assignment").click();
        await expect(page.getByText("Depends on")).toBeVisible();
        await inspect(page, `${look} form`);
        await page.keyboard.press("Escape");
        await page.keyboard.press("Control+k");
        await page.keyboard.type("cart");
        await expect(page.getByRole("option")).toHaveCount(2);
        await inspect(page, `${look} search`);
      });
    });
  }
}
