import { button, chart, enter, field, label, notice, openFile, openPreset, scrub, settled, share, slider, TPS, tps } from "./support/playground";
import { expect, saved, test, visit } from "./support/test";

const CURED = 0.95;

test("the page opens playing the collapse, and four workers cure what two do not", async ({ page }) => {
  await visit(page);
  await expect(button(page, "Pause")).toBeVisible();
  await expect.poll(() => share(page)).toBeLessThan(0.5);
  await scrub(page, 1);
  expect(await share(page)).toBeLessThan(0.3);

  await slider(page, "Parallel workers").fill("2");
  expect(await share(page)).toBeLessThan(0.5);
  await slider(page, "Parallel workers").fill("4");
  expect(await share(page)).toBeGreaterThan(CURED);

  // The dashed line is this very scenario with retention off.
  const dashed = await tps(page, "no retention");
  await page.getByRole("switch", { name: "retain_dead_tuples" }).click();
  await expect(label(page, "no retention")).toHaveCount(0);
  expect(await tps(page, "sub")).toBe(dashed);
});

test("a split from 1 to 15 brings the subscriber to the dashed line", async ({ page }) => {
  await visit(page, "playground?preset=collapse&t=600");
  expect(await share(page)).toBeLessThan(0.3);
  for (let split = 1; split < 15; split++) await slider(page, "Split").press("ArrowRight");
  await expect(field(page, "Split")).toHaveValue("15");
  expect(await share(page)).toBeGreaterThan(CURED);
  await expect(button(page, /^Subscription feed/)).toContainText("split 15");
});

test("the fewest workers that cure the collapse can be found", async ({ page }) => {
  await visit(page, "playground?preset=collapse&t=600");
  let workers = 0;
  while ((await share(page)) < CURED && workers < 16) await slider(page, "Parallel workers").fill(String(++workers));
  // The published benchmark collapsed with two and kept up with four.
  expect([3, 4]).toContain(workers);
  await expect(button(page, /^Subscription feed/)).toContainText("no backlog");
});

test("each main control moves the subscriber's curve", async ({ page }) => {
  await visit(page, "playground?preset=collapse&t=600");
  const before = await tps(page, "sub");
  const moves = { "Retention limit": "30s", "Clients on pub": "1", "Clients on sub": "3", Scale: "500" };
  for (const [name, value] of Object.entries(moves)) {
    await enter(field(page, name), value);
    expect(Math.abs((await tps(page, "sub")) / before - 1), name).toBeGreaterThan(0.2);
    await button(page, "Undo").click();
    expect(await tps(page, "sub"), name).toBe(before);
  }
});

test("a throttled workload has a control for its rate", async ({ page }) => {
  await visit(page, "playground?preset=trap&t=30");
  await slider(page, "TPS on pub").fill("4");
  expect(await tps(page, "pub")).toBe(100);

  await openPreset(page, "backlog-drain");
  await scrub(page, 1);
  await slider(page, /^WAL\/h on/).press("End");
  await expect(page.getByRole("textbox", { name: /^WAL\/h on/ })).toHaveValue("200GB");
  await expect(label(page, "feed", "Lag")).toHaveText(/ TB$/);
});

test("a bad value is explained in its field, and the last good run stays", async ({ page }) => {
  await visit(page, "playground?preset=collapse&t=600");
  const before = await tps(page, "sub");
  for (const [name, value] of [["Clients on pub", "-3"], ["Retention limit", "5 parsecs"], ["Parallel workers", "many"]]) {
    await enter(field(page, name), value);
    await expect(field(page, name)).toHaveAttribute("aria-invalid", "true");
    await expect(field(page, name)).toHaveValue(value);
  }
  await expect(field(page, "Retention limit")).toHaveAccessibleDescription(/parsecs/);
  expect(await tps(page, "sub")).toBe(before);
  await enter(field(page, "Clients on pub"), "0");
  expect(await tps(page, "pub")).toBe(0);
});

test("two publishers and two subscribers are built from nothing", async ({ page }) => {
  await visit(page);
  await button(page, "Presets").click();
  await button(page, "Start from nothing").click();
  for (const part of ["Publisher", "Subscriber", "Publisher", "Subscriber"]) await button(page, part).click();
  await expect(button(page, "Subscription feed, from pub to sub")).toBeVisible();
  await expect(button(page, "Subscription feed2, from pub2 to sub2")).toBeVisible();

  await button(page, "Connect pub2 to a subscriber").click();
  await button(page, "Server sub").getByText("sub", { exact: true }).click();
  await expect(button(page, "Subscription feed3, from pub2 to sub")).toHaveAttribute("aria-pressed", "true");
  await button(page, "Connect pub to a subscriber").dragTo(button(page, "Workload local2"));
  await expect(button(page, "Subscription feed4, from pub to sub2")).toBeVisible();
  await scrub(page, 1);
  for (const line of ["pub", "pub2", "sub", "sub2"]) expect(await tps(page, line), line).toBeGreaterThan(100);

  await button(page, "Server pub2").press("Enter");
  await button(page, "Remove server pub2").click();
  await expect(button(page, /^Subscription /)).toHaveCount(2);
  await button(page, "Undo").click();
  await expect(button(page, /^Subscription /)).toHaveCount(4);
});

