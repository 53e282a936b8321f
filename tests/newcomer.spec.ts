// The first minute: the tour, the gallery, and what each preset opens on.

import { button, chart, field, settled, slider, TPS } from "./support/playground";
import { expect, expectAccessible, test, visit } from "./support/test";

test("the tour is offered once, and ends with the visitor's own rescue", async ({ page, context }) => {
  await visit(page);
  const tour = page.getByRole("region", { name: "Tour" });
  await button(tour, "Take the tour").click();
  await expectAccessible(page);
  for (let stop = 1; stop < 4; stop++) await button(tour, "Next").click();
  await slider(page, "Parallel workers").fill("2");
  await settled(page);
  await expect(tour).toContainText("Your turn");
  await slider(page, "Parallel workers").fill("4");
  await expect(tour).toContainText("You rescued it.");

  const later = await context.newPage();
  await visit(later);
  await expect(later.getByRole("region", { name: "Tour" })).toHaveCount(0);
});

test("the tour can be skipped", async ({ page }) => {
  await visit(page);
  await button(page, "Close the tour").click();
  await page.reload();
  await expect(button(page, "Presets")).toBeVisible();
  await expect(page.getByRole("region", { name: "Tour" })).toHaveCount(0);
});

test("the gallery draws each preset and is searched, and the keys work after it", async ({ page }) => {
  await visit(page);
  await button(page, "Presets").click();
  await expect(page.getByRole("searchbox")).toBeFocused();
  const cards = page.locator(".gallery-card");
  await expect(cards.last().locator("path").first()).toBeAttached({ timeout: 60_000 });
  await expectAccessible(page);
  const all = await cards.count();
  await page.getByRole("searchbox").fill("Standby feedback");
  await expect.poll(() => cards.count()).toBeLessThan(all / 2);
  await page.getByRole("searchbox").fill("zebra");
  await expect(page.getByText("No scenario matches the search.")).toBeVisible();
  await page.getByRole("searchbox").fill("split-15");
  await cards.first().click();
  await expect(field(page, "Split")).toHaveValue("15");
  await page.keyboard.press("Control+z");
  await expect(field(page, "Split")).toHaveValue("1");
  await page.keyboard.press("p");
  await expect(button(page, "Pin")).toHaveAttribute("aria-pressed", "true");
});

test("on a phone the verdict and the chart of its subject are on the first screen", async ({ page }) => {
  await page.setViewportSize({ width: 360, height: 740 });
  for (const [preset, title] of [["collapse", TPS], ["stalled-slot", "Retained WAL"]]) {
    await visit(page, `playground?preset=${preset}&t=600`);
    await expect(page.locator(".why-headline")).toBeInViewport({ ratio: 1 });
    await expect(chart(page, title)).toBeInViewport({ ratio: 0.9 });
  }
});
