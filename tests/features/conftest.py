import pytest

from sbsr.features import simd


@pytest.fixture(params=simd.levels())
def every_level(request):
    before = simd.level()
    simd.use(request.param)
    assert simd.level() == request.param
    yield
    simd.use(before)
