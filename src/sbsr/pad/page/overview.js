// The board's 3D view: the drawing above its shadow, and the current plane. It sways after a change, to show depth.

import { painter, ring, setPen, trace } from "./canvas.js";
import { $ } from "./dom.js";
import { SIDE, inFrame, onPlane } from "./space.js";
import { allStrokes } from "./stage.js";
import { state, watch } from "./state.js";
import { prefersStillness, steer } from "./turning.js";

const SWAY_MS = 4000;
const SWAY_RADIANS = 0.4;
const SCALE = SIDE / 2 / 1.55; // From the usual angles, the cube's corners just stay in sight.
const SQUARE = [
  [-1, -1],
  [1, -1],
  [1, 1],
  [-1, 1],
  [-1, -1],
];

let [azimuth, elevation, swayStart] = [0.6, 0.4, -Infinity];

function projection(turn) {
  const [cosA, sinA, cosE, sinE] = [Math.cos(turn), Math.sin(turn), Math.cos(elevation), Math.sin(elevation)];
  return ([x, y, z]) => [
    SIDE / 2 + SCALE * (x * cosA - z * sinA),
    SIDE / 2 - SCALE * (y * cosE - (x * sinA + z * cosA) * sinE),
  ];
}

function paint(context) {
  const phase = Math.min(1, (performance.now() - swayStart) / SWAY_MS);
  if (phase < 1) repaint();
  const project = projection(azimuth + SWAY_RADIANS * Math.sin(2 * Math.PI * phase) * Math.sin(Math.PI * phase));
  const { plane, depths, dotted, source, tracking, board } = state;
  const strokes = allStrokes(state).map((stroke) => stroke.map((point) => inFrame(point, board.now.frame)));

  setPen(context, "muted", 3, 0.35);
  for (const at of [-1, -0.5, 0, 0.5, 1]) {
    trace(context, [project([at, -1, -1]), project([at, -1, 1])]);
    trace(context, [project([-1, -1, at]), project([1, -1, at])]);
  }
  setPen(context, "muted", 10, 0.3);
  for (const stroke of strokes)
    trace(
      context,
      stroke.map(([x, , z]) => project([x, -1, z])),
    );
  setPen(context, "muted", 0);
  context.font = "500 52px system-ui, sans-serif";
  context.textAlign = "center";
  context.fillText("Front", ...project([0, -1.1, 1.25]));

  if (source === "planes") {
    setPen(context, "accent", 5, 0.8);
    trace(
      context,
      SQUARE.map(([u, v]) => project(onPlane(plane, u, v, depths[plane]))),
    );
    context.globalAlpha = 0.1;
    context.fill();
  }
  setPen(context, "ink", dotted ? 14 : 11);
  for (const stroke of strokes) trace(context, stroke.map(project), dotted);
  setPen(context, "accent", 10);
  if (tracking?.cursor) ring(context, project(inFrame(tracking.cursor, board.now.frame)), 22, tracking.drawing);
}

const repaint = painter($("overview"), paint);

export function startOverview() {
  steer($("overview"), (across, down) => {
    azimuth -= across;
    elevation = Math.max(-Math.PI / 2, Math.min(Math.PI / 2, elevation + down));
    repaint();
  });
  watch((s) => [s.board, s.plane, s.depths, s.dotted, s.source, s.tracking], repaint);
  watch(
    ({ board, place }) => [board.past, place.tab],
    ({ board }) => {
      const resting = performance.now() - swayStart > SWAY_MS;
      if (resting && board.now.strokes.length && !prefersStillness()) swayStart = performance.now();
    },
  );
}
