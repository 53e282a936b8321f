import { readFile } from "node:fs/promises";
import type { Locator, Page } from "@playwright/test";
import { button, chart, enter, field, fileText, notice, openFile, openPreset, scrub, settled, TPS, tps } from "./support/playground";
import { expect, expectAccessible, expectNoSidewaysScroll, saved, test, visit } from "./support/test";

function sample(name: string): Promise<string> {
  return readFile(new URL(`../crates/paste/tests/samples/${name}`, import.meta.url), "utf8");
}

function box(page: Page): Locator {
  return page.getByRole("textbox", { name: /^Paste/ });
}

function section(page: Page, name: string): Locator {
  return page.getByRole("region", { name, exact: true });
}

async function go(page: Page, fragment: string): Promise<void> {
  await page.evaluate((hash) => (location.hash = hash), fragment);
}

test("the worked example goes from paste to a runbook", async ({ page }) => {
  await visit(page, "servers/import");
  const texts = ["db1", "db2"].map((name) => readFile(new URL(`../docs/planning/${name}.txt`, import.meta.url), "utf8"));
  await box(page).fill((await Promise.all(texts)).join(""));
  await expect(section(page, "Read")).toContainText("379 write transactions a second");
  await expect(section(page, "Findings")).toContainText("it applies 225 of 379 TPS");
  await expectAccessible(page);
  await button(page, "Open in the Playground").click();
  await settled(page);

  await go(page, "planner");
  await button(page, "Smallest split").click();
  await expect(page.getByRole("main")).toContainText("needs a split into 2 subscriptions");
  await button(page, /^Open/).first().click();
  await settled(page);

  await go(page, "servers/export");
  const steps = section(page, "Runbook for live servers").getByRole("listitem");
  await expect(steps.nth(4)).toContainText("The model predicts that it takes about");
  await expect(steps.nth(5)).toContainText("point of no return");
  await expect(section(page, "The way back").getByRole("listitem")).toHaveCount(2);
  await expect(section(page, "Warnings")).toContainText("no longer atomic");
  await expectAccessible(page);
  const step = (await saved(button(page, "Save step 3"))).toString();
  expect(step).toContain("ONLY public.customers (customer_id, name, orders) WHERE (abs(uuid_hash(customer_id) % 2) = 1)");
  expect(step).not.toContain("-- Step 4");
  expect((await saved(button(page, "Save as SQL"))).toString()).toContain("-- Step 12");
});

test("samples from an older query get no runbook, unless new servers are meant", async ({ page }) => {
  await visit(page, "servers/import");
  await box(page).fill((await sample("../collected/shop-pub.txt")) + (await sample("../collected/shop-sub.txt")));
  await button(page, "Open in the Playground").click();
  await go(page, "servers/export");
  await expect(section(page, "Refused")).toContainText("older collecting query");
  await expect(button(page, "Save as SQL")).toHaveCount(0);
  await button(page, "New servers").click();
  await expect(section(page, "Warnings")).toContainText("for new servers only");
});

test("an upgrade goes from four answers to the Playground and to its runbook", async ({ page }) => {
  await visit(page, "servers/upgrade");
  await enter(field(page, "Size"), "2000");
  await enter(field(page, "WAL per hour"), "40GB");
  await enter(field(page, "Free disk"), "1TB");
  await expect(page.getByRole("main").getByRole("alert")).toContainText("the size needs a unit");
  await enter(field(page, "Size"), "2TB");
  await expect(page.getByRole("row", { name: /^Copy and indexes/ })).toHaveText(/\d to \d+ h.*\d to \d+ h/);
  await expectAccessible(page);
  await button(page, "Open in the Playground").click();
  await settled(page);
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Upgrading from 15 to 18");

  await go(page, "servers/upgrade");
  await button(page, "Write the runbook").click();
  await enter(field(page, "Connection to old"), "host=db1 password=hunter2");
  await expect(section(page, "Warnings")).toContainText("The password for server old is left out of the SQL");
  await expect(section(page, "Runbook for an upgrade").getByRole("listitem")).toHaveCount(16);
  expect((await saved(button(page, "Save step 7"))).toString()).toContain("CONNECTION 'host=db1'");
});

test("an upgrade from a paste has the paste's tables", async ({ page }) => {
  await visit(page, "servers/upgrade");
  await button(page, "Pasted output").click();
  await button(page, "Try an example").click();
  await enter(field(page, "Free disk"), "20GB");
  await expect(page.getByRole("main")).toContainText("are those that were collected");
});

test("the summary is saved from the Playground and from Export", async ({ page }) => {
  await visit(page, "playground?preset=collapse");
  await settled(page);
  await button(page, "Share").click();
  const summary = (await saved(button(page, "Save a one-page summary"))).toString();
  expect(summary).toContain("<strong>Collapsed.</strong>");
  await page.keyboard.press("Escape");
  await go(page, "servers/export");
  expect((await saved(button(page, "Save a one-page summary"))).toString()).toBe(summary);

  const printer = await page.context().newPage();
  await printer.setContent(summary);
  for (const format of ["A4", "Letter"]) {
    expect((await printer.pdf({ format })).toString("latin1").match(/\/Type \/Page\b/g), format).toHaveLength(1);
  }
});

test("a paste is reported before it changes anything, and its curve is drawn over the prediction", async ({ page }) => {
  await visit(page, "servers/import");
  await box(page).fill(await sample("pgbench-19-progress.txt"));
  await expect(page.getByRole("row", { name: /workload.orders.scale/ })).toHaveText(/60\s*4$/);
  await expect(chart(page, TPS)).toContainText("pgbench run 1");
  await expectAccessible(page);
  await go(page, "playground");
  await expect(button(page, /^Undo/)).toBeDisabled();

  await go(page, "servers/import");
  await button(page, "Open in the Playground").click();
  await settled(page);
  await expect(chart(page, TPS)).toContainText("pgbench run 1");
  await expect(button(page, /^Undo/)).toBeEnabled();
});

