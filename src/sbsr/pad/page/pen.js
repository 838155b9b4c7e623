// A canvas that takes gestures from a mouse, a stylus, a finger or the keyboard.

import { painter, ring, setPen, trace } from "./canvas.js";
import { ERASER_RADIUS, abandon, drag, lift, press } from "./drawing.js";
import { ARROWS } from "./keys.js";
import { SIDE } from "./space.js";
import { state, watch } from "./state.js";

const ERASER_END = 5; // PointerEvent.button for the back of a stylus
const KEYBOARD = { pointerId: "keyboard" };

export class Pen {
  #canvas;
  #holder = null; // The event that put the pen down, or KEYBOARD.
  #cursor = [SIDE / 2, SIDE / 2];
  #keyed = false;

  /** `paint(context)` paints the drawing. `usable()` says whether the canvas takes gestures just now. */
  constructor(canvas, paint, usable = () => true) {
    this.#canvas = canvas;
    this.repaint = painter(canvas, (context) => {
      paint(context);
      this.#paintCursor(context);
    });
    canvas.addEventListener("pointerdown", (event) => usable() && this.#press(event));
    canvas.addEventListener("pointermove", (event) => {
      if (!this.#holds(event)) return;
      const steps = event.getCoalescedEvents?.() ?? [];
      for (const step of steps.length ? steps : [event]) drag(this.#locate(step));
    });
    for (const type of ["pointerup", "pointercancel"]) {
      canvas.addEventListener(type, (event) => this.#holds(event) && lift());
    }
    // Chromium takes a quick stroke for a fling, even where nothing scrolls, and then swallows the next tap.
    canvas.addEventListener("touchmove", (event) => event.preventDefault());
    canvas.addEventListener("keydown", (event) => usable() && this.#type(event));
    canvas.addEventListener("blur", () => {
      if (this.#holds(KEYBOARD)) lift();
      this.#keyed = false;
      this.repaint();
    });
    watch(({ gesture }) => [gesture], this.repaint);
  }

  #holds({ pointerId }) {
    return Boolean(state.gesture) && this.#holder?.pointerId === pointerId;
  }

  #press(event) {
    if (![0, ERASER_END].includes(event.button)) return;
    if (this.#holds(KEYBOARD)) lift();
    // A touch that came before the stylus was the palm.
    else if (event.pointerType === "pen" && this.#holder?.pointerType === "touch") abandon();
    if (state.gesture) return;
    this.#canvas.setPointerCapture(event.pointerId);
    this.#holder = event;
    this.#keyed = false;
    press(this.#locate(event), event.button === ERASER_END);
  }

  #locate({ clientX, clientY }) {
    const { left, top, width } = this.#canvas.getBoundingClientRect();
    return [clientX - left, clientY - top].map((value) => Math.round((10 * SIDE * value) / width) / 10);
  }

  /** Arrows only aim. Lines run straight from corner to corner, since the arrows' own path is a staircase. */
  #type(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || (state.gesture && !this.#holds(KEYBOARD))) return;
    if (event.key in ARROWS) {
      const step = event.shiftKey ? 10 : 50; // 50 is the pitch of the dots on the canvas.
      this.#cursor = this.#cursor.map((at, axis) => Math.max(0, Math.min(SIDE, at + step * ARROWS[event.key][axis])));
    } else if (event.key !== " " && event.key !== "Enter") return;
    else if (state.gesture) {
      const ends = event.key === "Enter" || String(state.gesture.at) === String(this.#cursor);
      drag(this.#cursor);
      if (ends) lift();
    } else {
      this.#holder = KEYBOARD;
      press(this.#cursor, false);
    }
    event.preventDefault();
    this.#keyed = true;
    this.repaint();
  }

  #paintCursor(context) {
    const { gesture } = state;
    setPen(context, "muted", 2);
    if (gesture?.erasing) ring(context, gesture.at, ERASER_RADIUS);
    if (!this.#keyed) return;
    setPen(context, "accent", 4);
    if (gesture) trace(context, [gesture.at, this.#cursor]);
    ring(context, this.#cursor, 12, Boolean(gesture));
  }
}
