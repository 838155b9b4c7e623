// The board's space, in metres: x right, y up, z towards the user. A frame is the cube of it that is shown.
// A canvas is a square of side SIDE, with y down.

export const SIDE = 1000;
export const HOME_FRAME = { centre: [0, 0, 0], reach: 0.4 }; // About what an arm covers in comfort.
const MARGIN = 1.3; // Room to go on drawing, so that the frame moves seldom.

/** For each plane, the axis and sign that run across the canvas and down it, and the axis that runs into it. */
export const PLANES = {
  front: { across: [0, 1], down: [1, -1], depth: 2 },
  side: { across: [2, -1], down: [1, -1], depth: 0 },
  top: { across: [0, 1], down: [2, 1], depth: 1 },
};

/** A point in the frame's own units, from -1 to 1. */
export const inFrame = (point, { centre, reach } = HOME_FRAME) => point.map((at, axis) => (at - centre[axis]) / reach);

/** The point of a plane, in the frame's units, at coordinates from -1 to 1. */
export function onPlane(plane, u, v, offset) {
  const { across, down, depth } = PLANES[plane];
  return Object.assign([], { [across[0]]: across[1] * u, [down[0]]: down[1] * v, [depth]: offset });
}

export function toSpace([x, y], plane, offset, { centre, reach } = HOME_FRAME) {
  const point = onPlane(plane, (2 * x) / SIDE - 1, (2 * y) / SIDE - 1, offset);
  return point.map((at, axis) => Math.round(1e4 * (centre[axis] + reach * at)) / 1e4);
}

export function toCanvas(point, plane, frame) {
  const [local, { across, down }] = [inFrame(point, frame), PLANES[plane]];
  return [across, down].map(([axis, sign]) => (SIDE / 2) * (1 + sign * local[axis]));
}

export const holds = (frame, point) => inFrame(point, frame).every((at) => Math.abs(at) <= 1.001);

export function frameAround(points) {
  const bound = (pick) => points.reduce((best, point) => best.map((at, axis) => pick(at, point[axis])));
  const [low, high] = [bound(Math.min), bound(Math.max)];
  const reach = Math.max(HOME_FRAME.reach, ...low.map((at, axis) => (MARGIN * (high[axis] - at)) / 2));
  return { centre: low.map((at, axis) => (at + high[axis]) / 2), reach };
}
