"""Training and fine-tuning, for a few steps."""

import subprocess
import sys
from copy import deepcopy
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("torch")
pytest.importorskip("cv2")
pytest.importorskip("manifold3d")

import torch

from sbsr import Index, Sketch, UsageError, demo
from sbsr.cli import main
from sbsr.features import galif
from sbsr.features.canvas import ink_of
from sbsr.methods.fast import Fast
from tests import stand_in
from tests.indexes import write_shapes
from training import augmentation, network
from training.fine_tuning import own_material
from training.losses import SETTINGS, losses
from training.material import Material, public_material
from training.model import OUTPUTS, Model
from training.replay import Batch
from training.stream import Stream

ROOT = Path(__file__).parents[2]
MUON = """
import torch
from training import muon

torch.manual_seed(0)
ours, theirs = ([torch.zeros(shape, requires_grad=True) for shape in ((24, 8), (8, 24))] for _ in range(2))
optimisers = muon.Muon(ours, 0.1, 0.5), torch.optim.Muon(theirs, 0.1, 0.5, adjust_lr_fn="match_rms_adamw")
for _ in range(3):
    for a, b in zip(ours, theirs):
        a.grad = b.grad = torch.randn(a.shape)
    for optimiser in optimisers:
        optimiser.step()
print(max(((a - b).norm() / b.norm()).item() for a, b in zip(ours, theirs)))
"""
TRAINING = """
import sys, numpy, torch
from pathlib import Path
from training import material, model, network

network.Model, network.WARM_UP = lambda n: model.Model(n, [(32, 4, 2), (32, 3, 2), (32, 3, 2)]), 1
drawn, work = material.public_material(Path(sys.argv[1])), Path(sys.argv[2])
for steps in 2, 3:
    schedule = network.Schedule(steps, batch=36, teacher_steps=3, teacher_batch=8)
    teacher = network.teacher_for(drawn, schedule, work / "teacher.pt", work)
    numpy.savez(work / "fast.npz", **network.train(drawn, teacher, schedule, work / "network.pt"))
    blank, inked = teacher(torch.tensor([0, 255], dtype=torch.uint8)[:, None, None].expand(2, 128, 128))
    print(bool((blank != inked).any()))  # Its head starts at zero.
"""
FAST = Fast.shipped()
INK = ink_of(Sketch.from_strokes(demo.drawn_chair()).pixels)
RESPONSES = FAST.encoder.responses(INK)


def test_a_batch_is_mirrored_and_turned_as_a_query_is():
    maps = torch.from_numpy(RESPONSES)[None]
    assert np.array_equal(augmentation.mirrored(maps)[0], galif.mirrored(RESPONSES))
    assert np.array_equal(augmentation.quarter_turned(maps)[0], galif.quarter_turned(RESPONSES, 1))


def test_only_drawings_are_turned_and_then_they_are_not_upright():
    torch.manual_seed(0)
    roots, ones = torch.zeros((600, 4, 64, 64), dtype=torch.uint8), torch.ones(600, dtype=torch.long)
    roots[:, 0, :16] = 170
    batch = augmentation.augmented(Batch(roots, ones, ones, ones, ones, 100))
    on_top = batch.roots[:, 0, :24].sum((1, 2)) > 0.9 * batch.roots.sum((1, 2, 3))
    assert on_top[:100].all() and 30 < (~on_top).sum() < 90 and torch.equal(on_top, batch.upright == 1)


def test_what_has_no_up_is_taught_even_odds():
    outputs = torch.randn(8, OUTPUTS)
    outputs[:, 256] = -SETTINGS.upright_bias / SETTINGS.upright_scale
    batch = Batch(None, torch.zeros(8).long(), torch.full((8,), -1), torch.arange(8), torch.zeros(8, 3), 4)
    losses(outputs.requires_grad_(), torch.randn(3, 128), batch).sum().backward()
    assert outputs.grad[:, 256].abs().max() < 1e-6 < outputs.grad[:, :256].abs().max()


def test_torch_computes_what_the_package_does_and_exports_it_again():
    model = Model.from_exported(FAST.assets, len(FAST.category_names))
    expected = FAST.encoder.embed(RESPONSES).outputs
    with torch.no_grad():
        roots = Stream(Material([], {})).encode([INK], []).roots
        found = model(augmentation.inputs(torch.from_numpy(roots)))[0].numpy()
    again = Fast.from_assets(model.export(np.zeros(256), np.eye(256)[128:], FAST.category_names))
    for outputs in found, again.encoder.embed(RESPONSES).outputs:
        assert np.linalg.norm(outputs - expected) < 0.06 * np.linalg.norm(expected)


