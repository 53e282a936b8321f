// The four pictures in the Playground.

import type { Locator, Page } from "@playwright/test";
import { button, enter, field, picker, scrub, settled, sharedLink } from "./support/playground";
import { expect, expectAccessible, expectNoSidewaysScroll, IS_RELEASE, SINGLE_FILE, test, visit } from "./support/test";

const picture = (page: Page): Locator => page.locator(".picture");
const shapes = (page: Page): Promise<string> => picture(page).locator("svg[role=img]").innerHTML();

test("each picture is fetched when asked for, and follows the playhead, the controls and the selection", async ({ page }) => {
  const fetched: string[] = [];
  page.on("request", (request) => fetched.push(request.url()));
  await visit(page, "playground?preset=collapse&t=600");
  await settled(page);
  expect(fetched.join()).not.toContain("inside");

  await button(page, "A hot row").click();
  const versions = async (): Promise<number> => parseFloat((await picture(page).getByText(/dead, kept/).textContent())?.replace(",", "") ?? "");
  await expect(page.getByRole("img", { name: /held by the conflict slot.*steps over \d\d,\d+ dead row versions/ })).toBeVisible();
  expect(fetched.join().includes("inside")).toBe(IS_RELEASE);
  const late = await versions();
  await scrub(page, 0.1);
  await expect.poll(versions).toBeLessThan(late / 2);
  await picker(page).selectOption("subscription.feed");
  await expect(picture(page)).toContainText("A hot row of subscription feed");

  await button(page, "The workers").click();
  await expect(picture(page)).toContainText("One worker is busy for 100%");
  await enter(field(page, "Split"), "4");
  await expect(picture(page)).toContainText(/4 of 4.*4 workers are busy/);

  for (const [name, says] of [["The WAL", "The slot keeps"], ["Retention", "Apply keeps up"], ["A hot row", "horizon"]]) {
    await button(page, name).click();
    await expect(picture(page)).toContainText(says);
    await expectAccessible(page);
  }
  await page.setViewportSize({ width: 360, height: 740 });
  await expectNoSidewaysScroll(page);
  await button(page, "A hot row").click();
  await expect(picture(page)).toHaveCount(0);
});

test("a picture moves, and with reduced motion it is still until it is stepped", async ({ page }) => {
  for (const reducedMotion of ["no-preference", "reduce"] as const) {
    await page.emulateMedia({ reducedMotion });
    await page.goto("about:blank");
    await visit(page, "playground?preset=collapse&t=300&inside=lanes");
    await picture(page).scrollIntoViewIfNeeded();
    const first = await shapes(page);
    if (reducedMotion === "reduce") {
      await page.waitForTimeout(400);
      expect(await shapes(page)).toBe(first);
      await button(page, "Step the picture").click();
    }
    await expect.poll(() => shapes(page)).not.toBe(first);
  }
});

test("a link and an embed open with the picture, which says when it has nothing to draw", async ({ page }) => {
  await visit(page, "playground?preset=stalled-slot&t=86400");
  await button(page, "The WAL").click();
  const link = await sharedLink(page);
  await page.goto("about:blank");
  await page.goto(`${link}&embed`);
  await expect(picture(page)).toContainText("Nobody is reading it");
  await page.goto("about:blank");
  await visit(page, "playground?preset=stalled-slot&inside=round");
  await expect(picture(page)).toContainText("No subscription here has retain_dead_tuples on");
});

test("the pictures, the links and the drills work in the single file", async ({ page, context }) => {
  test.skip(!IS_RELEASE, "only a release is packed into one file");
  await context.setOffline(true);
  await page.goto(`${SINGLE_FILE}#playground?preset=waits-for-reads&t=60&inside=lanes`);
  await expect(picture(page)).toContainText("page reads");
  await page.goto(`${SINGLE_FILE}#lessons/drills/disk-alarm?seed=2`);
  await button(page, "Finish").click();
  await expect(picture(page)).toContainText("Nobody is reading it");
});
