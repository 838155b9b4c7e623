"""A floor under `fast` on people's sketches. docs/benchmarks.md has the whole benchmark."""

import numpy as np

from sbsr import Index
from sbsr.evaluation import read_classes, score
from sbsr.evaluation.classes import model_key

MODELS_OF_A_CLASS = 3


def test_fast_finds_the_class_of_real_sketches(data, tmp_path):
    listed, members = read_classes(data / "psb/shrec13.cla"), {}
    for file in sorted((data / "shrec13-models").iterdir()):
        members.setdefault(listed[model_key(file.stem)], []).append(file)
    index = Index.create(tmp_path, "fast")
    assert not index.add([file for files in members.values() for file in files[:MODELS_OF_A_CLASS]]).failures
    sketches = sorted(data.glob("sketches/validation/*/*.png"))
    classes = [
        [listed[model_key(hit.path.stem)] for hit in hits] for hits in index.search_many(sketches, len(index))
    ]
    scores = score(np.array(classes) == [[sketch.parent.name] for sketch in sketches])
    # Two standard errors below 0.760 and 0.657, which it reaches.
    assert scores.nn > 0.731 and scores.ft > 0.631
    named = [listed[model_key(index.search(text=name, k=1)[0].path.stem)] == name for name in members]
    assert np.mean(named) > 0.8