def test_restored_norms_leave_the_blocks_as_they_were():
    model = Model.from_exported(FAST.assets, len(FAST.category_names))
    roots = torch.tensor(np.array([galif.quarter_turned(RESPONSES, n) for n in range(4)] * 8)).sqrt()
    with torch.no_grad():
        before = model.blocks(roots)
        model.restore_norms(roots)
        assert model.training and (model.blocks(roots) - before).norm() < 0.05 * before.norm()


def test_a_continued_run_ends_halfway_between_its_start_and_its_last_step():
    known = len(FAST.category_names)
    roots = torch.tensor(np.array([galif.quarter_turned(RESPONSES, n) for n in range(4)] * 8)).sqrt()
    model = Model.from_exported(FAST.assets, known + 1)
    model.restore_norms(roots)
    with torch.no_grad():
        model.blocks[1].weight *= 5  # Which its norm undoes.
        model.blocks[2].norm.bias += 1
    before = deepcopy(model)
    network.average(model, FAST.assets, [roots])
    assert torch.allclose(model.blocks[1].weight, before.blocks[1].weight / 5, atol=1e-6)
    assert torch.allclose(model.blocks[2].norm.bias, before.blocks[2].norm.bias - 0.5, atol=1e-4)
    assert torch.cosine_similarity(model.proxies, before.proxies).min() > 0.999
    with torch.no_grad():  # The norms' statistics are those of the averaged weights.
        assert torch.allclose(model.eval().blocks[:4](roots), model.train().blocks[:4](roots), atol=0.02)


def output_of(script, *arguments):
    """In another process, as the optimisers cannot be loaded into one in which a test has used Mesa."""
    return subprocess.check_output([sys.executable, "-c", script, *arguments], cwd=ROOT, text=True)


def test_muon_takes_the_steps_that_torchs_own_does():
    assert float(output_of(MUON)) < 0.05


def test_training_resumes_and_gives_weights_that_index(drawn, tmp_path):
    printed = output_of(TRAINING, drawn, stand_in.write_model(tmp_path))
    assert [line.split()[0] for line in printed.splitlines()] == ["1", "2", "True", "3", "True"]
    index = Index.create(tmp_path / "index", Fast.from_file(tmp_path / "fast.npz"))
    index.add(write_shapes(tmp_path / "shapes"))
    assert index._catalogue.method.category_names == public_material(drawn).names
    assert index.search(index["spike.off"])[0].id == "spike.off"


def test_fine_tuned_weights_know_a_new_kind_and_outlast_a_rebuild(tmp_path, capsys):
    rng, shapes, index = np.random.default_rng(0), write_shapes(tmp_path / "shapes"), tmp_path / "index"
    marks = [Sketch.from_strokes([rng.normal([(0, 9), (1, 0), (2, 9), (0, 9)], 0.1)]) for _ in range(4)]
    (own := tmp_path / "own/Tent peg").mkdir(parents=True)
    (own / "spike.off").write_bytes((shapes / "spike.off").read_bytes())
    for number, mark in enumerate(marks[1:]):
        mark.save(own / f"{number}.png")
    command = [
        sys.executable,
        "-m",
        "training",
        own.parent,
        tmp_path,
        "--fine-tune",
        "--steps=4",
        "--batch=36",
    ]
    subprocess.run(command, cwd=ROOT, check=True)
    tuned = Fast.from_file(weights := tmp_path / "fast.npz")
    assert tuned.category_names == [*FAST.category_names, "Tent peg"]
    assert (tuned.encoder.prototypes @ tuned.encode_query(marks[0]).category).argmax() == len(
        FAST.category_names
    )

    def run(*options):
        return main(["index", str(index), str(shapes), *map(str, options)])

    assert run() == 0 and run("--weights", weights) == 1 and "add --rebuild" in capsys.readouterr().err
    for options in ["--weights", weights, "--rebuild"], ["--weights", weights], ["--rebuild"]:
        assert run(*options) == 0
        assert Index.open(index)._catalogue.method.category_names == tuned.category_names


def test_a_sketch_outside_any_category_is_refused(tmp_path):
    with pytest.raises(UsageError, match="holds no sketches"):
        own_material(tmp_path, FAST)
    Sketch.from_strokes(demo.drawn_chair()).save(tmp_path / "loose.png")
    with pytest.raises(UsageError, match=r"loose\.png: has no category"):
        own_material(tmp_path, FAST)
