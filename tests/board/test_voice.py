import sys
from contextlib import nullcontext
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.io import wavfile
from scipy.signal import resample_poly

from bench.air_voice import recordings, tally
from sbsr.board import Command
from sbsr.board.sound import RATE, read_wav
from sbsr.board.voice import Listener
from sbsr.errors import DependencyError, UsageError
from tests.board.speech import spoken


@pytest.fixture(scope="module")
def listener():
    pytest.importorskip("pocketsphinx")
    return Listener()


@pytest.fixture
def say(tmp_path):
    return lambda phrase: spoken(phrase, tmp_path)


def test_every_command_is_heard_in_one_stream(listener, say):
    sound = b"".join(map(say, Command))
    assert list(listener.from_pcm(sound[i : i + 1001] for i in range(0, len(sound), 1001))) == list(Command)


def test_talk_and_noise_are_not_commands(listener, say):
    noise = np.random.default_rng(0).normal(0, 3000, 5 * RATE).astype(np.int16).tobytes()
    talk = ["I think we should go home now", "she left it on the table", "what time is it"]
    assert list(listener.from_pcm([noise, bytes(RATE), *map(say, talk)])) == []


def test_the_microphone(listener, say, monkeypatch):
    sound = bytearray(say("search"))

    def read(count):
        if not sound:
            raise OSError("unplugged")
        chunk, sound[: 2 * count] = sound[: 2 * count], b""
        return chunk, False

    stream = nullcontext(SimpleNamespace(read=read))
    device = SimpleNamespace(RawInputStream=lambda *_, **__: stream, PortAudioError=OSError)
    monkeypatch.setitem(sys.modules, "sounddevice", device)
    commands = listener.from_microphone()
    assert next(commands) is Command.SEARCH
    with pytest.raises(DependencyError, match="unplugged"):
        next(commands)


@pytest.mark.parametrize(
    ("rate", "dtype", "full", "zero"),
    [(44_100, "f4", 1, 0), (48_000, "i4", 2**31, 0), (16_000, "i2", 2**15, 0), (22_050, "u1", 2**7, 128)],
)
def test_any_wav_gives_the_same_sound(tmp_path, rate, dtype, full, zero):
    tone = 0.5 * np.sin(np.arange(RATE // 10) * 0.2)
    saved = resample_poly(tone, rate, RATE) * full + zero
    wavfile.write(tmp_path / "tone.wav", rate, np.stack([saved, saved], axis=1).astype(dtype))
    read = np.frombuffer(read_wav(tmp_path / "tone.wav"), np.int16) / 2**15
    np.testing.assert_allclose(read[50:-50], tone[50:-50], atol=0.01)


@pytest.mark.parametrize(
    "content", [None, b"", b"ID3 an MP3 file", b"RIFF\x24\0\0\0WAVEfmt ", b"RIFF\4\0\0\0WAVE"]
)
def test_a_bad_wav_is_named(tmp_path, content):
    if content is not None:
        (tmp_path / "bad.wav").write_bytes(content)
    with pytest.raises(UsageError, match=r"bad\.wav"):
        read_wav(tmp_path / "bad.wav")


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "pocketsphinx", None)
    with pytest.raises(DependencyError, match=r"\.\[voice\]"):
        Listener()


@pytest.mark.slow
def test_people_are_understood(listener, data):
    results = tally(listener, (clip for half in (0, 1) for clip in recordings(data / "air/speech", half)))
    assert np.mean(results["commands heard"]) >= 0.85
    assert np.mean(results["other words taken for one"]) <= 0.05
