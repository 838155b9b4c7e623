"""The choice of renderer, and that it makes no difference to a search."""

import shutil
import subprocess
import sys
from types import SimpleNamespace
from unittest.mock import MagicMock

import numpy as np
import pytest

import sbsr
from sbsr.inputs.meshes import read_geometry
from sbsr.render import depth, opengl
from sbsr.render.drawings import draw_lines
from sbsr.render.surface import prepare
from sbsr.render.views import orbit
from sbsr.shapes.everyday import FAMILIES

NAMES = ["chair", "table", "car_sedan", "airplane", "mug"]
ADD = """
import pathlib, sys, sbsr
index = sbsr.Index.open(sys.argv[1])
for path in map(pathlib.Path, sys.argv[2:]):
    index.add(path, id=path.stem)
"""


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    for name in NAMES:
        mesh = FAMILIES[name](np.random.default_rng(0))
        lines = [f"v {x} {y} {z}" for x, y, z in mesh.vertices] + [
            f"f {a} {b} {c}" for a, b, c in mesh.faces + 1
        ]
        (folder / f"{name}.obj").write_text("\n".join(lines))
    return sorted(folder.iterdir())


@pytest.fixture
def use(monkeypatch):
    """Chooses the renderer, here and in new processes. Skips where there is no OpenGL."""

    def choose(renderer):
        monkeypatch.setenv("SBSR_RENDERER", renderer)

    choose("opengl")
    try:
        assert depth.renderer().startswith("OpenGL on ")
    except sbsr.DependencyError as error:
        pytest.skip(str(error))
    return choose


@pytest.fixture
def devices(monkeypatch):
    """Stands in for a Linux machine whose EGL devices have the given names, or fail where there is None."""

    def install(*names):
        contexts = [name and MagicMock(info={"GL_RENDERER": name}) for name in names]

        def create_context(version, standalone, backend, device_index):
            if device_index >= len(names) or not names[device_index]:
                raise Exception("eglInitialize failed")
            return contexts[device_index]

        monkeypatch.setitem(sys.modules, "moderngl", SimpleNamespace(create_context=create_context))
        monkeypatch.setattr(opengl, "sys", SimpleNamespace(platform="linux"))
        monkeypatch.setattr(opengl, "_opened", opengl._Opened())
        monkeypatch.setattr(depth, "_may_have_gpu", lambda: True)
        monkeypatch.delenv("SBSR_RENDERER", raising=False)
        return contexts

    return install


def test_both_renderers_draw_the_same_depths(models, use):
    for path in models:
        surface, views = prepare(read_geometry(path)), []
        for renderer in "native", "opengl":
            use(renderer)
            views.append(list(depth.depth_maps(surface, orbit([0, 35, 200], [0, 25, -40]))))
        for ours, theirs in zip(*views, strict=True):
            assert [ours.scale, *ours.centre] == pytest.approx([theirs.scale, *theirs.centre], 1e-5, 1e-5)
            assert np.mean(np.abs(ours.depth - theirs.depth) * ours.range < 0.25) > 0.998


@pytest.mark.parametrize("method", ["fast", pytest.param("galif", marks=pytest.mark.slow)])
def test_both_renderers_rank_alike_and_share_an_index(models, use, tmp_path, method):
    sbsr.Index.create(tmp_path / "mixed.sbsr", method)
    for renderer in "native", "opengl":
        use(renderer)
        copies = [shutil.copy(path, tmp_path / f"{renderer} {path.name}") for path in models]
        subprocess.run([sys.executable, "-c", ADD, tmp_path / "mixed.sbsr", *copies], check=True)
    mixed = sbsr.Index.open(tmp_path / "mixed.sbsr")
    for path in models:
        hits = mixed.search(draw_lines(path, size=256)[0], k=2 * len(models))
        native, other = ([hit for hit in hits if hit.id.startswith(name)] for name in ("native", "opengl"))
        assert {hit.id for hit in hits[:2]} == {f"native {path.stem}", f"opengl {path.stem}"}
        scores = {hit.id.split()[1]: hit.score for hit in other}
        expected = pytest.approx([hit.score for hit in native], abs=0.03 * hits[0].score)
        assert [scores[hit.id.split()[1]] for hit in native] == expected


def test_every_egl_device_is_tried_until_one_is_hardware(devices):
    _, software, gpu = devices(None, "llvmpipe (LLVM 15.0.6, 256 bits)", "NVIDIA A10/PCIe/SSE2")
    assert depth.renderer() == "OpenGL on NVIDIA A10/PCIe/SSE2"
    assert software.release.called and not gpu.release.called
    with depth.without_opengl():
        assert depth.renderer() == "native rasteriser"


@pytest.mark.parametrize("names", [[], [None], ["llvmpipe"], ["D3D12 (Microsoft Basic Render Driver)"]])
def test_without_a_working_gpu_the_native_rasteriser_draws(devices, models, names):
    devices(*names)
    assert depth.renderer() == "native rasteriser"
    assert next(depth.depth_maps(prepare(read_geometry(models[0])), orbit([0], [0]))).depth.min() < 1


def test_the_user_can_choose(devices, monkeypatch):
    devices("AMD Radeon")
    monkeypatch.setenv("SBSR_RENDERER", "Native")
    assert depth.renderer() == "native rasteriser" and not depth.needs_probe()
    devices()
    monkeypatch.setenv("SBSR_RENDERER", "opengl")
    with pytest.raises(sbsr.DependencyError, match=r"eglInitialize failed.*libegl1"):
        depth.renderer()
    monkeypatch.setenv("SBSR_RENDERER", "vulkan")
    with pytest.raises(sbsr.UsageError, match="auto, native, opengl"):
        depth.renderer()


@pytest.mark.skipif(depth._may_have_gpu(), reason="this machine may have a GPU")
def test_a_machine_with_no_gpu_never_loads_opengl(monkeypatch):
    monkeypatch.delenv("SBSR_RENDERER", raising=False)
    program = "import sys, sbsr.render.depth as depth; print(depth.renderer(), 'moderngl' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "native rasteriser False\n"
