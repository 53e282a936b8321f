// Drills, and the trainer's tools.

import { readFile } from "node:fs/promises";
import type { Locator, Page } from "@playwright/test";
import { button, field, notice } from "./support/playground";
import { expect, expectAccessible, expectNoSidewaysScroll, saved, test, visit } from "./support/test";

const OWN_DRILL = "crates/course/tests/fixtures/drill-1.toml";
const OWN_LESSON = "crates/course/tests/fixtures/format-1.toml";

const region = (page: Page, name: string): Locator => page.getByRole("region", { name, exact: true });
const action = (page: Page, label: string): Locator => region(page, "Your decision").getByRole("button", { name: label });
const answer = (page: Page): Locator => page.getByRole("log", { name: "The answer" });

function give(page: Page, label: string, text: string): Promise<void> {
  return page.getByLabel(label).setInputFiles({ name: "mine.toml", mimeType: "text/plain", buffer: Buffer.from(text) });
}

/** The pids in pg_stat_activity: the one with an xid or an xmin, and the others. */
async function sessions(page: Page): Promise<{ holder: string; others: string[] }> {
  await button(page, "Open transactions").click();
  await expect(answer(page)).toContainText("rows)");
  const rows = (await answer(page).innerText()).split("\n").map((line) => line.split("|").map((cell) => cell.trim()));
  const pids = (holds: boolean): string[] => rows.filter((row) => /^\d+$/.test(row[0]) && Boolean(row[2] || row[3]) === holds).map((row) => row[0]);
  return { holder: pids(true)[0], others: pids(false) };
}

test("a drill is played through from what the screen shows", async ({ page }) => {
  await visit(page, "lessons");
  await page.getByRole("link", { name: /Checkout gets slower/ }).click();
  await expect(page).toHaveURL(/drills\/slow-checkout\?seed=\d+$/);
  await expect(page.getByRole("timer")).not.toHaveText("12:00");
  await button(page, "Pause").click();
  await expect(page.locator("main")).not.toContainText(/guilty|held by|snapshot|wrote|solution/i);
  await expect(page.locator(".picture, .diagram, a[href*=scenario]")).toHaveCount(0);
  const { holder, others } = await sessions(page);
  await expectAccessible(page);

  const tps = async (): Promise<number> => parseFloat((await page.locator(".chart-figure").first().innerText()).replace(",", ""));
  const slow = await tps();
  await action(page, `End session ${others[0]}`).click();
  await button(page, "Wait 60 s").click();
  await expect.poll(tps).toBeLessThan(slow);
  expect((await sessions(page)).others).toEqual(others.slice(1));

  await page.getByRole("radio", { name: `Session ${holder} holds` }).check();
  await page.reload();
  await expect(action(page, `End session ${others[0]}`)).toContainText("done at 12:");
  await action(page, `End session ${holder}`).click();
  await expect.poll(tps).toBeGreaterThan(2 * slow);
  await button(page, "Finish").click();

  await expect(region(page, "The outcome")).toContainText(/Resolved, with steps that were not needed.*You named it/);
  await expect(region(page, "What you did")).toContainText("nothing is gained");
  await expect(region(page, "Inside your run")).toContainText("dead, kept");
  await expect(region(page, "Your run, compared").locator(".chart-name")).toHaveText(["doing nothing", "best response", "your run"]);
  await expect(region(page, "How to tell").locator("mark")).toContainText(holder);
  await expectAccessible(page);
  await page.setViewportSize({ width: 360, height: 740 });
  await expectNoSidewaysScroll(page);

  const first = page.url();
  await page.getByRole("link", { name: "Another case" }).click();
  await expect(region(page, "The alert")).toBeVisible();
  expect(page.url()).not.toBe(first);
  await expectNoSidewaysScroll(page);
  await page.getByRole("link", { name: "All drills" }).click();
  await expect(page.getByRole("link", { name: /Checkout gets slower/ })).toContainText("Resolved");
});

test("a link gives a class the same case, whose clock waits under reduced motion and can run out", async ({ page, context }) => {
  await page.emulateMedia({ reducedMotion: "reduce" });
  await visit(page, "lessons/drills/writes-hang");
  await button(page, "Share").click();
  const [link, student] = [await field(page, "Link").inputValue(), await context.newPage()];
  await button(page, "Close").click();
  await student.goto(link);
  await expect(region(student, "Your decision")).toHaveText((await region(page, "Your decision").textContent()) ?? "");
  await expect(page.getByRole("timer")).toHaveText("6:00");
  for (let nowS = 6 * 60; nowS < 20 * 60; nowS += 30) {
    await expect(page.getByRole("timer")).toHaveText(`${Math.floor(nowS / 60)}:${nowS % 60 || "00"}`);
    await button(page, "Wait 30 s").click();
  }
  await expect(region(page, "The outcome")).toContainText(/Not resolved.*You named none/);
  await button(page, "This case again").click();
  await expect(page.getByRole("timer")).toHaveText("6:00");
  await visit(page, "lessons/drills/writes-hang?seed=x");
  await expect(page.getByRole("alert")).toContainText("must be a whole number");
});

test("dropping a subscription means a new copy, and ends what can be done to it", async ({ page }) => {
  await visit(page, "lessons/drills/frozen-dashboard?seed=1");
  await action(page, "to create it again").click();
  await action(page, "Skip a transaction").click();
  await expect(notice(page)).toContainText("can no longer be done");
  await button(page, "Finish").click();
  await expect(region(page, "The outcome")).toContainText("must be copied again");
});

test("a trainer checks a file, sees all its problems, opens it and saves its handout", async ({ page }) => {
  const [lesson, drill] = await Promise.all([readFile(OWN_LESSON, "utf8"), readFile(OWN_DRILL, "utf8")]);
  await visit(page, "lessons");
  await give(page, "Check a file", lesson.replace("hint =", "hunt =").replace('rate" = 500 }', 'rate" = 2000 }').replace('"lag",', '"pie",'));
  await expect(page.getByRole("alert").getByRole("listitem")).toHaveText([/^step 1 .*"pie"/, /^step 2 .*"hunt"/, /^step 2 .*misses the goal/]);
  await expectAccessible(page);

  await give(page, "Check a file", drill);
  await expect(region(page, "For trainers")).toContainText("mine.toml has no problems: with each of 20 seeds");
  await button(page, "Open it").click();
  await expect(page.getByRole("heading", { name: "The shop is slow" })).toBeVisible();
  await page.reload();
  await page.getByRole("link", { name: "All drills" }).click();
  await expect(region(page, "On call").getByRole("link", { name: /Your own.*The shop is slow/ })).toBeVisible();

  await page.getByLabel("Handout of").selectOption("The shop is slow");
  const handout = await saved(button(page, "Save the handout"));
  await page.goto("about:blank");
  await page.setContent(handout.toString());
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(["The shop is slow", "Answers: The shop is slow"]);
});
