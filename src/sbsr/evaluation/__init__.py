"""Retrieval quality, by class as the Princeton Shape Benchmark measures it, or by the very model."""

from sbsr.evaluation.benchmark import ClassScores, Evaluation, QueryResult, evaluate
from sbsr.evaluation.classes import read_classes
from sbsr.evaluation.metrics import RECALLS, Scores, precision_recall, score, score_each
from sbsr.evaluation.pairs import PairEvaluation, PairResult, evaluate_pairs
from sbsr.evaluation.plot import plot_precision_recall
from sbsr.evaluation.running import ScoreMatrix

__all__ = [
    "RECALLS",
    "ClassScores",
    "Evaluation",
    "PairEvaluation",
    "PairResult",
    "QueryResult",
    "ScoreMatrix",
    "Scores",
    "evaluate",
    "evaluate_pairs",
    "plot_precision_recall",
    "precision_recall",
    "read_classes",
    "score",
    "score_each",
]
