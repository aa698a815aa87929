import { defineConfig } from "@playwright/test";

const chromium = {
  name: "chromium",
  use: {
    deviceScaleFactor: process.env.SCREENSHOTS ? 2 : 1,
    launchOptions: {
      executablePath: process.env.CHROMIUM,
      args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
    },
  },
};

/**
 * The system's own Firefox takes the main paths, over WebDriver BiDi. Playwright stays at 1.64, since
 * later releases send a command that Firefox 153 does not know.
 */
const firefox = {
  name: "firefox",
  grep: /@firefox/,
  use: {
    browserName: "firefox" as const,
    channel: "moz-firefox",
    launchOptions: { executablePath: process.env.FIREFOX },
  },
};

export default defineConfig({
  outputDir: "../../target/browser",
  forbidOnly: true,
  fullyParallel: true,
  workers: 2,
  reporter: "list",
  timeout: 180_000,
  expect: { timeout: 10_000 },
  use: {
    viewport: { width: 1280, height: 800 },
    actionTimeout: 10_000,
    screenshot: "only-on-failure",
  },
  projects: [chromium, firefox],
});
