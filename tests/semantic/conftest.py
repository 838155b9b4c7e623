from tests.indexes import built  # noqa: F401
