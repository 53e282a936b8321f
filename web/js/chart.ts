// A chart: uPlot's canvas, with a cursor and a zoom that a group of charts shares, by pointer or by keyboard.

import uPlot from "uplot";
import { paintBands, paintFlags, paintMarks, saveImage } from "./paint";
import { colour, DASHES, fontFamily, type Format, laneOffset, type Line, type Plot, readStyles, rem, steps, withNumbers } from "./plot";
import { labelRoom, Readout } from "./readout";

type Range = [number, number];

interface Group {
  charts: Set<Chart>;
  cursor?: number;
  zoom?: Range;
}

/** A zoom shows at least this many points. */
const FEWEST_POINTS = 4;

const OUT_OF_SIGHT_MS = 250;
/** Less of a chart than this is only its margin. */
const IN_SIGHT_SHARE = 0.1;

const groups = new Map<string, Group>();
const everyChart = new Set<Chart>();

function restyle(): void {
  readStyles();
  for (const chart of everyChart) chart.rebuild();
}

matchMedia("(prefers-color-scheme: dark)").addEventListener("change", restyle);
new MutationObserver(restyle).observe(document.documentElement, { attributeFilter: ["data-theme", "data-presenting"] });

export class Chart {
  private readonly group: Group;
  private readonly resizes = new ResizeObserver(() => this.fit());
  private readonly sight = new IntersectionObserver((entries) => this.see((entries.at(-1)?.intersectionRatio ?? 1) >= IN_SIGHT_SHARE), {
    threshold: IN_SIGHT_SHARE,
  });
  private readonly listeners = new AbortController();
  private plot?: Plot;
  private canvas?: uPlot;
  private readout?: Readout;
  private playhead?: number;
  private readAt?: number;
  private shape = "";
  private inSight = true;
  private pending?: number;

  /** Charts with the same `groupName` move together; one with none is alone. */
  constructor(
    private readonly host: HTMLElement,
    private readonly groupName: string,
    private readonly format: Format,
    private readonly onPick: (x: number) => void,
    private readonly onLine: (label: string) => void,
    private readonly onZoom: (zoomed: boolean) => void,
  ) {
    if (!everyChart.size) readStyles();
    this.group = groups.get(groupName) ?? { charts: new Set() };
    if (groupName) groups.set(groupName, this.group);
    this.group.charts.add(this);
    everyChart.add(this);
    this.resizes.observe(host);
    this.sight.observe(host);
    if (this.group.zoom) onZoom(true);
    const { signal } = this.listeners;
    host.addEventListener("keydown", (event) => this.press(event), { signal });
    host.addEventListener("blur", () => this.point(undefined), { signal });
  }

  show(described: Plot, numbers: Float64Array): void {
    const before = this.plot;
    const plot = (this.plot = withNumbers(described, numbers));
    if (before && this.group.zoom && before.x.at(-1) !== plot.x.at(-1)) this.zoomTo(undefined);
    clearTimeout(this.pending);
    // The first drawing is slow, and still comes before the next paint.
    if (!this.canvas) requestAnimationFrame(() => this.canvas ?? this.draw());
    // While a slider is dragged, only what can be seen keeps up with it.
    else if (this.inSight) this.draw();
    else this.pending = window.setTimeout(() => this.draw(), OUT_OF_SIGHT_MS);
  }

  /** Labels stand at `x`, and give the values at `readAt`. */
  setPlayhead(x: number | undefined, readAt: number | undefined): void {
    [this.playhead, this.readAt] = [x, readAt];
    this.showReadout();
  }

  /** A factor below 1 zooms in, about the cursor or the playhead. */
  zoomBy(factor: number): void {
    const [first, last] = this.extent();
    const [from, to] = this.group.zoom ?? [first, last];
    const span = (to - from) * factor;
    const centre = this.group.cursor ?? this.playhead ?? (from + to) / 2;
    const start = Math.max(first, Math.min(centre - span / 2, last - span));
    this.zoomTo(span >= last - first ? undefined : [start, start + span]);
  }

  saveImage(name: string): void {
    if (this.canvas && this.plot) saveImage(this.canvas, this.plot, name);
  }

  destroy(): void {
    this.resizes.disconnect();
    this.sight.disconnect();
    clearTimeout(this.pending);
    this.listeners.abort();
    this.canvas?.destroy();
    this.canvas = this.plot = undefined;
    everyChart.delete(this);
    this.group.charts.delete(this);
    if (!this.group.charts.size) groups.delete(this.groupName);
  }

