// The built module, in Node, against the command line.

import { deepEqual, match, ok, throws } from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { env } from "node:process";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

/** @type {import("./pghorizon")} */
const { presets, run } = await import(pathToFileURL("dist/pghorizon.mjs").href);

/** @param {string[]} words */
function program(...words) {
  const path = env.PGHORIZON_PROGRAM ?? "target/debug/pghorizon";
  return JSON.parse(execFileSync(path, ["run", ...words, "--format", "json"], { encoding: "utf8", maxBuffer: 2 ** 28 }));
}

test("every preset gives the command line's report, to the last bit", () => {
  ok("collapse" in presets);
  for (const name of Object.keys(presets)) deepEqual(run(name), program(name), name);
});

test("text, changes and an interval mean what they do on the command line", () => {
  const set = { "subscription.feed.split": 8, "node.sub.patches": ["parallel-apply-v1"], duration: "2min" };
  const flags = ["subscription.feed.split=8", 'node.sub.patches=["parallel-apply-v1"]', "duration=2min"];
  const expected = program("collapse", "--interval", "5s", ...flags.flatMap((flag) => ["--set", flag]));
  deepEqual(run(presets.collapse, { set, interval_s: 5 }), expected);
});

test("bad input throws its cause, and the module works on", () => {
  throws(() => run('format = 1\nduration = "10 parsecs"'), /line 2/);
  throws(() => run("collapse", { set: { "workload.orders.client": 1 } }), /clients/);
  throws(() => run("colapse"), /use one of: .*collapse/);
  throws(() => run("collapse", { interval_s: 0 }), /above zero/);
  throws(() => run("collapse", { interval_s: 1e-7 }), /limit|too/);
  ok(run("baseline").series.t_s.length > 0);
});

test("its types stand alone", () => {
  const types = readFileSync("dist/pghorizon.d.mts", "utf8");
  match(types, /export declare function run\(/);
  ok(!types.includes("import "));
});
