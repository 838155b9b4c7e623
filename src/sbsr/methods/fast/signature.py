"""What `fast` keeps of a model."""

import numpy as np
from numpy.typing import DTypeLike

from sbsr.features import proportions
from sbsr.methods.fast.codes import Field
from sbsr.methods.fast.encoder import EMBEDDING, WORDS
from sbsr.render.upright import VIEWS

SUMMARY = Field("summary", 1, 2 * EMBEDDING, 64, 200)
"""The whole model's kind and then its shape, each pooled over its views."""
SHAPES = Field("shapes", VIEWS, EMBEDDING, 64, 200)
BAGS = Field("bags", VIEWS, WORDS, 0, 300)

LAYOUT: dict[str, tuple[DTypeLike, tuple[int, ...]]] = {
    **{field.name: (np.uint8, (field.views, field.length)) for field in (SUMMARY, SHAPES, BAGS)},
    "frame": (np.float32, (3, 3)),
    "poses": (np.uint8, (VIEWS, 2)),
    "proportions": (np.float32, (proportions.LENGTH,)),
}
