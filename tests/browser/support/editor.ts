import type { Page } from "@playwright/test";

export const editor = (page: Page) => page.getByLabel("Markdown");

export async function textIn(page: Page): Promise<string> {
  await editor(page).waitFor();
  return (await editor(page).locator(".cm-line").allTextContents()).join("\n");
}

/** Puts the caret at the end of the line that holds `text`. */
export async function goTo(page: Page, text: string): Promise<void> {
  await editor(page).locator(".cm-line", { hasText: text }).first().click();
  await page.keyboard.press("End");
}

/** Types `text` in place of the line that holds `old`. */
export async function retype(page: Page, old: string, text: string): Promise<void> {
  await goTo(page, old);
  await page.keyboard.press("Shift+Home");
  await page.keyboard.type(text);
}