  rebuild(): void {
    const { plot, host } = this;
    this.canvas?.destroy();
    this.canvas = undefined;
    if (!plot || !host.clientWidth) return;
    const { gutter, height } = labelRoom(plot, host.clientWidth);
    host.style.minHeight = `${height}px`;
    this.shape = shape(plot);
    this.canvas = new uPlot(this.options(plot, gutter), columns(plot), host);
    this.readout = new Readout(this.canvas, plot, gutter);
    const { over } = this.canvas;
    const under = (event: MouseEvent): number =>
      this.canvas?.posToVal(event.clientX - over.getBoundingClientRect().left, "x") ?? 0;
    const lineAt = (event: Event): string | undefined => (event.target as Element).closest<HTMLElement>("[data-line]")?.dataset.line;
    over.addEventListener("pointermove", (event) => this.point(lineAt(event) === undefined ? under(event) : undefined));
    over.addEventListener("pointerleave", () => this.point(undefined));
    over.addEventListener("click", (event) => {
      const label = lineAt(event);
      if (label === undefined) this.onPick(under(event));
      else this.onLine(label);
    });
    over.addEventListener("dblclick", () => this.zoomTo(undefined));
  }

  private draw(): void {
    clearTimeout(this.pending);
    this.pending = undefined;
    if (this.canvas && this.plot && this.shape === shape(this.plot)) this.canvas.setData(columns(this.plot));
    else this.rebuild();
  }

  private see(inSight: boolean): void {
    this.inSight = inSight;
    if (inSight && this.pending !== undefined) this.draw();
  }

  private options(plot: Plot, gutter: number): uPlot.Options {
    const axis = (name: "x" | "y"): uPlot.Axis => ({
      stroke: colour("muted"),
      // uPlot scales only a whole number for dense screens.
      font: `${Math.round(0.7 * rem)}px ${fontFamily}`,
      ticks: { show: false },
      grid: { show: name === "y", stroke: colour("grid"), width: 1 },
      incrs: steps(name === "x" ? plot.x_unit : plot.unit),
      // uPlot draws in a microtask, which still runs after `destroy`, when `format` has been freed.
      values: (_canvas, ticks, _axis, _space, step) => ticks.map((tick) => (this.plot ? this.format(name, tick, step) : "")),
      ...(name === "x" ? { size: 1.5 * rem, space: 4 * rem } : { size: 3.3 * rem, space: 1.9 * rem }),
    });
    const series = plot.lines.map(({ tone, stroke, is_dim }, index): uPlot.Series => ({
      stroke: colour(tone),
      width: { Solid: 2, Dashed: 1.5, Dotted: 1.75, Pinned: 3 }[stroke] * (rem / 16),
      alpha: (stroke === "Pinned" ? 0.5 : 1) * (is_dim ? 0.25 : 1),
      dash: DASHES[stroke].map((length) => length * uPlot.pxRatio),
      points: { show: false },
      pxAlign: 0,
      paths: inLane(() => this.plot?.lines[index]),
    }));
    return {
      width: this.host.clientWidth,
      height: this.host.clientHeight,
      padding: [rem, gutter, 0, 0],
      legend: { show: false },
      cursor: { x: false, y: false, points: { show: false }, drag: { setScale: false, dist: 6 }, bind: { dblclick: () => null } },
      scales: {
        x: { time: false, range: () => this.group.zoom ?? this.extent() },
        y: { range: (_, least, most) => this.heights(least, most) },
      },
      axes: [axis("x"), axis("y")],
      series: [{}, ...series],
      hooks: {
        drawAxes: [(canvas) => this.plot && paintBands(canvas, this.plot), (canvas) => this.plot && paintFlags(canvas, this.plot)],
        // Labels move once every chart is drawn: text on a canvas makes the browser work out any changed styles first.
        draw: [(canvas) => this.plot && paintMarks(canvas, this.plot), () => queueMicrotask(() => this.showReadout())],
        setSelect: [(canvas) => this.zoomToSelection(canvas)],
      },
    };
  }

