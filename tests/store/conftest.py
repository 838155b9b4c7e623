from tests.indexes import built, index, models, no_workers  # noqa: F401