test("a sick server's findings come first, with SQL to copy, though they make no scenario", async ({ page, context }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.setViewportSize({ width: 360, height: 740 });
  await visit(page, "servers/import");
  await box(page).fill(await sample("../pasted/activity-idle-in-transaction.txt"));
  const findings = section(page, "Findings").getByRole("listitem");
  await expect(findings).toContainText([/Problem Backend 4101.*rolled back/s, /Note Backend 4188/]);
  await expect(section(page, "SQL for finding 2")).toBeHidden();
  await findings.first().getByRole("button", { name: "Copy the SQL" }).click();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toContain("WHERE pid = 4101");
  await expect(button(page, "Open in the Playground")).toBeDisabled();
  await expect(page.getByRole("main").getByRole("alert")).toHaveCount(0);
  await expectAccessible(page);
  await expectNoSidewaysScroll(page);
});

test("a set-up with no load is unknown, and its assumed rate is marked in the Playground", async ({ page }) => {
  await visit(page, "servers/import");
  await box(page).fill("CREATE PUBLICATION p FOR ALL TABLES; CREATE SUBSCRIPTION s CONNECTION '' PUBLICATION p WITH (copy_data = false);");
  await expect(section(page, "Findings").getByRole("heading")).toHaveText("Unknown");
  await button(page, "Open in the Playground").click();
  await settled(page);
  await expect(page.getByRole("main")).toContainText("It is not known whether all is well");
  await expect(page.locator('[data-path$=".rate"]').first()).toContainText("assumed, not measured");
});

test("an aborted run is named and cannot be opened", async ({ page }) => {
  await visit(page, "servers/import");
  await page.getByLabel("Add a file").setInputFiles({
    name: "run.txt",
    mimeType: "text/plain",
    buffer: Buffer.from(`\ufeff${await sample("pgbench-19-aborted.txt")}`, "utf16le"),
  });
  await expect(section(page, "Refused")).toContainText("run 1 was aborted");
  await expect(button(page, "Open in the Playground")).toBeDisabled();
  await button(page, "Remove run.txt").click();
  await expect(page.getByRole("heading", { name: "What you can paste" })).toBeVisible();
});

test("a password is neither shown nor stored, and a name stays text", async ({ page }) => {
  await visit(page, "servers/import");
  await box(page).fill((await sample("psql-transcript.txt")).replaceAll("everything", '"<img src=x>"'));
  await expect(section(page, "Read")).toContainText("Publication <img src=x>: all tables.");
  await expect(box(page)).toHaveValue(/password=xxx'/);
  await button(page, "Open in the Playground").click();
  await settled(page);
  const kept = await page.evaluate(() => JSON.stringify([{ ...localStorage }, { ...sessionStorage }, document.body.innerHTML]));
  expect(kept).not.toContain("secret");
});

test("a fit says what it did not determine, and goes into the scenario", async ({ page }) => {
  await visit(page, "servers/calibrate");
  await box(page).fill(await sample("pgbench-19-throttled.txt"));
  await expect(page.getByRole("alert").filter({ hasText: "No fit" })).toContainText("shows the load, not the server's capacity");
  await box(page).fill((await sample("pgbench-15-summary.txt")) + (await sample("pgbench-19-select-only.txt")));
  await enter(field(page, "Cores of the machine"), "2");
  await expect(page.getByRole("row", { name: /^cores/ })).toContainText("given");
  await expect(section(page, "Not determined")).toContainText("apply_row_us");
  await expectAccessible(page);
  expect((await saved(button(page, "Save the profile"))).toString()).toContain("cores = 2.0");
  await button(page, "Use it in the Playground").click();
  await expect(button(page, /^Undo/)).toBeEnabled();
});

test("each panel fits a phone", async ({ page }) => {
  await page.setViewportSize({ width: 360, height: 740 });
  for (const panel of ["import", "calibrate", "upgrade"]) {
    await visit(page, `servers/${panel}`);
    await button(page, "Try an example").click();
    await expect(button(page, /in the Playground/)).toBeEnabled();
    await expectNoSidewaysScroll(page);
  }
  await visit(page, "servers/export");
  await expect(section(page, "Step 4")).toBeVisible();
  await expectNoSidewaysScroll(page);
});

test("a fitted profile gives the measured TPS in an imported scenario, and opens as a file", async ({ page }) => {
  const run = await sample("pgbench-15-summary.txt");
  const measured = Number(/^tps = ([\d.]+)/m.exec(run)?.[1]);
  await visit(page, "servers/import");
  await box(page).fill(run);
  await button(page, "A new scenario").click();
  await expect(button(page, "A new scenario")).toHaveAttribute("aria-pressed", "true");
  await button(page, "Open in the Playground").click();
  await go(page, "servers/calibrate");
  await box(page).fill(run);
  await enter(field(page, "Cores of the machine"), "2");
  await go(page, "servers/export");
  await go(page, "servers/calibrate");
  await expect(field(page, "Cores of the machine")).toHaveValue("2");
  const profile = await saved(button(page, "Save the profile"));
  await button(page, "Use it in the Playground").click();
  await expect(notice(page)).toContainText("measured_tps of pgbench is removed");
  await expect(chart(page, TPS).locator(".chart-key")).toContainText("pgbench run 1");
  await scrub(page, 1);
  expect((await tps(page, "pub")) / measured).toBeCloseTo(1, 1);

  await openPreset(page, "baseline");
  await openFile(page, profile, "machine.toml");
  expect(await fileText(page)).toContain("cores = 2");
});
