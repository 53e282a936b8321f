// One selection, on more than one pair of servers.

import { readFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import { button, chart, enter, field, fileText, fragmentOf, label, picker, settled, sharedLink, slider, tab, TPS } from "./support/playground";
import { expect, expectAccessible, expectNoSidewaysScroll, test, visit } from "./support/test";

const REGIONS = readFileSync("tests/fixtures/regions.toml", "utf8");

async function twoPairs(page: Page): Promise<void> {
  await visit(page, "playground?preset=collapse&t=600");
  for (const part of ["Publisher", "Subscriber"]) await button(page, part).click();
  await settled(page);
}

test("the controls, Add event and a link follow the selection, through a change of tab", async ({ page, context }) => {
  await twoPairs(page);
  await button(page, /^Subscription feed2/).click();
  await tab(page, "All settings");
  await tab(page, "Main controls");
  await expect(picker(page)).toHaveValue("subscription.feed2");
  await enter(field(page, "Parallel workers"), "8");
  await expect(field(page, "Parallel workers")).toHaveAccessibleDescription(/a setting of server sub2/);
  await expect(button(page, /^Subscription feed2/)).toContainText("8 workers");
  await expect(button(page, /^Subscription feed,/)).not.toContainText("8 workers");

  await button(page, "Add event").click();
  await expect(page.getByLabel("What happens").locator(":checked")).toHaveText(/^feed2: /);
  await page.keyboard.press("Escape");

  const other = await context.newPage();
  await other.goto(await sharedLink(page));
  await expect(picker(other)).toHaveValue("subscription.feed2");
});

test("a new part attaches to what is selected", async ({ page }) => {
  await twoPairs(page);
  // The middle of a node's card is its workload.
  await button(page, "Workload orders2").click();
  await button(page, "Standby").click();
  await button(page, "Workload").click();
  const text = await fileText(page);
  expect(text).toMatch(/\[standby\.replica\]\nof = "pub2"/);
  expect(text).toMatch(/\nnode = "replica"/);

  await picker(page).selectOption("node.pub");
  await button(page, "Workload").click();
  await expect(page.locator(".diagram [aria-pressed=true]")).toContainText("not replicated");
});

test("a second subscription between two nodes is warned of, and workers are said to be the server's", async ({ page }) => {
  await visit(page, "playground?preset=collapse&t=600");
  await button(page, "Connect pub to a subscriber").dragTo(button(page, "Workload local"));
  await expect(page.locator(".topology")).toContainText("twice");
  await expect(field(page, "Parallel workers")).toHaveAccessibleDescription(/a setting of server sub, for each of its 2 subscriptions/);
});

test("a line is picked out by its label, hidden, and drawn apart", async ({ page }) => {
  await twoPairs(page);
  const lines = chart(page, TPS);
  await lines.locator('[data-line="pub"]').click();
  await expect(picker(page)).toHaveValue("node.pub");
  await expect(lines.locator(".chart-label:not(.dim)")).toHaveText([/^pub\d/]);

  await button(lines, "Choose lines").click();
  await lines.getByLabel("Show sub2", { exact: true }).uncheck();
  await expect(label(page, "sub2")).toHaveCount(0);
  await expect(lines).toContainText("1 hidden");
  const together = await label(page, "sub").innerText();
  await button(lines, "Show lines apart").click();
  await expect(lines.locator(".multiple")).toHaveCount(4);
  await expect(label(page, "sub")).toHaveText(together);
  await expectAccessible(page);
});

test("each subscription of a split can be seen by itself", async ({ page }) => {
  await visit(page, "playground?preset=collapse&t=600");
  await slider(page, "Split").fill("1");
  await button(chart(page, "Lag"), "Per subscription").click();
  await expect(chart(page, "Lag").locator("[data-line] > :first-child")).toHaveText(["feed 1 of 2", "feed 2 of 2"]);
});

test("the diagram, the verdict and the charts show one moment while the run plays", async ({ page }) => {
  await visit(page, "playground?preset=collapse&t=100");
  await button(page, "Play").click();
  const seen = new Set<string>();
  while (seen.size < 5) {
    const frame = await page.evaluate(async () => {
      await new Promise(requestAnimationFrame);
      const text = (selector: string) => document.querySelector(selector)?.textContent ?? "";
      const value = (title: string) => text(`figure[aria-label^="${title}"] .chart-figure`);
      return { lag: value("Lag"), age: value("Age of the xmin horizon"), verdict: text(".why-head[aria-busy=false]"), diagram: text(".diagram") };
    });
    if (!frame.verdict) continue;
    expect(frame.verdict).toContain(`${frame.lag} behind`);
    expect(frame.diagram).toContain(`${frame.lag} behind`);
    expect(frame.diagram).toContain(`xmin ${frame.age} old`);
    seen.add(frame.lag);
  }
});

for (const viewport of [{ width: 1280, height: 800 }, { width: 360, height: 740 }]) {
  test(`each of ten servers has a curve and a whole label at ${viewport.width} px`, async ({ page }) => {
    await page.setViewportSize(viewport);
    await visit(page, fragmentOf(REGIONS, 600));
    await settled(page);
    const servers = [...REGIONS.matchAll(/^(?:node|standby)\.(\w+)/gm)].map((match) => new RegExp(`^${match[1]}[,\\d]`));
    const panels = chart(page, TPS).locator(".multiple");
    expect(servers).toHaveLength(10);
    await expect(panels).toHaveText(servers);
    const unreadable = await panels.evaluateAll((all) =>
      all.filter((panel) => {
        const curve = panel.querySelector(".solid")?.getBoundingClientRect();
        return !curve || curve.width < 120 || panel.scrollWidth > panel.clientWidth;
      }).map((panel) => panel.textContent),
    );
    expect(unreadable).toEqual([]);
    await expectNoSidewaysScroll(page);
    await expectAccessible(page);
  });
}
