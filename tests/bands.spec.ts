// The error bands, which follow a run and never outlive it.

import type { Locator } from "@playwright/test";
import { chart, slider, TPS } from "./support/playground";
import { expect, test, visit } from "./support/test";

/** The share of a chart that has a band's tint and nothing else. */
function tinted(figure: Locator): Promise<number> {
  return figure.locator("canvas").evaluate((canvas: HTMLCanvasElement) => {
    // A copy is read, since the browser complains of a canvas that is read twice.
    const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
    copy?.drawImage(canvas, 0, 0);
    const data = copy?.getImageData(0, 0, canvas.width, canvas.height).data ?? [];
    return (4 * data.filter((alpha, index) => index % 4 === 3 && Math.abs(alpha - 0.16 * 255) < 1).length) / data.length;
  });
}

test("a band is drawn round the curves, and an edit is shown before its band", async ({ page }) => {
  await page.clock.install();
  await visit(page, "playground?preset=collapse&t=600");
  const throughput = chart(page, TPS);
  await expect.poll(() => tinted(throughput)).toBeGreaterThan(0.02);
  await expect(page.getByText("A shaded band covers 80% of runs")).toBeVisible();

  const before = await throughput.innerText();
  await page.clock.pauseAt(Date.now() + 60_000);
  await slider(page, "Parallel workers").fill("4");
  await page.clock.runFor(200);
  expect(await throughput.innerText()).not.toBe(before);
  expect(await tinted(throughput)).toBeLessThan(0.005);

  await page.clock.resume();
  await expect.poll(() => tinted(throughput)).toBeGreaterThan(0.02);
});
