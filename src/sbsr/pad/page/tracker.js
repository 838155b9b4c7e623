// The socket to the server's hand tracker and speech recogniser. They report strokes and commands; the page keeps
// the drawing, so it does not depend on the server's memory.

import { outage } from "./api.js";
import { cleared, stepped } from "./drawing.js";
import { amend } from "./navigation.js";
import { frameAround, holds } from "./space.js";
import { complain, state, update } from "./state.js";

export class Tracker {
  #socket = null;
  #opened;
  #unanswered = [];
  #sent = 0;
  #trail = [];
  #message = null;
  #decoding = false;
  #handlers;

  /** Handlers: onCommand(phrase) when one is heard, and onClose(). */
  constructor(handlers) {
    this.#handlers = handlers;
  }

  get connected() {
    return Boolean(this.#socket);
  }

  /** Resolves to the first snapshot in which the order is done, or to null if the connection is lost. */
  send(order) {
    if (!this.#socket) this.#connect();
    const [socket, number] = [this.#socket, ++this.#sent];
    this.#opened.then(() => socket.send(JSON.stringify(order)));
    return new Promise((resolve) => this.#unanswered.push({ number, resolve }));
  }

  sendSound(sound) {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(sound);
  }

  #connect() {
    const socket = new WebSocket(new URL("api/board?relay=true", location.href).href.replace("http", "ws"));
    [this.#socket, this.#sent, this.#trail] = [socket, 0, []];
    this.#opened = new Promise((resolve) => (socket.onopen = resolve));
    socket.onmessage = ({ data }) => (typeof data === "string" ? this.#take(JSON.parse(data)) : this.#decode(data));
    socket.onclose = () => {
      if (state.tracking || state.voice !== "off" || this.#unanswered.length) complain(outage());
      this.#socket = null;
      this.#trail.forEach(addStroke);
      follow(null);
      for (const { resolve } of this.#unanswered.splice(0)) resolve(null);
      this.#handlers.onClose();
    };
  }

  #take(snapshot) {
    const { events, kept, strokes, source, cursor, lens, orders, message } = snapshot;
    for (const event of events) {
      if (event.source) begin(event.source);
      else if (event.stroke) addStroke(event.stroke);
      else this.#handlers.onCommand(event.command);
    }
    this.#trail = [...this.#trail.slice(0, kept), ...strokes];
    follow(source === "none" ? null : { drawing: snapshot.state === "drawing", cursor, lens, trail: this.#trail });

    let isNews = message !== this.#message;
    for (; this.#unanswered[0]?.number <= orders; isNews = true) this.#unanswered.shift().resolve(snapshot);
    if (message && isNews) complain({ message });
    this.#message = message;
  }

  /** Show a camera picture, or drop it if the last is still being decoded. */
  async #decode(jpeg) {
    if (this.#decoding) return;
    this.#decoding = true;
    const picture = await createImageBitmap(jpeg).finally(() => (this.#decoding = false));
    state.cameraPicture?.close();
    update({ cameraPicture: state.tracking && state.source === "camera" ? picture : null });
  }
}

function reframe(changes) {
  update({ board: { ...state.board, now: { ...state.board.now, ...changes } } });
}

/** A recording takes the place of the drawing, as one step that can be undone. The camera adds only to its own. */
function begin(source) {
  if (source !== "camera" || !state.board.now.filmed) update({ board: cleared(state.board) });
  reframe({ filmed: source === "camera" });
}

function addStroke(stroke) {
  const { now } = state.board;
  const strokes = [...now.strokes, stroke];
  const frame = stroke.every((point) => holds(now.frame, point)) ? now.frame : frameAround(strokes.flat());
  const before = now.strokes.length ? now : { strokes: [] }; // A blank board has the home frame.
  update({ board: stepped(state.board, { ...now, strokes, frame }, before) });
  amend({ duplicates: false, preview: state.place.preview });
}

/** Keep the hand in the frame, and centre the drawing when the source ends. */
function follow(tracking) {
  const { strokes, frame } = state.board.now;
  if (tracking?.cursor && !holds(frame, tracking.cursor)) {
    reframe({ frame: frameAround([...strokes.flat(), ...tracking.trail.flat(), tracking.cursor]) });
  } else if (!tracking && state.tracking && frame) {
    reframe({ frame: strokes.length ? frameAround(strokes.flat()) : undefined });
  }
  update(tracking ? { tracking } : { tracking, cameraPicture: null });
}
