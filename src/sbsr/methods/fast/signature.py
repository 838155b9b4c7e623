"""What `fast` keeps of a model."""

import numpy as np

from sbsr.features import proportions
from sbsr.methods.contract import Layout
from sbsr.methods.fast.codes import Field
from sbsr.methods.fast.occupancy import Occupancy
from sbsr.methods.fast.recipe import FastRecipe


class Fields:
    def __init__(self, recipe: FastRecipe) -> None:
        views, length = recipe.rendering.views, recipe.network.embedding
        self.summary = Field("summary", 1, 2 * length, recipe.embedding_code)
        """The category embedding and then the instance embedding, each pooled over the views."""
        self.instances = Field("shapes", views, length, recipe.embedding_code)
        self.bags = Field("bags", views, recipe.words, recipe.word_code)
        self.occupancy = Occupancy(recipe.scans)
        self.layout: Layout = {
            **self.summary.layout,
            **self.instances.layout,
            **self.bags.layout,
            **self.occupancy.layout,
            "frame": (np.float32, (3, 3)),
            "poses": (np.uint8, (views, 2)),
            "proportions": (np.float32, (proportions.LENGTH,)),
        }
