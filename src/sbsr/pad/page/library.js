// The whole library as one scrolling grid. Only the rows near the screen exist, and only their pages are fetched.

import { cardMaker } from "./cards.js";
import { $, arrange, fromTemplate } from "./dom.js";
import { LIBRARY_PAGE, answerTo } from "./search.js";
import { state, update } from "./state.js";

const SPARE_ROWS = 2;
const MOST_PIXELS = 15e6; // Firefox lays out nothing taller than 17.9 million.
const PAGES_KEPT = 20;

const makeCards = cardMaker();
const blanks = [];
let loading = false;

const sameList = (a, b) => a?.key === b?.key;

/** A page of the listing. After a commit, the old one stands in until the new one has come. */
function page(number, fresh = false) {
  const { listing, pages } = state;
  const { of, models } = (number ? pages.get(number) : { of: listing, ...listing }) ?? {};
  return sameList(of, listing) && (!fresh || of.commit === listing.commit) ? models : null;
}

async function load(number) {
  const { listing } = state;
  const { models } = await answerTo(listing.place, number * LIBRARY_PAGE, listing);
  const others = [...state.pages].filter(([other]) => other !== number).slice(1 - PAGES_KEPT);
  update({ pages: new Map([...others, [number, { of: listing, models }]]) });
  return models;
}

/** One request at a time: those for rows that a fast scroll has passed are never made. */
async function loadVisible(numbers) {
  const number = numbers.find((number) => !page(number, true));
  if (number === undefined || loading || state.failure) return;
  loading = true;
  const { key } = state.listing;
  await load(number).catch(({ message, outage }) => update({ failure: { message, outage, key } }));
  loading = false;
  showLibrary();
}

function blank(number) {
  blanks[number] ??= Object.assign(fromTemplate("card"), { inert: true });
  return blanks[number];
}

/** Lay out the rows in view, and say whether all their models are at hand. */
export function showLibrary() {
  const list = $("models");
  if (state.listing?.kind !== "library") {
    list.replaceChildren();
    return true;
  }
  const { total } = state.listing;
  if (!list.children.length) list.append(blank(0));
  const style = getComputedStyle(list);
  const columns = style.gridTemplateColumns.split(" ").length;
  // Not from a bounding rectangle, which is rounded to whole pixels that far down a page.
  const pitch = parseFloat(style.gridTemplateRows) + parseFloat(style.rowGap);
  const [rows, spare] = [Math.ceil(total / columns), SPARE_ROWS * pitch];
  const height = Math.min(rows * pitch, MOST_PIXELS);
  $("library").style.height = `${height}px`;

  // A library that is too tall for the browser scrolls faster than the page does.
  const scrolled = Math.max(0, -$("library").getBoundingClientRect().top);
  const skipped = (rows * pitch - height) * Math.min(1, scrolled / Math.max(1, height - innerHeight));
  const firstRow = Math.max(0, Math.min(rows - 1, Math.floor((scrolled + skipped - spare) / pitch)));
  const first = firstRow * columns;
  const count = Math.min(total - first, columns * Math.ceil((innerHeight + 2 * spare) / pitch + 1));
  const places = Array.from({ length: count }, (_, i) => first + i);
  const models = places.map((place) => page(Math.floor(place / LIBRARY_PAGE))?.[place % LIBRARY_PAGE]);
  const cards = makeCards(models.filter(Boolean));
  arrange(
    list,
    models.map((model, i) => (model ? cards.shift() : blank(i))),
  );
  list.style.translate = `0 ${firstRow * pitch - skipped}px`;
  loadVisible([...new Set(places.map((place) => Math.floor(place / LIBRARY_PAGE)))]);
  return models.every(Boolean);
}

/** The model that stands `by` places from this one, if this one is on a page at hand. */
export async function libraryNeighbour({ id }, by) {
  for (const number of [0, ...state.pages.keys()]) {
    const found = page(number)?.findIndex((model) => model.id === id) ?? -1;
    if (found < 0) continue;
    const { total } = state.listing;
    const place = (number * LIBRARY_PAGE + found + by + total) % total;
    const wanted = Math.floor(place / LIBRARY_PAGE);
    return (page(wanted) ?? (await load(wanted)))[place % LIBRARY_PAGE];
  }
}
