// `cargo xtask shots`: pictures of each fragment, to be looked at after a change.

import { expect, test, visit } from "../support/test";

const FRAGMENTS = (process.env.PGHORIZON_FRAGMENTS || "playground lessons conflicts planner evidence servers").split(" ");
const WINDOWS = [
  { width: 360, height: 740 },
  { width: 1280, height: 800 },
  { width: 1920, height: 1080 },
];

if (FRAGMENTS.includes("readme")) {
  test.describe(() => {
    test.use({ deviceScaleFactor: 1.5 });
    test("the README's picture", async ({ page }) => {
      await visit(page, "playground?preset=collapse&t=450");
      await expect(page.getByRole("group", { name: "Remedies" })).toHaveAttribute("aria-busy", "false");
      // The bands are painted, so no element tells of them.
      await page.waitForTimeout(1000);
      await page.screenshot({ path: "docs/images/playground.png" });
    });
  });
}

for (const fragment of FRAGMENTS.filter((name) => name !== "readme")) {
  test(fragment, async ({ page }) => {
    const name = fragment.replace(/\W+/g, "-").slice(0, 60);
    await page.emulateMedia({ reducedMotion: "reduce" });
    await visit(page, fragment);
    for (const size of WINDOWS) {
      for (const colorScheme of ["light", "dark"] as const) {
        await page.setViewportSize(size);
        await page.emulateMedia({ colorScheme });
        await page.waitForTimeout(600);
        await page.screenshot({ path: `target/shots/${name}-${size.width}-${colorScheme}.png`, fullPage: true });
      }
    }
  });
}
