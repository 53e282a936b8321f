import { readFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import { button, enter, field, notice, openFile, openPreset, scrub, settled, sharedLink, slider, tps } from "./support/playground";
import { expect, saved, test, visit } from "./support/test";

const heading = (page: Page) => page.getByRole("heading", { level: 1 });
const figures = (page: Page) => page.locator(".chart-label, .diagram text").allTextContents();

async function withStorage(page: Page, entries: Record<string, string>): Promise<void> {
  await page.addInitScript((kept) => Object.entries(kept).forEach(([key, value]) => localStorage.setItem(key, value)), entries);
}

test("a link gives a new browser the same values at the same playhead", async ({ page, browser }) => {
  await visit(page);
  await enter(field(page, "Split"), "3");
  await enter(field(page, "Retention limit"), "90s");
  await scrub(page, 0.35);
  await settled(page);
  const link = await sharedLink(page);

  const stranger = await browser.newContext();
  const other = await stranger.newPage();
  await other.goto(link);
  await expect(slider(other, "Playhead")).toHaveAttribute("aria-valuetext", "3:30");
  await expect.poll(() => figures(other)).toEqual(await figures(page));
  await stranger.close();
});

test("work survives a reload, and a link that is followed can be undone", async ({ page }) => {
  await visit(page, "playground?preset=baseline");
  await enter(field(page, "Clients on pub"), "7");
  await page.reload();
  await expect(field(page, "Clients on pub")).toHaveValue("7");

  await visit(page, "playground?preset=split-15");
  await expect(field(page, "Split")).toHaveValue("15");
  await button(page, "Undo").click();
  await expect(field(page, "Clients on pub")).toHaveValue("7");
});

test("a cut, foreign or newer link is explained and changes nothing", async ({ page }) => {
  await visit(page);
  await enter(field(page, "Clients on pub"), "7");
  const fragment = (await sharedLink(page)).split("#")[1];
  const links = {
    [fragment.slice(0, -20)]: "cut short",
    [fragment.replace("scenario=1.", "scenario=2.")]: "newer",
    "playground?preset=nonesuch": "no preset",
    "section-3": "not a pghorizon link",
  };
  for (const [link, message] of Object.entries(links)) {
    await visit(page, link);
    await expect(notice(page)).toContainText(message);
    await page.reload();
    await expect(notice(page)).toContainText(message);
    await expect(field(page, "Clients on pub")).toHaveValue("7");
  }
});

test("a link that names no view but opens a preset is not said to have changed nothing", async ({ page }) => {
  await visit(page, "/playground?preset=split-15");
  await expect(field(page, "Split")).toHaveValue("15");
  await expect(notice(page)).toBeEmpty();
});

test("a file is opened or dropped however it was saved, and saves back as it was", async ({ page }) => {
  const text = readFileSync("tests/fixtures/crowded.toml", "utf8");
  await visit(page);
  for (const bytes of [Buffer.from(text), Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`, "utf16le")]) {
    await openPreset(page, "baseline");
    await openFile(page, bytes);
    await expect(heading(page)).toHaveText("Eight servers");
    expect((await saved(button(page, "Save"))).toString()).toBe(text);
  }
  const dataTransfer = await page.evaluateHandle((contents) => {
    const data = new DataTransfer();
    data.items.add(new File([contents], "dropped.toml"));
    return data;
  }, text.replace("Eight servers", "Dropped"));
  await page.getByRole("main").dispatchEvent("drop", { dataTransfer });
  await expect(heading(page)).toHaveText("Dropped");
});

test("a wrong file is explained and changes nothing", async ({ page }) => {
  await visit(page);
  const title = await heading(page).innerText();
  const files: [string | Buffer, RegExp][] = [
    [Buffer.from([0x89, 0x50, 0x4e, 0x47, 0, 0, 0, 0x0d, 0x49, 0x48, 0x44, 0x52, 1]), /not a text file/],
    ['format = 1\nduration = "1min"\nnodes = 3\n', /line 3/],
    ['format = 2\nduration = "1min"\n', /newer/],
    ["#".repeat(1024 * 1024 + 1), /the limit is/],
  ];
  for (const [contents, message] of files) {
    await openFile(page, contents);
    await expect(notice(page)).toContainText(message);
    await expect(heading(page)).toHaveText(title);
  }
});

test("the CSV holds what the chart shows", async ({ page }) => {
  await visit(page, "playground?preset=collapse&t=600");
  const rows = (await saved(button(page, "CSV"))).toString().trim().split("\n").map((row) => row.split(","));
  expect(rows).toHaveLength(601);
  expect(Math.round(Number(rows[600][rows[0].indexOf("workload.local.tps")]))).toBe(await tps(page, "sub"));
});

test("storage of format 1 opens", async ({ page }) => {
  await withStorage(page, JSON.parse(readFileSync("tests/fixtures/storage-1.json", "utf8")));
  await visit(page);
  await expect(heading(page)).toHaveText("Kept in format 1");
  expect(await tps(page, "pub")).toBe(250);
  await expect(page.locator("html")).toHaveAttribute("data-theme", "dark");
});

test("storage from a newer version is refused and left alone", async ({ page }) => {
  const newer = "format 2\nsomething else";
  await withStorage(page, { "pghorizon.scenario": newer });
  await visit(page);
  await expect(notice(page)).toContainText("newer pghorizon");
  await enter(field(page, "Split"), "2");
  expect(await page.evaluate(() => localStorage.getItem("pghorizon.scenario"))).toBe(newer);
});

for (const fault of ["full", "blocked"]) {
  test(`${fault} storage is reported, and the work goes on`, async ({ page }) => {
    await page.addInitScript((kind) => {
      const refuse = (): never => {
        throw new DOMException(kind);
      };
      if (kind === "full") Storage.prototype.setItem = refuse;
      else Object.defineProperty(window, "localStorage", { get: refuse });
    }, fault);
    await visit(page);
    await enter(field(page, "Split"), "15");
    await expect(notice(page)).toContainText("your work is not being kept");
    await expect(button(page, /^Subscription feed/)).toContainText("split 15");
  });
}

test("the embedded page shows the instrument alone, and keeps nothing", async ({ page }) => {
  await visit(page, "playground?embed&preset=collapse&t=600");
  await expect(page.getByRole("navigation")).toHaveCount(0);
  await slider(page, "Parallel workers").fill("4");
  await expect(page.getByRole("link", { name: "Open in pghorizon" })).toHaveAttribute("href", /#playground\?scenario=/);
  expect(await page.evaluate(() => localStorage.length)).toBe(0);
});
