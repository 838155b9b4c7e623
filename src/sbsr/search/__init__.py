"""The index as its users see it."""

from sbsr.search.index import Index
from sbsr.search.results import Folder, Hit, Info, Model, UnknownId

__all__ = ["Folder", "Hit", "Index", "Info", "Model", "UnknownId"]
