"""The terms that occur in some names, and which of them a user may mean by a word."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import takewhile

from sbsr.text.terms import inflections, is_cjk, one_edit_away

INFLECTION, COMPOUND = 0.95, 0.9
"""How well a term matches a word, where an equal one has 1. These two are as good as sure."""
TYPO, UNLIKELY_TYPO = 0.8, 0.35
"""A word that is itself a term, or is under four letters, has too many neighbours to be taken for a typo."""
PREFIX = 0.45, 0.75
"""From the start of a long term to nearly all of one: "car" is seldom the start of "cart"."""
SUFFIX = 0.6
"""The end of a compound names its kind, as in "spoolholder", but a term may end so by chance."""
MOST_COMPLETIONS = 500
"""A prefix of more terms than this says next to nothing, and would cost time."""


class Vocabulary:
    def __init__(self, terms: Iterable[str]) -> None:
        self.numbers = {term: number for number, term in enumerate(terms)}

    def matches(self, word: str) -> dict[int, float]:
        """The numbers of the terms that the word may stand for, each with the quality of the match."""
        qualities: dict[str, float] = {}
        if not word.isdigit() and not is_cjk(word):
            forms = inflections(word)
            completions = list(_starting(self._sorted, word)) if len(word) >= 2 else []
            if len(word) >= 3:
                sound = len(word) == 3 or not self.numbers.keys().isdisjoint([word, *forms])
                quality = UNLIKELY_TYPO if sound else PREFIX[0] if completions else TYPO
                qualities = dict.fromkeys(one_edit_away(word, self._alphabet), quality)
            if len(word) >= 4:
                qualities |= {term[::-1]: SUFFIX for term in _starting(self._reversed, word[::-1])}
            for term in completions:
                qualities[term] = PREFIX[0] + (PREFIX[1] - PREFIX[0]) * len(word) / len(term)
            qualities |= dict.fromkeys(forms, INFLECTION)
        qualities[word] = 1
        return {self.numbers[term]: quality for term, quality in qualities.items() if term in self.numbers}

    def split(self, word: str) -> list[str]:
        """The word, or if it is no term, two terms that it runs together."""
        if word not in self.numbers and not word.isdigit():
            for place in range(1, len(word) - 2):
                head, tail = word[:place], word[place:]
                if head in self.numbers and not self.numbers.keys().isdisjoint([tail, *inflections(tail)]):
                    return [head, tail]
        return [word]

    @cached_property
    def _sorted(self) -> list[str]:
        return sorted(term for term in self.numbers if not term.isdigit() and not is_cjk(term))

    @cached_property
    def _reversed(self) -> list[str]:
        return sorted(term[::-1] for term in self._sorted)

    @cached_property
    def _alphabet(self) -> str:
        return "".join(set("".join(self._sorted)))


def _starting(ordered: list[str], prefix: str) -> Iterator[str]:
    start = bisect_left(ordered, prefix)
    return takewhile(lambda term: term.startswith(prefix), ordered[start : start + MOST_COMPLETIONS])
