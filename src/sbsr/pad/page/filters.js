// The words, the folder, the size limits and the order.

import { post } from "./api.js";
import { $, arrange, fromTemplate, onClick, setPressed, setText } from "./dom.js";
import { clear } from "./drawing.js";
import { amend, go, leave } from "./navigation.js";
import { NO_FILTERS, isNarrowed, state, takes, update, watch } from "./state.js";
import { grouped, sentence, sizeLimits } from "./wording.js";

const TYPING_MS = 200; // Only where a word costs a network's pass; names are searched at every key.
const FOLDER_BUTTONS = 40; // The menu has the rest.

const fields = (name) => [...$("limits").querySelectorAll(`[name=${name}]`)];
const lengths = (name) => fields(name).map(({ valueAsNumber }) => (valueAsNumber > 0 ? valueAsNumber : null));
const baseName = (folder) => folder.split("/").at(-1);

function typedLimits() {
  const [size, fits] = [lengths("size"), lengths("fits")];
  if (size.every(Boolean)) size.sort((a, b) => a - b);
  return { size: size.some(Boolean) ? size : null, fits: fits.every(Boolean) ? fits : null };
}

function showLimits({ place }) {
  for (const [name, typed] of Object.entries(typedLimits())) {
    if (String(typed) === String(place[name])) continue; // What is half typed stays.
    fields(name).forEach((field, i) => (field.value = place[name]?.[i] ?? ""));
  }
  const [first, second] = sizeLimits(place);
  setText($("size-label"), second ? "Two limits" : sentence(first ?? "size"));
  $("size").classList.toggle("set", Boolean(first));
}

function toggleLimits(open = $("limits").hidden) {
  $("limits").hidden = !open;
  $("size").setAttribute("aria-expanded", open);
}

async function fetchFolders({ place: { folder } }) {
  const { folders } = await post("folders", { parent: folder }).catch(() => ({}));
  if (folders && folder === state.place.folder) update({ folders: { parent: folder, inside: folders } });
}

function showFolders({ place: { folder }, folders }) {
  const inside = folders.parent === folder ? folders.inside : [];
  const above = folder ? folder.split("/").map((_, i, names) => names.slice(0, i + 1).join("/")) : [];
  const indented = (path) => "\u2003".repeat(path.split("/").length - 1) + baseName(path);
  const options = document.createDocumentFragment();
  options.append(new Option("All folders", ""));
  for (const path of above) options.append(new Option(path, path));
  for (const { path, models } of inside) options.append(new Option(`${indented(path)} (${models})`, path));
  $("folder").replaceChildren(options);
  $("folder").value = folder;
  $("folder").classList.toggle("set", Boolean(folder));

  const button = (path, name, count) => {
    const made = Object.assign(fromTemplate("folder-button"), { value: path, title: path });
    setText(made.querySelector("span"), name);
    setText(made.querySelector("small"), count ? grouped(count) : "");
    if (!count) made.querySelector("use").setAttribute("href", "#i-left");
    return made;
  };
  const parent = above.at(-2) ?? "";
  const up = folder ? [button(parent, baseName(parent) || "All folders")] : [];
  const down = inside.slice(0, FOLDER_BUTTONS).map(({ path, models }) => button(path, baseName(path), models));
  const focused = $("folders").contains(document.activeElement);
  arrange($("folders"), [...up, ...down]);
  if (focused) $("folders").firstElementChild?.focus({ preventScroll: true });
}

function startWords() {
  let timer = 0;
  $("words").addEventListener("input", () => {
    const search = () => amend({ text: $("words").value, duplicates: false });
    clearTimeout(timer);
    if (state.about?.method === "semantic") timer = setTimeout(search, TYPING_MS);
    else search();
    $("results").scrollIntoView(); // On a phone, the canvas and the keyboard would leave the list no room.
  });
  $("words").addEventListener("keydown", ({ key, isComposing }) => {
    if (key === "Enter" && !isComposing) $("results").focus({ preventScroll: true });
  });
  watch(
    ({ place }) => [place.text],
    ({ place }) => $("words").value === place.text || ($("words").value = place.text),
  );
  watch(
    () => [takes("text")],
    () => ($("words").placeholder = `Search by name${takes("text") && $("words").clientWidth > 200 ? " or kind" : ""}`),
  );
}

export function startFilters() {
  startWords();
  $("limits").addEventListener("input", () => amend(typedLimits()));
  $("order").addEventListener("change", ({ target }) => amend({ order: target.value }));
  $("folder").addEventListener("change", ({ target }) => go({ folder: target.value }));
  $("folders").addEventListener("click", ({ target }) => {
    const button = target.closest("button");
    if (button) go({ folder: button.value });
  });
  onClick({
    size: () => toggleLimits(),
    duplicates: () => (state.place.duplicates ? leave({ duplicates: false }) : go({ duplicates: true, example: null })),
    everything: () => {
      go({ ...NO_FILTERS, example: null, duplicates: false });
      clear();
      toggleLimits(false);
      $("results").focus({ preventScroll: true });
    },
  });

  watch(({ place }) => [place.size, place.fits], showLimits);
  watch(({ place, about, online }) => [place.folder, about?.commit, online], fetchFolders);
  watch(({ place, folders }) => [place.folder, folders], showFolders);
  watch(
    ({ place, listing }) => [place, listing?.kind],
    ({ place, listing }) => {
      $("order").value = place.order;
      setPressed($("duplicates"), place.duplicates);
      $("everything").hidden = (listing?.kind ?? "library") === "library" && !isNarrowed(place);
    },
  );
}
