import json
import os
import shutil
import socket
import subprocess
import sys
from typing import NamedTuple

import numpy as np
import pytest
from PIL import Image, ImageFile

import sbsr
from sbsr.cli import main
from sbsr.features import simd
from sbsr.methods.fast import Fast
from sbsr.search import queries


class Run(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def run(capsys):
    def command(*args):
        try:
            status = main(list(map(str, args)))
        except SystemExit as exit:
            status = exit.code
        return Run(status, *capsys.readouterr())

    return command


def test_the_demo_finds_chairs_and_runs_again(run, demo):
    assert demo.models >= 36
    assert [hit.path.parent.name for hit in demo.hits[:3]] == ["chair"] * 3
    before = demo.sheet.read_bytes()
    status, out, _ = run("demo", demo.sheet.parent)
    assert status == 0 and str(demo.sheet) in out
    assert demo.sheet.read_bytes() == before


def test_the_demo_leaves_a_folder_of_other_files_alone(run, tmp_path):
    (tmp_path / "results.png").write_text("mine")
    assert run("demo", tmp_path).status == 1
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_index_syncs_and_fails_loudly_on_a_bad_file(run, models, tmp_path):
    folder, index = tmp_path / "models", tmp_path / "a.sbsr"
    folder.mkdir()
    shutil.copy(models / "mug/mug-1.stl", folder)
    (folder / "torn.stl").write_bytes(b"solid")
    status, out, err = run("index", index, folder)
    assert (status, out) == (1, f"{index}: 1 model (1 added, 1 failed)\n")
    assert err.count("\n") == 1 and "torn.stl" in err
    (folder / "torn.stl").unlink()
    assert run("index", index, folder) == (0, f"{index}: 1 model (1 unchanged)\n", "")
    assert "its method is fast" in run("index", index, folder, "--method", "galif").err


def test_index_on_a_cluster(run, models, tmp_path):
    distributed = pytest.importorskip("distributed")
    options = {"processes": False, "protocol": "tcp", "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(n_workers=1, **options) as cluster:
        address = cluster.scheduler_address
        status, out, _ = run("index", tmp_path / "a.sbsr", models / "mug/mug-1.stl", "--scheduler", address)
        assert (status, out.endswith("(1 added)\n")) == (0, True)
        assert cluster.workers[0].state.executed_count


def test_a_mistyped_folder_creates_no_index(run, tmp_path):
    assert run("index", tmp_path / "a.sbsr", tmp_path / "nowhere").status == 1
    assert not list(tmp_path.iterdir())


def test_query_prints_what_the_api_finds(run, demo, chair):
    lines = run("query", demo.index, chair, "-k", 3).out.splitlines()
    assert [line.split()[:3] for line in lines] == [
        [str(rank), f"{hit.score:.3f}", str(hit.path)] for rank, hit in enumerate(demo.hits[:3], 1)
    ]
    (answer,) = json.loads(run("query", demo.index, chair, "--json").out)
    assert [hit["id"] for hit in answer["hits"]] == [hit.id for hit in demo.hits]
    assert answer["hits"][0]["view"]["up"] == list(demo.hits[0].view.up)


def test_query_within_a_folder(run, demo, chair, models):
    lines = run("query", demo.index, chair, "--folder", models / "mug").out.splitlines()
    assert len(lines) == 5 and all("mug-" in line for line in lines)


def test_one_bad_query_does_not_stop_the_others(run, demo, chair, tmp_path):
    Image.new("L", (64, 64), 255).save(tmp_path / "blank.png")
    status, out, err = run("query", demo.index, tmp_path / "blank.png", chair, "--json")
    assert status == 1 and "blank.png" in err
    assert [answer["query"] for answer in json.loads(out)] == [str(chair)]


def test_a_sheet_takes_every_kind_of_query(run, demo, chair, models, tmp_path):
    (tmp_path / "air.curves").write_text("v 4\n0 0 0\n0 1 0\n1 1 0\n1 1 1\n")
    asked = chair, models / "mug/mug-1.stl", tmp_path / "air.curves"
    assert run("query", demo.index, *asked, "-k", 2, "--sheet", tmp_path / "sheet.jpg").status == 0
    for row in np.array_split(np.asarray(Image.open(tmp_path / "sheet.jpg").convert("L")), 3):
        assert all((cell[30:200, 30:-30] < 200).any() for cell in np.array_split(row, 3, axis=1))


def test_a_picture_is_decoded_once(run, demo, chair, tmp_path, monkeypatch):
    def load(image, load=ImageFile.ImageFile.load):
        decoded.extend([image.format] * bool(image.tile))
        return load(image)

    decoded = []
    monkeypatch.setattr(ImageFile.ImageFile, "load", load)
    monkeypatch.setattr(queries, "PhotoDetector", Fast)  # So that it is first tried as a photo.
    monkeypatch.setattr(Fast, "is_photo", lambda *_: False, raising=False)
    assert run("query", demo.index, chair, "-k", 1, "--save-sketch", tmp_path / "clean.png").status == 0
    assert decoded == ["PNG"]


def test_the_cleaned_drawing_can_be_saved_but_not_over_the_query(run, demo, chair, tmp_path):
    dark = tmp_path / "dark.png"
    Image.open(chair).point(lambda level: 255 - level).save(dark)
    assert run("query", demo.index, dark, "--save-sketch", tmp_path / "clean.png").status == 0
    assert np.median(np.asarray(Image.open(tmp_path / "clean.png"))) == 255
    assert "would overwrite a query" in run("query", demo.index, dark, "--save-sketch", dark).err


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_odd_names_stay_text(run, small_index, chair, tmp_path):
    names = ["a\nb\x1b[2J.stl", os.fsdecode(b"caf\xe9.stl"), "стул.stl"]
    index = small_index(*names)
    out = run("query", index.path, chair, "--sheet", tmp_path / "sheet.png").out
    assert {line.rpartition("/")[2].partition("  (")[0] for line in out.splitlines()} == {
        r"a\nb\x1b[2J.stl",
        r"caf\udce9.stl",
        "стул.stl",
    }
    (answer,) = json.loads(run("query", index.path, chair, "--json").out)
    assert {hit["path"].rpartition("/")[2] for hit in answer["hits"]} == set(names)


def test_eval_reports_the_same_figures_as_a_table_and_as_json(run, demo, models, tmp_path):
    result = json.loads(run("eval", demo.index, models, "--json", "--plot", tmp_path / "pr.png").out)
    assert result["queries"] == demo.models and result["scores"]["nn"] > 0.7
    assert result["precision"][0] is None and len(result["precision"]) == len(result["recall"])
    assert Image.open(tmp_path / "pr.png").format == "PNG"
    lines = run("eval", demo.index, models, "--per-class").out.splitlines()
    assert lines[-1].split()[-6:] == [f"{value:.3f}" for value in result["scores"].values()]
    assert [line.split()[0] for line in lines[2:-2]] == list(result["classes"])


def test_info_verifies_the_index(run, demo, tmp_path):
    info = json.loads(run("info", demo.index, "--json").out)
    assert (info["models"], info["simd"]) == (demo.models, simd.level())
    copy = shutil.copytree(demo.index, tmp_path / "copy.sbsr")
    with sbsr.Index.open(copy) as index:
        thumbnail = index.thumbnail(demo.hits[0].id)  # Opening an index does not check these.
    for file in copy.iterdir():
        file.write_bytes(file.read_bytes().replace(thumbnail, thumbnail[::-1]))
    status, out, err = run("info", copy)
    assert (status, out) == (1, "") and "damaged" in err


def test_every_error_is_one_line(run, demo, chair, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for status, args in [
            (1, ["query", tmp_path / "none.sbsr", chair]),
            (1, ["query", chair, demo.index]),
            (1, ["query", demo.index, tmp_path / "none.png"]),
            (1, ["query", demo.index, chair, "-k", 1, "--sheet", tmp_path / "none/sheet.png"]),
            (1, ["query", demo.index, chair, "-k", 1, "--sheet", tmp_path / "sheet.txt"]),
            (1, ["eval", demo.index, tmp_path / "none"]),
            (1, ["eval", demo.index, tmp_path, "--classes", chair]),
            (1, ["serve", demo.index, "--port", taken.getsockname()[1]]),
            (2, ["query", demo.index, chair, "-k", 0]),
            (2, ["index", tmp_path / "a.sbsr", ""]),
            (2, ["search"]),
        ]:
            result = run(*args)
            assert (result.status, result.err.count("\n"), result.err[:6]) == (status, 1, "sbsr: "), args


def test_ctrl_c_says_how_to_go_on(run, models, tmp_path, monkeypatch):
    def interrupted(*args, **options):
        raise KeyboardInterrupt

    monkeypatch.setattr(sbsr.Index, "sync", interrupted)
    status, _, err = run("index", tmp_path / "a.sbsr", models)
    assert status == 130 and "repeat the command" in err


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGPIPE")
def test_a_closed_pipe_is_silent(demo, chair):
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "sbsr", "query", demo.index, chair]
    result = subprocess.run(command, stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (result.returncode, result.stderr) == (141, b"")


def test_a_query_imports_nothing_heavy(demo, chair):
    command = [sys.executable, "-X", "importtime", "-m", "sbsr", "query", demo.index, chair]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    heavy = {"trimesh", "scipy", "numba", "matplotlib", "moderngl", "tqdm", "filelock", "fastapi"}
    assert "numpy" in imported and not imported & heavy


def test_serve_names_its_missing_extra(demo):
    code = "import sys; sys.modules['fastapi'] = None; from sbsr.cli import main; sys.exit(main())"
    result = subprocess.run([sys.executable, "-c", code, "serve", demo.index], capture_output=True, text=True)
    assert result.returncode == 1 and result.stderr.endswith('pip install ".[pad]"\n')
