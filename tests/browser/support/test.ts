import { test as base, expect, type Locator, type Page } from "@playwright/test";
import { World } from "./world";

interface Fixtures {
  world: World;
  /** The mission `shop`, with the pending `schema`, and `api`, which depends on it. */
  shop: World;
  /** Signs in at a page, starting the dashboard if need be. */
  open: (path: string) => Promise<void>;
  /** Add the console errors that the test sets out to cause. Any other fails it. */
  expectedErrors: RegExp[];
}

export const test = base.extend<Fixtures>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads the dependencies from here
  world: async ({}, use) => {
    const world = new World();
    await use(world);
    await world.remove();
  },
  shop: async ({ world }, use) => {
    world.cli("init");
    world.cli("create-mission Shop");
    world.cli("create-assignment Schema --mission shop --criterion", "It migrates");
    world.cli("create-assignment API --mission shop --depends-on schema");
    await use(world);
  },
  // biome-ignore lint/correctness/noEmptyPattern: as above
  expectedErrors: ({}, use) => use([]),
  open: async ({ page, world, expectedErrors }, use) => {
    const errors: string[] = [];
    page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
    page.on("pageerror", (error) => errors.push(`${error}`));
    page.on("request", (request) => {
      if (new URL(request.url()).host !== world.url.host) errors.push(`fetched ${request.url()}`);
    });
    await use(async (path) => {
      if (world.url.port === "0") await world.start();
      const url = new URL(path, world.url);
      url.searchParams.set("token", world.url.searchParams.get("token") ?? "");
      await page.goto(url.href);
    });
    expect(errors.filter((text) => !expectedErrors.some((known) => known.test(text)))).toEqual([]);
  },
});

export const SCHEMA = "/missions/shop/assignments/schema";

export function region(page: Page, name: string): Locator {
  return page.getByRole("region", { name, exact: true });
}

export function button(within: Page | Locator, name: string): Locator {
  return within.getByRole("button", { name, exact: true });
}

export function dialog(page: Page): Locator {
  return page.getByRole("dialog");
}

/** Takes the pointer and the focus out of any list, which then shows as it is. */
export async function stepAway(page: Page): Promise<void> {
  await page.mouse.move(0, 0);
  await page.locator("main").focus();
}

/** Presses a button by the keyboard, where a click so soon after another would be a double click. */
export async function press(within: Page | Locator, name: string): Promise<void> {
  await button(within, name).press("Enter");
}

export { expect };
