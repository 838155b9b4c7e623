// Groups of duplicates, each side by side at true scale.

import { cardMaker } from "./cards.js";
import { $, arrange, fromTemplate, setText } from "./dom.js";
import { counted } from "./wording.js";

const makeCards = cardMaker();

function verdict({ kind, scale }) {
  if (!kind) return "First";
  const times = scale.toLocaleString("en", { maximumSignificantDigits: 3 });
  return `${kind[0].toUpperCase()}${kind.slice(1)}${kind === "revised" || times === "1" ? "" : ` × ${times}`}`;
}

export function showDuplicates(groups) {
  const cards = makeCards(groups.flatMap(({ models }) => models));
  const rows = groups.map(({ models, kinds }, number) => {
    const row = $("groups").children[number] ?? fromTemplate("group");
    const own = cards.splice(0, models.length);
    const largest = Math.max(...models.map(({ scale }) => scale));
    models.forEach((model, i) => {
      own[i].querySelector("img").style.scale = model.scale / largest;
      own[i].dataset.kind = model.kind;
      setText(own[i].querySelector(".badge"), verdict(model));
    });
    setText(row.querySelector("h3"), models[0].title);
    setText(
      row.querySelector("p"),
      Object.entries(kinds)
        .map(([kind, count]) => counted(count, kind, kind))
        .join(", "),
    );
    arrange(row.querySelector("ol"), own);
    return row;
  });
  arrange($("groups"), rows);
}
