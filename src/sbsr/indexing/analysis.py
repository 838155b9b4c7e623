"""From one model to all that an index stores of it: its subjects, their signatures and its facts."""

from typing import Any, NamedTuple

from sbsr.errors import UsageError
from sbsr.indexing.facts import facts_of
from sbsr.inputs.air import Sketch3D
from sbsr.inputs.meshes import Geometry
from sbsr.methods.contract import Method, Signature
from sbsr.store.codec import Arrays
from sbsr.store.segment import Entry

type Shape = Geometry | Sketch3D


class Analysis(NamedTuple):
    entry: Entry | None
    """None if only the facts were asked for."""
    facts: Arrays


def analyse(method: Method[Any] | None, model: Shape) -> Analysis:
    """Without a method, nothing is rendered."""
    subjects = _subjects(model)
    facts = facts_of(model, subjects[0])
    if method is None:
        return Analysis(None, facts)
    if isinstance(model, Sketch3D) and "sketch3d" not in method.capabilities:
        raise UsageError(f"a {method.name} index takes no 3D sketches; use the method fast")
    signatures, thumbnails = zip(*map(method.describe, subjects), strict=True)
    if thumbnails[0] is None:
        from sbsr.render.thumbnails import model_thumbnail

        thumbnails = (model_thumbnail(subjects[0]),)
    return Analysis(Entry(signatures, thumbnails[0]), facts)


def example_signatures(method: Method[Any], model: Geometry) -> list[Signature]:
    return [method.signature(subject) for subject in _subjects(model)]


def _subjects(model: Shape) -> list[Shape]:
    from sbsr.subject import subjects

    return [*subjects(model)] if isinstance(model, Geometry) else [model]
