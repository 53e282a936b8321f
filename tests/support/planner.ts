// Working the Planner as a visitor does.

import { expect, type Locator, type Page } from "@playwright/test";

export function sweepCard(page: Page): Locator {
  return page.getByRole("region", { name: "Sweep" });
}

export function heatMap(page: Page): Locator {
  return page.getByRole("application", { name: /^Heat map/ });
}

/** Chooses the path of an axis and, if given, its values. */
export async function setAxis(page: Page, axis: "Across" | "Up", path: string, values?: string): Promise<void> {
  await sweepCard(page).getByRole("combobox", { name: axis }).selectOption(path);
  if (values === undefined) return;
  const input = sweepCard(page).getByRole("textbox", { name: `Values ${axis.toLowerCase()}` });
  // The path's usual values arrive a moment later, and would overwrite what was typed.
  await page.waitForTimeout(150);
  await input.fill(values);
  await input.press("Enter");
}

/** Waits until a sweep of this many runs has ended. */
export async function swept(page: Page, runs: number): Promise<void> {
  await expect(sweepCard(page).getByText(new RegExp(`^${runs.toLocaleString("en-US")} runs\\. `))).toBeVisible({ timeout: 120_000 });
}

/** From the Planner, sweeps the collapse over n numbers of clients and n scales. Gives the sweep's own time in ms. */
export async function sweepCollapse(page: Page, n: number): Promise<number> {
  await setAxis(page, "Across", "workload.orders.clients", "1");
  await setAxis(page, "Up", "workload.orders.scale", `10..${10 * n}:${n}`);
  await swept(page, n);
  const input = sweepCard(page).getByRole("textbox", { name: "Values across" });
  await input.fill(`1..${n}:${n}`);
  const start = Date.now();
  await input.press("Enter");
  await swept(page, n * n);
  return Date.now() - start;
}
