"""From a file's whole surface to the few things that its model may be."""

from collections.abc import Callable

from sbsr.errors import MeshError
from sbsr.inputs.meshes import Geometry
from sbsr.subject.backdrops import backdrops
from sbsr.subject.bases import bases
from sbsr.subject.enclosures import enclosures
from sbsr.subject.levels import lower_levels
from sbsr.subject.names import hidden_faces
from sbsr.subject.scene import Clutter, Scene, Verdict, without
from sbsr.subject.strays import strays
from sbsr.subject.supports import supports

Rule = Callable[[Scene], Clutter | None]

_RULES: list[Rule] = [backdrops, strays, enclosures, lower_levels, supports, bases]
"""From the outside in."""
_MAX_STEPS = 8
"""Each step takes a pass over the faces. A dome, walls, a floor, strays, a hull and a base need six."""
_MAX_HYPOTHESES = 3


def subjects(geometry: Geometry) -> list[Geometry]:
    """One to three hypotheses of what the model is, the likeliest first. A clean model gives `[geometry]`."""
    likelier: list[Geometry] = []
    less_likely: list[Geometry] = []
    rules = list(_RULES)
    try:
        if (hidden := hidden_faces(geometry)) is not None:
            geometry = without(geometry, hidden)
        scene = Scene(geometry)
        for _ in range(_MAX_STEPS):
            if not (found := _outermost(scene, rules)):
                break
            rule, (faces, verdict) = found
            rest = Scene(without(geometry, faces))
            if verdict != Verdict.SURE and _look_alike(rest, scene):
                break
            if verdict != Verdict.SURE and rest.is_scattered(rest.all):  # Loose legs or fittings, most often.
                if verdict == Verdict.POSSIBLE:
                    break
                verdict = Verdict.POSSIBLE if rule is bases else verdict
            if verdict == Verdict.POSSIBLE:
                likelier.append(geometry)
            elif verdict == Verdict.LIKELY:
                less_likely.insert(0, geometry)
            scene, geometry = rest, rest.geometry
            if rule in (supports, bases):  # A second go would cut into the model.
                rules.remove(rule)
    except MeshError:  # No surface would be left, so that was no clutter.
        pass
    # If there are too many, the most that the model may be and the least are kept.
    ranked = [*likelier, geometry, *less_likely]
    needed = [ranked[0], geometry, *less_likely[-1:]]
    kept = list(dict.fromkeys([*needed, *ranked]))[:_MAX_HYPOTHESES]
    return [hypothesis for hypothesis in ranked if hypothesis in kept]


def _outermost(scene: Scene, rules: list[Rule]) -> tuple[Rule, Clutter] | None:
    """The first rule that finds likely clutter, or else the first that finds any."""
    fallback = None
    for rule in rules:
        if clutter := rule(scene):
            if clutter.verdict > Verdict.POSSIBLE:
                return rule, clutter
            fallback = fallback or (rule, clutter)
    return fallback


def _look_alike(rest: Scene, whole: Scene) -> bool:
    """Whether either would find the other, so that a second description would be wasted."""
    shrinkage = (whole.extents - rest.extents).max() / whole.size
    return bool(rest.areas.sum() > 0.88 * whole.areas.sum() and shrinkage < 0.05)