test("an outage is added, scrubbed back over, dragged and undone", async ({ page }) => {
  await visit(page, "playground?preset=parallel-4&t=120");
  await button(page, "Add event").click();
  await page.getByLabel("What happens").selectOption({ label: "feed: Cut the link" });
  await field(page, "For").fill("a while");
  await button(page, "Add").click();
  await expect(page.getByRole("dialog").getByRole("alert")).toBeVisible();
  await field(page, "For").fill("90s");
  await button(page, "Add").click();
  const outage = slider(page, /^Event: cut the link of feed/);
  await expect(outage).toHaveAttribute("aria-valuenow", "120");

  await scrub(page, 200 / 600);
  expect(await share(page)).toBeLessThan(0.6);
  await expect(button(page, /^Subscription feed/)).toContainText("no worker");
  await scrub(page, 100 / 600);
  expect(await share(page)).toBeGreaterThan(CURED);

  await outage.locator(".pin").hover();
  await page.mouse.down();
  await page.mouse.move(((await slider(page, "Playhead").boundingBox())?.x ?? 0) + 60, 700, { steps: 4 });
  await page.mouse.up();
  expect(Number(await outage.getAttribute("aria-valuenow"))).toBeLessThan(60);
  expect(await share(page)).toBeLessThan(0.6);

  // A drag is one step to undo, unless it rested on the way.
  while ((await outage.getAttribute("aria-valuenow")) !== "120") {
    await button(page, "Undo").click();
    await settled(page);
  }
  await button(page, "Undo").click();
  await expect(outage).toHaveCount(0);
  await scrub(page, 200 / 600);
  expect(await share(page)).toBeGreaterThan(CURED);
});

test("an event beyond the end of the run waits at the end of the track", async ({ page }) => {
  await visit(page);
  await openFile(page, 'format = 1\nduration = "1min"\nnode.a = {}\nevent = [{ at = "1h", hold_snapshot = { node = "a", for = "5s" } }]');
  await expect(slider(page, /^Event/)).toHaveAttribute("aria-valuetext", "1:00:00");
  await slider(page, /^Event/).press("ArrowLeft");
  await expect(slider(page, /^Event/)).toHaveAttribute("aria-valuenow", "59.9");
});

test("a cure at the playhead becomes one event, and leaves the past as it was", async ({ page }) => {
  await visit(page, "playground?preset=collapse&t=300");
  const before = await tps(page, "sub");
  await page.getByRole("switch", { name: "Change at the playhead" }).click();
  for (const clients of ["9", "4", "0"]) await slider(page, "Clients on pub").fill(clients);
  await expect(slider(page, /^Event/)).toHaveAccessibleName(/clients = 0/);
  expect((await tps(page, "sub")) / before).toBeCloseTo(1, 2);
  await scrub(page, 1);
  expect(await tps(page, "pub")).toBe(0);
});

test("the collapse is cured, marked and undone by keyboard alone", async ({ page }) => {
  const tabTo = async (name: string, role: "slider" | "button"): Promise<void> => {
    const focused = page.getByRole(role, { name }).and(page.locator(":focus"));
    for (let presses = 0; presses < 150 && !(await focused.count()); presses++) await page.keyboard.press("Tab");
    await expect(focused).toHaveCount(1);
  };
  await visit(page);
  await page.keyboard.press("Space");
  await expect(button(page, "Play")).toBeVisible();
  await page.keyboard.press("?");
  await expect(page.getByRole("dialog", { name: "Keyboard shortcuts" })).toBeVisible();
  await page.keyboard.press("Escape");

  await tabTo("Parallel workers", "slider");
  await page.keyboard.press("p");
  for (let workers = 0; workers < 4; workers++) await page.keyboard.press("ArrowRight");
  await tabTo("Playhead", "slider");
  await page.keyboard.press("End");
  expect(await share(page)).toBeGreaterThan(CURED);
  expect(await tps(page, "sub, pinned: One apply worker falls behind")).toBeLessThan((await tps(page, "sub")) / 3);

  await page.keyboard.press(",");
  await page.keyboard.press("e");
  await expect(page.getByRole("dialog", { name: "Add an event" })).toBeVisible();
  await tabTo("Add", "button");
  await page.keyboard.press("Enter");
  await tabTo("Event: crash feed", "slider");
  await page.keyboard.press("Shift+ArrowLeft");
  await expect(slider(page, /^Event/)).toHaveAttribute("aria-valuenow", "584");
  await page.keyboard.press("Delete");
  await expect(slider(page, /^Event/)).toHaveCount(0);
  await page.keyboard.press("Control+z");
  await expect(slider(page, /^Event/)).toHaveCount(1);
  await page.keyboard.press("Control+Shift+z");
  await expect(slider(page, /^Event/)).toHaveCount(0);
});

