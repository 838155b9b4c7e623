// What outlives a reload. A tab keeps its own state; a new tab starts blank, with the last drawings one undo away.

import { cleared } from "./drawing.js";
import { record, startNavigation } from "./navigation.js";
import { complain, state, update, watch } from "./state.js";

const NAME = `sbsr-pad-1:${location.pathname}`;
const SETTINGS = ["plane", "depths", "dotted", "hand"];
const TABS = ["paper", "board"];
const QUIET_MS = 500; // Saving waits until the results of a stroke have been shown.

/** A history as JSON. Its steps share most of their strokes, so each stroke is written once and then numbered. */
function pack({ now, past, future }, depth) {
  const numbers = new Map();
  const number = (stroke) => numbers.get(stroke) ?? numbers.set(stroke, numbers.size).size - 1;
  const step = (drawing) => ({ ...drawing, strokes: drawing.strokes.map(number) });
  const steps = (drawings) => drawings.slice(Math.max(0, drawings.length - depth)).map(step);
  return { now: step(now), past: steps(past), future: steps(future), strokes: [...numbers.keys()] };
}

function unpack({ now, past, future, strokes }) {
  const step = (drawing) => ({ ...drawing, strokes: drawing.strokes.map((number) => strokes[number]) });
  return { now: step(now), past: past.map(step), future: future.map(step) };
}

function read(storage) {
  try {
    const stored = JSON.parse(window[storage].getItem(NAME));
    return { ...stored, paper: unpack(stored.paper), board: unpack(stored.board) };
  } catch {
    return null; // Nothing is stored, or the browser forbids storage.
  }
}

/** Write the drawings with as much of their histories as the browser has room for. */
function write(storage, rest) {
  for (const depth of [Infinity, 20, 2, 0]) {
    try {
      const [paper, board] = TABS.map((tab) => pack(state[tab], depth));
      window[storage].setItem(NAME, JSON.stringify({ ...rest, paper, board }));
      return true;
    } catch {
      continue;
    }
  }
  return false;
}

export function startStorage() {
  const own = read("sessionStorage");
  const last = own ?? read("localStorage");
  if (own) update({ ...own.settings, paper: own.paper, board: own.board });
  else if (last) update({ paper: cleared(last.paper), board: cleared(last.board) });
  startNavigation(own?.visits);

  let [saved, timer, warned] = [state, 0, false];
  const save = () => {
    const settings = Object.fromEntries(SETTINGS.map((name) => [name, state[name]]));
    const kept = write("sessionStorage", { settings, visits: record() });
    if (TABS.every((tab) => state[tab] === saved[tab])) return;
    saved = state;
    write("localStorage");
    if (!kept && !warned) complain(new Error("This browser will not store the drawing, so a reload would lose it."));
    warned = !kept;
  };
  watch(
    ({ paper, board, place }) => [paper, board, place],
    () => {
      clearTimeout(timer);
      timer = setTimeout(save, QUIET_MS);
    },
  );
  addEventListener("pagehide", save);
  document.addEventListener("visibilitychange", () => document.hidden && save());
}
