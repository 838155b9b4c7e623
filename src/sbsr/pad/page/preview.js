// The dialog that shows one result.

import { call } from "./api.js";
import { Orbit } from "./orbit.js";

const $ = (id) => document.getElementById(id);

export class Preview {
  #results;
  #hit = null;
  #orbit = null;

  constructor(results, onSimilar) {
    this.#results = results;
    const dialog = $("preview");
    dialog.addEventListener("close", () => {
      this.#hit = null;
      this.#orbit?.stop();
    });
    dialog.addEventListener("pointerdown", ({ target }) => target === dialog && dialog.close());
    $("close").addEventListener("click", () => dialog.close());
    $("previous").addEventListener("click", () => this.#step(-1));
    $("next").addEventListener("click", () => this.#step(1));
    $("copy").addEventListener("click", () => this.#copy());
    $("like").addEventListener("click", () => {
      onSimilar(this.#hit);
      dialog.close();
    });
  }

  async open(hit) {
    this.#hit = hit;
    this.#orbit?.stop();
    $("preview-name").textContent = hit.name;
    $("preview-rank").textContent = `Result ${this.#results.firstRank + this.#place()} · score ${hit.score.toFixed(3)}`;
    $("preview-path").textContent = hit.path ?? "Added from memory, so it has no file.";
    $("preview-note").textContent = hit.mesh ? "Loading the model…" : "";
    $("copy-label").textContent = "Copy path";
    $("copy").hidden = $("download").hidden = !hit.path;
    $("download").href = hit.file ?? "";
    $("still").src = this.#results.picture(hit);
    $("still").hidden = false;
    $("orbit").hidden = true;
    if (!$("preview").open) $("preview").showModal();
    if (!hit.mesh) return;
    try {
      const mesh = await (await call(hit.mesh)).arrayBuffer();
      if (hit !== this.#hit) return;
      this.#orbit ??= new Orbit($("orbit"));
      this.#orbit.show(mesh, hit.view);
      $("still").hidden = true;
      $("orbit").hidden = false;
      $("preview-note").textContent = "Drag to turn";
    } catch (error) {
      if (hit === this.#hit) $("preview-note").textContent = error.message;
    }
  }

  #place() {
    return this.#results.hits.findIndex(({ id }) => id === this.#hit.id);
  }

  #step(by) {
    const { hits } = this.#results;
    if (hits.length) this.open(hits.at((this.#place() + by) % hits.length));
  }

  async #copy() {
    // A page that is served by plain HTTP from another machine has no navigator.clipboard.
    getSelection().selectAllChildren($("preview-path"));
    try {
      await navigator.clipboard.writeText(this.#hit.path);
      $("copy-label").textContent = "Copied";
    } catch {
      $("copy-label").textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl+C";
    }
  }
}
