// Against real tmux, on the socket in the test's own home.
import { serve } from "./support/sample";
import { button, expect, region, stepAway, test } from "./support/test";
import type { World } from "./support/world";

async function listening(world: World, session: string, folder: string): Promise<number> {
  serve(world, session, folder);
  await expect.poll(() => world.read(`${folder}/port`)).not.toBe("");
  return Number(world.read(`${folder}/port`));
}

test("track-server reports each pane's ports and assignment", async ({ shop }) => {
  expect(() => shop.cli("track-server dev")).toThrow(/no tmux session `dev`[\s\S]*none is running/);
  shop.agent("app").cli("grab schema");
  const port = await listening(shop, "dev café", "app/web");
  shop.run("git", ["init", "-qb", "feat/api"], { cwd: "other" });
  shop.cli("edit api --branch feat/api");
  shop.tmux("split-window", "-d", "-c", shop.path("other"), "cat");
  expect(() => shop.cli("track-server dev")).toThrow(/running sessions are: dev café/);

  const printed = shop.cli("track-server", "dev café");
  expect(printed).toMatch(new RegExp(`dev café +0:0 .* shop/schema +http://localhost:${port}\n`));
  expect(printed).toMatch(/dev café +0:1 .* shop\/api\n/);
  expect(shop.read(".syntaur/servers/dev-caf-.md")).toContain("session: dev café\n");

  shop.tmux("kill-session", "-t", "=dev café");
  expect(shop.cli("track-server --refresh")).toContain("not running");
  shop.cli("track-server --remove", "dev café");
  expect(shop.cli("track-server --list")).toContain("No sessions are tracked");
});

test("the page tracks a session, and links its ports", async ({ page, open, shop }) => {
  shop.agent("app").cli("grab schema");
  const port = await listening(shop, "dev", "app");
  await open("/servers");
  await button(page, "Track dev").click();
  const links = region(page, "dev").getByRole("link");
  await expect(links).toHaveText(["Schema", `localhost:${port}`]);
  await expect(links.last()).toHaveAttribute("href", `http://localhost:${port}`);

  shop.tmux("kill-session", "-t", "=dev");
  await expect(region(page, "dev")).toContainText("Not running");
  await button(page, "Stop tracking").click();
  await stepAway(page);
  await expect(page.getByText("No servers are tracked")).toBeVisible();
});
