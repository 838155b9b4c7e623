"""The default method: a few upright views, each a learned embedding of Gabor responses with GALIF words."""

from sbsr.methods.fast.method import Fast

__all__ = ["Fast"]
