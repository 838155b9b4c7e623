// Turning and zooming a 3D view by dragging, pinching, the wheel or the keyboard.

import { ARROWS } from "./keys.js";

const PIXELS_PER_RADIAN = 100;
const KEY_RADIANS = 0.15;
export const ZOOM_STEP = 1.25;

export const prefersStillness = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

/** Calls `turn(across, down)` with radians and, if it is given, `zoom(factor)`. */
export function steer(canvas, turn, zoom) {
  const pointers = new Map();
  canvas.addEventListener("pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, [event.clientX, event.clientY]);
  });
  for (const type of ["pointerup", "pointercancel"]) {
    canvas.addEventListener(type, ({ pointerId }) => pointers.delete(pointerId));
  }
  canvas.addEventListener("pointermove", ({ pointerId, clientX, clientY }) => {
    const last = pointers.get(pointerId);
    if (!last) return;
    const [, other] = [...pointers].find(([id]) => id !== pointerId) ?? [];
    const gap = (x, y) => Math.max(1, Math.hypot(x - other[0], y - other[1]));
    if (other) zoom?.(gap(clientX, clientY) / gap(...last));
    else turn((clientX - last[0]) / PIXELS_PER_RADIAN, (clientY - last[1]) / PIXELS_PER_RADIAN);
    pointers.set(pointerId, [clientX, clientY]);
  });
  canvas.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const steps = { "+": 1, "=": 1, "-": -1 }[event.key];
    if (event.key in ARROWS) turn(...ARROWS[event.key].map((sign) => sign * KEY_RADIANS));
    else if (steps && zoom) zoom(ZOOM_STEP ** steps);
    else return;
    event.preventDefault();
  });
  if (!zoom) return;
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    zoom(ZOOM_STEP ** (-event.deltaY / 120));
  });
}
