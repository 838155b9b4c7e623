"""Makes the shipped weights and vocabularies, or fine-tunes the weights. docs/training.md has the details.

    python -m training DATA WORK [--held-out] [--only PART] [--steps N] [--output FOLDER]
    python -m training SKETCHES WORK --fine-tune [--steps N]

A stopped run resumes from its work folder.
"""

import argparse
from dataclasses import fields, replace
from pathlib import Path

import numpy as np

from sbsr import Error, UsageError
from sbsr.methods.fast import Fast
from sbsr.methods.semantic.pretrained import SIGLIP
from sbsr.render.depth import without_opengl
from training.fine_tuning import FINE_TUNING, fine_tuned, own_material
from training.material import public_material
from training.network import Schedule, teacher_for, train
from training.vocabularies import fast_words, galif_assets

ASSETS = Path(__file__).parents[1] / "src/sbsr/assets"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--held-out", action="store_true", help="train without the benchmark's 90 categories")
    parser.add_argument("--fine-tune", action="store_true", help="DATA holds a folder for each category")
    parser.add_argument("--weights", type=Path, help="to start from; for --fine-tune, else the shipped ones")
    parser.add_argument("--only", choices=["galif", "teacher", "fast"])
    parser.add_argument("--output", type=Path, help="by default the package's assets, or else WORK")
    for field in fields(Schedule):
        parser.add_argument(
            f"--{field.name.replace('_', '-')}", type=field.type, help=f"default: {field.default:g}"
        )
    options = parser.parse_args()
    given = {field.name: getattr(options, field.name) for field in fields(Schedule)}
    given = {name: value for name, value in given.items() if value is not None}
    output = options.output or (options.work if options.held_out or options.fine_tune else ASSETS)
    for folder in options.work, output:
        folder.mkdir(parents=True, exist_ok=True)
    start = Fast.from_file(options.weights) if options.weights else None
    if options.fine_tune:
        start = start or Fast.shipped()
        material = own_material(options.data, start)
        np.savez_compressed(output / "fast.npz", **fine_tuned(start, material, replace(FINE_TUNING, **given)))
        print(f"to index with these weights: sbsr index INDEX FOLDER --weights {output / 'fast.npz'}")
        return
    if options.only in (None, "galif"):
        np.savez_compressed(output / "galif.npz", **galif_assets(options.data))
    if options.only == "galif":
        return
    schedule = Schedule(**given)
    material, teacher = public_material(options.data, options.held_out), None
    if start and start.category_names != material.names[: len(start.category_names)]:
        raise UsageError(f"{options.weights}: has other categories than {options.data}; leave out --weights")
    prefix = "held-out-" if options.held_out else ""
    if schedule.teacher_steps:
        teacher = teacher_for(material, schedule, options.work / f"{prefix}teacher.pt", SIGLIP.folder())
    if options.only != "teacher":
        weights = train(
            material, teacher, schedule, options.work / f"{prefix}network.pt", start and start.assets
        )
        np.savez_compressed(output / "fast.npz", **weights, **fast_words(options.data))


if __name__ == "__main__":
    try:
        with without_opengl():  # Mesa's LLVM and the one that torch's optimisers load crash in one process.
            main()
    except Error as error:
        raise SystemExit(error) from error
