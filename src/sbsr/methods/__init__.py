"""Retrieval methods: the contract that each keeps, and the four that come with the package."""

from sbsr.methods.candidates import Candidates
from sbsr.methods.confidence import Calibration
from sbsr.methods.contract import Description, Method, Query, Scores
from sbsr.methods.registry import DEFAULT_METHOD, METHODS, build_method, method_class, register_method

__all__ = [
    "DEFAULT_METHOD",
    "METHODS",
    "Calibration",
    "Candidates",
    "Description",
    "Method",
    "Query",
    "Scores",
    "build_method",
    "method_class",
    "register_method",
]
