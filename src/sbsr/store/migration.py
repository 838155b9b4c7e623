"""Reading earlier formats, which left part of a recipe to the code that wrote them.

The values here are those of that code or, for what it could not do, those that suit its network. They
describe indexes that exist, so they never change.
"""

from importlib.resources import files
from typing import Any

import numpy as np

from sbsr.store.codec import Arrays

REVISIONS = {"method": 1, "reading": 1}
FAST = {
    "gabor": {
        "orientations": 4,
        "peak_frequency": 0.13,
        "line_width": 0.02,
        "anisotropy": 0.3,
        "feature_size": 0.2,
        "cells": 4,
        "grid": 16,
    },
    "network": {
        "embedding": 128,
        "inverse_temperature": 26.0,
        "own_share": 0.25,
        "upright_scale": 3.0,
        "upright_bias": 2.0,
    },
    "rendering": {"views": 42, "size": 240, "crease_degrees": 40.0, "whole_faces": 4000},
    "words": 512,
    "embedding_code": {"zero": 64, "gain": 200.0},
    "word_code": {"zero": 0, "gain": 300.0},
    "matching": {"view_window": 0.4, "exact_power": 6, "neighbour_count": 8, "proportion_scale": 10.0},
    "scans": {"cells": 0, "lookalike": 0.5, "weight": 0.0},
    "example_views": [4, 0, 1, 6, 9, 12],
    "text_weight": 1.5,
    "least_text": 0.5,
    "instance_share": 0.7,
    "confidences": {
        "drawing": {"midpoint": 0.87, "slope": 25.0},
        "example": {"midpoint": 0.87, "slope": 25.0},
        "text": {"midpoint": 0.82, "slope": 20.0},
        "traced": {"midpoint": 0.8, "slope": 20.0},
        "doubt_power": 4.0,
        "bias": 0.9,
        "alike": 0.68,
    },
}
GALIF = {"reach": 9.0}
SEMANTIC = {
    "width": 768,
    "code": {"zero": 64, "gain": 300.0},
    "picture_side": 160,
    "bridge": {
        "prompt": "a 3d model of a {}.",
        "inverse_temperature": 30.0,
        "category_inverse_temperature": 10.0,
        "instant_inverse_temperature": 12.0,
        "pooling_inverse_temperature": 10.0,
        "word_share": 0.4,
        "own_share": 0.2,
    },
    "diffusion": {"candidates": 384, "neighbours": 16, "steps": 4, "alpha": 0.75},
    "fusion": {"trusted": 0.6, "exact_power": 10, "promoted": 3, "promoted_above": 0.6, "promoted_to": 7},
    "fast_share": 0.4,
    "least_text": 0.35,
    "confidences": {
        "drawing": {"midpoint": 0.72, "slope": 14.0},
        "example": {"midpoint": 0.84, "slope": 14.0},
        "text": {"midpoint": 0.55, "slope": 14.0},
        "traced": {"midpoint": 0.8, "slope": 20.0},
        "doubt_power": 4.0,
        "bias": 0.55,
        "alike": 0.68,
    },
}
_AS_DRAWN = {
    "matching": {"turn_cost": 0.0},
    "turns": {"sure": -1e6, "as_drawn": 0.0, "hopeless": 1.0},
}
BEFORE_FORMAT_3: dict[str, dict[str, Any]] = {
    "fast": _AS_DRAWN,
    "semantic": {
        "fast": _AS_DRAWN,
        "weights": {"look": 0.0},
        "bridge": {"anchor_share": 0.0, "listed_share": 0.5},
        "crowding": {"models": 384, "mixed": 0.3, "uniform": 0.55, "least": 1.0, "prior": 10},
    },
}
_FAST_3 = {
    "network": {"certainty_power": 2.0},
    "turns": {"recognised": 0.0, "part_cosine": 0.5, "parts": 1.0},
    **{query: {"category": 1.0, "contrast": 0.0} for query in ("sketch", "air", "example")},
}
BEFORE_FORMAT_4: dict[str, dict[str, Any]] = {
    "fast": _FAST_3,
    "semantic": {
        "fast": _FAST_3,
        "bridge": {"shape_inverse_temperature": 0.0},
        "diffusion": {"shape_weight": 0.0},
        "presence": {"categories": 1, "log_odds": 1.0},
        "fitting": 0.75,
    },
}
_FAST_4 = {
    "turns": {"upright": 1.0, "among_parts": 0.0},
    # Every library is familiar, so the last blend is never used.
    "familiarity": {
        "known_length": 0.0,
        "library": {"low": 0.0, "high": 1.0},
        "sketch": {"low": 0.0, "high": 1.0},
        "prior": 0.0,
    },
    "unfamiliar": dict.fromkeys(
        ("outline", "shape", "exact", "words", "neighbours", "proportions", "category", "contrast"), 0.0
    ),
}
BEFORE_FORMAT_5: dict[str, dict[str, Any]] = {"fast": _FAST_4, "semantic": {"fast": _FAST_4}}


def migrate(
    version: int, method: str, recipe: dict[str, Any], assets: Arrays
) -> tuple[dict[str, Any], Arrays]:
    """A stored recipe and its assets as the present format has them. Segments need no change."""
    if version == 1 and method == "galif":
        return GALIF | recipe, assets
    if method not in ("fast", "semantic"):
        return recipe, assets
    if version == 1:
        recipe, assets = _from_format_1(method, recipe, assets)
    if version <= 2:
        recipe = _filled(recipe, BEFORE_FORMAT_3[method])
    if version <= 3:
        recipe = _filled(recipe, BEFORE_FORMAT_4[method])
    if version <= 4:
        recipe = _filled(recipe, BEFORE_FORMAT_5[method])
    return recipe, assets


def _filled(recipe: dict[str, Any], more: dict[str, Any]) -> dict[str, Any]:
    return more | recipe | {name: _filled(recipe[name], more[name]) for name in more.keys() & recipe}


def _from_format_1(method: str, recipe: dict[str, Any], assets: Arrays) -> tuple[dict[str, Any], Arrays]:
    with (files("sbsr") / "assets/format-1.npz").open("rb") as file:
        implied = dict(np.load(file))
    if len(assets["prototypes"]) != implied["category_names"].tobytes().count(b"\n") + 1:
        implied["category_names"] = implied["category_names"][:0]  # A network trained on other categories.
    fast = FAST | {query: recipe[query] for query in ("sketch", "air", "example")}
    if method == "semantic":
        fast = SEMANTIC | {"fast": fast, "model": recipe["model"], "weights": recipe["meaning"]}
    return fast, {**implied, **assets}
