// Keeps `state.listing` true to the place and the drawing: what to ask, when, and which answer to believe.

import { get, post, postFile } from "./api.js";
import { amend, go } from "./navigation.js";
import { toCanvas } from "./space.js";
import { PAGE, activeTab, complain, state, update, watch } from "./state.js";
import { heldFile } from "./uploads.js";
import { filtered } from "./wording.js";

export const LIBRARY_PAGE = 120; // About three screens.
const MOST_HITS = 500;
const SMALLEST_DRAWING = 12; // In canvas units. Anything less is a dot.
const ANSWERS_KEPT = 50;
const PENDING_MS = 500;

const answers = new Map();
let [asked, shown, pending, behind, timer] = [0, 0, 0, false, 0];

function isDrawn(tab) {
  const { strokes, frame } = state[tab].now;
  const flat = (point) =>
    tab === "paper" ? point : ["front", "side"].flatMap((plane) => toCanvas(point, plane, frame));
  const first = strokes.length && flat(strokes[0][0]);
  return strokes.some((stroke) =>
    stroke.some((point) => flat(point).some((at, i) => Math.abs(at - first[i]) > SMALLEST_DRAWING)),
  );
}

/** The shape that a place searches with: its name, and its part of the request. */
function shape({ example }) {
  if (example) return example.model ? [example.model.name, { like: example.model.id }] : [example.name, {}];
  const tab = activeTab();
  if (!tab || !isDrawn(tab)) return [];
  const { strokes } = state[tab].now;
  return tab === "paper" ? ["your drawing", { strokes }] : ["your 3D sketch", { strokes3d: strokes }];
}

/** What a place lists: {kind, key, title, fetch(start)}. The key leaves out how many are shown. */
function request(place) {
  const { folder, size, fits, order, example, count: k } = place;
  if (place.duplicates) {
    return { kind: "duplicates", key: "duplicates", title: "Duplicates", fetch: () => get("duplicates", { count: k }) };
  }
  const filters = { size, fits, folder: folder ? [folder] : null, group: true };
  const text = place.text.trim() || null;
  const [name, query] = shape(place);
  if (!name && !text) {
    const fetch = (start) => post("models", { ...filters, order, start, count: LIBRARY_PAGE });
    return { kind: "library", key: JSON.stringify([filters, order]), title: filtered("All models", place), fetch };
  }
  // While the pen is down, a semantic index takes its instant route, which knows only listed words.
  const route = state.gesture && !text && state.about?.method === "semantic" ? "instant" : null;
  const body = { ...query, ...filters, text, route };
  return {
    kind: "hits",
    key: JSON.stringify([body, example?.file]),
    title: filtered(`Closest to ${[name, text && `“${text}”`].filter(Boolean).join(" and ")}`, place),
    fetch: () => (example?.file ? postFile(heldFile(example.file), { ...body, k }) : post("search", { ...body, k })),
  };
}

/** The server's answer for a place. Recent ones are remembered, so Back shows the same list at once. */
export function answerTo(place, start = 0, { key, fetch } = request(place)) {
  if (state.gesture) return fetch(start);
  const name = [state.about?.commit, place.count, start, key].join();
  const answer = answers.get(name) ?? fetch(start);
  answers.delete(name);
  answers.set(name, answer);
  if (answers.size > ANSWERS_KEPT) answers.delete(answers.keys().next().value);
  const forget = () => answers.delete(name);
  answer.then(({ progress }) => progress && forget(), forget);
  return answer;
}

export async function ask() {
  const { place, about } = state;
  if (place.example?.file && !heldFile(place.example.file)) {
    complain(new Error(`Choose ${place.example.name} again to search with it.`));
    return amend({ example: null });
  }
  clearTimeout(timer);
  update({ busy: true });
  // A stroke under way, or a file that is slow to read, waits its turn behind the search in flight.
  behind = pending > 0 && Boolean(state.gesture || place.example?.file);
  if (behind) return;

  const [turn, wanted] = [++asked, request(place)];
  pending++;
  const outcome = await answerTo(place, 0, wanted).then(
    (answer) => ({ listing: { ...wanted, ...answer, place, commit: about?.commit }, failure: null }),
    ({ message, outage }) => ({ failure: { message, outage, key: wanted.key } }),
  );
  pending--;
  if (turn > shown) {
    shown = turn;
    update({ ...outcome, busy: behind || shown < asked });
    if (outcome.listing?.progress) timer = setTimeout(ask, PENDING_MS);
  }
  if (behind) ask();
}

export const hasMore = ({ listing }) => Boolean(listing?.more) && listing.place.count < MOST_HITS;

export function showMore() {
  if (!hasMore(state)) return;
  const { count } = state.listing.place;
  amend({ count: Math.min(count + PAGE, MOST_HITS) });
  update({ arrival: { focus: count } });
  if (state.failure) ask();
}

export function searchLike(model) {
  go({ example: { model }, text: "", duplicates: false });
  update({ arrival: { focus: 0 } });
}

export function startSearch() {
  watch(
    ({ place, about, gesture, ...drawings }) => [
      ...["text", "folder", "size", "fits", "order", "duplicates", "example", "count"].map((name) => place[name]),
      activeTab() && drawings[place.tab].now.strokes,
      Boolean(gesture),
      about?.commit,
    ],
    ask,
  );
  watch(
    ({ contacts }) => [contacts],
    ({ failure }) => failure?.outage && ask(),
  );
}
