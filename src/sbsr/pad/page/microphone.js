// The microphone as 16 kHz mono 16-bit sound. Speech is recognised by the sbsr server, and goes nowhere else.

/** Pass chunks of sound to `onSound` until the returned function is called. */
export async function openMicrophone(onSound) {
  if (!navigator.mediaDevices) throw new Error("Browsers offer the microphone only on localhost or over HTTPS.");
  const stream = await navigator.mediaDevices.getUserMedia({ audio: true }).catch((error) => {
    throw new Error(`The microphone is not available (${error.message}). Connect one, and allow its use.`);
  });
  const context = new AudioContext();
  await context.audioWorklet.addModule("resampler.js");
  const options = { numberOfOutputs: 0, channelCount: 1, channelCountMode: "explicit" };
  const resampler = new AudioWorkletNode(context, "resampler", options);
  resampler.port.onmessage = ({ data }) => onSound(data);
  context.createMediaStreamSource(stream).connect(resampler);
  return () => {
    for (const track of stream.getTracks()) track.stop();
    context.close();
  };
}
