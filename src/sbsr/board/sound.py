"""Sound from a microphone or a file, cut into utterances. All of it is 16 kHz, mono and 16-bit."""

import os
import struct
import warnings
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from sbsr.errors import DependencyError, UsageError

RATE = 16_000
FRAME_BYTES = 960
"""30 ms."""
LEAD_FRAMES = 7
"""Kept before an utterance, since speech is detected a little late."""
PAUSE_FRAMES = 12
MAX_UTTERANCE_FRAMES = 134
"""Four seconds, so that commands are still heard in noise that passes for speech."""
MAX_WAV_BYTES = 2**30


def microphone(device: int | str | None) -> Iterator[bytes]:
    try:
        import sounddevice
    except (ImportError, OSError) as error:
        raise DependencyError(
            f"the microphone needs sounddevice and PortAudio ({error}); on Debian, install libportaudio2"
        ) from error
    try:
        with sounddevice.RawInputStream(RATE, device=device, channels=1, dtype="int16") as stream:
            while True:
                yield bytes(stream.read(FRAME_BYTES // 2)[0])
    except (sounddevice.PortAudioError, ValueError) as error:
        raise DependencyError(f"the microphone failed ({error}); connect one, or name another") from error


def read_wav(path: str | os.PathLike[str]) -> bytes:
    """A WAV file of any rate, depth and number of channels."""
    from scipy.io import wavfile
    from scipy.signal import resample_poly

    if Path(path).is_file() and Path(path).stat().st_size > MAX_WAV_BYTES:
        raise UsageError(f"{path}: it is larger than {MAX_WAV_BYTES >> 30} GiB; cut it into parts")
    try:
        with warnings.catch_warnings(action="ignore", category=wavfile.WavFileWarning):  # Tags and markers.
            rate, samples = wavfile.read(path)
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}; give the path of a WAV file") from error
    except (ValueError, struct.error, ZeroDivisionError, UnboundLocalError) as error:
        raise UsageError(f"{path}: it is not a whole, uncompressed WAV file; export it as PCM") from error
    if not 8_000 <= rate <= 384_000:
        raise UsageError(f"{path}: its rate is {rate} Hz; record at 16,000 Hz or more")
    if not len(samples):
        return b""
    sound = samples.reshape(len(samples), -1).mean(axis=1, dtype=np.float32)
    if samples.dtype.kind != "f":
        sound = sound / 2 ** (8 * samples.itemsize - 1) - (samples.dtype.kind == "u")
    return _pcm(np.nan_to_num(resample_poly(sound, RATE, rate)) * 2**15)


def utterances(chunks: Iterable[bytes], is_speech: Callable[[bytes], bool]) -> Iterator[bytes]:
    """The stretches of speech between pauses, in sound that comes in chunks of any size."""
    frames: list[bytes] = []
    quiet = None  # Frames since speech was last heard, or None outside an utterance.
    for frame in _frames(chunks):
        frames.append(frame)
        if is_speech(frame):
            quiet = 0
        elif quiet is not None:
            quiet += 1
        if quiet is None:
            del frames[:-LEAD_FRAMES]
        elif quiet == PAUSE_FRAMES or len(frames) == MAX_UTTERANCE_FRAMES:
            yield b"".join(frames)
            frames, quiet = [], None
    if quiet is not None:
        yield b"".join(frames)


def loud_part(utterance: bytes) -> bytes:
    """What is within 25 dB of the peak and twice as loud as the floor, with 120 ms around it.

    Steady noise has no such part. Left in, quiet sound lets a wrong word stretch over it at little cost.
    """
    hop, margin = RATE // 100, 12
    samples = np.frombuffer(utterance, np.int16)
    treble = np.diff(samples.astype(np.float32), prepend=samples[0])  # Without hum, an "s" counts too.
    levels = np.convolve(treble.reshape(-1, hop).std(axis=1) + 1, np.ones(5) / 5, "same")
    loud = np.flatnonzero(levels > max(levels.max() * 10 ** (-25 / 20), 2 * np.percentile(levels, 10)))
    if not len(loud):
        return b""
    if treble.reshape(-1, hop).any(axis=1).all():
        return samples[max(loud[0] - margin, 0) * hop : (loud[-1] + margin) * hop].tobytes()
    # Digital silence, from a noise gate or a synthesiser, upsets the cepstral mean. Give it a room's hiss.
    part = np.pad(samples, margin * hop)[loud[0] * hop : (loud[-1] + 2 * margin) * hop]
    return _pcm(part + np.random.default_rng(0).normal(0, part.std() * 10 ** (-45 / 20), len(part)))


def _pcm(samples: NDArray[np.floating]) -> bytes:
    return samples.round().clip(-(2**15), 2**15 - 1).astype(np.int16).tobytes()


def _frames(chunks: Iterable[bytes]) -> Iterator[bytes]:
    pending = b""
    for chunk in chunks:
        pending += chunk
        whole = len(pending) - len(pending) % FRAME_BYTES
        yield from (pending[start : start + FRAME_BYTES] for start in range(0, whole, FRAME_BYTES))
        pending = pending[whole:]
