// Pinned runs.

import type { Locator, Page } from "@playwright/test";
import { button, chart, enter, field, openPreset, sharedLink, slider, TPS, tps } from "./support/playground";
import { expect, expectAccessible, expectNoSidewaysScroll, test, visit } from "./support/test";

function rows(page: Page): Locator {
  return page.getByRole("region", { name: "Comparison" }).locator("tbody > tr");
}

test("a run is pinned, named, and compared with the next", async ({ page }) => {
  await visit(page, "playground?preset=collapse&t=600");
  const collapsed = await tps(page, "sub");
  await button(page, "Pin").click();
  await enter(field(page, "Name of pinned run 1"), "before");
  await slider(page, "Parallel workers").fill("4");
  expect(await tps(page, "sub, pinned: before")).toBe(collapsed);
  expect(await tps(page, "sub")).toBeGreaterThan(3 * collapsed);
  await expect(rows(page)).toHaveText([/Keeps up.*unreleased patch/, /Collapsed.*worse/]);
  await button(page, "Unpin before").click();
  await expect(chart(page, TPS)).not.toContainText("before");
});

test("one click pins the remedies, which travel in a link", async ({ page, browser }) => {
  await visit(page, "playground?preset=collapse&t=600");
  await button(page, "Compare").click();
  await expect(rows(page)).toHaveText([/Collapsed/, /better/, /better/, /better/, /better/]);
  await expectAccessible(page);
  await button(page, "Pin").click();
  await expect(page.getByText("The limit is 4 pinned runs.")).toBeVisible();

  const stranger = await browser.newPage({ viewport: { width: 360, height: 740 } });
  await stranger.goto(await sharedLink(page));
  await expect(rows(stranger)).toHaveText(await rows(page).allTextContents());
  await expectNoSidewaysScroll(stranger);
  await button(rows(stranger).nth(1), "Use").click();
  await expect(rows(stranger).first()).not.toContainText("Collapsed");
  await stranger.close();
});

test("a run of an unrelated scenario is not compared", async ({ page }) => {
  await visit(page, "playground?preset=collapse&t=600");
  await button(page, "Pin").click();
  await openPreset(page, "stalled-slot");
  await expect(rows(page).last()).toContainText(/cannot be compared/i);
});
