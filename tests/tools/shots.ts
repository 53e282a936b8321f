// `cargo xtask shots`: pictures of each fragment, to be looked at after a change.

import { test, visit } from "../support/test";

const FRAGMENTS = (process.env.PGHORIZON_FRAGMENTS || "playground lessons conflicts planner evidence servers").split(" ");
const WINDOWS = [
  { width: 360, height: 740 },
  { width: 1280, height: 800 },
  { width: 1920, height: 1080 },
];

for (const fragment of FRAGMENTS) {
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
