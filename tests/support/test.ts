// What every browser test stands on. A test fails if the page writes to the console or asks for a file not its own.

import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { pathToFileURL } from "node:url";
import AxeBuilder from "@axe-core/playwright";
import { test as base, expect, type Locator, type Page } from "@playwright/test";
import { serveSite, SITE } from "./server";

export { expect };

export const SINGLE_FILE = `${pathToFileURL(SITE).href}/pghorizon.html`;

export const IS_RELEASE = existsSync(new URL(SINGLE_FILE));

/** Serves the site, and starts no browser. */
export const served = base.extend<object, { site: string }>({
  site: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const { server, url } = await serveSite();
      await use(url);
      server.close();
    },
    { scope: "worker" },
  ],
});

export const test = served.extend<{ complaints: string[] }>({
  baseURL: ({ site }, use) => use(site),
  complaints: [
    async ({ context, baseURL }, use) => {
      const complaints: string[] = [];
      context.on("console", (message) => complaints.push(`console: ${message.text()}`));
      context.on("weberror", (error) => complaints.push(`error: ${error.error().stack}`));
      context.on("request", (request) => {
        const own = [String(baseURL), SINGLE_FILE, "data:", "blob:"].some((start) => request.url().startsWith(start));
        if (!own) complaints.push(`request: ${request.url()}`);
      });
      await use(complaints);
      expect(complaints).toEqual([]);
    },
    { auto: true },
  ],
});

/** Opens the page at a fragment, such as `lessons`, and waits until it has started. */
export async function visit(page: Page, fragment = ""): Promise<void> {
  await page.goto(`./#${fragment}`);
  await expect(page.getByRole("main")).toBeVisible();
  await expect(page.locator("main > .fetching")).toHaveCount(0);
}

/** axe finds nothing on the page as it stands, light or dark. */
export async function expectAccessible(page: Page): Promise<void> {
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    const { violations } = await new AxeBuilder({ page }).analyze();
    const found = violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`));
    expect(found, colorScheme).toEqual([]);
  }
}

/** Nothing makes the page wider than its window. */
export async function expectNoSidewaysScroll(page: Page): Promise<void> {
  await expect.poll(() => page.evaluate(() => document.documentElement.scrollWidth - innerWidth)).toBeLessThanOrEqual(0);
}

/** The file that a click on `button` saves. */
export async function saved(button: Locator): Promise<Buffer> {
  const download = button.page().waitForEvent("download");
  await button.click();
  return readFile(await (await download).path());
}
