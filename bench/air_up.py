"""Fits the weights with which `fast` chooses a 3D sketch's up, on synthetic sketches of the game kits.

    SBSR_DATA=... python -m bench.air_up [--every N]

Each is seen with its true up and with z. The fit is a logistic regression on the difference.
"""

import argparse
import os
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from bench.air_synthetic import synthetic_sketch
from sbsr.inputs.meshes import read_geometry
from sbsr.methods.fast import Fast
from sbsr.methods.fast.stroke_up import both_ways, evidence
from sbsr.methods.fast.stroke_views import UPRIGHT

NAMES = "UPRIGHT", "RECOGNISED", "COMPACT", "STANDING"


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--every", type=int, default=5)
    files = sorted(Path(os.environ["SBSR_DATA"]).glob("kits/**/*.ply"))[:: parser.parse_args().every]
    encoder, rows = Fast.shipped().encoder, []
    for number, file in enumerate(files):
        sketch, lying = synthetic_sketch(read_geometry(file), number), number % 2
        y, z = both_ways(sketch.turned(UPRIGHT["z"].T) if lying else sketch, encoder)
        rows.append((evidence(y, encoder) - evidence(z, encoder))[: len(NAMES)])
    y_is_up = np.arange(len(rows)) % 2 == 0
    fitted = LogisticRegression(fit_intercept=False).fit(rows, y_is_up)
    print(*(f"{name} {weight:.2f}" for name, weight in zip(NAMES, fitted.coef_[0], strict=True)), sep=", ")
    print(f"right for {fitted.score(rows, y_is_up):.3f} of the {len(rows)}")


if __name__ == "__main__":
    main()
