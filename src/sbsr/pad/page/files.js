// Searching with a file that is dropped, pasted or chosen. The page moves on only once the file has given an answer.

import { $, onClick } from "./dom.js";
import { isTyping } from "./keys.js";
import { go } from "./navigation.js";
import { answerTo } from "./search.js";
import { PAGE, complain, state, update } from "./state.js";
import { hold, selfContained } from "./uploads.js";

let latest = null;

/** Of several files, a model goes before its textures and buffers. */
function chief(files) {
  const isModel = ({ name }) => state.about?.model_suffixes.some((suffix) => name.toLowerCase().endsWith(suffix));
  return files.find(isModel) ?? files[0];
}

function checkSize(file) {
  const limit = state.about?.max_upload_bytes ?? Infinity;
  if (file.size > limit) throw new Error(`${file.name} is over ${limit / 2 ** 20} MiB. Use “sbsr query” for it.`);
  return file;
}

async function searchWith(files) {
  if (!files.length) return;
  const file = chief(files);
  const notice = (latest = { text: `Reading ${file.name}…`, waiting: true });
  update({ notice });
  try {
    const whole = checkSize(await selfContained(checkSize(file), files));
    const changes = { example: { file: hold(whole), name: file.name }, duplicates: false, count: PAGE };
    await answerTo({ ...state.place, ...changes });
    if (latest === notice && state.notice === notice) go(changes);
  } catch (error) {
    if (latest === notice) complain(error);
  }
}

function drop({ items, files }) {
  const folder = [...items].map((item) => item.webkitGetAsEntry?.()).find((entry) => entry?.isDirectory);
  if (!folder) return searchWith([...files]);
  complain(
    new Error(
      `“${folder.name}” is a folder. Drop one file to search with, or run “sbsr serve” on the folder to search in it.`,
    ),
  );
}

export function startFiles() {
  onClick({ open: () => $("file").click() });
  $("file").addEventListener("change", ({ target }) => {
    searchWith([...target.files]);
    target.value = "";
  });
  addEventListener("paste", ({ clipboardData, target }) => {
    const text = clipboardData.getData("text/plain"); // Vector editors copy SVG as text.
    if (clipboardData.files.length) searchWith([...clipboardData.files]);
    else if (text.includes("<svg") && !isTyping(target)) searchWith([new File([text], "pasted.svg")]);
  });
  for (const type of ["dragenter", "dragover"]) {
    addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      $("drop").hidden = false;
    });
  }
  $("drop").addEventListener("dragleave", () => ($("drop").hidden = true));
  addEventListener("drop", (event) => {
    if (!isTyping(event.target)) event.preventDefault();
    $("drop").hidden = true;
    drop(event.dataTransfer);
  });
}
