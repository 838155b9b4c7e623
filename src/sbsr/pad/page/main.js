// Wires the page together: the two ways to draw, files, and the results that they share.

import { get, post, searchFile } from "./api.js";
import { Board } from "./board.js";
import { Paper } from "./paper.js";
import { Preview } from "./preview.js";
import { Results } from "./results.js";

const PAGE = 20;
const SMALLEST_DRAWING = 12;
const POLL_MS = 3000;
const TYPING_MS = 250;
const $ = (id) => document.getElementById(id);

let mode = "paper";
let example = null; // The file or model that is being searched with, in place of a drawing.
let about = null;
let penDown = false;
let typing = 0;

const results = new Results({ onOpen: (hit) => preview.open(hit), onSimilar: searchLike });
const preview = new Preview(results, searchLike);
const board = new Board(() => mode === "board" && !example && results.present(board.page()));
const paper = new Paper($("sheet"), searchPaper);
const words = () => $("words").value.trim() || null;
const drawing = {
  title: "your drawing",
  page: PAGE,
  // While the pen is down, a semantic index takes its instant route, which knows only listed words.
  run: (k) => post("search", { strokes: paper.strokes, text: words(), route: penDown && !words() ? "instant" : null, k }),
};

function searchPaper(finished) {
  penDown = !finished;
  const text = words();
  $("paper").dataset.blank = String(!paper.strokes.length);
  $("undo").disabled = !paper.past.length;
  $("redo").disabled = !paper.future.length;
  $("clear").disabled = !paper.strokes.length;
  const [x, y] = paper.strokes[0]?.[0] ?? [];
  const far = (point) => Math.hypot(point[0] - x, point[1] - y) > SMALLEST_DRAWING;
  if (paper.strokes.some((stroke) => stroke.some(far))) results.search(drawing, finished);
  else if (text) results.search({ title: `“${text}”`, page: PAGE, run: (k) => post("search", { text, k }) }, finished);
  else results.clear();
}

function show(nextMode, nextExample = null) {
  if (mode === "board" && nextMode !== mode) board.leave();
  [mode, example] = [nextMode, nextExample];
  for (const name of ["paper", "board"]) {
    $(name).hidden = Boolean(example) || name !== mode;
    $(`${name}-tab`).ariaPressed = String(name === mode);
  }
  $("example").hidden = !example;
  if (example) {
    $("example-name").textContent = example.title;
    showExample(example.picture);
    results.search(example);
    scrollTo({ top: 0 });
  } else if (mode === "paper") searchPaper(true);
  else results.present(board.page());
}

function showExample(picture) {
  $("example-picture").hidden = !picture;
  if (picture) $("example-picture").src = picture;
}

function searchLike(hit) {
  const run = (k) => post("search", { like: hit.id, k });
  show(mode, { title: hit.name, page: PAGE, picture: results.picture(hit), run });
}

function searchWith(file) {
  if (!file) return;
  $("preview").close();
  const limit = about?.max_upload_bytes ?? Infinity;
  const run = async (k) => {
    if (file.size > limit) throw new Error(`${file.name} is over ${limit / 2 ** 20} MiB. Use “sbsr query” for it.`);
    return searchFile(file, k);
  };
  results.clear();
  show(mode, { title: file.name, page: PAGE, run, onAnswer: (answer) => showExample(answer.query) });
}

function chooseTool(erasing) {
  paper.erasing = erasing;
  $("pen").ariaPressed = String(!erasing);
  $("eraser").ariaPressed = String(erasing);
  $("sheet").classList.toggle("erasing", erasing);
}

const actions = {
  "paper-tab": () => show("paper"),
  "board-tab": () => show("board"),
  back: () => show(mode),
  open: () => $("file").click(),
  pen: () => chooseTool(false),
  eraser: () => chooseTool(true),
  undo: () => paper.undo(),
  redo: () => paper.redo(),
  clear: () => {
    paper.clear();
    chooseTool(false);
  },
};
for (const [id, action] of Object.entries(actions)) $(id).addEventListener("click", action);

$("words").addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(() => $("paper").hidden || searchPaper(true), TYPING_MS);
});

addEventListener("keydown", (event) => {
  if ($("preview").open || event.altKey || event.target === $("words")) return;
  const key = `${event.ctrlKey || event.metaKey ? "ctrl+" : ""}${event.shiftKey ? "shift+" : ""}${event.key}`;
  const paperKeys = { "ctrl+z": "undo", "ctrl+shift+z": "redo", "ctrl+y": "redo", p: "pen", b: "pen", e: "eraser" };
  const keys = $("paper").hidden ? {} : { ...paperKeys, delete: "clear", backspace: "clear" };
  const action = actions[{ ...keys, o: "open", escape: example && "back" }[key.toLowerCase()]];
  if (!action) return;
  event.preventDefault();
  action();
});

$("file").addEventListener("change", ({ target }) => {
  searchWith(target.files[0]);
  target.value = "";
});
addEventListener("paste", ({ clipboardData }) => {
  const text = clipboardData.getData("text/plain"); // Vector editors copy SVG as text.
  searchWith(clipboardData.files[0] ?? (text.includes("<svg") ? new File([text], "pasted.svg") : null));
});
addEventListener("dragover", (event) => {
  event.preventDefault();
  $("drop").hidden = !event.dataTransfer.types.includes("Files");
});
$("drop").addEventListener("dragleave", () => ($("drop").hidden = true));
addEventListener("drop", (event) => {
  event.preventDefault();
  $("drop").hidden = true;
  searchWith(event.dataTransfer.files[0]);
});

/** Keep the header true, and search again when the index has changed or the server has come back. */
async function poll() {
  if (!document.hidden || !about) {
    const before = about;
    about = await get("info").catch(() => null);
    const models = about && `${about.models.toLocaleString("en")} model${about.models === 1 ? "" : "s"}`;
    $("about").textContent = about ? `${about.name} · ${models}` : "Not connected";
    $("about").classList.toggle("fault", !about);
    $("camera").hidden = !about?.camera;
    if (about) $("words").hidden = about.method !== "semantic";
    if (about && (before ? before.bytes !== about.bytes : $("results").dataset.state === "error")) results.again();
  }
  setTimeout(poll, POLL_MS);
}
poll();
