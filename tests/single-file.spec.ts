import { passFirstLesson } from "./support/lessons";
import { sweepCollapse } from "./support/planner";
import { button, scrub, share, slider } from "./support/playground";
import { expect, IS_RELEASE, SINGLE_FILE, test } from "./support/test";

test.skip(!IS_RELEASE, "only a release is packed into one file");
test.use({ offline: true });

test("pghorizon.html runs from disk with no network: the collapse, a sweep, a lesson and every view", async ({ page }) => {
  const view = (name: string) => page.getByRole("navigation", { name: "Views" }).getByRole("link", { name }).click();
  await page.goto(SINGLE_FILE);
  await scrub(page, 1);
  expect(await share(page)).toBeLessThan(0.3);

  await view("Planner");
  await sweepCollapse(page, 4);
  await view("Lessons");
  await passFirstLesson(page);
  for (const name of ["Conflicts", "Evidence", "Servers"]) {
    await view(name);
    await expect(page).toHaveTitle(new RegExp(`^${name}`));
    await expect(page.getByRole("heading", { level: 1 })).toBeVisible();
  }

  await button(page, "Try an example").click();
  await expect(button(page, "Open in the Playground")).toBeEnabled();

  await view("Playground");
  await button(page, "Share").click();
  await expect(page.getByRole("dialog")).toContainText("its address means nothing on another computer");
  await button(page, "Close").click();
  await slider(page, "Parallel workers").fill("4");
  expect(await share(page)).toBeGreaterThan(0.95);
});
