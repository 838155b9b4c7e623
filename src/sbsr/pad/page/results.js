// The list of results: when to ask, which answer to believe, and the cards.

import { call } from "./api.js";

const MOST_HITS = 500;
const PICTURES_KEPT = 600;
const $ = (id) => document.getElementById(id);

/** Pictures in the view that matched. They take a renderer, so only two are asked for at a time, which
 * leaves the browser's other connections free for searches. */
class TurnedPictures {
  #kept = new Map();
  #loading = new Set();
  #wanted = [];

  constructor(onArrival) {
    this.onArrival = onArrival;
  }

  best(hit) {
    return this.#kept.get(hit.picture) ?? hit.thumbnail;
  }

  want(hits) {
    this.#wanted = hits.filter((hit) => hit.picture !== hit.thumbnail);
    this.#next();
  }

  #next() {
    while (this.#loading.size < 2 && this.#wanted.length) {
      const hit = this.#wanted.shift();
      if (!this.#kept.has(hit.picture) && !this.#loading.has(hit.picture)) this.#load(hit.picture);
    }
  }

  async #load(url) {
    this.#loading.add(url);
    try {
      this.#kept.set(url, URL.createObjectURL(await (await call(url)).blob()));
      if (this.#kept.size > PICTURES_KEPT) {
        const [oldest, picture] = this.#kept.entries().next().value;
        this.#kept.delete(oldest);
        URL.revokeObjectURL(picture);
      }
      this.onArrival();
    } catch {
      // The stored thumbnail stays.
    }
    this.#loading.delete(url);
    this.#next();
  }
}

export class Results {
  hits = [];
  firstRank = 1;
  #onMore = null;
  #cards = new Map();
  #pictures = new TurnedPictures(() => this.#showPictures());
  #query = null;
  #k = 0;
  #asked = 0;
  #shown = 0;
  #pending = 0;
  #behind = false;
  #settling = 0;

  constructor({ onOpen, onSimilar }) {
    $("hits").addEventListener("click", ({ target }) => {
      const hit = this.hits.find(({ id }) => id === target.closest("li")?.dataset.id);
      if (target.closest(".similar")) onSimilar(hit);
      else if (target.closest(".open")) onOpen(hit);
    });
    $("hits").addEventListener("keydown", (event) => this.#step(event));
    $("more").addEventListener("click", () => this.#onMore());
    $("retry").addEventListener("click", () => this.again());
  }

  /** Show the answers to a query: {title, page, run(k)}. One that is not `finished` is still being
   * drawn, and waits its turn behind the search in flight. */
  search(query, finished = true) {
    if (query !== this.#query) this.#k = query.page;
    this.#query = query;
    if (finished || !this.#pending) this.#ask();
    else this.#behind = true;
  }

  /** Show a page of hits that the 3D board found. */
  present({ hits, firstRank, onMore }) {
    this.#forget();
    const text = `Results ${firstRank}–${firstRank + hits.length - 1} for your 3D sketch`;
    this.#show(hits.length ? "hits" : "empty", { hits, text, firstRank, onMore });
  }

  again() {
    if (this.#query) this.#ask();
  }

  clear() {
    this.#forget();
    this.#show("empty");
  }

  fail(text) {
    this.#forget();
    this.#show("error", { text });
  }

  #forget() {
    this.#query = null;
    this.#behind = false;
    this.#shown = ++this.#asked;
  }

  #more() {
    this.#k = Math.min(this.#k + this.#query.page, MOST_HITS);
    this.#ask();
  }

  async #ask() {
    const turn = ++this.#asked;
    const query = this.#query;
    this.#behind = false;
    this.#pending++;
    $("results").ariaBusy = "true";
    if (!this.hits.length && $("results").dataset.state !== "error") $("results").dataset.state = "loading";
    const answer = await query.run(this.#k).catch((error) => ({ error }));
    this.#pending--;
    if (turn > this.#shown) {
      this.#shown = turn;
      const { hits, more, error } = answer;
      const onMore = more && this.#k < MOST_HITS ? () => this.#more() : null;
      if (error) this.#show("error", { text: error.message });
      else this.#show(hits.length ? "hits" : "none", { hits, text: `Closest to ${query.title}`, onMore });
      if (query === this.#query) query.onAnswer?.(answer);
    }
    if (this.#behind) this.#ask();
  }

  #show(state, { hits = [], text = "", firstRank = 1, onMore = null } = {}) {
    this.hits = hits;
    this.firstRank = firstRank;
    this.#onMore = onMore;
    $("results").dataset.state = state;
    $("results").ariaBusy = String(this.#shown < this.#asked);
    $("error").textContent = state === "error" ? text : "";
    $("retry").hidden = !this.#query;
    const summary = state === "hits" ? text : "Results";
    if ($("summary").textContent !== summary) $("summary").textContent = summary;
    $("more").hidden = !onMore;

    // Cards are reused and move only if they must, so that pictures do not flicker and focus stays.
    const cards = new Map(hits.map((hit) => [hit.id, this.#cards.get(hit.id) ?? makeCard(hit)]));
    for (const [id, card] of this.#cards) if (!cards.has(id)) card.remove();
    this.#cards = cards;
    const list = $("hits");
    [...cards.values()].forEach((card, place) => {
      if (list.children[place] !== card) list.insertBefore(card, list.children[place] ?? null);
    });
    this.#showPictures();
    this.#pictures.want([]);
    clearTimeout(this.#settling);
    this.#settling = setTimeout(() => this.#pictures.want(hits), 120);
  }

  picture(hit) {
    return this.#pictures.best(hit);
  }

  #showPictures() {
    for (const hit of this.hits) {
      const image = this.#cards.get(hit.id).querySelector("img");
      if (image.getAttribute("src") !== this.picture(hit)) image.src = this.picture(hit);
    }
  }

  #step(event) {
    const columns = getComputedStyle($("hits")).gridTemplateColumns.split(" ").length;
    const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[event.key];
    if (!step) return;
    const cards = [...$("hits").children];
    cards[cards.indexOf(event.target.closest("li")) + step]?.querySelector(".open").focus();
    event.preventDefault();
  }
}

function makeCard(hit) {
  const card = $("card").content.firstElementChild.cloneNode(true);
  card.dataset.id = hit.id;
  card.querySelector(".name").textContent = hit.name;
  card.querySelector(".open").title = hit.name;
  card.querySelector(".similar").ariaLabel = `More like ${hit.name}`;
  return card;
}
