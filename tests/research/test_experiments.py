"""The three experiments, on a benchmark of three classes."""

from dataclasses import astuple

import numpy as np
import pytest
import trimesh
from PIL import Image

from sbsr import Sketch
from sbsr.methods.galif import GalifRecipe
from sbsr.render.drawings import draw_lines
from sbsr.research import trials
from sbsr.research.__main__ import main
from sbsr.research.comparison import evaluate_system
from sbsr.research.dataset import Dataset

SMALL = ["--set", "views=7", "words=30", "training_drawings=12"]
SHAPES = {
    "box": lambda size: trimesh.creation.box((1, 2, size)),
    "cone": lambda size: trimesh.creation.cone(1, size),
    "ring": lambda size: trimesh.creation.torus(size, 0.5),
}


@pytest.fixture(scope="module")
def benchmark_folder(tmp_path_factory):
    folder, lines = tmp_path_factory.mktemp("data"), ["PSB 1", "3 6"]
    for part in ("psb", "shrec13-models", *(f"sketches/validation/{name}" for name in SHAPES)):
        (folder / part).mkdir(parents=True)
    for place, (name, make) in enumerate(SHAPES.items()):
        lines += [f"{name} 0 2", str(2 * place), str(2 * place + 1)]
        for number in range(2):
            make(2 + number).export(folder / f"shrec13-models/m{2 * place + number}.off")
        for number, picture in enumerate(draw_lines(make(2.5), [(60, 20), (40, -30)], size=128)):
            picture.save(folder / f"sketches/validation/{name}/{number}.png")
    (folder / "psb/shrec13.cla").write_text("\n".join(lines))
    return folder


def rows(text):
    return [
        line[2:-2].split(" | ") for line in text.splitlines() if line.startswith("| ") and "---" not in line
    ]


def test_a_sweep_renders_once_and_resumes(benchmark_folder, tmp_path, monkeypatch, capsys):
    command = ["sweep", str(benchmark_folder), str(tmp_path), "cells=1,2", "weighting=tf,printed", *SMALL]
    trained, real = [], trials.Galif.trained

    def stopping(drawings, recipe):
        trained.append((recipe.descriptor.cells, recipe.weighting))
        if len(trained) == 3:
            raise KeyboardInterrupt
        return real(drawings, recipe)

    monkeypatch.setattr(trials.Galif, "trained", stopping)
    assert main(command) == 130
    monkeypatch.setattr(trials, "_render", lambda *_: pytest.fail("a model was rendered again"))
    assert main(command) == 0
    assert trained == [(1, "tf"), (1, "printed"), (2, "tf"), (2, "tf"), (2, "printed")]
    header, *cells = rows(capsys.readouterr().out)
    assert header == ["cells", "weighting=tf", "weighting=printed"] and [row[0] for row in cells] == [
        "1",
        "2",
    ]
    assert np.asarray(Image.open(tmp_path / "cells-weighting.png")).std() > 0


def test_a_trial_scores_as_an_index_does(benchmark_folder, tmp_path):
    dataset, recipe = (
        Dataset.read(benchmark_folder),
        GalifRecipe(views=7).changed(descriptor="diffusion-tensor"),
    )
    indexed = evaluate_system("diffusion-tensor", dataset, recipe, tmp_path)
    assert astuple(trials.Trials(dataset, tmp_path).run(recipe).scores) == pytest.approx(
        astuple(indexed.scores)
    )


def test_the_comparison_puts_systems_beside_the_published_figures(benchmark_folder, tmp_path):
    command = ["compare", str(benchmark_folder), str(tmp_path), "--only", "galif", "shipped-galif", *SMALL]
    assert main([*command, "--per-class", "1"]) == 0
    text = (tmp_path / "comparison.md").read_text(encoding="utf-8")
    _, trained, shipped, published, *_ = rows(text)
    assert text.startswith("6 sketches against 3 models") and trained[0] == "galif"
    assert shipped[:2] == ["shipped-galif", "1.000"] and published[1:3] == ["0.176", "0.101"]
    assert np.asarray(Image.open(tmp_path / "precision-recall.png")).std() > 0


def test_a_claim_has_a_row_for_each_setting(benchmark_folder, tmp_path, capsys):
    assert main(["claims", str(benchmark_folder), str(tmp_path), "--only", "partial", *SMALL]) == 0
    _, whole, _, half = rows(capsys.readouterr().out)
    assert (whole[0], whole[-1], half[0]) == ("ink_kept=1.0", "", "ink_kept=0.5")


def test_part_of_a_sketch_is_that_share_of_its_ink():
    sketch = Sketch.from_strokes([np.array([(0, 0), (3, 1), (1, 4), (0, 0)])])
    part, whole = trials.part_of(sketch, 0.6, 0).pixels < 255, sketch.pixels < 255
    assert part.sum() == round(0.6 * whole.sum()) and whole[part].all()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["views=7,0", "cells=2"], "views is 0"),
        (["cels=2", "views=7"], "no setting 'cels'"),
        (["views=7", "views=22"], "both axes"),
        (["views=7", "cells=2", "--sketches", "test"], "holds no sketch"),
    ],
)
def test_mistakes_are_named_before_any_work(benchmark_folder, tmp_path, capsys, options, cause):
    assert main(["sweep", str(benchmark_folder), str(tmp_path), *options]) == 1
    assert cause in capsys.readouterr().err and not any(tmp_path.iterdir())
