import { expect, expectAccessible, expectNoSidewaysScroll, test, visit } from "./support/test";

test("the evidence is predicted in the browser, and a point opens with its marks", async ({ page }) => {
  test.slow();
  await visit(page, "evidence");
  const misses = page.getByRole("row", { name: /^Other misses/ });
  await expect(misses.getByRole("cell").first()).toHaveText("0", { timeout: 120_000 });

  const collapse = page.getByRole("row", { name: /^Load on both, retention on fit Subscriber throughput 4,179 TPS/ });
  await expect(collapse).toContainText("met");
  await page.getByRole("button", { name: "Context" }).click();
  await expect(collapse).toBeHidden();
  await expect(page.getByText("the model has no such mode")).toBeVisible();
  await expectAccessible(page);
  await page.setViewportSize({ width: 360, height: 740 });
  await expectNoSidewaysScroll(page);

  const link = page.locator('a[id="recorded-outage/retention-on-b"]');
  await link.click();
  await expect(page.getByText("measured, as recorded").first()).toBeVisible();
  await page.goBack();
  await expect(page.getByRole("button", { name: "Context" })).toHaveAttribute("aria-pressed", "true");
  await expect(link).toBeInViewport();
});
