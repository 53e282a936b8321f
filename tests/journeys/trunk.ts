// The page as Trunk builds it, which is one wasm file. The other tests open the release, which is cut into several.

import { spawn } from "node:child_process";
import { once } from "node:events";
import type { AddressInfo } from "node:net";
import type { Page } from "@playwright/test";
import { button, scrub, share, slider } from "../support/playground";
import { serveSite } from "../support/server";
import { expect, SINGLE_FILE, test } from "../support/test";

async function collapseCureAndPaste(page: Page, address: string): Promise<void> {
  await page.goto(address);
  await scrub(page, 1);
  expect(await share(page)).toBeLessThan(0.3);
  await slider(page, "Parallel workers").fill("4");
  expect(await share(page)).toBeGreaterThan(0.95);
  await page.getByRole("link", { name: "Servers", exact: true }).click();
  await button(page, "Try an example").click();
  await expect(button(page, "Open in the Playground")).toBeEnabled();
}

test("`trunk build --release` makes a site", ({ page, site }) => collapseCureAndPaste(page, site));

test("`trunk build --release` makes the single file", ({ page }) => collapseCureAndPaste(page, SINGLE_FILE));

test.describe(() => {
  test.use({
    // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
    baseURL: async ({}, use) => {
      const { server } = await serveSite();
      const { port } = server.address() as AddressInfo;
      await once(server.close(), "close");
      // In a process group of its own, so that Trunk is stopped with it.
      const serving = spawn("cargo", ["xtask", "serve", "--port", String(port)], { detached: true, stdio: "inherit" });
      const address = `http://127.0.0.1:${port}/`;
      try {
        while (serving.exitCode === null && !(await fetch(address).catch(() => undefined))?.ok) {
          await new Promise((later) => setTimeout(later, 500));
        }
        await use(address);
      } finally {
        if (serving.pid && serving.exitCode === null) process.kill(-serving.pid);
      }
    },
  });

  test("`cargo xtask serve` serves the page", ({ page }) => collapseCureAndPaste(page, "./"));
});
