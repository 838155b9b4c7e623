"""The real model on a handful of shapes. It is a download of 1.5 GB, so these run only when asked."""

import os

import numpy as np
import pytest
import trimesh

from sbsr import Index, Photo, Sketch
from sbsr.demo import CHAIR
from sbsr.methods.semantic.pretrained import FILES, SIGLIP
from training.shapes import FAMILIES

pytestmark = pytest.mark.skipif(not os.environ.get("SBSR_REAL_MODEL"), reason="set SBSR_REAL_MODEL=1")
KINDS = ["chair", "airplane", "cup", "guitar", "cat", "motorbike"]


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shapes")
    for kind in KINDS:
        solid = FAMILIES[kind](np.random.default_rng(1))
        trimesh.Trimesh(solid.vertices, solid.faces).export(folder / f"{kind}.stl")
    index = Index.create(tmp_path_factory.mktemp("index"), "semantic")
    assert index.add(folder).added == len(KINDS)
    return index


def first(index, *args, **options):
    return index.search(*args, **options)[0].path.stem


def test_words_find_their_kind(index):
    phrases = ["something to sit on", "a passenger jet", "coffee cup", "Gitarre", "kitten", "motorcycle"]
    assert [first(index, text=phrase) for phrase in phrases] == KINDS


def test_a_sketch_finds_its_kind_unless_the_text_says_otherwise(index):
    sketch = Sketch.from_strokes(CHAIR)
    assert first(index, sketch, route="full") == first(index, sketch, route="instant") == "chair"
    assert first(index, sketch, text="guitar") == "guitar"


def test_photos_are_told_from_drawings_and_find_their_kind(index):
    samples = pytest.importorskip("skimage.data")
    assert [first(index, photo) for photo in (samples.coffee(), samples.chelsea())] == ["cup", "cat"]
    pixels = Sketch.from_strokes(CHAIR).pixels
    in_poor_light = (pixels * np.linspace(0.5, 0.9, pixels.shape[1])).astype(np.uint8)
    assert index.as_photo(in_poor_light) is None and isinstance(index.as_photo(samples.coffee()), Photo)


def test_the_towers_agree_with_transformers():
    transformers, torch = pytest.importorskip("transformers"), pytest.importorskip("torch")
    from sbsr.methods.semantic.siglip import ImageTower, TextTower

    weights, tokenizer = (SIGLIP.folder() / file for file in FILES)
    model = transformers.AutoModel.from_pretrained(SIGLIP.name, revision=SIGLIP.revision)
    words = transformers.AutoTokenizer.from_pretrained(SIGLIP.name, revision=SIGLIP.revision)
    picture = np.array(Sketch.from_strokes(CHAIR).to_image().convert("RGB").resize((160, 160)))[None]
    with torch.inference_mode():
        pixels = torch.tensor(picture).permute(0, 3, 1, 2) / 127.5 - 1
        seen = model.vision_model(pixels, interpolate_pos_encoding=True).pooler_output[0].numpy()
        ids = words(["an oak chair."], padding="max_length", max_length=64, return_tensors="pt").input_ids
        heard = model.text_model(ids).pooler_output[0].numpy()
    for exact, least in (True, 0.999), (False, 0.97):
        assert ImageTower(weights, exact=exact)(picture)[0] @ seen > least * np.linalg.norm(seen)
        text = TextTower(weights, tokenizer, exact=exact)(["An oak chair."])[0]
        assert text @ heard > least * np.linalg.norm(heard)
