import json
import shutil

import pytest

from sbsr import Index, Report
from sbsr.store.manifest import FORMAT_VERSION
from tests import toy
from tests.store.make_fixture import FIXTURES, answers


def test_the_current_format_has_a_fixture():
    assert list(FIXTURES.glob(f"format-{FORMAT_VERSION}-*/index"))


@pytest.mark.parametrize("name", sorted(path.name for path in FIXTURES.glob("format-*")))
def test_a_kept_index_answers_as_it_did_and_can_be_changed(name, tmp_path, monkeypatch):
    toy.register(monkeypatch)
    base = shutil.copytree(FIXTURES / name, tmp_path / name)
    expected = json.loads((base / "answers.json").read_text())
    with Index.open(base / "index") as index:
        index.verify()
        found = answers(index, base)
        for query, scores in expected.pop("scores").items():
            # Processors round differently, and a rounding can tip one of the network's codes.
            assert found["scores"][query] == pytest.approx(scores, rel=0.03, abs=0.02)
        assert expected.items() <= found.items()
        (base / "models/corner.off").unlink()
        (base / "models/late.off").unlink()
        assert index.sync(base / "models") == Report(removed=1, unchanged=5)
