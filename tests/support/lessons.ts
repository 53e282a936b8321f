// Taking lessons as a reader would.

import type { Locator, Page } from "@playwright/test";
import { expect } from "./test";

export async function solveGoal(page: Page): Promise<void> {
  await page.getByText("Need a hint?").click();
  await page.getByRole("button", { name: "Show me" }).click();
  await expect(page.getByText("Goal met.")).toBeVisible();
}

/** Answers the step's question, or has its goal solved. Returns the link that leads on. */
export async function passStep(page: Page): Promise<Locator> {
  const onward = page.getByRole("link", { name: /^(Next step|Next lesson|Finish)$/ });
  await expect(onward).toBeVisible();
  const question = page.getByRole("group", { name: "Predict" });
  if (await question.isVisible()) {
    await question.getByRole("button").first().click();
    await expect(page.getByRole("button", { name: "Ask again" })).toBeVisible();
    await expect(page.getByText("does not confirm")).toBeHidden();
  } else if (await page.getByRole("group", { name: "Goal" }).isVisible()) {
    await solveGoal(page);
  }
  return onward;
}

/** Passes every step from here to the end of the lesson, and goes on to whatever follows it. */
export async function passLesson(page: Page): Promise<void> {
  const heading = page.getByRole("heading", { level: 2 }).first();
  for (let more = true; more; ) {
    const onward = await passStep(page);
    more = (await onward.innerText()) === "Next step";
    const title = await heading.innerText();
    await onward.click();
    await expect(heading).not.toHaveText(title);
  }
}

/** From any view, takes the first lesson, and sees it marked as done. */
export async function passFirstLesson(page: Page): Promise<void> {
  await page.getByRole("link", { name: "Lessons", exact: true }).click();
  await page.getByRole("link", { name: "Begin the course" }).click();
  await passLesson(page);
  await page.getByRole("link", { name: "All lessons" }).click();
  await expect(page.getByRole("link", { name: /Lesson 1 /i })).toContainText("Done");
}
