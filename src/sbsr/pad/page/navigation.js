// Places and the browser's history. An entry holds only a key; its place, scroll position and focus are kept here.

import { PAGE, state, update } from "./state.js";

const VISITS_KEPT = 50; // As many entries as browsers keep.
const HOME = state.place;

let visits = new Map();
let key = null;

/** Change the place within its entry of the history, as typing does. */
export function amend(changes) {
  update({ place: { ...state.place, count: PAGE, ...changes }, arrival: null });
}

/** Move to a new place, from which Back returns to this one. Nothing returns to a preview that was left. */
export function go(changes) {
  record();
  enter(state.place.preview ? "replaceState" : "pushState");
  amend({ preview: null, ...changes });
  update({ notice: null });
}

/** Return to the place before, or make these changes if the history has none. */
export function leave(changes) {
  if (history.state?.follows && visits.has(history.state.follows)) history.back();
  else amend(changes);
}

export function showPreview(model) {
  (state.place.preview ? amend : go)({ preview: model, count: state.place.count });
}

/** The visits to store. */
export function record() {
  const focus = document.activeElement?.closest("[data-id]")?.dataset.id ?? null;
  visits.delete(key);
  visits.set(key, { place: state.place, arrival: state.arrival ?? { scroll: scrollY, focus } });
  visits = new Map([...visits].slice(-VISITS_KEPT));
  return [...visits];
}

export function startNavigation(stored = []) {
  visits = new Map(stored);
  history.scrollRestoration = "manual";
  addEventListener("popstate", () => {
    record();
    arrive();
  });
  arrive();
}

function enter(method) {
  const follows = method === "pushState" ? key : history.state?.follows;
  key = Math.random().toString(36).slice(2);
  history[method]({ key, follows }, "");
}

function arrive() {
  if (history.state?.key) key = history.state.key;
  else enter("replaceState");
  const { place, arrival = null } = visits.get(key) ?? {};
  update({ place: { ...HOME, ...place }, arrival, notice: null });
}
