from pathlib import PurePath

import pytest

from sbsr.errors import UsageError
from sbsr.evaluation import read_classes
from sbsr.evaluation.classes import folder_classes, model_key

CLA = "PSB 1\n3 3\n\nseat 0 0\n\nchair seat 2\n12\n0\n\nlamp 0 1\ndesk-lamp\n"


@pytest.mark.parametrize(
    "text", [CLA, CLA.replace("\n", "\r\n"), "\ufeff" + CLA, CLA.replace(" ", "\t").replace("\n\n", " \n")]
)
def test_reads_a_file_however_it_was_saved(tmp_path, text):
    (tmp_path / "a.cla").write_bytes(text.encode())
    assert read_classes(tmp_path / "a.cla") == {"12": "chair", "0": "chair", "desk-lamp": "lamp"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "does not start with 'PSB 1'"),
        (CLA.replace("12\n", ""), "line 9: class 'chair' is 1 short"),
        (CLA.replace("12\n", "12\n13\n"), "line 9: expected 'class parent count', found '0'"),
        (CLA.replace("desk-lamp", "m12"), "line 11: model m12 is already in class 'chair'"),
        (CLA.replace("desk-lamp\n", ""), "line 10: class 'lamp' is 1 short"),
        (CLA.partition("lamp")[0], "line 2: the totals '3 3' do not fit the 2 models"),
    ],
)
def test_a_damaged_file_is_refused_with_its_line(tmp_path, text, message):
    (tmp_path / "a.cla").write_text(text)
    with pytest.raises(UsageError, match=message):
        read_classes(tmp_path / "a.cla")


def test_ids_meet_file_stems():
    stems = ["12", "m12", "M000012", "m0", "m12b", "mug"]
    assert [model_key(stem) for stem in stems] == ["12", "12", "12", "0", "m12b", "mug"]


def test_a_split_folder_names_no_class():
    for layout in ("/data/{name}/{split}/1.png", "/data/{split}/{name}/1.png"):
        cases = [(name, split) for name in ("chair", "train") for split in ("train", "test")]
        files = [PurePath(layout.format(name=name, split=split)) for name, split in cases]
        assert folder_classes(files) == [name for name, _ in cases]


def test_shrec13_classes_are_the_sketch_folders(data):
    classes = read_classes(data / "psb/shrec13.cla")
    assert len(classes) == 1258
    assert set(classes.values()) == {folder.name for folder in (data / "sketches/validation").iterdir()}
