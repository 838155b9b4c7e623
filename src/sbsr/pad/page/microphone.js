// The microphone as 16 kHz mono 16-bit sound. Speech is recognised by the sbsr server, and goes nowhere else.

/** Pass chunks of sound to `onSound` until `signal` aborts, which it may do while permission is still pending. */
export async function openMicrophone({ onSound, onUnplugged, signal }) {
  if (!navigator.mediaDevices) throw new Error("Browsers offer the microphone only on localhost or over HTTPS.");
  const stream = await navigator.mediaDevices.getUserMedia({ audio: true }).catch((error) => {
    throw new Error(`The microphone is not available (${error.message}). Connect one, and allow its use.`);
  });
  const release = () => stream.getTracks().forEach((track) => track.stop());
  if (signal.aborted) return release();
  signal.addEventListener("abort", release);
  for (const track of stream.getTracks()) track.addEventListener("ended", onUnplugged);

  const context = new AudioContext();
  signal.addEventListener("abort", () => context.close());
  await context.audioWorklet.addModule("resampler.js");
  if (signal.aborted) return;
  const options = { numberOfOutputs: 0, channelCount: 1, channelCountMode: "explicit" };
  const resampler = new AudioWorkletNode(context, "resampler", options);
  resampler.port.onmessage = ({ data }) => signal.aborted || onSound(data);
  context.createMediaStreamSource(stream).connect(resampler);
}
