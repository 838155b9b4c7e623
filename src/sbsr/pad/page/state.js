// The page's state. Nothing else remembers what the user has done: events call `update`, and views `watch`.
// Values are replaced and never changed in place, so a view can tell by identity what is new.

export const PAGE = 24; // Fills the last row of a grid with 2, 3, 4, 6 or 8 columns.
const BLANK = { now: { strokes: [] }, past: [], future: [] };
export const NO_FILTERS = { text: "", folder: "", size: null, fits: null };

export let state = {
  /** Where the user is. Each entry of the browser's history has one. */
  place: {
    ...NO_FILTERS,
    tab: "paper",
    order: "name",
    duplicates: false,
    example: null, // What is searched with in place of the drawing: {model} or {file, name}.
    preview: null, // The model that is open.
    count: PAGE,
  },
  /** The {scroll, focus} to take up as soon as the place's list is shown. */
  arrival: null,

  /** The drawings of the two tabs, with their histories. */
  paper: BLANK,
  board: BLANK,
  /** While the pen is down: {tab, before, at, erasing}. */
  gesture: null,
  erasing: false,
  /** The board's current plane, and where each plane lies along its depth axis, from -1 to 1. */
  plane: "front",
  depths: { front: 0, side: 0, top: 0 },
  dotted: false,

  /** What draws on the board: "planes", "recording" or "camera". */
  source: "planes",
  hand: "right",
  /** While a recording or the camera runs: {drawing, cursor, trail, lens}. */
  tracking: null,
  cameraPicture: null,
  /** "off", "starting" or "on". */
  voice: "off",
  heard: null,

  /** The last answer of api/info, and how many there have been. */
  about: null,
  contacts: 0,
  online: true,
  /** The folders inside one. */
  folders: { parent: "", inside: [] },
  /** The list that is shown: {kind, key, title} and the server's answer. */
  listing: null,
  /** Further pages of the library, by number: {of, models}, where `of` is the listing that they continue. */
  pages: new Map(),
  busy: true,
  /** Why the list could not be brought up to date: {message, outage, key}. */
  failure: null,
  /** A passing message: {text, outage, waiting}. */
  notice: null,
};

const watchers = [];
let scheduled = false;

/** Views run after the current event, so they never see half of a change. */
export function update(changes) {
  state = { ...state, ...changes };
  if (!scheduled) queueMicrotask(notify);
  scheduled = true;
}

/** Call `react(state)` at the start, and whenever one of the values that `select(state)` lists has changed. */
export function watch(select, react) {
  watchers.push({ select, react, seen: null });
  update({});
}

export const complain = ({ message, outage }) => update({ notice: { text: message, outage } });

export const isNarrowed = ({ folder, size, fits }) => Boolean(folder || size || fits);

/** Whether the index takes a kind of query. Until the server has said, the page assumes so. */
export const takes = (capability) => state.about?.capabilities.includes(capability) ?? true;

/** The tab whose drawing is on the screen and can be searched with, if any. */
export function activeTab() {
  const { tab, example } = state.place;
  return !example && takes(tab === "paper" ? "sketch" : "sketch3d") ? tab : null;
}

function notify() {
  scheduled = false;
  for (const watcher of watchers) {
    const values = watcher.select(state);
    if (watcher.seen && values.every((value, i) => value === watcher.seen[i])) continue;
    watcher.seen = values;
    watcher.react(state);
  }
}
