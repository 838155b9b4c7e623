"""Makes the shipped vocabularies and weights. A stopped run resumes from its work folder.

    python -m training DATA WORK [--held-out] [--steps N] [--only galif|fast] [--output FOLDER]

DATA holds sketches/train, sketches/other-classes and cc0. The work folder takes about 3 GB.
"""

import argparse
from pathlib import Path

import numpy as np

from training.batches import Batches
from training.network import train
from training.vocabularies import fast_words, galif_assets

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("data", type=Path)
parser.add_argument("work", type=Path)
parser.add_argument("--held-out", action="store_true", help="train without the benchmark's 90 categories")
parser.add_argument("--steps", type=int, default=7000)
parser.add_argument("--only", choices=["galif", "fast"])
parser.add_argument("--output", type=Path, help="by default the package's assets, or WORK if held out")
options = parser.parse_args()
output = options.output or (
    options.work if options.held_out else Path(__file__).parents[1] / "src/sbsr/assets"
)
options.work.mkdir(parents=True, exist_ok=True)

if options.only != "fast":
    np.savez_compressed(output / "galif.npz", **galif_assets(options.data))
if options.only != "galif":
    checkpoint = options.work / ("held-out.pt" if options.held_out else "network.pt")
    batches = Batches(options.data, options.work, options.held_out)
    weights = train(batches, options.steps, checkpoint)
    weights["category_names"] = np.frombuffer("\n".join(batches.names).encode(), np.uint8)
    np.savez_compressed(output / "fast.npz", **weights, **fast_words(options.data, options.work))
