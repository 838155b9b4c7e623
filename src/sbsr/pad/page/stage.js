// The 3D board's two pictures, and drawing on its planes. Space is in metres: x right, y up, z towards the user.

import { Pen, SIDE, colour, trace } from "./pen.js";

const MIN_REACH = 0.4;
// For each view: the axis that runs across the screen and its sign, and the axis that runs into it.
const PLANES = { front: { across: 0, sign: 1, depth: 2 }, side: { across: 2, sign: -1, depth: 0 } };

export class Stage {
  strokes = [];
  /** Strokes that were drawn here, and that the server has not yet sent back. */
  unconfirmed = [];
  cursor = null;
  view = "front";
  mode = "lines";
  drawing = false;
  picture = null;
  /** Weights of x/z, y/z, 1/z and 1 that give a point's column and row, in heights of the picture. */
  lens = null;
  /** Where each plane lies along its depth axis, from -1 to 1. */
  depths = { front: 0, side: 0 };
  #centre = [0, 0, 0];
  #reach = MIN_REACH;
  #live = null;
  #pen;
  #inset;

  constructor(canvas, inset, onStroke) {
    this.#inset = inset;
    this.#pen = new Pen(canvas, {
      down: (point) => {
        this.#live = this.#throughCamera() ? null : [this.#place(point)];
        this.repaint();
      },
      move: (point) => {
        this.#live?.push(this.#place(point));
        this.repaint();
      },
      up: () => {
        const stroke = this.#live;
        this.#live = null;
        if (stroke?.length > 1) onStroke(stroke);
        this.repaint();
      },
      paint: (context) => this.#paint(context),
    });
  }

  repaint() {
    this.#pen.repaint();
  }

  /** Move the stage if the drawing or the hand has left it. */
  follow() {
    const points = [...this.strokes.flat(), ...(this.cursor ? [this.cursor] : [])];
    const outside = (point) => point.some((at, axis) => Math.abs(at - this.#centre[axis]) > 1.001 * this.#reach);
    if (!points.some(outside)) return;
    const bound = (pick) => points.reduce((best, point) => best.map((at, axis) => pick(at, point[axis])));
    const [low, high] = [bound(Math.min), bound(Math.max)];
    this.#centre = low.map((at, axis) => (at + high[axis]) / 2);
    this.#reach = Math.max(MIN_REACH, ...low.map((at, axis) => 0.65 * (high[axis] - at)));
  }

  #throughCamera() {
    return this.picture && this.lens && this.view === "front";
  }

  #place(point) {
    const { across, sign, depth } = PLANES[this.view];
    const [u, v] = point.map((at) => Math.max(-1, Math.min(1, (2 * at) / SIDE - 1)));
    const offsets = { [across]: sign * u, 1: -v, [depth]: this.depths[this.view] };
    return this.#centre.map((at, axis) => at + this.#reach * offsets[axis]);
  }

  #flat(view) {
    const { across, sign } = PLANES[view];
    const scale = (point, axis, direction) =>
      (SIDE / 2) * (1 + (direction * (point[axis] - this.#centre[axis])) / this.#reach);
    return (point) => [scale(point, across, sign), scale(point, 1, -1)];
  }

  #paint(context) {
    if (this.#throughCamera()) {
      const width = (SIDE * this.picture.width) / this.picture.height;
      context.globalAlpha = 0.6;
      context.drawImage(this.picture, (SIDE - width) / 2, 0, width, SIDE);
      context.globalAlpha = 1;
      const project = ([x, y, z]) => {
        const [column, row] = this.lens.map(([a, b, c, d]) => SIDE * ((a * x + b * y + c) / z + d));
        return [column + (SIDE - width) / 2, row];
      };
      this.#paintInk(context, project, 7);
    } else this.#paintInk(context, this.#flat(this.view), 6);

    // The inset shows the other view, in which the plane being drawn on is a line.
    const other = this.view === "front" ? "side" : "front";
    const inset = this.#inset.getContext("2d");
    const scale = this.#inset.width / SIDE;
    inset.setTransform(scale, 0, 0, scale, 0, 0);
    inset.clearRect(0, 0, SIDE, SIDE);
    inset.lineCap = inset.lineJoin = "round";
    this.#paintInk(inset, this.#flat(other), 14);
    const x = (SIDE / 2) * (1 + PLANES[other].sign * this.depths[this.view]);
    inset.strokeStyle = colour("accent");
    inset.lineWidth = 10;
    inset.setLineDash([20, 35]);
    trace(inset, [
      [x, 0],
      [x, SIDE],
    ]);
    inset.setLineDash([]);
  }

  #paintInk(context, project, width) {
    context.strokeStyle = colour("ink");
    context.lineWidth = this.mode === "lines" ? width : 1.4 * width;
    for (const stroke of [...this.strokes, ...this.unconfirmed, ...(this.#live ? [this.#live] : [])]) {
      const points = stroke.map(project);
      if (this.mode === "lines") trace(context, points);
      else for (const point of points) trace(context, [point]);
    }
    if (!this.cursor) return;
    context.strokeStyle = context.fillStyle = colour("accent");
    context.lineWidth = width;
    context.beginPath();
    context.arc(...project(this.cursor), 2.5 * width, 0, 2 * Math.PI);
    if (this.drawing) context.fill();
    context.stroke();
  }
}
