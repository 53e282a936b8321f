// The Planner: sweeps and solvers.

import { heatMap, setAxis, sweepCard, sweepCollapse, swept } from "./support/planner";
import { button, field, fragmentOf, notice, scrub, share } from "./support/playground";
import { expect, expectAccessible, expectNoSidewaysScroll, saved, test, visit } from "./support/test";

test("a heat map draws the cliff, and a click opens that run", async ({ page }) => {
  await visit(page, "planner");
  await setAxis(page, "Across", "workload.orders.clients", "2,15");
  await setAxis(page, "Up", "subscription.feed.split", "1,8");
  await swept(page, 4);
  await expect(sweepCard(page)).toContainText("Replication stays behind in 1 of 4 runs.");
  await expect(sweepCard(page)).not.toContainText("what is assumed");
  await expect(page.locator(".heat-cliff")).toHaveAttribute("d", "M0 1m1 0v1M1 1h1");
  await expectAccessible(page);

  const width = await heatMap(page).evaluate((map) => map.clientWidth);
  const topRight = { position: { x: width - 10, y: 10 } };
  await heatMap(page).hover(topRight);
  await expect(sweepCard(page).getByText(/^clients 15, split 8: .* TPS, keeps up$/)).toBeVisible();
  await heatMap(page).click(topRight);
  await expect(field(page, "Split")).toHaveValue("8");

  await page.goBack();
  await swept(page, 4);
});

test("the heat map works by keyboard, and its values can be saved", async ({ page }) => {
  await visit(page, "planner");
  await sweepCollapse(page, 3);
  const rows = (await saved(button(page, "Save CSV"))).toString().trim().split("\n");
  expect(rows).toHaveLength(10);
  expect(rows[0]).toMatch(/^workload.orders.clients,workload.orders.scale,.*workload.local.mean_tps/);

  await heatMap(page).focus();
  for (const [key, reads] of [["ArrowRight", "clients 2, scale 10:"], ["ArrowUp", "clients 2, scale 20:"]] as const) {
    await page.keyboard.press(key);
    await expect(sweepCard(page)).toContainText(reads);
  }
  await page.keyboard.press("Enter");
  await expect(field(page, "Scale")).toHaveValue("20");
});

test("one path makes a curve, and only the axis of workers turns the patch on", async ({ page }) => {
  await visit(page, "planner");
  await setAxis(page, "Up", "");
  await setAxis(page, "Across", "node.sub.settings.max_parallel_apply_workers_per_subscription", "1,4,8");
  await swept(page, 3);
  await expect(sweepCard(page)).toContainText("changes nothing: small transactions need the patch");
  await expect(sweepCard(page)).not.toContainText("unreleased parallel-apply patch");

  await setAxis(page, "Across", "node.sub.workers", "1,4,8,16");
  await swept(page, 4);
  await expect(sweepCard(page)).toContainText("keeps up or catches up at 4, and stays behind at 1");
  await expect(sweepCard(page)).toContainText("unreleased parallel-apply patch");
  await expect(page.getByRole("figure", { name: "Mean throughput of local" })).toBeVisible();
  await expectAccessible(page);
});

test("a sweep names the assumed values that its results depend on", async ({ page }) => {
  const text = `format = 1
duration = "1min"
[node.db]
[workload.orders]
node = "db"
script = "tpcb-like"
rate = 500
assumed = ["rate"]
`;
  await visit(page, fragmentOf(text, 0));
  await page.getByRole("navigation", { name: "Views" }).getByRole("link", { name: "Planner" }).click();
  await expect(sweepCard(page).locator(".note")).toHaveText("These results depend on what is assumed for the load of workload orders.");
});

test("bad values are refused in place, and a long sweep yields to the next", async ({ page }) => {
  await visit(page, "planner");
  await setAxis(page, "Across", "workload.orders.rate", "9..1");
  await expect(sweepCard(page).getByRole("alert")).toContainText("must rise");
  await setAxis(page, "Across", "workload.orders.rate", "1..9000:5000");
  await expect(sweepCard(page).getByRole("alert")).toContainText("65,536 cells in a sweep");

  await setAxis(page, "Across", "workload.orders.rate", "1..9000:4000");
  await expect(sweepCard(page).getByText(/^[1-9]\d* of 64,000 runs$/)).toBeVisible();
  await setAxis(page, "Across", "workload.orders.clients", "3");
  await swept(page, 16);
});

test("the solver's answer opens a run that keeps up", async ({ page }) => {
  await visit(page, "planner");
  const solve = page.getByRole("region", { name: "Solve" });
  await expect(solve).toContainText(/needs [2-4] parallel workers to keep up/, { timeout: 60_000 });
  await expect(solve.getByRole("definition")).toHaveCount(3);

  await button(solve, "Retention limit").click();
  await field(solve, "Floor (minimum TPS)").fill("1000000");
  await page.keyboard.press("Enter");
  await expect(solve).toContainText("keeps workload local above 1 million TPS", { timeout: 60_000 });
  await expect(button(solve, "Open this run")).toBeHidden();

  await button(solve, "Smallest split").click();
  await expect(solve.getByRole("link", { name: "See what a split can break." })).toBeVisible({ timeout: 60_000 });
  await page.setViewportSize({ width: 360, height: 740 });
  await expectNoSidewaysScroll(page);
  await button(solve, "Open this run").click();
  await scrub(page, 1);
  expect(await share(page)).toBeGreaterThan(0.95);
});

test("Back from a solver's run keeps the question, and shows what has changed", async ({ page }) => {
  await visit(page, "planner");
  const solve = page.getByRole("region", { name: "Solve" });
  await button(solve, "Smallest split").click();
  await button(solve, "Open this run").click({ timeout: 60_000 });
  await expect(field(page, "Split")).not.toHaveValue("1");
  await page.goBack();
  await expect(button(solve, "Smallest split")).toHaveAttribute("aria-pressed", "true");
  const changed = page.getByRole("region", { name: "What has changed" });
  await expect(changed).toContainText("subscription.feed.split=");
  await button(changed, "Take the change back").click();
  await expect(changed).toHaveCount(0);
});

test.describe(() => {
  test.use({ hasTouch: true, isMobile: true, viewport: { width: 360, height: 740 } });
  test("a tap reads a cell before it opens its run", async ({ page }) => {
    await visit(page, "planner");
    await sweepCollapse(page, 3);
    await heatMap(page).tap();
    await expect(notice(page)).toContainText("clients 2, scale 20:");
    await button(notice(page), "Open this run").tap();
    await expect(field(page, "Scale")).toHaveValue("20");
  });
});
