// Models as cards.

import { fromTemplate, setText } from "./dom.js";
import { ARROWS } from "./keys.js";
import { showPicture } from "./pictures.js";
import { takes } from "./state.js";
import { counted, dimensions } from "./wording.js";

const models = new WeakMap();

export const modelOf = (element) => models.get(element.closest(".card"));

/** Returns a function from models to their cards. It reuses the cards of its last call. */
export function cardMaker() {
  let cards = new Map();
  return (list) => {
    cards = new Map(list.map((model) => [model.id, fill(cards.get(model.id) ?? fromTemplate("card"), model)]));
    return [...cards.values()];
  };
}

function fill(card, model) {
  const before = models.get(card);
  if (before === model) return card;
  models.set(card, model);
  const part = (name) => card.querySelector(`.${name}`);
  showPicture(card.querySelector("img"), model);
  card.dataset.id = model.id;
  setText(part("name"), model.title);
  setText(part("where"), [model.format, model.where].filter(Boolean).join(" · "));
  setText(part("size"), dimensions(model, 2));
  const copies = model.copies.length && counted(model.copies.length, "copy", "copies");
  setText(part("badge"), model.missing ? "File missing" : copies || "");
  if (before?.id === model.id) return card;
  part("open").title = model.id;
  part("similar").setAttribute("aria-label", `More like ${model.name}`);
  part("similar").hidden = !takes("example");
  return card;
}

/** Move the focus among the cards of a list as an arrow key points. */
export function stepFocus(list, event) {
  const card = event.target.closest(".card");
  if (!card || !(event.key in ARROWS) || event.altKey) return;
  event.preventDefault();
  const [across, down] = ARROWS[event.key];
  const cards = [...list.querySelectorAll(".card[data-id]")];
  const from = card.getBoundingClientRect();
  const remoteness = (other) => {
    const { left, top } = other.getBoundingClientRect();
    return down * (top - from.top) > 1 ? Math.abs(top - from.top) * innerWidth + Math.abs(left - from.left) : Infinity;
  };
  const nearest = () => cards.reduce((best, other) => (remoteness(other) < remoteness(best) ? other : best), card);
  (down ? nearest() : cards[cards.indexOf(card) + across])?.querySelector(".open").focus();
}
