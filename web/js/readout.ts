// The playhead, the cursor and the label of each line. These are elements over the canvas, so playing redraws nothing.

import type uPlot from "uplot";
import { element, type Format, type Plot, rem, spread } from "./plot";

interface Tag {
  dot: HTMLElement;
  label: HTMLElement;
  figure: HTMLElement;
}

/** Up to this many labels have their figure beneath their name; more have it beside. */
const FEW_LABELS = 6;
/** A chart grows to fit this many. */
const MOST_LABELS = 24;

const isCompact = (plot: Plot): boolean => plot.lines.length > FEW_LABELS;
const labelHeight = (plot: Plot): number => (isCompact(plot) ? 0.95 : 1.8) * rem;

/** The width to the right of the lines, and the height of the whole chart, that the labels need. */
export function labelRoom(plot: Plot): { gutter: number; height: number } {
  const height = Math.min(plot.lines.length, MOST_LABELS) * labelHeight(plot) + 1.5 * rem;
  return { gutter: (isCompact(plot) ? 10 : 6) * rem, height };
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
      label.classList.toggle("compact", isCompact(plot));
      label.dataset.line = label.title = element("chart-name", label).textContent = line.label;
      return { dot, label, figure: element("chart-figure", label) };
    });
  }

  /** Lines end at the playhead, and are labelled there unless a cursor asks about another place. */
  show(plot: Plot, format: Format, playhead: number | undefined, cursor: number | undefined): void {
    const { min = 0, max = 0 } = this.canvas.scales.x;
    const { width, height } = this.canvas.bbox;
    const inView = (x: number): number => Math.min(Math.max(x, min), max);
    const left = (x: number): number => this.canvas.valToPos(inView(x), "x");
    const at = inView(cursor ?? playhead ?? max);
    const index = this.canvas.valToIdx(at);

    this.future.hidden = playhead === undefined || playhead >= max;
    this.future.style.left = `${left(playhead ?? max)}px`;
    this.cursor.hidden = cursor === undefined;
    if (cursor !== undefined) {
      this.cursor.style.left = `${left(at)}px`;
      this.when.textContent = format("x", plot.x[index]);
    }

    const shown = plot.lines
      .map((line, order) => ({ tag: this.tags[order], value: line.values[index] }))
      .filter(({ tag, value }) => !(tag.dot.hidden = tag.label.hidden = !Number.isFinite(value)))
      .map((line) => ({ ...line, top: this.canvas.valToPos(line.value, "y") }))
      .sort((a, b) => a.top - b.top);
    const room = height / devicePixelRatio;
    const tall = Math.min(labelHeight(plot), (room + rem) / shown.length);
    const tops = spread(shown.map(({ top }) => top), tall, tall / 2 - 0.75 * rem, room + 0.25 * rem - tall / 2);
    shown.forEach(({ tag, value, top }, order) => {
      tag.dot.style.translate = `${left(at)}px ${top}px`;
      tag.label.style.translate = `${left(at)}px ${tops[order]}px`;
      tag.label.style.maxWidth = `${width / devicePixelRatio - left(at) + this.gutter - 0.4 * rem}px`;
      const figure = format("y", value);
      if (tag.figure.textContent !== figure) tag.figure.textContent = figure;
    });
  }
}
