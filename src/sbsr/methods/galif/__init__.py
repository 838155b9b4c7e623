"""The method `galif`: Eitz et al. 2012, a bag of GALIF words for each of many views."""

from sbsr.methods.galif.method import Galif
from sbsr.methods.galif.recipe import GalifRecipe

__all__ = ["Galif", "GalifRecipe"]
