"""The native rasteriser beside OpenGL: the time for a depth map, and how alike the maps are.

    SBSR_DATA=... python -m bench.renderers [--clock]

Times are the processor's, with Mesa on one thread. For a GPU, give --clock.
"""

import argparse
import os
import time
from pathlib import Path

import numpy as np

from sbsr.inputs.meshes import read_geometry
from sbsr.methods.fast import FastRecipe
from sbsr.render.depth import depth_maps, renderer
from sbsr.render.surface import prepare
from sbsr.render.upright import CAMERAS, Y_UP

SAME = 0.25
"""Depths count as the same within this many pixels."""


def compare(path, timer):
    """The triangles, each renderer's ms for a map, and the share of the model's pixels that agree."""
    surface, cameras = (
        prepare(read_geometry(path), whole_faces=FastRecipe().rendering.whole_faces),
        CAMERAS[Y_UP],
    )
    times, views = [], []
    for choice in "native", "opengl":
        os.environ["SBSR_RENDERER"] = choice
        views.append(list(depth_maps(surface, cameras)))
        start = timer()
        for _ in depth_maps(surface, cameras):
            pass
        times.append(1e3 * (timer() - start) / len(cameras))
    same = [
        (np.abs(ours.depth - theirs.depth) * ours.range < SAME)[np.minimum(ours.depth, theirs.depth) < 1]
        for ours, theirs in zip(*views, strict=True)
    ]
    return len(surface.faces), *times, np.concatenate(same).mean()


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--clock", action="store_true")
    timer, data = (
        time.perf_counter if parser.parse_args().clock else time.process_time,
        Path(os.environ["SBSR_DATA"]),
    )
    os.environ.update(LP_NUM_THREADS="0", SBSR_RENDERER="opengl")
    print(renderer())
    print(
        "| meshes | triangles | native, ms | OpenGL, ms | of the model's pixels, the same |\n"
        + "| --- " * 5
        + "|"
    )
    collections = {
        "SHREC'13": sorted((data / "shrec13-models").iterdir())[::40],
        "printer parts": sorted((data / "maker/models").rglob("*.stl"))[::12],
    }
    for name, paths in collections.items():
        faces, native, opengl, same = np.mean([compare(path, timer) for path in paths], axis=0)
        print(f"| {len(paths)} {name} | {faces:,.0f} | {native:.2f} | {opengl:.2f} | {same:.2%} |")


if __name__ == "__main__":
    main()
