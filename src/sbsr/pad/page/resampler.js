// An audio worklet that averages the microphone's samples down to 16 kHz.

const RATE = 16000;

class Resampler extends AudioWorkletProcessor {
  #chunk = new Int16Array(RATE / 10);
  #filled = 0;
  #sum = 0;
  #count = 0;
  #clock = 0;

  process([[samples = []]]) {
    for (const sample of samples) {
      this.#sum += sample;
      this.#count++;
      this.#clock += RATE;
      if (this.#clock < sampleRate) continue;
      const mean = Math.max(-1, Math.min(1, this.#sum / this.#count));
      this.#sum = this.#count = 0;
      for (; this.#clock >= sampleRate; this.#clock -= sampleRate) {
        this.#chunk[this.#filled] = 32767 * mean;
        this.#filled = (this.#filled + 1) % this.#chunk.length;
        if (!this.#filled) this.port.postMessage(this.#chunk);
      }
    }
    return true;
  }
}

registerProcessor("resampler", Resampler);
