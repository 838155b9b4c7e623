"""What the model in a file is, once the clutter around it is left out."""

from sbsr.subject.hypotheses import subjects

__all__ = ["subjects"]
