"""Synthesised speech, for the tests of the recogniser and of the page."""

import shutil

import pytest

from bench.air_voice import synthesise
from sbsr.board.sound import FRAME_BYTES, RATE, read_wav

VOICES = {"search": "en-us+m7"}
"""In espeak-ng's default voice this word lies so near the tolerance that a shift of 5 ms decides it."""


def spoken(phrase, folder):
    """A phrase and half a second of quiet. It fills whole frames, so it does not shift what follows it."""
    if not shutil.which("espeak-ng"):
        pytest.skip("needs espeak-ng")
    sound = read_wav(synthesise(phrase, folder / "said.wav", VOICES.get(phrase, "en-us"))) + bytes(RATE)
    return sound + bytes(-len(sound) % FRAME_BYTES)
