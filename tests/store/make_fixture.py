"""Keep a tiny index of the current format: `python -m tests.store.make_fixture METHOD`.

Run it once for each format version, and never replace the result: the point is that later code still
reads what earlier code wrote.
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np

from sbsr import Index, Sketch, Sketch3D
from sbsr.store.disks import LOCK
from sbsr.store.manifest import FORMAT_VERSION
from tests import toy
from tests.indexes import write_shapes

FIXTURES = Path(__file__).parent / "fixtures"
SQUARE = [[[0, 0], [9, 0], [9, 9], [0, 9], [0, 0]]]
HOOK = [[[0, 0, 0], [9, 0, 0], [9, 5, 0], [7, 5, 2]]]


def scribble(seed):
    steps = np.arange(40)[:, None] * (0.31 + 0.1 * seed, 0.17)
    return Sketch.from_strokes([np.sin(steps) * (9, 4 + 2 * seed)])


def answers(index, base):
    """All that must stay the same, as JSON values."""
    in_air = index.info().method == "shape-histogram"
    sketch = Sketch3D.from_strokes(HOOK) if in_air else Sketch.from_strokes(SQUARE)
    queries = {"model": index["boxes/brick.off"], "sketch": sketch}
    if not in_air:  # The network is in doubt about these, so every setting of its probabilities shows.
        queries |= {f"scribble {seed}": scribble(seed) for seed in range(3)}
    return {
        "paths": {model.id: model.path.relative_to(base).as_posix() for model in index},
        "thumbnails": {model.id: len(index.thumbnail(model.id)) for model in index},
        "scores": {
            name: {hit.id: hit.score for hit in index.search(query, route="instant")}
            for name, query in queries.items()
        },
    }


def make(method):
    """Two segments and a removed row, beside their models."""
    with tempfile.TemporaryDirectory() as scratch:
        base = Path(scratch).resolve()
        with Index.create(base / "index", method) as index:
            index.add(write_shapes(base / "models"))
            index.remove("corner.off")
            index.add(toy.write_boxes(base / "models", {"late.off": 4}) / "late.off")
            (base / "answers.json").write_text(json.dumps(answers(index, base), indent=1) + "\n")
        target = FIXTURES / f"format-{FORMAT_VERSION}-{method}"
        shutil.copytree(base, target, ignore=shutil.ignore_patterns(LOCK))


if __name__ == "__main__":
    toy.register()
    make(sys.argv[1])
