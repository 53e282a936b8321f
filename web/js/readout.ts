// The playhead, the cursor and the label of each line. These are elements over the canvas, so playing redraws nothing.

import type uPlot from "uplot";
import { element, type Format, laneOffset, type Plot, rem, spread } from "./plot";

interface Tag {
  dot: HTMLElement;
  label: HTMLElement;
  figure: HTMLElement;
  /** The value at the cursor. */
  chip: HTMLElement;
}

/** Up to this many labels have their value beneath their name; more have it beside. */
const FEW_LABELS = 6;
/** The width of a label's average letter, in rem. */
const LETTER = 0.4;

const isCompact = (plot: Plot): boolean => plot.lines.length > FEW_LABELS;
const labelHeight = (plot: Plot): number => (isCompact(plot) ? 0.95 : 1.8) * rem;

/** The width to the right of the lines, and the height of the whole chart, that the labels need. */
export function labelRoom(plot: Plot, width: number): { gutter: number; height: number } {
  const letters = Math.max(0, ...plot.lines.map((line) => line.short_label.length));
  const wanted = Math.max(6, LETTER * letters + (isCompact(plot) ? 5.75 : 1)) * rem;
  return { gutter: Math.min(wanted, 0.48 * width), height: plot.lines.length * labelHeight(plot) + 1.5 * rem };
}

export class Readout {
  private readonly future: HTMLElement;
  private readonly cursor: HTMLElement;
  private readonly when: HTMLElement;
  private readonly tags: Tag[];

  constructor(
    private readonly canvas: uPlot,
    plot: Plot,
    private readonly gutter: number,
  ) {
    this.future = element("chart-future", canvas.over);
    this.cursor = element("chart-cursor", canvas.over);
    this.when = element("chart-when", this.cursor);
    this.tags = plot.lines.map((line) => {
      const dot = element(`chart-dot tone-${line.tone}`, canvas.over);
      const label = element(`chart-label tone-${line.tone}`, canvas.over);
      const chip = element(`chart-chip tone-${line.tone}`, this.cursor);
      label.classList.toggle("compact", isCompact(plot));
      for (const part of [dot, label]) part.classList.toggle("dim", line.is_dim);
      label.dataset.line = label.title = chip.dataset.of = line.label;
      element("chart-name", label).textContent = line.short_label;
      return { dot, label, chip, figure: element("chart-figure", label) };
    });
  }

  /** Lines end at the playhead, and are labelled there with their values at `readAt`. A cursor has values of its own. */
  show(plot: Plot, format: Format, playhead: number | undefined, readAt: number | undefined, cursor: number | undefined): void {
    const { min = 0, max = 0 } = this.canvas.scales.x;
    const width = this.canvas.bbox.width / devicePixelRatio;
    const inView = (x: number): number => Math.min(Math.max(x, min), max);
    const left = this.canvas.valToPos(inView(playhead ?? max), "x");

    this.future.hidden = playhead === undefined || playhead >= max;
    this.future.style.left = `${left}px`;
    for (const { dot, label } of this.tags) dot.hidden = label.hidden = true;
    for (const { tag, value, top, spreadTop } of this.place(plot, inView(readAt ?? playhead ?? max), labelHeight(plot))) {
      tag.dot.hidden = tag.label.hidden = false;
      tag.dot.style.translate = `${left}px ${top}px`;
      tag.label.style.translate = `${left}px ${spreadTop}px`;
      tag.label.style.maxWidth = `${width - left + this.gutter - 0.4 * rem}px`;
      const figure = format("y", value);
      if (tag.figure.textContent !== figure) tag.figure.textContent = figure;
    }

    this.cursor.hidden = cursor === undefined;
    if (cursor === undefined) return;
    const cursorLeft = this.canvas.valToPos(inView(cursor), "x");
    this.cursor.style.left = `${cursorLeft}px`;
    this.cursor.classList.toggle("near-start", cursorLeft < 5 * rem);
    this.when.textContent = format("x", plot.x[this.canvas.valToIdx(inView(cursor))]);
    for (const { chip } of this.tags) chip.hidden = true;
    for (const { tag, value, spreadTop } of this.place(plot, inView(cursor), rem)) {
      Object.assign(tag.chip, { hidden: false, textContent: format("y", value) });
      tag.chip.style.top = `${spreadTop}px`;
    }
  }

  /** Each line that has a value at `x`, with its height and one at which a label of `height` overlaps no other. */
  private place(plot: Plot, x: number, height: number): { tag: Tag; value: number; top: number; spreadTop: number }[] {
    const index = this.canvas.valToIdx(x);
    const shown = plot.lines
      .map(({ values, lane }, order) => ({ tag: this.tags[order], value: values[index], lane }))
      .filter(({ value }) => Number.isFinite(value))
      .map(({ tag, value, lane }) => ({ tag, value, top: this.canvas.valToPos(value, "y") - laneOffset(lane) }))
      .sort((a, b) => a.top - b.top);
    const room = this.canvas.bbox.height / devicePixelRatio;
    const tall = Math.min(height, (room + 0.75 * rem) / shown.length);
    const tops = spread(shown.map(({ top }) => top), tall, tall / 2 - 0.75 * rem, room - tall / 2);
    return shown.map((line, order) => ({ ...line, spreadTop: tops[order] }));
  }
}
