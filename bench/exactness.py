"""How far `galif`'s top ten are from those of exact arithmetic on the same drawings.

    SBSR_DATA=... python -m bench.exactness [--models 300]

The exact side finds every word, of views and of sketches, by brute force, and sums in double precision.
"""

import argparse
import os
from pathlib import Path

import numpy as np
from scipy import sparse

from sbsr import Sketch
from sbsr.features.canvas import draw, ink_of
from sbsr.features.galif import Descriptor
from sbsr.features.kmeans import nearest_centroids
from sbsr.inputs.meshes import read_geometry
from sbsr.methods.candidates import Candidates, top_k
from sbsr.methods.contract import Query
from sbsr.methods.galif import Galif
from sbsr.render.lines import line_drawings
from sbsr.render.surface import prepare


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--models", type=int, default=300, choices=range(10, 641), metavar="10..640")
    count, data, galif = parser.parse_args().models, Path(os.environ["SBSR_DATA"]), Galif.shipped()
    descriptor, words = Descriptor(galif.settings.descriptor), galif.assets["words"]

    def exact(ink):
        features = descriptor.features(descriptor.responses(draw(ink)))
        vector = (
            np.sqrt(np.bincount(nearest_centroids(features, words), minlength=len(words)))
            * galif.assets["idf"]
        )
        return vector / max(np.linalg.norm(vector), 1e-9)

    files = np.random.default_rng(0).permutation(sorted((data / "shrec13-models").iterdir()))[:count]
    signatures, views = [], []
    for file in files:
        inks = list(line_drawings(prepare(read_geometry(file)), galif.assets["cameras"]))
        signatures.append({"counts": np.array([galif.word_counts(ink) for ink in inks])})
        views.append(sparse.csr_array(np.array([exact(ink) for ink in inks])))
    views, everything = sparse.vstack(views), np.ones(count, bool)
    candidates = Candidates([galif.load(galif.pack(signatures), count)], [everything])

    shared = []
    for sketch in map(Sketch.from_file, sorted(data.glob("sketches/validation/*/*.png"))[::3]):
        truth = (views @ exact(ink_of(sketch.pixels))).reshape(count, -1).max(axis=1).argsort()[-10:]
        shared.append(np.isin(truth, top_k(galif.search(Query(sketch), candidates).values, 10)).mean())
    print(f"{np.mean(shared):.3f} of the exact top ten, over {len(shared)} sketches and {count} models")


if __name__ == "__main__":
    main()
