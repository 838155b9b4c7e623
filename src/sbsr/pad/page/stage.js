// The board's large picture: the drawing as seen face on to the current plane, or over the camera's picture.

import { ring, setPen, trace } from "./canvas.js";
import { $ } from "./dom.js";
import { Pen } from "./pen.js";
import { PLANES, SIDE, inFrame, toCanvas } from "./space.js";
import { state, watch } from "./state.js";

const ON_PLANE = 0.01; // Half a step of the depth slider.

export const allStrokes = ({ board, tracking }) => [...board.now.strokes, ...(tracking?.trail ?? [])];

/** Paint the camera's picture, and return the projection of space onto it. */
function paintCamera(context, picture, lens) {
  const width = (SIDE * picture.width) / picture.height;
  context.globalAlpha = 0.6;
  context.drawImage(picture, (SIDE - width) / 2, 0, width, SIDE);
  return ([x, y, z]) => {
    const [column, row] = lens.map(([a, b, c, d]) => SIDE * ((a * x + b * y + c) / z + d));
    return [column + (SIDE - width) / 2, row];
  };
}

function paint(context) {
  const { plane, depths, dotted, source, tracking, cameraPicture } = state;
  const { frame } = state.board.now;
  const project =
    cameraPicture && tracking?.lens && plane === "front"
      ? paintCamera(context, cameraPicture, tracking.lens)
      : (point) => toCanvas(point, plane, frame);
  const off = (point) => Math.abs(inFrame(point, frame)[PLANES[plane].depth] - depths[plane]) > ON_PLANE;
  for (const stroke of allStrokes(state)) {
    setPen(context, "ink", dotted ? 9 : 7, source === "planes" && stroke.some(off) ? 0.3 : 1);
    trace(context, stroke.map(project), dotted);
  }
  setPen(context, "accent", 7);
  if (tracking?.cursor) ring(context, project(tracking.cursor), 16, tracking.drawing);
}

export function startStage() {
  const pen = new Pen($("stage"), paint, () => state.source === "planes");
  watch((s) => [s.board, s.plane, s.depths, s.dotted, s.source, s.tracking, s.cameraPicture], pen.repaint);
}
