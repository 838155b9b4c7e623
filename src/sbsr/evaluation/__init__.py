"""Retrieval quality, measured as the Princeton Shape Benchmark does."""

from sbsr.evaluation.benchmark import ClassScores, Evaluation, evaluate
from sbsr.evaluation.classes import read_classes
from sbsr.evaluation.metrics import RECALLS, Scores, precision_recall, score, score_each
from sbsr.evaluation.plot import plot_precision_recall

__all__ = [
    "RECALLS",
    "ClassScores",
    "Evaluation",
    "Scores",
    "evaluate",
    "plot_precision_recall",
    "precision_recall",
    "read_classes",
    "score",
    "score_each",
]
