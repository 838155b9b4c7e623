"""The default method: a few upright views, each a learned embedding of Gabor responses with GALIF words."""

from sbsr.methods.fast.method import Fast
from sbsr.methods.fast.recipe import FastRecipe

__all__ = ["Fast", "FastRecipe"]
