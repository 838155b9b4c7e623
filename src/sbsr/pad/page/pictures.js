// A model's picture: at once its stored thumbnail, and later a rendering in the view that suits the search.

import { call } from "./api.js";
import { watch } from "./state.js";

const PICTURES_KEPT = 600; // More than a list of hits holds.
const AT_ONCE = 2; // Renderings are slow, and must leave the browser's other connections free for searches.
const SETTLING_MS = 120; // A list that follows a stroke changes sooner than this.

const kept = new Map();
const loading = new Set();
let [queue, timer] = [[], 0];

export function showPicture(image, { picture, thumbnail }) {
  const source = kept.get(picture) ?? thumbnail;
  image.dataset.picture = picture;
  if (image.getAttribute("src") !== source) image.src = source;
}

function isNear(image) {
  const { left, right, top, bottom } = image.getBoundingClientRect();
  return right > 0 && left < innerWidth && bottom > 0 && top < 1.5 * innerHeight;
}

/** Once the page is still, render what is in sight. The library keeps its thumbnails, so browsing reads no file. */
function renderSoon() {
  queue = [];
  clearTimeout(timer);
  timer = setTimeout(() => {
    const images = [...document.querySelectorAll("img[data-picture^='api/picture']:not(#models img)")];
    queue = images.filter(isNear).map(({ dataset }) => dataset.picture);
    next();
  }, SETTLING_MS);
}

function next() {
  while (loading.size < AT_ONCE && queue.length) {
    const url = queue.shift();
    if (!kept.has(url) && !loading.has(url)) load(url);
  }
}

async function load(url) {
  loading.add(url);
  const picture = await call(url, "blob").catch(() => null); // Then the thumbnail stays.
  loading.delete(url);
  next();
  if (!picture) return;
  kept.set(url, URL.createObjectURL(picture));
  if (kept.size > PICTURES_KEPT) {
    const [[oldest, source]] = kept;
    kept.delete(oldest);
    URL.revokeObjectURL(source); // An image that has loaded it keeps it.
  }
  for (const image of document.images) if (image.dataset.picture === url) image.src = kept.get(url);
}

export function startPictures() {
  addEventListener("scroll", renderSoon, { capture: true, passive: true });
  watch(({ listing, place, online }) => [listing, place.preview, online], renderSoon);

  // A picture that failed is hidden, and is asked for again when the server next answers.
  for (const type of ["error", "load"]) {
    const mark = ({ target }) => target instanceof Image && target.classList.toggle("broken", type === "error");
    document.addEventListener(type, mark, true);
  }
  watch(
    ({ contacts }) => [contacts],
    () => document.querySelectorAll("img.broken").forEach((image) => (image.src = image.getAttribute("src"))),
  );
}
