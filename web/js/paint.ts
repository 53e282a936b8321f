// What is painted on a chart's canvas besides its lines, and the picture that a chart is saved as.

import uPlot from "uplot";
import { saveBlob } from "./files";
import { colour, fontFamily, type Plot, rem, spread } from "./plot";

/** Above this many points a measurement reads as a curve, and its marks shrink. */
const FEW_MARKS = 24;

const font = (size: number, weight = 500): string => `${weight} ${size * rem * uPlot.pxRatio}px ${fontFamily}`;

/** Events, as upright lines. A label that would run into the one before is left out. */
export function paintFlags(canvas: uPlot, plot: Plot): void {
  const { ctx, bbox } = canvas;
  const pixel = uPlot.pxRatio;
  let freeFrom = -Infinity;
  ctx.save();
  Object.assign(ctx, { font: font(0.7), textAlign: "left", textBaseline: "bottom", lineWidth: pixel });
  ctx.setLineDash([2 * pixel, 3 * pixel]);
  for (const flag of plot.flags.toSorted((a, b) => a.x - b.x)) {
    const x = Math.round(canvas.valToPos(flag.x, "x", true)) + 0.5;
    if (x < bbox.left || x > bbox.left + bbox.width + 1) continue;
    ctx.strokeStyle = ctx.fillStyle = colour(flag.tone);
    ctx.stroke(new Path2D(`M${x} ${bbox.top}v${bbox.height}`));
    const width = ctx.measureText(flag.label).width;
    const from = Math.max(0, Math.min(x - 2 * pixel, bbox.left + bbox.width - width));
    if (flag.label && from > freeFrom) {
      ctx.fillText(flag.label, from, bbox.top - 2 * pixel, ctx.canvas.width - from);
      freeFrom = from + width + 8 * pixel;
    }
  }
  ctx.restore();
}

/** Each error band, as a tint behind its line. */
export function paintBands(canvas: uPlot, plot: Plot): void {
  const { ctx, bbox } = canvas;
  ctx.save();
  ctx.clip(new Path2D(`M${bbox.left} ${bbox.top}h${bbox.width}v${bbox.height}h${-bbox.width}z`));
  ctx.globalAlpha = 0.16;
  for (const { band, tone } of plot.lines) {
    if (!band) continue;
    const trace = (edge: Float64Array, index: number): void =>
      ctx.lineTo(canvas.valToPos(plot.x[index], "x", true), canvas.valToPos(edge[index], "y", true));
    ctx.beginPath();
    for (let index = 0; index < plot.x.length; index++) trace(band[0], index);
    for (let index = plot.x.length - 1; index >= 0; index--) trace(band[1], index);
    ctx.fillStyle = colour(tone);
    ctx.fill();
  }
  ctx.restore();
}

/** Measurements are hollow diamonds and never lines. A mean over a span has a bracket as wide as the span. */
export function paintMarks(canvas: uPlot, plot: Plot): void {
  const { ctx, bbox } = canvas;
  const pixel = uPlot.pxRatio;
  ctx.save();
  ctx.clip(new Path2D(`M${bbox.left - 6 * pixel} 0h${bbox.width + 12 * pixel}V${ctx.canvas.height}H${bbox.left - 6 * pixel}z`));
  ctx.setLineDash([]);
  ctx.fillStyle = colour("surface");
  for (const marks of plot.marks) {
    const few = marks.points.length <= FEW_MARKS;
    const size = (few ? 5.5 : 2.5) * pixel;
    ctx.strokeStyle = colour(marks.tone);
    for (const { from, to, value } of marks.points) {
      const [left, right] = [from, to].map((x) => canvas.valToPos(x, "x", true));
      const y = canvas.valToPos(value, "y", true);
      ctx.lineWidth = pixel;
      if (few && right - left > 4 * size) {
        ctx.stroke(new Path2D(`M${left} ${y - size}v${2 * size}M${left} ${y}H${right}M${right} ${y - size}v${2 * size}`));
      }
      const diamond = new Path2D(`M${(left + right) / 2} ${y - size}l${size} ${size}l${-size} ${size}l${-size} ${-size}z`);
      ctx.lineWidth = (few ? 1.75 : 1) * pixel;
      ctx.fill(diamond);
      ctx.stroke(diamond);
    }
  }
  ctx.restore();
}

/** Saves the chart as a PNG that stands alone: with its title, the names of its lines and where it is from. */
export function saveImage(canvas: uPlot, plot: Plot, name: string): void {
  const source = canvas.ctx.canvas;
  const unit = rem * uPlot.pxRatio;
  const picture = document.createElement("canvas");
  const ctx = picture.getContext("2d");
  if (!ctx) return;
  const [left, top] = [unit, 2.5 * unit];
  const labelsLeft = left + canvas.bbox.left + canvas.bbox.width + 0.5 * unit;
  ctx.font = font(0.75);
  const widest = Math.max(4 * unit, ...plot.lines.map((line) => ctx.measureText(line.label).width));
  picture.width = labelsLeft + Math.min(widest, 20 * unit) + unit;
  picture.height = top + source.height + 2 * unit;
  ctx.fillStyle = colour("surface");
  ctx.fillRect(0, 0, picture.width, picture.height);
  ctx.drawImage(source, left, top);

  const write = (text: string, tone: string, style: string, x: number, y: number): void => {
    Object.assign(ctx, { fillStyle: colour(tone), font: style, textBaseline: "middle" });
    ctx.fillText(text, x, y, picture.width - x - unit / 2);
  };
  write(plot.title, "ink", font(0.95, 600), left, 1.4 * unit);
  const key = plot.marks.length ? "Lines are modelled by pghorizon; diamonds are measured." : "Modelled by pghorizon.";
  const bands = plot.lines.some((line) => line.band) ? " A band covers 80% of runs." : "";
  write(key + bands, "muted", font(0.7), left, picture.height - unit);
  const last = canvas.valToIdx(canvas.scales.x.max ?? 0);
  const ends = plot.lines
    .map((line) => ({ line, y: canvas.valToPos(line.values.slice(0, last + 1).findLast(Number.isFinite) ?? 0, "y", true) }))
    .sort((a, b) => a.y - b.y);
  const tops = spread(ends.map(({ y }) => y), unit, 0, source.height);
  ends.forEach(({ line }, order) => write(line.label, line.tone, font(0.75), labelsLeft, top + tops[order]));
  picture.toBlob((blob) => blob && saveBlob(name, blob));
}
