"""Names and queries as terms: in lower case, without accents, split wherever a word or a number ends."""

import re
import unicodedata

CJK = "\u1100-\u11ff\u3040-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003ffff"
"""Scripts that are written without spaces, or in syllable blocks."""
STOP_WORDS = frozenset("a an and at by for from in is it its of on or that the this to with".split())  # noqa: SIM905
_ACCENTS = re.compile("[\u0300-\u036f]")
_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe"})  # noqa: RUF001
"""Letters that people type without their stroke, and that Unicode does not decompose."""
_ASCII_TERM = re.compile(r"[A-Z]?[a-z]+|[A-Z]+s?(?![a-z])|0*[0-9]+")
_VOWEL_SIGNS = "\u0900-\u0963\u0980-\u0eff"
"""Indic scripts and Thai, whose vowels are combining marks and so not in \\w."""
_TERM = re.compile(rf"[{CJK}]+|\d+|(?:[^\W\d_{CJK}]|[{_VOWEL_SIGNS}])+")
_IS_CJK = re.compile(f"[{CJK}]")
_IRREGULAR = {"feet": "foot", "teeth": "tooth", "mice": "mouse", "men": "man", "women": "woman"}
_IRREGULAR |= {"geese": "goose", "children": "child", "people": "person", "dice": "die", "cacti": "cactus"}
_PLURALS = [("s", ""), ("es", ""), ("ies", "y"), ("ves", "f"), ("ves", "fe"), *_IRREGULAR.items()]


def terms(text: str, *, query: bool = False) -> list[str]:
    """A run of CJK gives its pairs of characters and, unless it is a query's, each character too."""
    if text.isascii():
        return [term.lower().lstrip("0") or "0" for term in _ASCII_TERM.findall(text)]
    plain = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text)))
    found: list[str] = []
    for run in _TERM.findall(plain):
        if run.isascii():
            found += terms(run)
        elif is_cjk(run):
            found += [run[start : start + 2] for start in range(len(run) - 1)]
            found += list(run) if len(run) == 1 or not query else []
        else:
            found += [word.casefold().translate(_LETTERS) for word in _split_at_capitals(run)]
    return found


def is_cjk(term: str) -> bool:
    return bool(_IS_CJK.match(term))


def inflections(word: str) -> set[str]:
    """What might be the English singular or plural of a word. Most are no words, and match nothing."""
    forms = {
        word.removesuffix(old) + new
        for pair in _PLURALS
        for old, new in (pair, pair[::-1])
        if word.endswith(old)
    }
    return {form for form in forms if min(len(form), len(word)) >= 3} - {word}


def one_edit_away(word: str, alphabet: str) -> set[str]:
    """With a letter dropped, added, replaced, or swapped with the next."""
    splits = [(word[:place], word[place:]) for place in range(len(word) + 1)]
    return {
        *(head + tail[1:] for head, tail in splits),
        *(head + tail[1:2] + tail[:1] + tail[2:] for head, tail in splits),
        *(head + letter + tail[skip:] for head, tail in splits for letter in alphabet for skip in (0, 1)),
    } - {word}


def _split_at_capitals(run: str) -> list[str]:
    starts = [
        0,
        *(place for place in range(1, len(run)) if run[place].isupper() and run[place - 1].islower()),
    ]
    return [run[start:stop] for start, stop in zip(starts, [*starts[1:], None], strict=True)]