test("charts share a cursor and a zoom, and show their values as tables and images", async ({ page }) => {
  await visit(page, "playground?preset=collapse&t=600");
  await settled(page);
  const lagAtEnd = await label(page, "feed", "Lag").innerText();
  await chart(page, TPS).locator(".u-over").hover();
  await expect(chart(page, "Lag").locator(".chart-chip")).toHaveText(/^4\.\d+ min$/);
  await expect(label(page, "feed", "Lag")).toHaveText(lagAtEnd);
  await expect(chart(page, "Lag").locator(".chart-when")).toHaveText(/^(4:5|5:0)\d$/);

  await button(chart(page, TPS), "Zoom in").click();
  await button(chart(page, "Lag"), "Zoom out").click();
  await expect(button(page, "Zoom out")).toHaveCount(0);

  await button(chart(page, "Lag"), "Show as a table").click();
  await expect(chart(page, "Lag").getByRole("row").last()).toHaveText(`10:00${lagAtEnd}`);
  await button(chart(page, "Lag"), "bytes").click();
  await expect(chart(page, "Lag").getByRole("row").last()).toContainText("GB");
  const image = await saved(button(chart(page, TPS), "Save as an image"));
  expect(image.subarray(1, 4).toString()).toBe("PNG");
});

test("speed changes how soon the end comes, and not what it is", async ({ page }) => {
  await visit(page, "playground?preset=limit-60s&t=600");
  const atEnd = await tps(page, "sub");
  await page.getByLabel("Speed").selectOption("300×");
  await button(page, "Restart").click();
  await expect(button(page, "Pause")).toBeVisible();
  await expect(button(page, "Play")).toBeVisible();
  expect(await tps(page, "sub")).toBe(atEnd);
});

test("with reduced motion the page opens still, on the whole run", async ({ page }) => {
  await page.emulateMedia({ reducedMotion: "reduce" });
  await visit(page);
  await expect(button(page, "Play")).toBeVisible();
  await expect(slider(page, "Playhead")).toHaveAttribute("aria-valuetext", "10:00");
});

test("an event at or after the end makes the run longer, and its time may be written as the time bar does", async ({ page }) => {
  await visit(page, "playground?preset=parallel-4&t=600");
  for (const [at, at_s] of [["2:00", "120"], ["15min", "900"]]) {
    await button(page, "Add event").click();
    await field(page, "At").fill(at);
    await button(page, "Add").click();
    await expect(slider(page, /^Event/).last()).toHaveAttribute("aria-valuenow", at_s);
  }
  await expect(notice(page)).toContainText("The run now lasts");
});

test("undo in a field brings the field and the charts back together", async ({ page }) => {
  await visit(page, "playground?preset=collapse&t=600");
  await enter(field(page, "Parallel workers"), "4");
  await page.keyboard.press("Control+z");
  await expect(field(page, "Parallel workers")).toHaveValue("0");
  expect(await share(page)).toBeLessThan(0.3);
});

test("what cannot change during a run is disabled at the playhead, with the reason", async ({ page }) => {
  await visit(page, "playground?preset=collapse&t=300");
  await page.getByRole("switch", { name: "Change at the playhead" }).click();
  for (const name of ["Split", "Scale"]) {
    await expect(slider(page, name)).toBeDisabled();
    await expect(field(page, name)).toHaveAccessibleDescription(/cannot be changed during a run/);
  }
});

test.describe(() => {
  test.use({ hasTouch: true });
  test("an event follows a finger", async ({ page, context }) => {
    await visit(page, "playground?preset=trap&t=30");
    const event = slider(page, /^Event/).first();
    const [pin, track] = await Promise.all([event.locator(".pin").boundingBox(), slider(page, "Playhead").boundingBox()]);
    if (!pin || !track) throw new Error("the time bar is not shown");
    const devtools = await context.newCDPSession(page);
    const [from, to, y] = [pin.x + pin.width / 2, track.x + 0.75 * track.width, pin.y + pin.height / 2];
    await devtools.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [{ x: from, y }] });
    for (let step = 1; step <= 20; step++) {
      await devtools.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: [{ x: from + ((to - from) * step) / 20, y }] });
    }
    await devtools.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
    const end_s = Number(await event.getAttribute("aria-valuemax"));
    await expect.poll(async () => Number(await event.getAttribute("aria-valuenow")) / end_s).toBeCloseTo(0.75, 1);
  });
});
