// What a chart shows, as crates/playground/src/chart/plot.rs describes it, and the measures that its parts share.

export type Unit = "Count" | "Tps" | "Txns" | "Versions" | "Workers" | "Seconds" | "Bytes" | "BytesPerSecond" | "Percent";
export type Stroke = "Solid" | "Dashed" | "Dotted" | "Pinned";

export interface Line {
  label: string;
  short_label: string;
  /** The name of a colour in tokens.css. */
  tone: string;
  stroke: Stroke;
  is_dim: boolean;
  lane: number;
  values: Float64Array;
  has_band: boolean;
  /** The low and the high edge of its error band. */
  band?: [Float64Array, Float64Array];
}

export interface Marks {
  label: string;
  tone: string;
  points: { from: number; to: number; value: number }[];
}

export interface Flag {
  x: number;
  label: string;
  tone: string;
}

export interface Plot {
  title: string;
  unit: Unit;
  least_top: number;
  x_unit: Unit;
  x: Float64Array;
  lines: Line[];
  marks: Marks[];
  flags: Flag[];
}

/** Gives a plot its numbers, which come apart from it in one piece: `x`, and then each line's values and the edges of its band. */
export function withNumbers(plot: Plot, numbers: Float64Array): Plot {
  const count = numbers.length / plot.lines.reduce((columns, line) => columns + (line.has_band ? 3 : 1), 1);
  let taken = 0;
  const next = (): Float64Array => numbers.subarray(taken, (taken += count));
  return { ...plot, x: next(), lines: plot.lines.map((line) => ({ ...line, values: next(), band: line.has_band ? [next(), next()] : undefined })) };
}

/** Formats a value: in full, or briefly if it is a tick on an axis with that step. */
export type Format = (axis: "x" | "y", value: number, step?: number) => string;

export const DASHES: Record<Stroke, number[]> = { Solid: [], Dashed: [6, 5], Dotted: [1.5, 3.5], Pinned: [] };

const colours = new Map<string, string>();

/** A canvas cannot read custom properties, so this asks the document what one comes to. */
export function colour(tone: string): string {
  let known = colours.get(tone);
  if (!known) {
    const probe = document.body.appendChild(document.createElement("i"));
    probe.style.color = `var(--${tone})`;
    colours.set(tone, (known = getComputedStyle(probe).color));
    probe.remove();
  }
  return known;
}

/** The root font size, which presenting raises. */
export let rem = 16;
export let fontFamily = "sans-serif";

export function readStyles(): void {
  const root = getComputedStyle(document.documentElement);
  rem = parseFloat(root.fontSize);
  fontFamily = root.fontFamily;
  colours.clear();
}

/** How many pixels above its place a line is drawn, to show beside those that it coincides with. */
export const laneOffset = (lane: number): number => (3 * lane * rem) / 16;

/** Round steps for an axis in this unit. */
export function steps(unit: Unit): number[] {
  const decimal = (from: number, to: number): number[] =>
    Array.from({ length: to - from + 1 }, (_, index) => [1, 2, 5].map((step) => Number(`${step}e${from + index}`))).flat();
  if (unit === "Bytes" || unit === "BytesPerSecond") {
    // The last two stay round where they pass into the next unit.
    const within = [...decimal(0, 1), 100, 256, 512];
    return [0, 1, 2, 3, 4, 5, 6].flatMap((power) => within.map((step) => step * 1024 ** power));
  }
  if (unit === "Seconds") {
    const clock = [1, 2, 5, 10, 15, 30];
    const hours = [1, 2, 3, 6, 12].map((step) => step * 3600);
    return [...decimal(-6, -1), ...clock, ...clock.map((step) => step * 60), ...hours, ...decimal(0, 6).map((step) => step * 86_400)];
  }
  return decimal(-4, 20);
}

/** Moves labels of one height apart as little as it can, within `top` and `bottom`. `wanted` is in rising order. */
export function spread(wanted: number[], height: number, top: number, bottom: number): number[] {
  const placed = [...wanted];
  for (let index = 0; index < placed.length; index++) {
    placed[index] = Math.max(placed[index], index ? placed[index - 1] + height : top);
  }
  for (let index = placed.length - 1; index >= 0; index--) {
    placed[index] = Math.min(placed[index], index < placed.length - 1 ? placed[index + 1] - height : bottom);
  }
  return placed;
}

export function element(className: string, parent: Element): HTMLElement {
  return parent.appendChild(Object.assign(document.createElement("div"), { className }));
}
