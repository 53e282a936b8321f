// Working the Playground as a visitor does.

import { deflateSync } from "node:zlib";
import { type Locator, type Page } from "@playwright/test";

export const TPS = "Transactions a second";

export function button(page: Page | Locator, name: string | RegExp): Locator {
  return page.getByRole("button", { name, exact: true });
}

export function slider(page: Page, name: string | RegExp): Locator {
  return page.getByRole("slider", { name, exact: true });
}

export function field(page: Page | Locator, name: string): Locator {
  return page.getByRole("textbox", { name, exact: true });
}

export function chart(page: Page, title: string): Locator {
  return page.getByRole("figure", { name: title, exact: true });
}

export function notice(page: Page): Locator {
  return page.getByRole("status", { name: "Notices" });
}

/** The value beside a line, at the playhead. */
export function label(page: Page, line: string, title = TPS): Locator {
  return chart(page, title).locator(`[data-line="${line}"] .chart-figure`);
}

/** Waits for the run, and lets Yew finish rendering, which it does in slices between timers. */
export async function settled(page: Page): Promise<void> {
  await page.evaluate(async () => {
    for (let quiet = 0; quiet < 12; quiet = document.querySelector(".results[aria-busy=true]") ? 0 : quiet + 1) {
      await new Promise((next) => setTimeout(next, 5));
    }
  });
}

export async function tps(page: Page, line: string): Promise<number> {
  await settled(page);
  return parseFloat((await label(page, line).innerText()).replaceAll(",", ""));
}

/** The subscriber's throughput as a share of the dashed line's. */
export async function share(page: Page): Promise<number> {
  return (await tps(page, "sub")) / (await tps(page, "no retention"));
}

/** Pauses at a share of the run. */
export async function scrub(page: Page, to: number): Promise<void> {
  const playhead = slider(page, "Playhead");
  await playhead.fill(String(Math.round(to * Number(await playhead.getAttribute("max")))));
}

export async function enter(input: Locator, text: string): Promise<void> {
  await input.fill(text);
  await input.press("Enter");
  await settled(input.page());
}

export async function openFile(page: Page, contents: string | Buffer, name = "scenario.toml"): Promise<void> {
  await page.getByLabel("Open", { exact: true }).setInputFiles({ name, mimeType: "text/plain", buffer: Buffer.from(contents) });
}

/** The link that the Share dialog gives. */
export async function sharedLink(page: Page): Promise<string> {
  await button(page, "Share").click();
  const link = await field(page, "Link").inputValue();
  await button(page, "Close").click();
  return link;
}

/** Opens a preset from the gallery. */
export async function openPreset(page: Page, name: string): Promise<void> {
  await button(page, "Presets").click();
  await page.getByRole("dialog").locator(`button[value="${name}"]`).click();
  await settled(page);
}

export function picker(page: Page): Locator {
  return page.getByLabel("Selected", { exact: true });
}

export function tab(page: Page, name: string): Promise<void> {
  return page.getByRole("group", { name: "Edit by" }).getByRole("button", { name }).click();
}

export function textArea(page: Page): Locator {
  return page.getByLabel("Scenario file", { exact: true });
}

/** The scenario as the Text tab has it. That tab stays open. */
export async function fileText(page: Page): Promise<string> {
  await tab(page, "Text");
  return textArea(page).inputValue();
}

/** The fragment that opens a scenario paused. */
export function fragmentOf(text: string, t_s: number): string {
  return `playground?t=${t_s}&scenario=1.${deflateSync(text).toString("base64url")}`;
}
