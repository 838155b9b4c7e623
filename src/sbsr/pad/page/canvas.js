// Painting on a square canvas of side SIDE, whatever its size on the screen.

import { SIDE } from "./space.js";

export const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

/** Returns a function that has `paint(context)` called in the next frame. */
export function painter(canvas, paint) {
  let frame = 0;
  const repaint = () => {
    frame ||= requestAnimationFrame(() => {
      frame = 0;
      const pixels = Math.round(canvas.clientWidth * devicePixelRatio);
      if (!pixels) return;
      if (canvas.width !== pixels || canvas.height !== pixels) canvas.width = canvas.height = pixels;
      const context = canvas.getContext("2d");
      context.setTransform(pixels / SIDE, 0, 0, pixels / SIDE, 0, 0);
      context.clearRect(0, 0, SIDE, SIDE);
      context.lineCap = context.lineJoin = "round";
      paint(context);
    });
  };
  new ResizeObserver(repaint).observe(canvas);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", repaint);
  return repaint;
}

export function setPen(context, name, width, opacity = 1) {
  context.strokeStyle = context.fillStyle = colour(name);
  context.lineWidth = width;
  context.globalAlpha = opacity;
}

/** Stroke a polyline, or only its points. */
export function trace(context, points, dotted = false) {
  context.beginPath();
  points.forEach(([x, y], i) => {
    if (i && !dotted) return context.lineTo(x, y);
    context.moveTo(x, y);
    context.lineTo(x + 0.01, y); // A path of no length would show nothing.
  });
  context.stroke();
}

export function ring(context, centre, radius, filled = false) {
  context.beginPath();
  context.arc(...centre, radius, 0, 2 * Math.PI);
  if (filled) context.fill();
  context.stroke();
}
