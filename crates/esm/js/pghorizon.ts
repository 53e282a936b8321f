import * as wasm from "pghorizon-esm";
import packed from "pghorizon-esm/wasm";
import { unpack } from "../../../web/js/unpack";

await wasm.default({ module_or_path: await unpack(packed) });

export interface Options {
  /** Values of the scenario to override, by path, as `--set` takes them: `{ "subscription.feed.split": 15 }`. */
  set?: Record<string, string | number | boolean | string[]>;
  /** The seconds between readings. The default is 1 for a run of up to an hour. */
  interval_s?: number;
}

/** What `pghorizon run --format json` prints. */
export interface Report {
  format: number;
  title: string;
  duration_s: number;
  interval_s: number;
  /** A hash of every reading, for telling whether two runs are identical. */
  digest: string;
  /** How things stand at the end of the run. */
  verdict: { state: string; headline: string; causes: { text: string }[]; warnings: { text: string }[] };
  /** By path, such as `workload.orders.mean_tps`. A pair is a range. */
  summary: Record<string, number | [number, number]>;
  events: { t_s: number; kind: string; subject: string; part?: number; text: string }[];
  /** By path, such as `workload.orders.tps`, with a value for each of `t_s`. */
  series: { t_s: number[] } & Record<string, number[]>;
}

/** The text of each preset, by name. */
export const presets: Readonly<Record<string, string>> = Object.freeze(
  Object.fromEntries(wasm.preset_names().map((name) => [name, wasm.preset_text(name) ?? ""])),
);

/**
 * Runs a scenario, given as the text of its file or as the name of a preset.
 *
 * @throws An `Error` that gives the line, the cause and the likely fix of each problem.
 */
export function run(scenario: string, { set = {}, interval_s }: Options = {}): Report {
  if (typeof scenario !== "string") throw new TypeError("a scenario is the text of its file or the name of a preset");
  if (interval_s !== undefined && !(Number.isFinite(interval_s) && interval_s > 0)) {
    throw new RangeError("interval_s must be a number of seconds above zero");
  }
  const named = /^[\w-]+$/.test(scenario);
  if (named && !Object.hasOwn(presets, scenario)) {
    throw new Error(`there is no preset ${scenario}; use one of: ${Object.keys(presets).join(", ")}`);
  }
  const values = Object.values(set).map((value) => (Array.isArray(value) ? JSON.stringify(value) : String(value)));
  return JSON.parse(wasm.run_json(named ? presets[scenario] : scenario, Object.keys(set), values, interval_s));
}
