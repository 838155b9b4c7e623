"""The three experiments of Li et al. 2015, with VR sketches in place of its Kinect300.

    SBSR_DATA=... python -m bench.air_histogram FOLDER

The indexes `models.sbsr` and `sketches.sbsr` are made in FOLDER, and used again if they are there.
"""

import os
import sys
from pathlib import Path

from sbsr import Index
from sbsr.evaluation import evaluate


def indexed(path, source):
    index = Index.open(path) if path.exists() else Index.create(path, "shape-histogram")
    index.sync(source)
    return index


def main():
    data, folder = Path(os.environ["SBSR_DATA"]), Path(sys.argv[1])
    models, sketches, classes = data / "shrec13-models", data / "air/vr", data / "psb/shrec13.cla"
    model_index = indexed(folder / "models.sbsr", models)
    experiments = {
        "outline to model": evaluate(model_index, models, classes),
        "sketch to sketch": evaluate(indexed(folder / "sketches.sbsr", sketches), sketches),
        "sketch to model": evaluate(model_index, sketches, classes),
    }
    for name, result in experiments.items():
        figures = (
            f"{key.upper()} {getattr(result.scores, key):.3f}" for key in ("nn", "ft", "st", "e", "dcg")
        )
        print(f"{name}, {result.queries} queries of {result.models}:", *figures, sep="  ")


if __name__ == "__main__":
    main()
