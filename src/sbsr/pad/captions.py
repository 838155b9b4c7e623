"""What a card says of a model: a readable title, its format and where it lies."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from sbsr.inputs.air import AIR_SUFFIXES
from sbsr.inputs.meshes import MESH_SUFFIXES
from sbsr.search import Model

MODEL_SUFFIXES = MESH_SUFFIXES | AIR_SUFFIXES


class Caption(NamedTuple):
    title: str
    format: str
    folder: str
    where: str


def captions(models: Sequence[Model]) -> list[Caption]:
    """Each `where` is the nearest folder that the model does not share with all others of its title."""
    parsed = [_parse(model) for model in models]
    namesakes = defaultdict(list)
    for title, format, folders in parsed:
        namesakes[title, format].append(set(folders))
    shared = {name: set.intersection(*folders) for name, folders in namesakes.items()}
    made = []
    for title, format, folders in parsed:
        # A folder called STL or STLs says no more than the format does.
        telling = [name for name in folders if not _is_format(name.removesuffix("s"))]
        own = [name for name in folders if name not in shared[title, format]]
        where = ([name for name in own if name in telling] or own or telling or [""])[-1]
        made.append(Caption(title, format, "/".join(folders), where))
    return made


def _parse(model: Model) -> tuple[str, str, list[str]]:
    """The title, the format and the folders. An archive counts as a folder; an object follows its file."""
    parts = model.name.split("/")
    for place in reversed(range(len(parts))):
        stem, _, suffix = re.sub(r"(?i)\.(gz|bz2|xz)$", "", parts[place]).rpartition(".")
        if stem and _is_format(suffix):
            words = re.sub("_+", " ", stem.removesuffix(".gltf")).strip()  # Some exporters write a.gltf.glb.
            title = ": ".join([words or stem, *parts[place + 1 :]])
            return title, suffix.upper(), parts[:place]
    return parts[-1], "", parts[:-1]


def _is_format(name: str) -> bool:
    return f".{name.lower()}" in MODEL_SUFFIXES
