import pytest

from sbsr.errors import MeshError
from sbsr.inputs.meshes import read_geometry
from tests.meshes.samples import as_bytes


@pytest.fixture
def write(tmp_path):
    """Save text or bytes under a name, and give the path."""

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(as_bytes(content))
        return path

    return write


@pytest.fixture
def read(write):
    return lambda name, content, member=None: read_geometry(write(name, content), member)


@pytest.fixture
def refused(write):
    """Check that a file gives a one-line error with its name, this cause and a cure."""

    def refused(name, content, cause=None, member=None):
        path = write(name, content)
        with pytest.raises(MeshError) as raised:
            read_geometry(path, member)
        message = str(raised.value)
        assert message.startswith(str(path)) and "; " in message and "\n" not in message
        assert (cause or "") in message.removeprefix(str(path))

    return refused
