// The 3D board. Its state machine runs on the server: this sends orders and shows snapshots.

import { openMicrophone } from "./microphone.js";
import { Stage } from "./stage.js";

const MAX_RECORDING_BYTES = 11 * 2 ** 20; // In base64, it must fit one WebSocket message.
const $ = (id) => document.getElementById(id);

export class Board {
  #stage = new Stage($("stage"), $("inset"), (stroke) => this.#addStroke(stroke));
  #onHits;
  #socket = null;
  #opened;
  #snapshot = { state: "idle", source: "none", hits: [] };
  #orders = 0;
  #decoding = false;
  #closeMicrophone = null;

  /** `onHits()` is called when `page()` has changed. */
  constructor(onHits) {
    this.#onHits = onHits;
    $("board").addEventListener("click", ({ target }) => {
      const command = target.closest("[data-command]")?.dataset.command;
      if (command) this.#send({ command });
    });
    $("depth").addEventListener("input", () => {
      this.#stage.depths[this.#stage.view] = $("depth").valueAsNumber;
      this.#stage.repaint();
    });
    $("camera").addEventListener("click", () => {
      this.#send({ source: this.#snapshot.source === "camera" ? "none" : "camera" });
    });
    $("replay").addEventListener("click", () => {
      if (this.#snapshot.source === "recording") this.#send({ source: "none" });
      else $("recording").click();
    });
    $("recording").addEventListener("change", ({ target }) => {
      this.#replay(target.files[0]);
      target.value = "";
    });
    $("voice").addEventListener("click", () => this.#toggleVoice());
  }

  page() {
    const { hits, first_rank: firstRank = 1, has_more: more } = this.#snapshot;
    return { hits, firstRank, onMore: more ? () => this.#send({ command: "show more results" }) : null };
  }

  /** Let go of the microphone and the camera, which must not run out of sight. */
  leave() {
    this.#stopVoice();
    if (this.#socket) this.#send({ source: "none", voice: false });
  }

  #replay(file) {
    if (file.size > MAX_RECORDING_BYTES) return this.#tell(`${file.name} is over 11 MiB. Cut the drawing out of it.`);
    const reader = new FileReader();
    reader.onload = () => this.#send({ recording: reader.result.split(",")[1] ?? "" });
    reader.readAsDataURL(file);
  }

  #addStroke(stroke) {
    this.#stage.unconfirmed.push(stroke);
    this.#send({ stroke, command: "search" });
  }

  async #send(order) {
    if (!this.#socket) this.#connect();
    this.#orders++;
    await this.#opened;
    this.#socket?.send(JSON.stringify(order));
  }

  #connect() {
    const socket = (this.#socket = new WebSocket(new URL("api/board", location.href).href.replace("http", "ws")));
    this.#opened = new Promise((resolve) => (socket.onopen = resolve));
    this.#orders = 0;
    // A new connection has a new board, so it is given what was drawn before.
    const drawn = this.#stage.strokes.splice(0);
    this.#stage.unconfirmed.push(...drawn);
    for (const stroke of drawn) this.#send({ stroke });
    socket.onmessage = ({ data }) => (typeof data === "string" ? this.#show(JSON.parse(data)) : this.#decode(data));
    socket.onclose = () => {
      this.#socket = null;
      this.#stage.strokes.push(...this.#stage.unconfirmed.splice(0));
      const message = "The server does not answer. Your drawing is kept: press Search to try again.";
      const stopped = { state: "idle", source: "none", voice: false, orders: this.#orders, message };
      this.#show({ ...this.#snapshot, ...stopped, kept: this.#stage.strokes.length, strokes: [] });
    };
  }

  /** Show a camera picture, or drop it if the last is still being decoded. */
  async #decode(jpeg) {
    if (this.#decoding) return;
    this.#decoding = true;
    const picture = await createImageBitmap(jpeg).finally(() => (this.#decoding = false));
    this.#stage.picture?.close();
    this.#stage.picture = this.#snapshot.source === "camera" ? picture : null;
    this.#stage.repaint();
  }

  #show(snapshot) {
    const before = this.#snapshot;
    const stage = this.#stage;
    const { state, source, view = "front", mode = "lines", hand = "right" } = (this.#snapshot = snapshot);
    stage.strokes = [...stage.strokes.slice(0, snapshot.kept), ...snapshot.strokes];
    if (snapshot.orders === this.#orders) {
      stage.unconfirmed = [];
      if (!snapshot.voice) this.#stopVoice();
    }
    Object.assign(stage, { view, mode, lens: snapshot.lens, drawing: state === "drawing" });
    stage.cursor = source === "none" ? null : snapshot.cursor;
    if (source !== "camera") stage.picture = null;
    stage.follow();
    stage.repaint();

    const chosen = [hand, `${view} view`, mode === "lines" ? "line mode" : "point mode"];
    for (const button of $("board").querySelectorAll(".switch button")) {
      button.ariaPressed = String(chosen.includes(button.dataset.command));
    }
    const next = { idle: "start", drawing: "pause", paused: "resume" }[state];
    $("run").dataset.command = next;
    $("run").textContent = sentence(next);
    $("run").disabled = source === "none";
    $("unreset").disabled = !snapshot.can_undo;
    $("camera").ariaPressed = String(source === "camera");
    $("replay").ariaPressed = String(source === "recording");
    $("voice").ariaPressed = String(snapshot.voice);
    $("depth").value = stage.depths[view];
    $("inset-name").textContent = view === "front" ? "Side" : "Front";
    $("board").dataset.source = source;
    $("board").dataset.blank = String(source === "none" && !stage.strokes.length && !stage.unconfirmed.length);
    if (snapshot.message) this.#tell(sentence(snapshot.message));
    else this.#tell(status(snapshot), false);

    const listed = ({ hits, first_rank }) => JSON.stringify([first_rank, hits.map((hit) => hit.picture)]);
    if (listed(snapshot) !== listed(before) && (snapshot.hits.length || before.hits.length)) this.#onHits();
  }

  #tell(text, fault = true) {
    if ($("board-status").textContent !== text) $("board-status").textContent = text;
    $("board-status").classList.toggle("fault", fault);
  }

  async #toggleVoice() {
    if (this.#closeMicrophone) {
      this.#stopVoice();
      return this.#send({ voice: false });
    }
    $("voice").disabled = true;
    try {
      this.#closeMicrophone = await openMicrophone((sound) => {
        if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(sound);
      });
      this.#send({ voice: true });
    } catch (error) {
      this.#tell(error.message);
    }
    $("voice").disabled = false;
  }

  #stopVoice() {
    this.#closeMicrophone?.();
    this.#closeMicrophone = null;
  }
}

const sentence = (text) => text[0].toUpperCase() + text.slice(1);

function status({ state, source, hand, cursor, voice, heard }) {
  const parts = [];
  if (source !== "none" && !cursor) parts.push(`Looking for your ${hand} hand.`);
  else if (source !== "none") parts.push(state === "drawing" ? `Drawing with the ${hand} hand.` : "The pen is up.");
  if (heard) parts.push(`Heard “${heard}”.`);
  else if (voice) parts.push("Say start, pause, resume, search, reset, left, right or show more results.");
  return parts.join(" ");
}
