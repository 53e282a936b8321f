// The Lessons view.

import { readFile } from "node:fs/promises";
import { deflateSync } from "node:zlib";
import type { Page } from "@playwright/test";
import { passFirstLesson, passLesson, passStep, solveGoal } from "./support/lessons";
import { button, field, notice } from "./support/playground";
import { expect, expectAccessible, expectNoSidewaysScroll, test, visit } from "./support/test";

const OWN_LESSON = "crates/course/tests/fixtures/format-1.toml";

function openLesson(page: Page, text: string): Promise<void> {
  const file = { name: "mine.toml", mimeType: "text/plain", buffer: Buffer.from(text) };
  return page.getByLabel("Open a lesson file").setInputFiles(file);
}

test("a lesson is played through, and its progress survives a reload", async ({ page }) => {
  await visit(page, "lessons");
  await page.getByText("Glossary").click();
  await expectAccessible(page);
  await page.getByRole("link", { name: /Lesson 6/ }).click();

  await page.getByRole("button", { name: "apply worker" }).click();
  await expect(page.getByRole("note")).toContainText("repeats the publisher's changes");
  await expectAccessible(page);
  await page.getByRole("link", { name: "Next step" }).click();

  await expect(page).toHaveURL(/#lessons\/collapse\/2$/);
  await expect(page.getByText("Choose an answer")).toBeVisible();
  await page.getByRole("button", { name: "About a tenth" }).click();
  await expect(page.getByRole("group", { name: "Predict" })).toContainText(/Not quite.*It loses [5-9]\d%/);
  await expectAccessible(page);
  await page.getByRole("link", { name: "Next step" }).click();

  const goal = page.getByRole("group", { name: "Goal" });
  await expect(goal).toContainText(/now: [5-9]\d%/);
  await expect(goal).not.toContainText("Goal met.");
  await page.getByRole("slider", { name: "Clients on the publisher" }).press("Home");
  await expect(goal).toContainText("Goal met.");
  await expectAccessible(page);
  await page.setViewportSize({ width: 360, height: 740 });
  await expectNoSidewaysScroll(page);

  await page.reload();
  await page.getByRole("link", { name: "All lessons" }).click();
  await expect(page.getByRole("link", { name: /Lesson 6/ })).toContainText("Done");
});

test("a goal on rows is reached with the few buttons that it offers", async ({ page }) => {
  await visit(page, "lessons/conflicts/3");
  await expect(page.getByRole("button", { name: "Insert" })).toHaveCount(0);
  await page.getByRole("button", { name: "Update", exact: true }).first().click();
  await page.keyboard.press("Enter");
  const scene = page.getByRole("region", { name: "The scene" });
  for (const name of ["Delete", "VACUUM", "Deliver"]) await scene.getByRole("button", { name }).first().click();
  await expect(page.getByText("Goal met.")).toBeVisible();
  await expectAccessible(page);
  await page.getByRole("button", { name: "Undo" }).click();
  await expect(page.getByText("Goal met.")).toBeHidden();
});

test("the whole course can be finished", async ({ page }) => {
  test.slow();
  await page.emulateMedia({ reducedMotion: "reduce" });
  await visit(page, "lessons");
  await passFirstLesson(page);
  await page.getByRole("link", { name: "Go on where you left off" }).click();
  for (let lesson = 2; lesson <= 16; lesson++) await passLesson(page);
  await expect(page.getByText("Done", { exact: true })).toHaveCount(16);
});

test("a trainer's file opens as text, travels in its link, and names its mistakes", async ({ page, browser }) => {
  const text = await readFile(OWN_LESSON, "utf8");
  await visit(page, "lessons");
  await openLesson(page, text.replace("hint =", "hunt ="));
  await expect(page.getByText('step 2 (Reach): unknown key "hunt"')).toBeVisible();

  await openLesson(page, text);
  await expect(page.getByRole("heading", { name: "Every key" })).toBeVisible();
  await expect(page.getByText("<img src=x onerror=alert(1)>")).toBeVisible();
  await expect(page.locator("main img")).toHaveCount(0);

  const student = await browser.newPage();
  await student.goto(`${page.url()}&embed`);
  await student.getByRole("link", { name: "Next step" }).click();
  await expect(student.getByRole("slider", { name: "Sales" })).toBeVisible();
  await expect(student.getByRole("banner")).toHaveCount(0);
  await student.close();

  await page.getByRole("link", { name: "All lessons" }).click();
  await expect(page.getByRole("link", { name: /Your own.*Every key/ })).toBeVisible();
  await visit(page, "lessons/collapse/9");
  await expect(page.getByRole("alert")).toContainText("has no such step");
});

test("answers in two tabs both count, and forgetting them can be undone", async ({ page, context }) => {
  const other = await context.newPage();
  await visit(page, "lessons/collapse/2");
  await visit(other, "lessons/lag/2");
  for (const tab of [page, other]) await tab.getByRole("group", { name: "Predict" }).getByRole("button").first().click();
  await expect(other.getByRole("button", { name: "Ask again" })).toBeVisible();
  await visit(page, "lessons");
  const begun = page.getByText(/^1 of \d steps$/);
  await expect(begun).toHaveCount(2);
  await button(page, "Forget my progress").click();
  await expect(begun).toHaveCount(0);
  await button(page, "Undo").click();
  await page.reload();
  await expect(begun).toHaveCount(2);
});

test("a step that is left by its dots counts, and a goal stays met after a reload", async ({ page }) => {
  await visit(page, "lessons/collapse/1");
  await page.getByRole("link", { name: /^Step 3/ }).click();
  await expect(page.getByRole("link", { name: /^Step 1.*done/ })).toBeVisible();
  await passStep(page);
  await page.reload();
  await expect(page.getByText("Goal met.")).toBeVisible();
});

test("a trainer's lesson that came by link is kept, and can be removed", async ({ page }) => {
  await visit(page, `lessons/own/1?l=1.${deflateSync(await readFile(OWN_LESSON)).toString("base64url")}`);
  await page.getByRole("link", { name: "All lessons" }).click();
  await page.reload();
  await button(page, "Remove Every key").click();
  await expect(page.getByRole("link", { name: /Every key/ })).toHaveCount(0);
  await button(page, "Undo").click();
  await expect(page.getByRole("link", { name: /Every key/ })).toBeVisible();
});

test("an error goes once its lesson is fixed", async ({ page }) => {
  const text = await readFile(OWN_LESSON, "utf8");
  await visit(page, "lessons");
  await openLesson(page, text.replace("hint =", "hunt ="));
  await expect(notice(page)).toContainText("hunt");
  await openLesson(page, text);
  await expect(page.getByRole("heading", { name: "Every key" })).toBeVisible();
  await expect(notice(page)).not.toContainText("hunt");
});

test("on a phone the scene stays in view, and a value in the text leads to its place there", async ({ page }) => {
  await page.setViewportSize({ width: 360, height: 740 });
  await visit(page, "lessons/hot-rows/1");
  await page.getByRole("button", { name: "It falls and stays down" }).click();
  const [scene, values] = [page.getByRole("region", { name: "The scene" }), page.locator(".task .sought")];
  for (const [value, figure] of [[values.nth(0), /^A hot row/], [values.nth(1), /^Transactions a second/]] as const) {
    await value.click();
    await expect(scene.getByRole("figure", { name: figure })).toBeInViewport({ ratio: 0.95 });
    await expect(scene.getByRole("figure", { name: figure })).toContainText(await value.innerText());
  }
  await page.getByRole("link", { name: "Next step" }).scrollIntoViewIfNeeded();
  await expect(scene).toBeInViewport({ ratio: 0.9 });
  await expectAccessible(page);
});

test("on a phone both servers' rows stay in view too", async ({ page }) => {
  await page.setViewportSize({ width: 360, height: 740 });
  await visit(page, "lessons/conflicts/2");
  await (await passStep(page)).scrollIntoViewIfNeeded();
  for (const name of ["publisher", "subscriber"]) await expect(page.getByRole("group", { name, exact: true })).toBeInViewport({ ratio: 0.95 });
  await expect(page.getByText("dead, kept")).toBeInViewport({ ratio: 0.95 });
  await expectNoSidewaysScroll(page);
  await expectAccessible(page);
});

test("until a question is answered, the scene shows no more of the run than its text has told", async ({ page }) => {
  await visit(page, "lessons/hot-rows/1");
  await expect(page.getByRole("slider", { name: "Playhead" })).toHaveCount(0);
  await button(page.getByRole("figure", { name: "Transactions a second" }), "Show as a table").click();
  const values = await page.getByRole("table").locator("tbody td").allInnerTexts();
  expect([...new Set(values)].filter((text) => /\d/.test(text))).toEqual(["10,000 TPS"]);
});

test("the path of one hour is marked, and leads past the other lessons", async ({ page }) => {
  await visit(page, "lessons");
  await expect(page.getByRole("link", { name: /First hour/ })).toHaveCount(9);
  await visit(page, "lessons/collapse/3");
  await page.getByRole("link", { name: "Next first-hour lesson" }).click();
  await expect(page).toHaveURL(/#lessons\/splits\/1$/);
});

test("the frame that Share writes shows a step whole, and a link out of it opens a new tab", async ({ page }) => {
  await visit(page, "lessons/conflicts/3");
  await button(page, "Share").click();
  const frame = await field(page, "Embed in slides or a blog").inputValue();
  const [, fragment = "", height] = /#([^"]*)".*height="(\d+)"/.exec(frame) ?? [];
  await page.setViewportSize({ width: 1100, height: Number(height) });
  await page.goto("about:blank");
  await visit(page, fragment.replaceAll("&amp;", "&"));
  await solveGoal(page);
  expect(await page.evaluate(() => document.documentElement.scrollHeight - innerHeight)).toBeLessThanOrEqual(0);
  const opened = page.context().waitForEvent("page");
  await page.locator(".lesson-text a").first().click();
  await expect(await opened).toHaveURL(/#conflicts$/);
  await expect(page).toHaveURL(/#lessons.*embed/);
  expect(await page.evaluate(() => localStorage.length)).toBe(0);
});
