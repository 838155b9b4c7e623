from tests.showroom import chair, demo, models, small_index  # noqa: F401
