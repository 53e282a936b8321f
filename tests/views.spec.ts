import { readFileSync } from "node:fs";
import { button, chart, enter, field, openFile, openPreset, scrub, settled, sharedLink, TPS } from "./support/playground";
import { expect, expectAccessible, expectNoSidewaysScroll, test, visit } from "./support/test";

test.use({ contextOptions: { reducedMotion: "reduce" } });

for (const view of ["Playground", "Lessons", "Conflicts", "Planner", "Evidence", "Servers"]) {
  test(`${view} is accessible, and fits a phone and a projector`, async ({ page }) => {
    await visit(page, "playground?preset=limit-60s");
    await page.getByRole("navigation", { name: "Views" }).getByRole("link", { name: view }).click();
    await expect(page).toHaveTitle(new RegExp(`^${view}`));
    await expect(page.getByRole("heading", { level: 1 })).toHaveCount(1);
    await settled(page);
    await expectAccessible(page);
    await button(page, "Present in large type").click();
    await expect(page.locator("html")).toHaveCSS("font-size", "21px");
    await expectNoSidewaysScroll(page);
    await button(page, "Present in large type").click();
    await page.setViewportSize({ width: 360, height: 740 });
    await expectNoSidewaysScroll(page);
  });
}

test("the dialogs and the embedded page are accessible", async ({ page }) => {
  await visit(page);
  for (const name of ["Share", "Add event", "Keyboard shortcuts"]) {
    await button(page, name).click();
    await expect(page.getByRole("dialog")).toBeVisible();
    await expectAccessible(page);
    await page.keyboard.press("Escape");
    await expect(button(page, name)).toBeFocused();
  }
  await visit(page, "playground?embed&preset=collapse");
  await expectAccessible(page);
});

test("with eight servers and a 15-way split no card overlaps another or spills its text", async ({ page }) => {
  await visit(page);
  await openFile(page, readFileSync("tests/fixtures/crowded.toml"));
  await expect(button(page.locator(".diagram"), /^(Server|Standby) /)).toHaveCount(8);
  await scrub(page, 0.3);
  await settled(page);
  const faults = await page.locator(".diagram .outline").evaluateAll((outlines) => {
    const boxes = outlines.map((outline) => outline.getBoundingClientRect());
    return outlines.flatMap((outline, index) => {
      const box = boxes[index];
      const overlaps = (other: DOMRect) => other.left < box.right && box.left < other.right && other.top < box.bottom && box.top < other.bottom;
      const texts = [...(outline.parentElement?.querySelectorAll("text") ?? [])].filter((text) => text.textContent);
      const unreadable = texts.map((text) => text.getBoundingClientRect()).some((text) => text.right > box.right || Number(text.height.toFixed(2)) < 11);
      return unreadable || boxes.filter(overlaps).length > 1 ? [outline.parentElement?.ariaLabel] : [];
    });
  });
  expect(faults).toEqual([]);
  await expect(chart(page, "Table syncs")).toContainText("tables ready");
  await button(chart(page, TPS), "Show as a table").click();
  await expectAccessible(page);
});

test("a measured case opens with its marks, which outlast an edit, a reload and a link", async ({ page }) => {
  await visit(page);
  await button(page, "Presets").click();
  await button(page, "Measured on real servers").click();
  await page.locator(".cases").getByRole("button").first().click();
  const key = chart(page, TPS).getByRole("listitem").first();
  await expect(key).toContainText("measured");

  const caveat = page.getByText("before your changes");
  await expect(caveat).toHaveCount(0);
  await enter(field(page, "Clients on pub"), "3");
  const link = await sharedLink(page);
  await page.reload();
  await expect(key).toContainText("measured");
  await openPreset(page, "baseline");
  await expect(key).toHaveCount(0);
  await page.goto(link);
  await expect(key).toContainText("measured");
  await expect(caveat).toBeVisible();
});
