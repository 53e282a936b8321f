// `cargo xtask bench browser`. It prints measurements and their targets, and judges none, since machines differ.

import { readFileSync, writeFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import { sweepCollapse } from "../support/planner";
import { fragmentOf, settled, slider } from "../support/playground";
import { expect, test, visit } from "../support/test";

const MOVES = 100;
const EDITS = 1000;

/** For each move of a slider, the time until the last chart and the diagram are redrawn and laid out. */
function drag(page: Page, moves: number, pause_ms: number): Promise<number[]> {
  return slider(page, /^Clients on (pub|orders_us)$/).evaluate(
    async (input: HTMLInputElement, { moves, pause_ms }) => {
      let redrawn = 0;
      const watcher = new MutationObserver(() => {
        document.body.getBoundingClientRect();
        redrawn = performance.now();
      });
      for (const shown of document.querySelectorAll(".charts, .diagram")) {
        watcher.observe(shown, { subtree: true, childList: true, characterData: true, attributes: true });
      }
      const times = [];
      for (let move = 0; move < moves; move++) {
        const start = performance.now();
        input.valueAsNumber = 8 + (move % 20);
        input.dispatchEvent(new Event("input", { bubbles: true }));
        do await new Promise((next) => setTimeout(next, pause_ms));
        while (redrawn < start || performance.now() - redrawn < pause_ms);
        times.push(redrawn - start);
      }
      watcher.disconnect();
      return times;
    },
    { moves, pause_ms },
  );
}

/** Gives the way to ask for the longest task from now on, in words. */
async function watchTasks(page: Page): Promise<() => Promise<string>> {
  const stalls = await page.evaluateHandle(() => {
    const lengths = [0];
    new PerformanceObserver((tasks) => lengths.push(...tasks.getEntries().map((task) => task.duration))).observe({ type: "longtask" });
    return lengths;
  });
  return async () => {
    const stall = Math.max(...(await stalls.jsonValue()));
    return `longest task ${stall ? `${stall} ms` : "under 50 ms"}`;
  };
}

const REGIONS = `${fragmentOf(readFileSync("tests/fixtures/regions.toml", "utf8"), 600)}&select=subscription.feed_us`;

for (const [preset, fragment, target] of [["the collapse", "playground?preset=collapse&t=600", 16], ["ten servers", REGIONS, 50]] as const) {
  test(`slider to redraw: ${preset}`, async ({ page }) => {
    await visit(page, fragment);
    await settled(page);
    const times = (await drag(page, MOVES, 40)).sort((a, b) => a - b);
    const [median, slow] = [0.5, 0.95].map((share) => times[Math.ceil(share * MOVES) - 1].toFixed(1));
    console.log(`Slider to redraw, ${preset}: median ${median} ms, 95th percentile ${slow} ms (target: ${target})`);
  });
}

// The collapse, with 16 lanes that wait for each other and change from one frame to the next.
const CROWDED = readFileSync("crates/scenario/presets/collapse.toml", "utf8").replace(
  /^settings = (.*timestamp = true) }/m,
  'patches = ["parallel-apply-v23"]\nsettings = $1, max_parallel_apply_workers_per_subscription = 15 }',
);

