// The Why panel, and what the servers would show.

import { type Locator, type Page } from "@playwright/test";
import { button, openFile, picker, scrub, settled } from "./support/playground";
import { expect, expectAccessible, expectNoSidewaysScroll, saved, test, visit } from "./support/test";

function why(page: Page): Locator {
  return page.getByRole("region", { name: "Why" });
}

/** The mean of a series over the whole run, from the page's own export. */
async function exportedMean(page: Page, path: string): Promise<number> {
  await settled(page);
  const [header = [], ...rows] = (await saved(button(page, "CSV"))).toString().trim().split("\n").map((line) => line.split(","));
  const column = header.indexOf(path);
  return rows.reduce((sum, row) => sum + Number(row[column]), 0) / rows.length;
}

test("each remedy gives the TPS that it promised", async ({ page }) => {
  await page.setViewportSize({ width: 1920, height: 1080 });
  await visit(page, "playground?preset=collapse&t=600");
  for (const title of [/Split into/, /Reduce orders/, /Stop retaining/, /Retention off/, /parallel workers/]) {
    const offer = why(page).getByRole("button", { name: title });
    await expect(offer).toBeEnabled({ timeout: 30_000 });
    await expect(offer.locator("b")).toHaveText(/^mean /);
    const promised = Number((await offer.locator("b").innerText()).replace(/^mean |,| TPS/g, ""));
    expect(promised).toBeGreaterThan(2 * (await exportedMean(page, "workload.local.tps")));
    await offer.click();
    await expect(why(page).getByRole("status")).not.toHaveText("Collapsed");
    expect(Number((await exportedMean(page, "workload.local.tps")).toPrecision(3))).toBe(promised);
    await button(page, "Undo").click();
    await expect(why(page).getByRole("status")).toHaveText("Collapsed");
  }
});

test("the verdict follows the playhead, and opens into causes and prices", async ({ page }) => {
  await visit(page, "playground?preset=limit-60s&t=40");
  await expect(why(page).getByRole("status")).toHaveText("Collapsed");
  await button(page, "Why?").click();
  await expect(why(page).getByRole("listitem")).toHaveText([/^Input/, /^Apply/, /^Backlog/, /^Horizon/, /^Clients/, /^Loop/]);

  await scrub(page, 1);
  await expect(why(page).getByRole("status")).toHaveText("Never catches up");
  await expect(why(page)).toContainText("update_missing, not update_deleted");
  await expect(why(page).getByText(/^Price: .*no longer atomic/)).toBeVisible({ timeout: 30_000 });
  await expectAccessible(page);
  await page.setViewportSize({ width: 360, height: 740 });
  await expectNoSidewaysScroll(page);

  await why(page).getByRole("link", { name: "See what a split can break." }).click();
  await expect(page).toHaveURL(/#conflicts\/split/);
});

test("each of two pairs of servers has its own verdict", async ({ page }) => {
  const pair = (name: string, load: string) => `
    [node.${name}_pub]
    [node.${name}_sub]
    [workload.${name}_orders]
    node = "${name}_pub"
    scale = 60
    ${load}
    [subscription.${name}]
    from = "${name}_pub"
    to = "${name}_sub"
    workloads = ["${name}_orders"]
    copy_data = false
    retain_dead_tuples = true`;
  await visit(page);
  await openFile(page, `format = 1\nduration = "10min"${pair("east", "rate = 500")}${pair("west", "clients = 15")}`);
  await scrub(page, 1);
  const subjects = why(page).getByRole("group", { name: "The verdict is about" }).getByRole("button");
  await expect(subjects).toHaveText(["Everything Collapsed", "east Keeps up", "west Collapsed"]);
  await expect(why(page)).toContainText(/Subscription west is .* behind/);
  await expect(why(page).getByRole("button", { name: /^Split/ })).toBeEnabled({ timeout: 30_000 });

  await subjects.nth(1).click();
  await expect(picker(page)).toHaveValue("subscription.east");
  await expect(why(page).getByRole("status")).toHaveText("Keeps up");
  await expect(why(page)).toContainText("Nothing to fix.");
  await expect(subjects.last()).toHaveText("west Collapsed");
  await expectAccessible(page);
});

test("a disk that will fill after the run's end is flagged", async ({ page }) => {
  await visit(page, "playground?preset=stalled-slot&t=518400");
  await expect(why(page).getByText("Disk full in 4.4 days")).toBeVisible();
});

test("the system views and the log read as at the playhead", async ({ page }) => {
  await visit(page, "playground?preset=limit-60s&t=30");
  await page.locator(".below-the-fold").scrollIntoViewIfNeeded();
  const servers = page.getByRole("region", { name: "On the servers" });
  const xmin = servers.getByRole("row", { name: /pg_conflict_detection/ }).getByRole("cell").nth(3);
  await expect(xmin).toHaveText(/^\d+$/);
  await servers.getByText("Run it on a real server").click();
  await expect(servers.getByText(/FROM pg_replication_slots/)).toBeVisible();
  await expectAccessible(page);
  await page.setViewportSize({ width: 360, height: 740 });
  await expectNoSidewaysScroll(page);

  await scrub(page, 1);
  await expect(xmin).toHaveText("");
  await button(servers, "pg_stat_subscription").click();
  await expect(servers.getByRole("row", { name: /^sub feed apply .* f t$/ })).toBeVisible();
  await button(servers, "Server log").click();
  await expect(servers).toContainText("has stopped retaining the information for detecting conflicts");
  await scrub(page, 0);
  await expect(servers).toContainText("Nothing has been logged so far.");
});
