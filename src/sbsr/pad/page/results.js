// Shows `state.listing`: its heading, its cards, and where the scroll position and the focus then belong.

import { cardMaker, modelOf, stepFocus } from "./cards.js";
import { $, arrange, fromTemplate, onClick, setText } from "./dom.js";
import { showDuplicates } from "./duplicates.js";
import { libraryNeighbour, showLibrary } from "./library.js";
import { showPreview } from "./navigation.js";
import { hasMore, searchLike, showMore } from "./search.js";
import { isNarrowed, state, update, watch } from "./state.js";
import { counted, grouped } from "./wording.js";

const CLOSE = 0.5; // The confidence under which a hit is no match.

const makeCards = cardMaker();
const divider = fromTemplate("divider");
let shownKey = null;

const isWeak = ({ confidence }) => (confidence ?? 1) < CLOSE;

/** The hits or duplicates that are listed, in the order of their cards. */
function listed({ hits, groups } = {}) {
  if (groups) return groups.flatMap(({ models }) => models);
  return hits ? [...hits.filter((hit) => !isWeak(hit)), ...hits.filter(isWeak)] : [];
}

export async function neighbour(model, by) {
  if (state.listing?.kind === "library") return libraryNeighbour(model, by);
  const models = listed(state.listing ?? {});
  return models.at((models.findIndex(({ id }) => id === model.id) + by) % models.length);
}

function showHits(hits) {
  const cards = makeCards(hits);
  const close = hits.filter((hit) => !isWeak(hit)).length;
  cards.forEach((card, place) => card.classList.toggle("weak", place >= close));
  setText(divider.querySelector("h3"), close ? "Nothing close from here on" : "Nothing close");
  setText(divider.querySelector("p"), close ? "" : "These are the nearest.");
  arrange($("hits"), close < hits.length ? cards.toSpliced(close, 0, divider) : cards);
}

/** The title and the advice that stand in for an empty list. */
function emptiness({ listing, about, failure }) {
  if (!listing) return failure ? ["The list could not be loaded", ""] : ["Loading…", ""];
  const { kind, place, progress, total, hits } = listing;
  if (total ?? hits?.length) return null;
  if (progress)
    return ["Comparing shapes…", progress.total ? `${grouped(progress.done)} of ${grouped(progress.total)}` : ""];
  if (about?.models === 0) {
    if (about.scan?.progress) return ["Reading your models…", "They will appear here as they are read."];
    const cure = about.scan ? `Put some in ${about.name}` : "Add some with “sbsr index”";
    return ["There are no models yet", `${cure}. They will appear by themselves.`];
  }
  if (kind === "duplicates") return ["No duplicates", "Every model in the library has a shape of its own."];
  if (isNarrowed(place)) return ["Nothing found with these filters", "Allow other sizes or folders."];
  return ["Nothing close", "Try other words, or draw the shape."];
}

function tally({ kind, total, place }) {
  if (kind === "duplicates") return counted(total, "group");
  const folded = !isNarrowed(place) && total < state.about?.models;
  return `${grouped(total)}${folded ? " without copies" : ""}`;
}

function show() {
  const { listing } = state;
  const kind = listing?.kind;
  const models = listed(listing ?? {});
  $("results").dataset.kind = kind ?? "";
  setText($("summary"), listing?.title ?? "All models");
  setText($("total"), listing?.total ? tally(listing) : "");
  $("more").hidden = !hasMore(state);
  showHits(kind === "hits" ? models : []);
  showDuplicates(listing?.groups ?? []);

  // The best of a new list must be in sight. On a phone, a canvas that is in sight lies above it and so stays put.
  if (listing?.key !== shownKey && scrollY > 0) {
    const top = $("results").getBoundingClientRect().top - $("header").offsetHeight;
    if (top < 0) scrollBy(0, top);
  }
  shownKey = listing?.key;
}

/** Take up the scroll position and the focus, which is a model's id or the rank of an answer. */
function arrive({ scroll, focus }) {
  showLibrary();
  if (scroll !== undefined) scrollTo(0, scroll);
  if (!showLibrary() && !state.failure) return;
  const { hits, groups } = state.listing ?? {};
  const id = typeof focus === "number" ? (hits?.[focus] ?? groups?.[focus]?.models[0])?.id : focus;
  const card = [...$("results").querySelectorAll(".card")].find(({ dataset }) => id && dataset.id === id);
  const target = card?.querySelector(".open") ?? (focus === 0 ? $("results") : null);
  target?.focus({ preventScroll: scroll !== undefined || focus === 0 });
  update({ arrival: null });
}

/** Do something that may remove the focused card, and keep the focus in the list. */
function keepingFocus(change) {
  const had = $("results").contains(document.activeElement);
  change();
  if (had && !$("results").contains(document.activeElement)) $("results").focus({ preventScroll: true });
}

export function startResults() {
  $("results").addEventListener("click", ({ target }) => {
    if (target.closest(".similar")) searchLike(modelOf(target));
    else if (target.closest(".open")) showPreview(modelOf(target));
  });
  $("results").addEventListener("keydown", (event) => stepFocus($("results"), event));
  onClick({ more: showMore });

  const layOut = () => keepingFocus(showLibrary);
  addEventListener("scroll", layOut, { passive: true });
  new ResizeObserver(() => requestAnimationFrame(layOut)).observe($("filters"));
  addEventListener("resize", layOut);
  watch(
    ({ listing }) => [listing],
    () => keepingFocus(show),
  );
  watch(({ listing, pages, failure }) => [listing, pages, failure], layOut);
  watch(
    ({ arrival, busy, pages, failure }) => [arrival, busy, pages, failure],
    ({ arrival, busy }) => arrival && !busy && arrive(arrival),
  );
  watch(
    ({ listing, about, failure, busy }) => [listing, about, failure, busy],
    ({ listing, failure, busy }) => {
      const [title, advice] = emptiness(state) ?? [];
      $("empty").hidden = !title;
      $("empty").classList.toggle("waiting", Boolean(title?.endsWith("…")));
      setText($("empty-title"), title ?? "");
      setText($("empty-advice"), advice ?? "");
      $("results").dataset.stale = Boolean(failure) && failure.key !== listing?.key;
      $("results").setAttribute("aria-busy", busy);
    },
  );
}
