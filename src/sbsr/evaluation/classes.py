"""Where classes come from: a Princeton classification file, or the names of folders."""

import os
import re
from collections.abc import Sequence
from pathlib import Path, PurePath

from sbsr.errors import UsageError

MISCELLANEOUS = "-1"
"""The benchmark's class for models that belong nowhere. They are ranked, but are never relevant."""
SPLITS = frozenset({"train", "test", "val", "validation"})
"""Folders that divide a class, as in `chair/test/1.png`, and so do not name one."""


def read_classes(path: str | os.PathLike[str]) -> dict[str, str]:
    """Read a `.cla` file: the class of each model, by its `model_key`.

    The format is `PSB 1`, the numbers of classes and models, then for each class a line
    `name parent count` and that many lines with one id each.
    """
    try:
        text = Path(path).read_text(encoding="utf-8-sig")
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}; give the path of a .cla file") from error
    except UnicodeDecodeError as error:
        raise UsageError(f"{path}: not UTF-8 text; give a .cla file saved as UTF-8") from error
    lines = [(number, line.split()) for number, line in enumerate(text.splitlines(), 1) if line.strip()]
    if len(lines) < 2 or lines[0][1][0].upper() != "PSB":
        raise UsageError(f"{path}: does not start with 'PSB 1'; give a Princeton .cla file")

    def fault(number: int, cause: str) -> UsageError:
        return UsageError(f"{path}, line {number}: {cause}; correct the file")

    classes: dict[str, str] = {}
    name, owed = "", 0
    for number, words in lines[2:]:
        if not owed:
            if len(words) != 3 or not words[2].isdecimal():
                raise fault(number, f"expected 'class parent count', found {' '.join(words)!r}")
            name, owed = words[0], int(words[2])
        elif len(words) != 1:
            raise fault(number, f"class {name!r} is {owed} short of the models that it promises")
        elif (key := model_key(words[0])) in classes:
            raise fault(number, f"model {words[0]} is already in class {classes[key]!r}")
        else:
            classes[key] = name
            owed -= 1
    if owed:
        raise fault(lines[-1][0], f"class {name!r} is {owed} short of the models that it promises")
    number, totals = lines[1]
    if totals[1:] != [str(len(classes))]:
        raise fault(number, f"the totals {' '.join(totals)!r} do not fit the {len(classes)} models listed")
    return classes


def model_key(stem: str) -> str:
    """What a `.cla` id and a file's stem have in common: `12`, `m12` and `M000012` are all `12`."""
    numbered = re.fullmatch(r"[mM]?0*([0-9]+)", stem)
    return numbered[1] if numbered else stem


def folder_classes(files: Sequence[PurePath]) -> list[str]:
    """The name of the nearest folder around each file that is not a split.

    A folder named like a split is a class if it stands beside other classes, as `train` does beside `truck`.
    """
    holders = {file.parent for file in files}
    holders |= {folder.parent for folder in holders if folder.name.lower() in SPLITS}
    roots = {folder.parent for folder in holders if folder.name.lower() not in SPLITS}
    return [
        next((f.name for f in file.parents if f.name.lower() not in SPLITS or f.parent in roots), "")
        for file in files
    ]


def spelling(name: str) -> str:
    """A class name without case or punctuation, so that `Car (sedan)` meets `car_sedan`."""
    return re.sub(r"[\s_()-]+", "", name).casefold()
