import json

import pytest
from PIL import Image

from sbsr import Index
from sbsr.cli import main
from sbsr.gallery import save_picture
from tests import toy


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    folder = tmp_path_factory.mktemp("library")
    boxes = {"a/lid.off": 40, "b/lid copy.off": 40, "b/rod.off": 90, "c/cube.off": 1}
    Index.create(folder / "index").add(toy.write_boxes(folder / "models", boxes))
    return str(folder / "index")


@pytest.fixture
def output(capsys):
    def run(*args):
        assert main(list(map(str, args))) == 0
        return capsys.readouterr()

    return run


def test_plain_output_folds_copies_and_json_does_so_on_request(output, index):
    (line,) = output("query", index, "--text", "lid").out.splitlines()
    assert line.endswith("lid.off  (40 \u00d7 1 \u00d7 1, 1 copy)")
    assert len(output("query", index, "--text", "lid", "--no-group").out.splitlines()) == 2
    (answer,) = json.loads(output("query", index, "--text", "lid", "--json").out)
    assert [(hit["size"], hit["triangles"], hit["copies"]) for hit in answer["hits"]] == [
        ([40, 1, 1], 12, [])
    ] * 2
    (answer,) = json.loads(output("query", index, "--text", "lid", "--json", "--group").out)
    assert [copy["id"] for copy in answer["hits"][0]["copies"]] == ["b/lid copy.off"]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--size", "30-60"], ["a/lid.off", "b/lid copy.off"]),
        (["--size", "60mm-"], ["b/rod.off"]),
        (["--size=-2"], ["c/cube.off"]),
        (["--size", "85"], ["b/rod.off"]),
        (["--fits", "2x2.5X39"], ["c/cube.off"]),
        (["--folder", "c", "--folder", "a"], ["a/lid.off", "c/cube.off"]),
        (["--sort", "size", "-k", "1"], ["b/rod.off"]),
        (["--tag", "none"], []),
    ],
)
def test_list_filters_and_sorts(output, index, options, expected):
    assert [model["id"] for model in json.loads(output("list", index, "--json", *options).out)] == expected


@pytest.mark.parametrize(
    "options", [["--size", "60-30"], ["--size", "big"], ["--fits", "220x220"], ["--fits", "0x1x1"]]
)
def test_a_filter_that_makes_no_sense_is_refused(index, options, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["list", index, *options])
    assert "such as" in capsys.readouterr().err


def test_an_empty_answer_says_why(output, index):
    assert "no model matches 'asdfgh'" in output("query", index, "--text", "asdfgh").err
    assert "passes the filters" in output("query", index, "--text", "lid", "--size", "500-").err


def test_list_draws_a_card_for_each_shape(output, index, tmp_path):
    output("list", index, "--sort", "likeness", "--sheet", tmp_path / "sheet.png")
    width, height = Image.open(tmp_path / "sheet.png").size
    assert 2 < width / height < 3


def test_a_picture_that_cannot_be_saved_leaves_the_old_one_and_no_debris(tmp_path):
    (tmp_path / "sheet.jpg").write_text("old")
    with pytest.raises(OSError, match=r"sheet\.jpg"):
        save_picture(Image.new("RGB", (70_000, 1)), tmp_path / "sheet.jpg")  # Too wide for a JPEG.
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
