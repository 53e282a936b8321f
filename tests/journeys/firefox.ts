// A newcomer's first minutes, in Firefox.

import { readFile } from "node:fs/promises";
import { expect } from "@playwright/test";
import { Key } from "selenium-webdriver";
import { type Firefox, test } from "../support/firefox";
import { SINGLE_FILE } from "../support/test";

/** The subscriber's TPS at the playhead, as a share of the same run's without retention. */
async function share(firefox: Firefox): Promise<number> {
  const tps = async (line: string) => parseFloat((await firefox.text(`[data-line="${line}"] .chart-figure`)).replaceAll(",", ""));
  return (await tps("sub")) / (await tps("no retention"));
}

async function collapseAndCure(firefox: Firefox): Promise<void> {
  await firefox.press("Playhead", Key.END);
  await expect.poll(() => share(firefox)).toBeLessThan(0.3);
  await expect.poll(() => firefox.text()).toContain("dead rows cannot be cleaned up");
  await firefox.press("Parallel workers", ...Array<string>(4).fill(Key.ARROW_RIGHT));
  await expect.poll(() => share(firefox)).toBeGreaterThan(0.95);
}

async function passLessonStep(firefox: Firefox): Promise<void> {
  await firefox.click("Lessons");
  await firefox.click("Begin the course");
  await firefox.click("Next step");
  await (await firefox.named("[role=group]", "Predict")).findElement({ css: "button" }).click();
  await firefox.named("button", "Ask again");
  await firefox.click("Next step");
  await firefox.click("Need a hint?");
  await firefox.click("Show me");
  await expect.poll(() => firefox.text()).toContain("Goal met.");
}

async function diagnosePaste(firefox: Firefox): Promise<void> {
  const texts = ["db1", "db2"].map((name) => readFile(`docs/planning/${name}.txt`, "utf8"));
  await firefox.click("Servers");
  await firefox.paste(await firefox.named("textarea", /^Paste/), (await Promise.all(texts)).join(""));
  await expect.poll(() => firefox.text()).toContain("225 of 379 TPS");
  await firefox.click("Open in the Playground");
  await expect.poll(() => firefox.text(".chart-figure")).toMatch(/\d/);
}

test("the collapse, its cure, and a link that carries the cure", async ({ firefox, site }) => {
  await firefox.driver.get(site);
  await collapseAndCure(firefox);
  await firefox.click("Share");
  const link = await (await firefox.named("input, textarea", "Link")).getAttribute("value");

  // Without what the browser has kept, only the link can say that there are parallel workers.
  await firefox.driver.switchTo().newWindow("tab");
  await firefox.driver.get(`${site}page.css`);
  await firefox.driver.executeScript("localStorage.clear()");
  await firefox.driver.get(String(link));
  await firefox.press("Playhead", Key.END);
  expect(await (await firefox.named("input[type=range]", "Parallel workers")).getAttribute("value")).toBe("4");
  await expect.poll(() => share(firefox)).toBeGreaterThan(0.95);
});

test("a lesson and a paste", async ({ firefox, site }) => {
  await firefox.driver.get(site);
  await passLessonStep(firefox);
  await diagnosePaste(firefox);
});

test("all of that from the single file", async ({ firefox }) => {
  await firefox.driver.get(SINGLE_FILE);
  await collapseAndCure(firefox);
  await passLessonStep(firefox);
  await diagnosePaste(firefox);
});
