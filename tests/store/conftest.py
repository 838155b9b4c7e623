from tests.indexes import built, described, index, models, no_workers  # noqa: F401
