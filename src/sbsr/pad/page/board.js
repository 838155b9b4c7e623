// The 3D board's controls. A button and a spoken phrase carry out the same command.

import { $, onClick, setPressed, setText } from "./dom.js";
import { clear, lift, redo, undo } from "./drawing.js";
import { dataUrl } from "./uploads.js";
import { startOverview } from "./overview.js";
import { showMore } from "./search.js";
import { startStage } from "./stage.js";
import { activeTab, complain, state, update, watch } from "./state.js";
import { Tracker } from "./tracker.js";
import { startVoice, stopListening } from "./voice.js";

const MAX_RECORDING_BYTES = 11 * 2 ** 20; // In base64, it must fit one WebSocket message.
const INVITATIONS = {
  planes: "Draw on the front, side and top planes. Depth moves the plane.",
  recording: "Choose a hand, then play a Kinect recording.",
  camera: "Stand in front of the Kinect, then press or say Start.",
};

const tracker = new Tracker({
  onCommand: (phrase) => {
    if (state.voice === "off") return;
    update({ heard: phrase });
    COMMANDS[phrase]();
  },
  onClose: stopListening,
});

const track = (command) => state.tracking && tracker.send({ command });

/** Do something once the tracked hand's stroke has been finished and has arrived. */
const paused = (action) => () => (state.tracking?.drawing ? track("pause").then(action) : action());

function choosePlane(plane) {
  lift();
  update({ plane });
}

function chooseHand(hand) {
  update({ hand });
  track(hand);
}

const COMMANDS = {
  start: () => track("start"),
  resume: () => track("resume"),
  pause: () => track("pause"),
  search: () => track("pause"), // Every finished stroke searches.
  left: () => chooseHand("left"),
  right: () => chooseHand("right"),
  reset: paused(clear),
  undo: paused(undo),
  redo: paused(redo),
  "show more results": showMore,
  "front view": () => choosePlane("front"),
  "side view": () => choosePlane("side"),
  "top view": () => choosePlane("top"),
  "point mode": () => update({ dotted: true }),
  "line mode": () => update({ dotted: false }),
};

export const edits = { undo: COMMANDS.undo, redo: COMMANDS.redo, clear: COMMANDS.reset };

const stopTracking = () => tracker.connected && tracker.send({ source: "none" });

function chooseSource(source) {
  lift();
  update({ source, notice: null });
  if (source === "camera") tracker.send({ command: state.hand, source });
  else stopTracking();
}

async function replay(file) {
  if (file.size > MAX_RECORDING_BYTES) throw new Error(`${file.name} is over 11 MiB. Cut the drawing out of it.`);
  const recording = (await dataUrl(file)).split(",")[1] ?? "";
  if (activeTab() !== "board") return;
  update({ source: "recording", notice: null });
  tracker.send({ command: state.hand, recording });
}

function status({ tracking, hand, voice, heard }) {
  const parts = [];
  if (tracking && !tracking.cursor) parts.push(`Looking for your ${hand} hand.`);
  else if (tracking) parts.push(tracking.drawing ? `Drawing with the ${hand} hand.` : "The pen is up.");
  if (heard) parts.push(`Heard “${heard}”.`);
  else if (voice === "on")
    parts.push(`Say ${tracking ? "start, pause, left, right" : "side view, undo, redo"} or reset.`);
  return parts.join(" ");
}

function show({ plane, depths, dotted, source, hand, tracking }) {
  for (const button of $("desk").querySelectorAll(".switch [data-command]")) {
    setPressed(button, [hand, `${plane} view`].includes(button.dataset.command));
  }
  for (const control of $("desk").querySelectorAll("[data-sources]")) {
    control.hidden = state.place.tab === "board" && !control.dataset.sources.includes(source);
  }
  setPressed($("points"), dotted);
  $("source").value = $("desk").dataset.source = source;
  $("depth").value = depths[plane];
  $("run").hidden ||= !tracking;
  $("reconnect").hidden ||= Boolean(tracking);
  setText($("run"), tracking?.drawing ? "Pause" : "Start");
  setText($("replay-label"), tracking ? "Stop" : "Play a file…");
  setText($("board-invitation"), INVITATIONS[source]);
  setText($("board-status"), status(state));
}

export function startBoard() {
  startStage();
  startOverview();
  startVoice(tracker);
  $("desk").addEventListener("click", ({ target }) => COMMANDS[target.closest("[data-command]")?.dataset.command]?.());
  onClick({
    points: () => update({ dotted: !state.dotted }),
    run: () => track(state.tracking?.drawing ? "pause" : "start"),
    replay: () => (state.tracking ? stopTracking() : $("recording").click()),
    reconnect: () => chooseSource("camera"),
  });
  $("source").addEventListener("change", ({ target }) => chooseSource(target.value));
  $("depth").addEventListener("input", ({ target }) => {
    lift();
    update({ depths: { ...state.depths, [state.plane]: target.valueAsNumber } });
  });
  $("recording").addEventListener("change", ({ target }) => {
    if (target.files.length) replay(target.files[0]).catch(complain);
    target.value = "";
  });

  watch((s) => [s.plane, s.depths, s.dotted, s.source, s.hand, s.tracking, s.voice, s.heard, s.place.tab], show);
  // The camera must not run out of sight.
  watch(
    () => [activeTab()],
    () => activeTab() === "board" || stopTracking(),
  );
  watch(
    ({ about }) => [about?.camera],
    ({ about }) => ($("camera").hidden = $("camera").disabled = !about?.camera),
  );
}