  private extent(): Range {
    const x = this.plot?.x ?? [];
    // A run starts at zero, though its first reading comes at the end of the first interval.
    const fromZero = this.plot?.x_unit === "Seconds" && x.length > 1 && x[0] <= 1.001 * (x[1] - x[0]);
    const [first, last] = [fromZero ? 0 : (x[0] ?? 0), x.at(-1) ?? 1];
    return last > first ? [first, last] : [first - 1, first + 1];
  }

  private heights(least: number | null, most: number | null): Range {
    const measured = this.plot?.marks.flatMap((marks) => marks.points.map(({ value }) => value)) ?? [];
    const top = measured.reduce((a, b) => Math.max(a, b), Math.max(most ?? 0, this.plot?.least_top ?? 0));
    const [from, to] = this.group.zoom ?? this.extent();
    const isShown = (index: number): boolean => (this.plot?.x[index] ?? from) >= from && (this.plot?.x[index] ?? to) <= to;
    const edges = this.plot?.lines.map(({ band }) => band?.[1].reduce((a, b, index) => (b > a && isShown(index) ? b : a), 0) ?? 0) ?? [];
    // There is room for a usual band before it comes, so that the axis seldom moves when it does.
    return [Math.min(0, least ?? 0), Math.max(top * 1.12, ...edges) || 1];
  }

  private fit(): void {
    const { clientWidth: width, clientHeight: height } = this.host;
    if (!this.canvas) this.rebuild();
    else if (width && (width !== this.canvas.width || height !== this.canvas.height)) this.canvas.setSize({ width, height });
  }

  private showReadout(): void {
    if (this.pending !== undefined || !this.plot?.x.length || this.canvas?.scales.x.max == null) return;
    this.readout?.show(this.plot, this.format, this.playhead, this.readAt, this.group.cursor);
  }

  private point(x: number | undefined): void {
    this.group.cursor = x;
    for (const chart of this.group.charts) chart.showReadout();
  }

  private zoomToSelection(canvas: uPlot): void {
    const { left, width } = canvas.select;
    if (!width) return;
    canvas.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
    this.zoomTo([canvas.posToVal(left, "x"), canvas.posToVal(left + width, "x")]);
  }

  private zoomTo(zoom: Range | undefined): void {
    const [first, last] = this.extent();
    if (zoom && zoom[1] - zoom[0] < (FEWEST_POINTS * (last - first)) / (this.plot?.x.length ?? 1)) return;
    this.group.zoom = zoom;
    for (const chart of this.group.charts) {
      chart.draw();
      chart.onZoom(zoom !== undefined);
    }
  }

  private press(event: KeyboardEvent): void {
    const [from, to] = this.group.zoom ?? this.extent();
    const at = this.group.cursor ?? this.playhead ?? to;
    const move = (share: number): void => this.point(Math.min(Math.max(at + share * (to - from), from), to));
    const action = new Map([
      ["ArrowLeft", () => move(-0.02)],
      ["ArrowRight", () => move(0.02)],
      ["+", () => this.zoomBy(0.5)],
      ["=", () => this.zoomBy(0.5)],
      ["-", () => this.zoomBy(2)],
      ["0", () => this.zoomTo(undefined)],
      ["Enter", () => this.onPick(at)],
    ]).get(event.key);
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  }
}

/** Draws a line in its lane, which may change without the canvas being made again. */
function inLane(line: () => Line | undefined): uPlot.Series.PathBuilder {
  const linear = uPlot.paths.linear?.();
  return (...range) => {
    const [paths, lane] = [linear?.(...range) ?? null, line()?.lane ?? 0];
    if (!(paths?.stroke instanceof Path2D) || !lane) return paths;
    const stroke = new Path2D();
    stroke.addPath(paths.stroke, { f: -laneOffset(lane) * uPlot.pxRatio });
    return { ...paths, stroke };
  };
}

/** What a canvas cannot change once it is made. */
function shape(plot: Plot): string {
  return JSON.stringify([plot.unit, plot.x_unit, plot.lines.map((line) => [line.label, line.short_label, line.tone, line.stroke, line.is_dim])]);
}

/** uPlot draws a gap for null. */
function columns(plot: Plot): uPlot.AlignedData {
  const withGaps = (values: Float64Array): (number | null)[] => Array.from(values, (value) => (Number.isFinite(value) ? value : null));
  return [plot.x, ...plot.lines.map(({ values }) => (values.includes(NaN) ? withGaps(values) : values))];
}
