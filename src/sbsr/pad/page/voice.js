// Listening for commands. The microphone is open only while `state.voice` says so, and the header then shows it.

import { $, onClick, setPressed, setText } from "./dom.js";
import { openMicrophone } from "./microphone.js";
import { activeTab, complain, state, update, watch } from "./state.js";

let listening = null; // The AbortController of the microphone that is open or asked for.

export function stopListening() {
  listening?.abort();
  listening = null;
  update({ voice: "off", heard: null });
}

async function listen(tracker) {
  const { signal } = (listening = new AbortController());
  const fail = (error) => {
    if (signal.aborted) return;
    stopListening();
    complain(error);
  };
  update({ voice: "starting", notice: null });
  await openMicrophone({
    onSound: (sound) => tracker.sendSound(sound),
    onUnplugged: () => fail(new Error("The microphone was disconnected, so voice commands are off.")),
    signal,
  }).catch(fail);
  if (signal.aborted) return;
  signal.addEventListener("abort", () => tracker.connected && tracker.send({ voice: false }));
  const snapshot = await tracker.send({ voice: true });
  if (signal.aborted) return;
  if (snapshot?.voice) update({ voice: "on" });
  else stopListening();
}

export function startVoice(tracker) {
  onClick({ voice: () => (listening ? stopListening() : listen(tracker)), listening: stopListening });
  const inSight = () => activeTab() === "board" && !state.place.preview;
  watch(
    () => [inSight()],
    () => inSight() || stopListening(),
  );
  document.addEventListener("visibilitychange", () => document.hidden && stopListening());
  watch(
    ({ voice }) => [voice],
    ({ voice }) => {
      setPressed($("voice"), voice !== "off");
      $("listening").hidden = voice === "off";
      setText($("listening-label"), voice === "on" ? "Listening" : "Starting…");
    },
  );
}
