"""`Index.duplicates`, its command and its sheet, on real files."""

import json
import os
import zipfile
from dataclasses import replace

import numpy as np
import pytest
import trimesh
from PIL import Image

from sbsr import Index, MeshError
from sbsr.cli import main
from sbsr.copies import files
from sbsr.gallery import draw_duplicates
from sbsr.gallery.cards import CELL, GAP
from sbsr.gallery.duplicates import _differences
from sbsr.indexing import workers
from sbsr.inputs.meshes import Geometry
from sbsr.search import duplicates
from tests.copies import parts
from tests.copies.parts import drilled, geometry, moved, plate

SOLID = parts.bracket(np.random.default_rng(0))
PART = geometry(SOLID)


def mesh(part):
    return trimesh.Trimesh(part.vertices, part.faces, process=False)


def indexed(folder, models):
    (folder / "parts").mkdir(exist_ok=True)
    for name, part in models.items():
        mesh(part).export(folder / "parts" / name)
    index = Index.create(folder / "parts.sbsr")
    assert not index.add(folder / "parts").failures
    return index


def names(groups):
    return [[(model.member or model.path.name, model.kind) for model in group] for group in groups]


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    rng = np.random.default_rng(1)
    models = {
        "arm.stl": PART,
        "arm (1).obj": moved(PART, rng),
        "big.ply": moved(PART, rng, 2),
        "left.stl": moved(PART, rng, mirror=True),
        "new.stl": moved(geometry(drilled(SOLID, rng, 0.01)), rng),
        "gear.stl": geometry(parts.gear(rng)),
        "lid.stl": geometry(plate(2)),
        "lid-metres.glb": geometry(plate(2).scale([0.001] * 3)),
    }
    return indexed(tmp_path_factory.mktemp("library"), models)


EXPECTED = [
    [
        ("arm.stl", None),
        ("arm (1).obj", "same"),
        ("big.ply", "scaled"),
        ("left.stl", "mirrored"),
        ("new.stl", "revised"),
    ],
    [("lid-metres.glb", None), ("lid.stl", "same")],
]


def test_groups_and_progress(library):
    calls = []
    groups = library.duplicates(progress=lambda *call: calls.append(call))
    assert names(groups) == EXPECTED
    assert [model.kind_label for model in groups[0]] == ["", "same", "scaled \u00d72", "mirrored", "revised"]
    assert all(np.linalg.det(model.rotation) == pytest.approx(1) for model in groups[0])
    assert calls == sorted(calls) and calls[-1][0] == calls[-1][1] > 0


def test_an_index_without_keys_reads_them(library):
    index = Index.open(library.path)
    index._catalogue.facts("copy_key").values[::2] = np.nan
    assert names(index.duplicates()) == EXPECTED


def test_the_command(library, tmp_path, capsys):
    assert main(["duplicates", str(library.path), "--json", "--sheet", str(tmp_path / "sheet.png")]) == 0
    groups = json.loads(capsys.readouterr().out)
    lid = library.path.with_name("parts") / "lid.stl"
    assert groups[1][1] == {"id": "lid.stl", "path": str(lid), "member": None, "kind": "same"}
    assert [[model["kind"] for model in group] for group in groups] == [[k for _, k in g] for g in EXPECTED]
    assert Image.open(tmp_path / "sheet.png").width > 7 * CELL
    assert main(["duplicates", str(library.path)]) == 0
    assert (
        capsys.readouterr()
        .out.splitlines()[-1]
        .startswith("2 groups: 2 same, 1 scaled, 1 mirrored, 1 revised")
    )


def test_the_sheet_shows_true_scale_in_one_orientation(library):
    sheet = np.asarray(draw_duplicates(library, library.duplicates()).convert("L"))
    cells = sheet[GAP + 24 : GAP + CELL, GAP : GAP + 5 * CELL].reshape(CELL - 24, 5, CELL)[:, :, 4:-4] < 250
    first, same, scaled, mirrored, _ = cells.swapaxes(0, 1)
    assert scaled.any(0).sum() == pytest.approx(2 * first.any(0).sum(), rel=0.06)
    for picture in same, mirrored[:, ::-1]:
        assert (picture ^ first).sum() < 0.08 * first.sum()


def test_long_labels_keep_what_tells_them_apart():
    names = [f"Printer_Enclosure_Left_Bottom_{side}_Panel_Clip_x1.stl" for side in ("Front", "Rear")]
    front, rear = _differences(names, 14)
    assert front.startswith("\u2026tom_Front_") and rear.startswith("\u2026tom_Rear_")
    assert front.endswith("\u2026.stl") and len(front) < 30
    assert _differences(["bracket-1.stl", "bracket-2.stl"], 14) == ["bracket-1.stl", "bracket-2.stl"]


def test_files_that_changed_or_went_and_models_in_memory_are_not_the_same(tmp_path, capsys):
    index = indexed(tmp_path, {f"{name}.stl": PART for name in "abcde"})
    index.add(mesh(PART), id="in memory")
    before = (tmp_path / "parts/b.stl").stat()
    mesh(Geometry(PART.vertices * [1, 1, 1.03], PART.faces)).export(tmp_path / "parts/b.stl")
    os.utime(tmp_path / "parts/b.stl", ns=(before.st_atime_ns, before.st_mtime_ns))
    (tmp_path / "parts/a.stl").write_bytes(b"damaged")
    (tmp_path / "parts/c.stl").unlink()
    assert names(index.duplicates()) == [[("d.stl", None), ("e.stl", "same"), ("b.stl", "revised")]]
    assert main(["duplicates", str(index.path)]) == 0
    assert "1 model whose file is missing" in capsys.readouterr().err


def test_a_link_is_not_a_copy_of_its_target(tmp_path):
    index = indexed(tmp_path, {"target.stl": PART, "b.stl": PART})
    (tmp_path / "parts/b.stl").unlink()
    (tmp_path / "parts/b.stl").symlink_to("target.stl")
    assert len(index) == 2 and index.duplicates() == []


def test_members_of_archives_follow_files_of_their_own(tmp_path):
    (tmp_path / "parts").mkdir()
    with zipfile.ZipFile(tmp_path / "parts/a.zip", "w") as archive:
        archive.writestr("a.stl", mesh(PART).export(file_type="stl"))
    assert names(indexed(tmp_path, {"unpacked.stl": PART}).duplicates()) == [
        [("unpacked.stl", None), ("a.stl", "same")]
    ]


def test_point_clouds_are_the_same_only_byte_for_byte(tmp_path, monkeypatch):
    for name, content in {"a": "1", "b": "1", "c": "2"}.items():
        (tmp_path / name).write_text(content)
    monkeypatch.setattr(files, "read_members", lambda *_: [(None, replace(PART, reconstructed=True))])
    a, b, c = (files.Location(str(tmp_path / name), None) for name in "abc")
    assert [each.kind for each in files.compare_files([(a, b), (a, c)], True)] == ["same", "revised"]


def test_an_item_that_crashes_its_worker_costs_no_other(monkeypatch):
    def call(function, batch):
        if "bad" in batch:
            raise MeshError("it crashed")
        return function(batch)

    monkeypatch.setattr(workers, "call", call)
    assert duplicates._call(list, ["a", "bad", "c"]) == ["a", None, "c"]


def test_an_empty_index(tmp_path, capsys):
    assert main(["duplicates", str(Index.create(tmp_path / "empty.sbsr").path), "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == []
