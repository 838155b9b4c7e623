// A canvas that takes strokes from a mouse, a pen, a finger or the arrow keys.
// Points are [x, y] on a square of side SIDE, with y down.

export const SIDE = 1000;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const ERASER_END = 5; // PointerEvent.button for the back of a pen

export const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

export function trace(context, stroke) {
  context.beginPath();
  context.moveTo(...stroke[0]);
  for (const point of stroke) context.lineTo(...point);
  context.lineTo(stroke.at(-1)[0] + 0.01, stroke.at(-1)[1]); // A path of no length would show nothing.
  context.stroke();
}

export class Pen {
  #canvas;
  #handlers;
  #holder = null; // The pointer that is down, or "keys".
  #cursor = [SIDE / 2, SIDE / 2];
  #keyed = false;
  #held = new Set();
  #frame = 0;

  /** Handlers: down(point, erasing), move(point), up(), and paint(context). */
  constructor(canvas, handlers) {
    this.#canvas = canvas;
    this.#handlers = handlers;
    canvas.addEventListener("pointerdown", (event) => {
      if (this.#holder === "keys") this.lift();
      if (this.#holder !== null || ![0, ERASER_END].includes(event.button)) return;
      canvas.setPointerCapture(event.pointerId);
      this.#holder = event.pointerId;
      this.#keyed = false;
      handlers.down(this.#locate(event), event.button === ERASER_END);
    });
    canvas.addEventListener("pointermove", (event) => {
      if (event.pointerId !== this.#holder) return;
      const steps = event.getCoalescedEvents?.() ?? [];
      for (const step of steps.length ? steps : [event]) handlers.move(this.#locate(step));
    });
    for (const type of ["pointerup", "pointercancel"]) {
      canvas.addEventListener(type, (event) => event.pointerId === this.#holder && this.lift());
    }
    canvas.addEventListener("keydown", (event) => this.#press(event));
    canvas.addEventListener("keyup", (event) => this.#held.delete(event.key));
    canvas.addEventListener("blur", () => {
      this.#held.clear();
      if (this.#holder === "keys") this.lift();
      this.#keyed = false;
      this.repaint();
    });
    new ResizeObserver(() => this.repaint()).observe(canvas);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.repaint());
  }

  /** End the stroke in progress, if there is one. */
  lift() {
    if (this.#holder === null) return;
    this.#holder = null;
    this.#handlers.up();
  }

  repaint() {
    this.#frame ||= requestAnimationFrame(() => {
      this.#frame = 0;
      const pixels = Math.round(this.#canvas.clientWidth * devicePixelRatio);
      if (!pixels) return;
      if (this.#canvas.width !== pixels) this.#canvas.width = this.#canvas.height = pixels;
      const context = this.#canvas.getContext("2d");
      context.setTransform(pixels / SIDE, 0, 0, pixels / SIDE, 0, 0);
      context.clearRect(0, 0, SIDE, SIDE);
      context.lineCap = context.lineJoin = "round";
      this.#handlers.paint(context);
      if (!this.#keyed) return;
      context.strokeStyle = context.fillStyle = colour("accent");
      context.lineWidth = 4;
      context.beginPath();
      context.arc(...this.#cursor, 12, 0, 2 * Math.PI);
      if (this.#holder === "keys") context.fill();
      context.stroke();
    });
  }

  #locate({ clientX, clientY }) {
    const { left, top, width } = this.#canvas.getBoundingClientRect();
    return [clientX - left, clientY - top].map((value) => Math.round((10 * SIDE * value) / width) / 10);
  }

  #press(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || ![null, "keys"].includes(this.#holder)) return;
    if (event.key in ARROWS) {
      // Two arrows held together move along a diagonal.
      this.#held.add(event.key);
      const step = event.shiftKey ? 5 : 25;
      for (const key of this.#held) {
        this.#cursor = this.#cursor.map((at, axis) => Math.max(0, Math.min(SIDE, at + step * ARROWS[key][axis])));
      }
      if (this.#holder === "keys") this.#handlers.move(this.#cursor);
    } else if (event.key === " " || event.key === "Enter") {
      if (this.#holder === "keys") this.lift();
      else {
        this.#holder = "keys";
        this.#handlers.down(this.#cursor, false);
      }
    } else return;
    event.preventDefault();
    this.#keyed = true;
    this.repaint();
  }
}
