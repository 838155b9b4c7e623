import numpy as np
import pytest

from sbsr import StoreError
from sbsr.store.arrays import ALIGNMENT, DTYPES, ArrayFile, write_arrays


def test_arrays_come_back_equal_and_read_only(tmp_path):
    random = np.random.default_rng(0)
    arrays = {dtype: random.integers(0, 99, (3, 5)).astype(dtype) for dtype in sorted(DTYPES)}
    arrays |= {"scalar": np.array(2.5), "strided": np.arange(12).reshape(3, 4).T, "empty": np.zeros((0, 4))}
    file = ArrayFile(tmp_path, write_arrays(tmp_path / "file", arrays))
    file.check_all()
    assert list(file.arrays) == list(arrays)
    for name, array in file.arrays.items():
        np.testing.assert_array_equal(array, arrays[name], strict=True)
        assert array.flags.c_contiguous and array.flags.aligned and not array.flags.writeable
        assert not array.size or array.ctypes.data % ALIGNMENT == 0


def test_a_file_may_hold_no_arrays(tmp_path):
    assert ArrayFile(tmp_path, write_arrays(tmp_path / "file", {})).arrays == {}


def test_objects_are_never_written(tmp_path):
    with pytest.raises(TypeError, match="cannot hold"):
        write_arrays(tmp_path / "file", {"things": np.array([{}])})


def test_only_the_damaged_array_fails_its_check(tmp_path):
    ref = write_arrays(tmp_path / "file", {"first": np.zeros(8), "second": np.zeros(8)})
    with (tmp_path / "file").open("r+b") as stream:
        stream.write(b"\1")
    file = ArrayFile(tmp_path, ref)
    file.check("second")
    with pytest.raises(StoreError, match="'first' fails its checksum"):
        file.check("first")
