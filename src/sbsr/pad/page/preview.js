// The dialog that shows one model: `state.place.preview`.

import { call, post } from "./api.js";
import { $, fromTemplate, onClick, setText } from "./dom.js";
import { leave, showPreview } from "./navigation.js";
import { Orbit } from "./orbit.js";
import { showPicture } from "./pictures.js";
import { neighbour } from "./results.js";
import { searchLike } from "./search.js";
import { complain, state, takes, watch } from "./state.js";
import { ZOOM_STEP } from "./turning.js";
import { counted, dimensions, grouped, sentence } from "./wording.js";

const COPIES_SHOWN = 100;

let orbit = null;
let interrupted = false; // By an outage, while the model or its copies were being fetched.

const close = () => state.place.preview && leave({ preview: null, count: state.place.count });

function showFacts(model) {
  const facts = {
    size: model.size && `${dimensions(model)}${model.unit ? "" : " (no unit)"}`,
    triangles: model.triangles && grouped(model.triangles),
    folder: model.folder,
    member: model.member,
    tags: model.tags.join(", "),
    path: model.path ?? "Added from memory, so it has no file.",
  };
  for (const [name, text] of Object.entries(facts)) {
    setText($(`preview-${name}`), text ?? "");
    $(`preview-${name}`).parentElement.hidden = !text;
  }
  setText($("preview-name"), model.title);
  setText($("copy-label"), "Copy path");
  $("copy").hidden = !model.path;
  $("download").hidden = !model.download || model.missing;
  $("download").href = model.download ?? "";
  $("like").hidden = !takes("example");
}

async function showCopies(model) {
  $("copies").hidden = !model.copies.length;
  setText($("copies-title"), counted(model.copies.length, "copy", "copies"));
  $("copy-list").replaceChildren();
  if (!model.copies.length) return;
  const { models } = await post("describe", { ids: model.copies.slice(0, COPIES_SHOWN) });
  if (model !== state.place.preview) return;
  const rows = models.map((copy) => {
    const row = fromTemplate("copy-row");
    setText(row.querySelector("span"), copy.id);
    setText(row.querySelector("small"), dimensions(copy));
    const copies = [model.id, ...model.copies.filter((id) => id !== copy.id)];
    row.querySelector("button").addEventListener("click", () => {
      showPreview({ ...copy, copies });
      $("close").focus();
    });
    return row;
  });
  $("copy-list").replaceChildren(...rows);
}

async function showMesh(model) {
  showPicture($("still"), model);
  $("turntable").dataset.live = false;
  setText($("preview-note"), model.mesh ? "Loading the model…" : "");
  if (!model.mesh) return;
  const [mesh, views] = await Promise.all([call(model.mesh, "arrayBuffer"), call(model.views, "json")]);
  if (model !== state.place.preview) return;
  orbit ??= new Orbit($("orbit"));
  orbit.show(mesh, views);
  $("turntable").dataset.live = true;
  setText($("preview-note"), "Drag to turn");
}

function show({ place: { preview: model } }) {
  orbit?.stop();
  interrupted = false;
  if (!model) return $("preview").close();
  showFacts(model);
  if (!$("preview").open) $("preview").showModal();
  Promise.all([showCopies(model), showMesh(model)]).catch(({ message, outage }) => {
    if (model !== state.place.preview) return;
    interrupted = outage;
    setText($("preview-note"), sentence(message));
  });
}

async function step(by) {
  const model = await neighbour(state.place.preview, by).catch(complain);
  if (model && state.place.preview) showPreview(model);
}

async function copyPath() {
  // A page that is served by plain HTTP from another machine has no navigator.clipboard.
  getSelection().selectAllChildren($("preview-path"));
  try {
    await navigator.clipboard.writeText(state.place.preview.path);
    setText($("copy-label"), "Copied");
  } catch {
    setText($("copy-label"), document.execCommand("copy") ? "Copied" : "Press Ctrl+C");
  }
}

/** The second click of a double click must not land on whatever the first one brought up or uncovered. */
function ignoreStrayClicks(dialog) {
  let wasOpen = false;
  const screen = (event) => {
    if (event.detail < 2) wasOpen = dialog.open;
    else if (wasOpen !== dialog.open) {
      event.preventDefault();
      event.stopPropagation();
    }
  };
  addEventListener("click", screen, true);
}

export function startPreview() {
  const dialog = $("preview");
  let pressedOutside = false;
  ignoreStrayClicks(dialog);
  dialog.addEventListener("pointerdown", ({ target }) => (pressedOutside = target === dialog));
  dialog.addEventListener("click", ({ target }) => pressedOutside && target === dialog && dialog.close());
  dialog.addEventListener("close", () => dialog.open || close());
  onClick({
    close: () => dialog.close(),
    previous: () => step(-1),
    next: () => step(1),
    copy: copyPath,
    like: () => searchLike(state.place.preview),
    "zoom-in": () => orbit.zoom(ZOOM_STEP),
    "zoom-out": () => orbit.zoom(1 / ZOOM_STEP),
    upright: () => orbit.standUp(),
  });
  watch(({ place }) => [place.preview], show);
  watch(
    ({ contacts }) => [contacts],
    () => interrupted && show(state),
  );
}
