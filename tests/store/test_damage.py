import json

import pytest

from sbsr import Index, StoreError
from sbsr.methods import METHODS, registry
from sbsr.search import reader
from sbsr.store.arrays import checksum
from sbsr.store.manifest import FORMAT_VERSION
from tests import toy


def everything(folder):
    with Index.open(folder) as index:
        return [(model, index.thumbnail(model.id), index.search(model)) for model in index]


def stored(index):
    return sorted(path for path in index.path.iterdir() if path.name != "writer.lock")


@pytest.mark.parametrize("field", range(4))
def test_a_reference_of_the_wrong_type_is_damage(index, field):
    toy.put(index, [1, 2])
    index.close()
    manifest = json.loads((index.path / "manifest").read_bytes().partition(b"\n")[2])
    manifest["segments"][0][0][field] = []
    body = json.dumps(manifest).encode()
    (index.path / "manifest").write_bytes(f"sbsr-index {FORMAT_VERSION} {checksum(body)}\n".encode() + body)
    with pytest.raises(StoreError, match="damaged"):
        Index.open(index.path)


def test_any_changed_byte_is_refused_or_harmless(index):
    toy.put(index, [1, 2])
    expected, refused = everything(index.path), 0
    index.close()
    for path in stored(index):
        content = path.read_bytes()
        for place in range(len(content)):
            path.write_bytes(
                content[:place] + bytes([content[place] ^ 1 << place % 8]) + content[place + 1 :]
            )
            try:
                assert everything(index.path) == expected and content[place] == 0  # Padding.
            except StoreError as error:
                assert str(index.path) in str(error) and "\n" not in str(error)
                refused += 1
        path.write_bytes(content)
    assert refused > 1000


@pytest.mark.parametrize("harm", [None, lambda data: b"", lambda data: data[:-1], lambda data: data + b"\0"])
def test_a_missing_or_resized_file_is_refused(index, harm):
    toy.put(index, [1, 2])
    index.close()
    for path in stored(index):
        content = path.read_bytes()
        path.write_bytes(harm(content)) if harm else path.unlink()
        with pytest.raises(StoreError, match=r"damaged|not an sbsr index"):
            Index.open(index.path)
        path.write_bytes(content)


def test_a_newer_format_or_an_unknown_method_says_what_to_install(index, monkeypatch):
    monkeypatch.delitem(METHODS, "toy")
    monkeypatch.setattr(registry, "_registered", {})
    with pytest.raises(StoreError, match="'toy' is not installed"):
        Index.open(index.path)
    (index.path / "manifest").write_bytes(b"sbsr-index 99 anything may follow\n\xff")
    with pytest.raises(StoreError, match=r"format 99.*upgrade"):
        Index.open(index.path)


def test_damage_past_the_opening_budget_is_caught_by_verify_and_never_merged(index, monkeypatch):
    toy.put(index, [1, 2, 3])
    with next(index.path.glob("*.segment")).open("r+b") as file:
        file.write(b"\1")
    monkeypatch.setattr(reader, "CHECK_BUDGET", 0)
    opened = Index.open(index.path)
    for attempt in (opened.verify, lambda: opened.remove("2"), opened.verify):
        with pytest.raises(StoreError, match="fails its checksum"):
            attempt()
