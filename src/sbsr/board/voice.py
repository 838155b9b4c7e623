"""Spoken commands, recognised offline by PocketSphinx.

A grammar of commands hears one in any sound. So each utterance is decoded a second time, as common words,
and counts as a command only if those do not explain it much better.
"""

import heapq
import itertools
import math
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from sbsr.board import sound
from sbsr.board.commands import Command
from sbsr.errors import DependencyError

DECOYS = 400
NEXT_DECOY = 1e-20
"""The prior of each decoy after the first: enough for a sentence to win, but not for two halves of a word."""
TOLERANCE = 30.0

type Arcs = list[tuple[int, int, float] | tuple[int, int, float, str]]
"""A grammar from state 0 to state 1, as (from, to, probability, word)."""


class Listener:
    """Turns sound into commands. Each must be said by itself, with a short pause before and after.

    `tolerance` is how much likelier, in nats, other words may be. Raise it to hear more, rightly and wrongly.
    """

    def __init__(self, tolerance: float = TOLERANCE) -> None:
        try:
            from pocketsphinx import Decoder
        except ImportError as error:
            raise DependencyError(
                'voice commands need PocketSphinx; run pip install ".[voice]" in a clone of sbsr'
            ) from error
        self._tolerance = tolerance
        # Unless all senones are computed, the scores of two grammars cannot be compared.
        self._decoder = Decoder(loglevel="FATAL", bestpath=False, compallsen=True, topn=12)
        for name, arcs in {"commands": _command_arcs(), "decoys": _decoy_arcs(self._decoder)}.items():
            self._decoder.add_fsg(name, self._decoder.create_fsg(name, 0, 1, arcs))

    def from_microphone(self, device: int | str | None = None) -> Iterator[Command]:
        """Listen for as long as the caller iterates. `device` is a number or name known to sounddevice."""
        return self.from_pcm(sound.microphone(device))

    def from_wav(self, path: str | os.PathLike[str]) -> Iterator[Command]:
        return self.from_pcm([sound.read_wav(path)])

    def from_pcm(self, chunks: Iterable[bytes]) -> Iterator[Command]:
        """The commands in 16 kHz mono 16-bit sound, in chunks of any size."""
        from pocketsphinx import Vad

        is_speech = Vad(Vad.MEDIUM_STRICT, sound.RATE).is_speech
        for utterance in filter(None, map(sound.loud_part, sound.utterances(chunks, is_speech))):
            phrase, likelihood = self._decode("commands", utterance)
            if phrase in set(Command) and self._decode("decoys", utterance)[1] < likelihood + self._tolerance:
                yield Command(phrase)

    def _decode(self, grammar: str, utterance: bytes) -> tuple[str, float]:
        """The likeliest words in a grammar, and their log likelihood."""
        self._decoder.activate_search(grammar)
        self._decoder.reinit_feat()  # Forget the last utterance's level and noise.
        self._decoder.start_utt()
        self._decoder.process_raw(utterance, full_utt=True)
        self._decoder.end_utt()
        best = self._decoder.hyp()
        # The decoder keeps its log scores shifted right by ten bits.
        return (best.hypstr, 2**10 * math.log(best.score)) if best else ("", -math.inf)


def _command_arcs() -> Arcs:
    arcs: Arcs = [(0, 1, 1.0)]  # Nothing was said.
    spare = itertools.count(2)
    for command in Command:
        words = command.split()
        states = [0, *itertools.islice(spare, len(words) - 1), 1]
        arcs += [(a, b, 1.0, word) for (a, b), word in zip(itertools.pairwise(states), words, strict=True)]
    return arcs


def _decoy_arcs(decoder: Any) -> Arcs:
    """Any run of the words that the decoder's own language model finds commonest."""
    entries = Path(decoder.config["dict"]).read_text("utf-8").splitlines()
    words = (entry.split()[0] for entry in entries if "(" not in entry)
    language = decoder.get_lm()
    common = heapq.nlargest(DECOYS, words, key=lambda word: language.prob([word]))
    return [*((0, 1, 1.0, word) for word in common), (1, 0, NEXT_DECOY)]
