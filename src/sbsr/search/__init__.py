"""The index as its users see it."""

from sbsr.search.index import Index
from sbsr.search.results import Hit, Info, Model, UnknownId

__all__ = ["Hit", "Index", "Info", "Model", "UnknownId"]
