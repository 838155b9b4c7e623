"""A folder of benchmark data, or a seeded subset of its models."""

import json
from collections import defaultdict
from dataclasses import dataclass
from hashlib import blake2b
from pathlib import Path
from typing import Self

import numpy as np

from sbsr.errors import UsageError
from sbsr.evaluation.classes import folder_classes, model_key, read_classes, spelling
from sbsr.inputs.meshes import MESH_SUFFIXES, FileEntry, walk
from sbsr.inputs.sketches import SKETCH_SUFFIXES

MODELS, CLASSES, SKETCHES = "shrec13-models", "psb/shrec13.cla", "sketches"


@dataclass(frozen=True)
class Dataset:
    models: dict[FileEntry, str]
    """With the class of each."""
    sketches: dict[FileEntry, str]
    """Those that have the class of some model."""
    classes_file: Path
    sketch_folder: Path

    @classmethod
    def read(cls, data: Path, split: str = "validation", per_class: int | None = None) -> Self:
        """The sketches under `sketches/SPLIT`, and up to `per_class` random models of each class."""
        if per_class is not None and per_class < 1:
            raise UsageError(f"{per_class} models of each class are too few; ask for 1 or more")
        listed, groups = read_classes(data / CLASSES), defaultdict(list)
        for file in walk(data / MODELS, MESH_SUFFIXES).files:
            if label := listed.get(model_key(Path(file.path).stem)):
                groups[spelling(label)].append(file)
        if not groups:
            raise UsageError(f"{data / MODELS}: holds no model that {CLASSES} names; see docs/research.md")
        rng = np.random.default_rng(0)
        models = {
            files[number]: label
            for label, files in sorted(groups.items())
            for number in rng.permutation(len(files))[:per_class]
        }
        folder = data / SKETCHES / split
        files = walk(folder, SKETCH_SUFFIXES).files
        labels = zip(files, map(spelling, folder_classes([Path(file.path) for file in files])), strict=True)
        if not (sketches := {file: label for file, label in labels if label in groups}):
            raise UsageError(f"{folder}: holds no sketch in a folder named for a class; see docs/research.md")
        return cls(models, sketches, data / CLASSES, folder)

    @property
    def model_paths(self) -> list[str]:
        return [file.path for file in self.models]

    def __str__(self) -> str:
        return f"{len(self.sketches):,} sketches against {len(self.models):,} models"


def fingerprint(*parts: object) -> str:
    """A file name for saved work, which changes with anything that the work depends on."""
    return blake2b(json.dumps(parts, default=repr).encode(), digest_size=10).hexdigest()
