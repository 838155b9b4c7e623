"""Choosing and sharing a device, and surviving a torch that does not work. The GPUs here are fakes."""

import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from sbsr import Index, Sketch, UsageError
from sbsr.methods.semantic import pretrained
from tests import stand_in, toy
from tests.indexes import write_shapes

PICTURES = np.random.default_rng(0).integers(256, size=(2, 32, 32, 3), dtype=np.uint8)
BROKEN_TORCH = """
import logging, huggingface_hub
logging.basicConfig(format="%(levelname)s %(message)s", stream=sys.stdout)
huggingface_hub.try_to_load_from_cache = lambda *args, **options: None
huggingface_hub.hf_hub_download = lambda *args, **options: sys.exit("it downloaded")
index = sbsr.Index.open(sys.argv[1])
print(index.search(text="chair")[0].route, index.search(sys.argv[2], route="instant")[0].route)
print(index.search(sys.argv[2])[0].route)
from sbsr.methods.semantic import pretrained
pretrained._broken.clear()
for attempt in pretrained.SIGLIP.folder, lambda: index.search(sys.argv[2], route="full"):
    try:
        attempt()
    except sbsr.DependencyError as error:
        print(error)
"""


@pytest.fixture
def method(built):
    return built("semantic")._catalogue.method


@pytest.fixture
def siglip(method):
    from sbsr.methods.semantic import siglip

    caches = pretrained._accelerator, pretrained._tried, pretrained._image_tower, siglip._bytewise_works
    for cache in caches:
        cache.cache_clear()
    yield siglip
    for cache in caches:
        cache.cache_clear()


@pytest.fixture
def gpu(siglip, monkeypatch):
    """Notes the device of each copy of the model, and how many threads were in it at each call."""
    log = {"copies": [], "threads": [], "inside": set()}

    class Tower(siglip.ImageTower):
        def __init__(self, file, device):
            super().__init__(file)
            log["copies"].append(device)

        def __call__(self, pictures):
            log["inside"].add(threading.get_ident())
            time.sleep(0.05)
            log["threads"].append(len(log["inside"]))
            log["inside"].remove(threading.get_ident())
            return super().__call__(pictures)

    monkeypatch.setattr(siglip, "ImageTower", Tower)
    monkeypatch.setattr(siglip, "accelerator", lambda: "mps")
    monkeypatch.setattr(siglip, "check", lambda device: None)
    return log


@pytest.mark.parametrize(("setting", "device", "most"), [("auto", "mps", 1), (" CPU", "cpu", 3)])
def test_threads_take_turns_only_off_the_cpu(method, gpu, monkeypatch, setting, device, most):
    monkeypatch.setenv("SBSR_DEVICE", setting)
    with ThreadPoolExecutor(3) as threads:
        list(threads.map(method.settings.model.images, [PICTURES] * 6))
    assert gpu["copies"] == [device] and max(gpu["threads"]) == most


def test_workers_share_the_hosts_copy_on_a_gpu(built, method, gpu, monkeypatch, tmp_path):
    monkeypatch.setenv("SBSR_DEVICE", "cuda:1")  # Workers have no fake, and would fail on it.
    index = Index.create(tmp_path / "index", method)
    assert index.add(write_shapes(tmp_path / "shapes")).added == 6
    assert gpu["copies"] == ["cuda:1"] and gpu["threads"] == [1] * 6
    assert np.allclose(index.embeddings(), built("semantic").embeddings(), atol=0.01)


def test_a_gpu_that_fails_gives_way_unless_it_was_asked_for(method, siglip, monkeypatch, caplog):
    monkeypatch.setattr(siglip, "accelerator", lambda: "cuda:99")
    assert method.settings.model.images(PICTURES).shape == (2, stand_in.WIDTH)
    assert "using the CPU" in caplog.text
    for device in "cuda:99", "graphics":
        monkeypatch.setenv("SBSR_DEVICE", device)
        with pytest.raises(UsageError, match=f"{device}.*set SBSR_DEVICE"):
            method.settings.model.images(PICTURES)


@pytest.mark.parametrize("change", ["gone", "another meaning"])
def test_floats_stand_in_for_private_operators_that_have_changed(method, siglip, monkeypatch, change):
    weights, onednn = method.settings.model.folder() / pretrained.WEIGHTS, siglip.torch.ops.onednn
    exact = siglip.ImageTower(weights, exact=True)(PICTURES)
    if not siglip._cpu_has("avx2"):
        pytest.skip("needs AVX2")
    assert not np.array_equal(siglip.ImageTower(weights)(PICTURES), exact)
    siglip._bytewise_works.cache_clear()
    real = onednn.qlinear_pointwise
    monkeypatch.setattr(onednn, "qlinear_pointwise", None if change == "gone" else lambda *a: 2 * real(*a))
    assert np.array_equal(siglip.ImageTower(weights)(PICTURES), exact)


def test_a_torch_that_does_not_load_costs_no_download_and_no_answer(built, tmp_path):
    (tmp_path / "torch.py").write_text("raise OSError('libcudnn.so.9: cannot open shared object file')")
    Sketch.from_strokes([[(0, 0), (4, 0), (1, 9), (0, 0)]]).save(tmp_path / "sketch.png")
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), os.getenv("PYTHONPATH", "")])}
    with toy.script(BROKEN_TORCH, built("semantic").path, tmp_path / "sketch.png", env=environment) as host:
        lines = host.communicate()[0].splitlines()
    untried, warning, route, _, *errors = lines
    assert (host.returncode, untried, route) == (0, "full instant", "instant")
    assert warning.startswith("WARNING") and len(errors) == 2
    assert all("libcudnn" in line for line in [warning, *errors])