for (const inside of ["chain", "ruler", "round", "lanes"]) {
  test(`a frame of the picture ${inside}`, async ({ page }) => {
    await page.emulateMedia({ reducedMotion: "reduce" });
    await visit(page, `${inside === "lanes" ? fragmentOf(CROWDED, 1) : "playground?preset=collapse&t=1"}&inside=${inside}`);
    await page.locator(".picture svg[role=img]").scrollIntoViewIfNeeded();
    await page.waitForTimeout(2000);
    // A move of the playhead, so that the picture is worked out again. The diagram and the charts follow it too.
    const times = await slider(page, "Playhead").evaluate(async (input: HTMLInputElement, moves) => {
      let redrawn = 0;
      new MutationObserver(() => {
        document.body.getBoundingClientRect();
        redrawn = performance.now();
      }).observe(document.querySelector(".picture") as Node, { subtree: true, childList: true, characterData: true, attributes: true });
      const times = [];
      for (let move = 1; move <= moves; move++) {
        const start = performance.now();
        input.valueAsNumber = 6 * move;
        input.dispatchEvent(new Event("input", { bubbles: true }));
        await new Promise((next) => setTimeout(next, 100));
        if (redrawn > start) times.push(redrawn - start);
      }
      return times.sort((a, b) => a - b);
    }, MOVES);
    const [median, slow] = [0.5, 0.95].map((share) => times[Math.ceil(share * times.length) - 1].toFixed(1));
    console.log(`Playhead to picture, ${inside}: median ${median} ms, 95th percentile ${slow} ms, of ${times.length} frames (target: 16)`);
  });
}

test("memory over 1,000 edits", async ({ page, context }) => {
  await page.addInitScript(() => {
    const instantiate = WebAssembly.instantiateStreaming;
    WebAssembly.instantiateStreaming = async (...source) => {
      const made = await instantiate(...source);
      if (made.instance.exports.memory) Object.assign(globalThis, { wasmMemory: made.instance.exports.memory });
      return made;
    };
  });
  await visit(page, "playground?preset=collapse&t=600");
  const devtools = await context.newCDPSession(page);
  for (let edits = 200; edits <= EDITS; edits += 200) {
    await drag(page, 200, 5);
    await devtools.send("HeapProfiler.collectGarbage");
    const { usedSize } = await devtools.send("Runtime.getHeapUsage");
    const { nodes } = await devtools.send("Memory.getDOMCounters");
    const wasm = await page.evaluate<number>("wasmMemory.buffer.byteLength");
    console.log(`After ${edits} edits: wasm ${(wasm / 1e6).toFixed(1)} MB, script ${(usedSize / 1e6).toFixed(1)} MB, ${nodes} nodes`);
  }
});

test("a 32 x 32 sweep", async ({ page }) => {
  await visit(page, "planner");
  await settled(page);
  const longest = await watchTasks(page);
  const seconds = (await sweepCollapse(page, 32)) / 1000;
  console.log(`32 x 32 sweep: ${seconds.toFixed(1)} s (target: 6); ${await longest()}`);
});

const RUN = readFileSync("crates/paste/tests/samples/pgbench-19-progress.txt", "utf8");
const progress = (_: unknown, index: number): string => `progress: ${index + 1}.0 s, ${3000 + (index % 97)}.0 tps, lat 0.6 ms stddev 0.2, 0 failed\n`;
const INPUTS = {
  "the example": "",
  "100 pgbench runs": RUN.repeat(100),
  "a ten-hour pgbench log": Array.from({ length: 36_000 }, progress).join("") + RUN.replaceAll(/^progress.*\n/gm, ""),
};

for (const panel of ["import", "calibrate"]) {
  for (const [input, text] of Object.entries(INPUTS)) {
    test(`${panel} of ${input}`, async ({ page }, info) => {
      // From a file, since a buffer would be unpacked by a long task of the test's own.
      writeFileSync(info.outputPath("runs.txt"), text);
      await visit(page, `servers/${panel}`);
      await settled(page);
      const [longest, start] = [await watchTasks(page), Date.now()];
      if (text) await page.locator("main input[type=file]").setInputFiles(info.outputPath("runs.txt"));
      else await page.getByText("Try an example").click();
      // By selector: a search by role would itself be a long task.
      await expect(page.locator(".servers-sides > [aria-busy=false] button").first()).toBeVisible({ timeout: 300_000 });
      const seconds = (Date.now() - start) / 1000;
      // An import's chart follows its words.
      await page.waitForTimeout(1000);
      console.log(`${panel} of ${input}: ${seconds.toFixed(1)} s; ${await longest()} (target: 50)`);
    });
  }
}
