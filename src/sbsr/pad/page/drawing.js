// Drawing, erasing and their history, alike on the paper and on the board. Gestures come in canvas coordinates.

import { amend } from "./navigation.js";
import { SIDE, toCanvas, toSpace } from "./space.js";
import { activeTab, state, update } from "./state.js";

export const ERASER_RADIUS = 28;
const LONGEST_STEP = 12; // Shorter than the eraser is wide, so that it cannot slip between two points.
const SHORTEST_STEP = 2; // Less is the tremor of a resting pen.
const STEPS_KEPT = 200;

const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
const inside = (point) => point.every((at) => at >= 0 && at <= SIDE);
const clamp = (point) => point.map((at) => Math.max(0, Math.min(SIDE, at)));

/** A history in which `before` has become `now`, as one step. */
export function stepped({ past, now: current }, now, before = current) {
  return { now, past: [...past, before].slice(-STEPS_KEPT), future: [] };
}

export const cleared = (history) => (history.now.strokes.length ? stepped(history, { strokes: [] }) : history);

export function press(point, erasing) {
  const tab = activeTab();
  update({ gesture: { tab, before: state[tab].now, at: point, erasing: erasing || state.erasing }, notice: null });
  amend({ duplicates: false });
  mark([point], null);
}

export function drag(point) {
  const { gesture } = state;
  if (!gesture || distance(gesture.at, point) < SHORTEST_STEP) return;
  const count = Math.ceil(distance(gesture.at, point) / LONGEST_STEP);
  const along = (share) => gesture.at.map((at, axis) => Math.round(10 * (at + (point[axis] - at) * share)) / 10);
  const points = Array.from({ length: count }, (_, i) => along((i + 1) / count));
  mark(points, gesture.at);
  update({ gesture: { ...gesture, at: point } });
}

export function lift() {
  if (!state.gesture) return;
  const { tab, before } = state.gesture;
  const history = state[tab];
  update({ gesture: null, [tab]: history.now === before ? history : stepped(history, history.now, before) });
}

/** Take back the gesture under way. */
export function abandon() {
  if (!state.gesture) return;
  const { tab, before } = state.gesture;
  update({ gesture: null, [tab]: { ...state[tab], now: before } });
}

export const undo = () => edit((history) => travel(history, "past", "future"));
export const redo = () => edit((history) => travel(history, "future", "past"));

export function clear() {
  edit(cleared);
  update({ erasing: false });
}

function edit(change) {
  lift();
  const tab = activeTab();
  if (!tab) return;
  update({ [tab]: change(state[tab]) });
  amend({ duplicates: false });
}

function travel(history, from, to) {
  if (!history[from].length) return history;
  return { now: history[from].at(-1), [from]: history[from].slice(0, -1), [to]: [...history[to], history.now] };
}

/** Take the pen or the eraser through some points, from the one before them. */
function mark(points, previous) {
  const { tab, erasing } = state.gesture;
  const { now } = state[tab];
  const { plane, depths } = state;
  const flat = tab === "paper";
  const strokes = erasing
    ? erased(now.strokes, points.filter(inside), (point) => (flat ? point : toCanvas(point, plane, now.frame)))
    : inked(now.strokes, points, previous, (point) => (flat ? point : toSpace(point, plane, depths[plane], now.frame)));
  if (strokes !== now.strokes) update({ [tab]: { ...state[tab], now: { ...now, strokes } } });
}

/** A stroke ends where the pen leaves the canvas, and another begins where it returns. */
function inked(strokes, points, previous, place) {
  for (const point of points) {
    if (previous && inside(previous)) strokes = strokes.with(-1, [...strokes.at(-1), place(clamp(point))]);
    else if (inside(point)) strokes = [...strokes, [place(point)]];
    previous = point;
  }
  return strokes;
}

function erased(strokes, centres, project) {
  const cut = (stroke) => {
    const pieces = [[]];
    for (const point of stroke) {
      const seen = project(point);
      if (centres.every((centre) => distance(seen, centre) > ERASER_RADIUS)) pieces.at(-1).push(point);
      else pieces.push([]);
    }
    return pieces.length === 1 ? [stroke] : pieces.filter((piece) => piece.length > 1);
  };
  const left = strokes.flatMap(cut);
  return left.length === strokes.length && left.every((stroke, i) => stroke === strokes[i]) ? strokes : left;
}
