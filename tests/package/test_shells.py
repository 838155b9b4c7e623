"""What the command does for itself where a shell does not, and when it does without a worker."""

import json
import sys
from pathlib import Path

import pytest

from sbsr import host
from sbsr.cli import options, terminal
from sbsr.indexing.examples import describe_example
from tests import toy
from tests.indexes import built, no_workers  # noqa: F401


def test_a_tilde_is_the_home_folder_unless_a_file_has_that_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for variable in "HOME", "USERPROFILE":
        monkeypatch.setenv(variable, str(tmp_path / "home"))
    assert options.path("~/models") == tmp_path / "home/models"
    Path("~/models").mkdir(parents=True)
    assert options.path("~/models") == Path("~/models")


def test_wildcards_are_expanded_only_on_windows(tmp_path, monkeypatch):
    toy.write_boxes(tmp_path, dict.fromkeys(["kit [v2]/b.off", "kit [v2]/a.off", "kit v/c.off"], 1))
    given = [tmp_path / "kit [v2]/*.off", tmp_path / "*.none", "*"]
    monkeypatch.setattr(sys, "platform", "linux")
    assert options.expand_wildcards(given) == given
    monkeypatch.setattr(sys, "platform", "win32")
    matches = [tmp_path / "kit [v2]/a.off", tmp_path / "kit [v2]/b.off"]
    assert options.expand_wildcards(given) == matches + given[1:]


@pytest.mark.parametrize(("system", "expected"), [("win32", '"my parts"'), ("darwin", "'my parts'")])
def test_a_path_in_advice_is_quoted_for_the_system(monkeypatch, system, expected):
    monkeypatch.setattr(sys, "platform", system)
    assert [terminal.quoted(Path(name)) for name in ("my parts", "parts.sbsr")] == [expected, "parts.sbsr"]


def test_the_command_describes_a_plain_mesh_itself_and_answers_as_the_api_does(built):  # noqa: F811
    index = built("fast")
    code = """
        from sbsr.cli import main
        sys.argv[1:1] = ["query", "--json"]
        main()
        assert "sbsr.indexing.workers" not in sys.modules and "PIL.Image" not in sys.modules
    """
    with toy.script(code, index.path, index["spike.off"].path) as command:
        output, errors = command.communicate()
    assert errors == ""
    scores = {hit.id: hit.score for hit in index.search(index["spike.off"].path)}
    assert {hit["id"]: hit["score"] for hit in json.loads(output)[0]["hits"]} == pytest.approx(
        scores, abs=0.05
    )


@pytest.mark.parametrize(
    ("disposable", "name"), [(False, "box.off"), (True, "box.fbx"), (True, "draco.gltf")]
)
def test_the_api_and_other_libraries_decoders_keep_their_worker(tmp_path, no_workers, disposable, name):  # noqa: F811
    (tmp_path / name).write_text('{"extensionsUsed": ["KHR_draco_mesh_compression"]}')
    no_workers()
    token = host.disposable.set(disposable)
    try:
        with pytest.raises(pytest.fail.Exception, match="a worker was used"):
            describe_example(toy.Toy.shipped(), tmp_path / name)
    finally:
        host.disposable.reset(token)
