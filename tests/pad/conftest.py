from tests.indexes import built  # noqa: F401
from tests.showroom import chair, demo, models, small_index  # noqa: F401
