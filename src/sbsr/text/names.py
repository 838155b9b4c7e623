"""An inverted index of models' names, and how well each model matches some words."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, count, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sbsr.text.terms import STOP_WORDS, terms
from sbsr.text.vocabulary import COMPOUND, Vocabulary

Floats = NDArray[np.float32]
STOP_WEIGHT = 0.1
"""Of a stop word, beside the mean of the others. It must only tell "part_a" from "part_b"."""
UNKNOWN_WEIGHT = 0.25
"""The same for a word that no name has. One such word leaves a match clear, and several do not."""
OWN, PRECISION, PHRASE = 0.12, 0.1, 0.04
"""Among equal coverages: the words are in its own name, that has no others, and they are in its order."""
PHRASES_CHECKED = 100
MOST_WORDS = 32


class NameMatches(NamedTuple):
    """For each model."""

    coverage: Floats
    """The share of the words that it has, from 0 to 1. Rare words count most, and inexact matches less."""
    scores: Floats
    """The same with ties broken, also from 0 to 1."""


class _Postings:
    """The documents that have each term."""

    def __init__(self, documents: Sequence[list[str]], numbers: defaultdict[str, int]) -> None:
        self.lengths = np.fromiter(map(len, documents), np.int32, len(documents))
        held = np.fromiter(map(numbers.__getitem__, chain.from_iterable(documents)), np.int32)
        order = held.argsort()
        self._terms = held[order]
        self._documents = np.arange(len(documents), dtype=np.int32).repeat(self.lengths)[order]

    def best(self, matches: dict[int, float]) -> Floats:
        """For each document, the quality of its best match."""
        best = np.zeros(len(self.lengths), np.float32)
        numbers = np.array(sorted(matches, key=matches.__getitem__), np.int32)
        spans = (
            self._terms.searchsorted(numbers).tolist(),
            self._terms.searchsorted(numbers, "right").tolist(),
        )
        for number, start, stop in zip(numbers.tolist(), *spans, strict=True):
            best[self._documents[start:stop]] = matches[number]
        return best


class NameIndex:
    def __init__(self, names: Sequence[str], contexts: Sequence[str]) -> None:
        """Each model has its own name, and a context that many share: its folders, file type and tags."""
        self._names = names
        numbers: defaultdict[str, int] = defaultdict(count().__next__)
        distinct: defaultdict[str, int] = defaultdict(count().__next__)
        self._context_of = np.fromiter(map(distinct.__getitem__, contexts), np.intp, len(contexts))
        self._own = _Postings(list(map(terms, names)), numbers)
        self._contexts = _Postings(list(map(terms, distinct)), numbers)
        self._vocabulary = Vocabulary(numbers)

    def match(self, text: str) -> NameMatches | None:
        """None if no word matches any name."""
        typed = terms(text, query=True)[:MOST_WORDS]
        words = self._words(typed)
        coverage, own, matched = np.zeros((3, len(self._names)), np.float32)
        weights: list[float] = []
        minor = 0.0
        for word in sorted(words, key=STOP_WORDS.__contains__):
            in_name = self._own.best(words[word])
            anywhere = np.maximum(in_name, self._contexts.best(words[word])[self._context_of])
            if not (best := anywhere.max(initial=0)):
                minor += 0 if word in STOP_WORDS else UNKNOWN_WEIGHT
                continue
            if word in STOP_WORDS and weights:
                weight = STOP_WEIGHT * float(np.mean(weights))
                minor += STOP_WEIGHT
            else:
                # Inverse document frequency, over the matches that are about as good as the best.
                weight = float(best * np.log1p(len(anywhere) / np.count_nonzero(anywhere >= 0.9 * best)))
                weights.append(weight)
            coverage += weight * anywhere
            own += weight * in_name
            matched += in_name
        if not weights or (
            words.keys() - STOP_WORDS and not any(words[word] for word in words.keys() - STOP_WORDS)
        ):
            return None
        total = np.float32(sum(weights) + minor * np.mean(weights))
        coverage /= total
        precision = np.minimum(matched / np.maximum(self._own.lengths, 1, dtype=np.float32), 1)
        scores = (coverage + own * (OWN / total) + PRECISION * precision * coverage).astype(np.float32)
        self._reward_phrases(typed, scores)
        return NameMatches(coverage, scores / np.float32(1 + OWN + PRECISION + PHRASE))

    def _words(self, typed: list[str]) -> dict[str, dict[int, float]]:
        """Each word's matches. "spoolholder" and "spool holder" match one another."""
        vocabulary, words = self._vocabulary, {}
        for word in typed:
            whole, parts = vocabulary.matches(word), vocabulary.split(word)
            for part in parts:
                words[part] = whole if part == word else whole | vocabulary.matches(part)
        for first, second in pairwise(typed):
            if first in words and second in words and not (first + second).isdigit():
                for joined in {first + second, first + second.removesuffix("s")} & vocabulary.numbers.keys():
                    number = vocabulary.numbers[joined]
                    for word in first, second:
                        words[word][number] = max(COMPOUND, words[word].get(number, 0))
        return words

    def _reward_phrases(self, typed: list[str], scores: Floats) -> None:
        """Tells "2x4" from "4x2", among the best."""
        leaders = np.flatnonzero(scores >= scores.max() - PHRASE)
        if len(leaders) > PHRASES_CHECKED:
            leaders = leaders[np.argsort(-scores[leaders], kind="stable")[:PHRASES_CHECKED]]
        pairs = set(pairwise(typed))
        for leader in leaders.tolist():
            own = list(pairwise(terms(self._names[leader], query=True)))
            share = sum(pair in pairs for pair in own) / len(own) if own else 1
            scores[leader] *= 1 + share * PHRASE / (1 + OWN + PRECISION)
