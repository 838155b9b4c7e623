// The 2D drawing: strokes, an eraser and their history.

import { Pen, colour, trace } from "./pen.js";

const ERASER_RADIUS = 28;
const LONGEST_STEP = 12; // Shorter than the eraser is wide, so that it cannot slip between two points.

const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

/** Points from just after `from` up to `to`. */
function steps(from, to) {
  const count = Math.ceil(distance(from, to) / LONGEST_STEP);
  const along = (share) => from.map((at, axis) => Math.round(10 * (at + (to[axis] - at) * share)) / 10);
  return Array.from({ length: count }, (_, i) => along((i + 1) / count));
}

/** What is left of a stroke when the eraser has been at `centre`. */
function cut(stroke, centre) {
  const pieces = [[]];
  for (const point of stroke) {
    if (distance(point, centre) > ERASER_RADIUS) pieces.at(-1).push(point);
    else pieces.push([]);
  }
  return pieces.length === 1 ? [stroke] : pieces.filter((piece) => piece.length > 1);
}

export class Paper {
  strokes = [];
  erasing = false;
  past = [];
  future = [];
  #pen;
  #onChange;
  #gesture = null;

  /** `onChange(finished)` is called as the strokes change. */
  constructor(canvas, onChange) {
    this.#onChange = onChange;
    this.#pen = new Pen(canvas, {
      down: (point, erasing) => {
        this.#gesture = { before: this.strokes, last: point, erasing: erasing || this.erasing };
        if (this.#gesture.erasing) this.#erase([point]);
        else this.strokes = [...this.strokes, [point]];
        this.#changed(false);
      },
      move: (point) => {
        if (distance(this.#gesture.last, point) < 2) return;
        const points = steps(this.#gesture.last, point);
        this.#gesture.last = point;
        if (this.#gesture.erasing) this.#erase(points);
        else this.strokes.at(-1).push(...points);
        this.#changed(false);
      },
      up: () => {
        this.#remember(this.#gesture.before);
        this.#gesture = null;
        this.#changed(true);
      },
      paint: (context) => this.#paint(context),
    });
  }

  undo() {
    this.#travel(this.past, this.future);
  }

  redo() {
    this.#travel(this.future, this.past);
  }

  clear() {
    this.#pen.lift();
    const before = this.strokes;
    if (before.length) this.strokes = [];
    this.#remember(before);
    this.#changed(true);
  }

  #travel(from, to) {
    this.#pen.lift();
    if (!from.length) return;
    to.push(this.strokes);
    this.strokes = from.pop();
    this.#changed(true);
  }

  #remember(before) {
    if (before === this.strokes) return;
    this.past.push(before);
    this.future.length = 0;
  }

  #erase(points) {
    for (const centre of points) {
      const left = this.strokes.flatMap((stroke) => cut(stroke, centre));
      const touched = left.length !== this.strokes.length || left.some((stroke, i) => stroke !== this.strokes[i]);
      if (touched) this.strokes = left;
    }
  }

  #changed(finished) {
    this.#pen.repaint();
    this.#onChange(finished);
  }

  #paint(context) {
    context.strokeStyle = colour("ink");
    context.lineWidth = 6;
    for (const stroke of this.strokes) trace(context, stroke);
    if (!this.#gesture?.erasing) return;
    context.strokeStyle = colour("muted");
    context.lineWidth = 2;
    context.beginPath();
    context.arc(...this.#gesture.last, ERASER_RADIUS, 0, 2 * Math.PI);
    context.stroke();
  }
}
