"""`fast` as the index sees it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from sbsr.features.canvas import ink_of
from sbsr.inputs.sketches import Sketch
from sbsr.methods.contract import Arrays, Description, Match, Method, Query, Shelf, Signature
from sbsr.methods.fast.encoder import EMBEDDING, Encoder, unit_rows
from sbsr.methods.fast.scoring import Blend, Probe, matches, score, shortlist_size
from sbsr.methods.fast.signature import BAGS, LAYOUT, SHAPES, SUMMARY
from sbsr.methods.ranking import Lineup
from sbsr.methods.stored import array, checking, shipped_arrays

if TYPE_CHECKING:
    from sbsr.inputs.air import Sketch3D
    from sbsr.inputs.meshes import Geometry
    from sbsr.methods.fast.subjects import MeshSubject, StrokeSubject

BLENDS = {
    "sketch": Blend(outline=0.2, shape=0.1, exact=6, words=0.3, neighbours=0.2, proportions=0),
    "air": Blend(outline=0.3, shape=2, exact=2.6, words=0, neighbours=0.3, proportions=0.5),
    "example": Blend(outline=1, shape=1, exact=2, words=0.1, neighbours=0.2, proportions=2),
}
EXAMPLE_VIEWS = [4, 0, 1, 6, 9, 12]


class Fast(Method[Arrays]):
    name = "fast"
    segment_rows = 4096
    layout = LAYOUT

    def __init__(self, recipe: Mapping[str, Any], assets: Arrays) -> None:
        super().__init__(recipe, assets)
        with checking("recipe and weights"):
            self._encoder = Encoder(assets)
            self._blends = {
                query: Blend(*(float(recipe[query][name]) for name in Blend._fields)) for query in BLENDS
            }

    @classmethod
    def shipped(cls) -> Self:
        return cls.from_assets(shipped_arrays("fast"))

    @classmethod
    def from_assets(cls, assets: Arrays) -> Self:
        """With other weights, such as those that `python -m training` writes."""
        return cls({query: blend._asdict() for query, blend in BLENDS.items()}, assets)

    def describe(self, model: Geometry | Sketch3D) -> Description:
        from sbsr.inputs.meshes import Geometry
        from sbsr.methods.fast.subjects import MeshSubject, StrokeSubject

        return self._describe(MeshSubject(model) if isinstance(model, Geometry) else StrokeSubject(model))

    def _describe(self, subject: MeshSubject | StrokeSubject) -> Description:
        from sbsr.methods.fast.survey import survey

        poses, looks, thumbnail = survey(subject, self._encoder)
        shapes = self._encoder.shapes(looks)
        signature = {
            "summary": SUMMARY.encode(
                np.concatenate([self._encoder.kind(looks), unit_rows(shapes.sum(axis=0))])
            ),
            "shapes": SHAPES.encode(shapes),
            "bags": BAGS.encode(np.array([look.words for look in looks])),
            "frame": subject.frame.astype(np.float32),
            "poses": poses,
            "proportions": subject.proportions,
        }
        return Description(signature, thumbnail)

    def pack(self, signatures: Sequence[Signature]) -> Arrays:
        return {name: np.stack([signature[name] for signature in signatures]) for name in self.layout}

    def load(self, arrays: Arrays, rows: int) -> Arrays:
        with checking("signatures"):
            return {
                name: array(arrays, name, kind, rows, *shape) for name, (kind, shape) in self.layout.items()
            }

    def unpack(self, table: Arrays, rows: Sequence[int]) -> list[Signature]:
        return [{name: table[name][row] for name in self.layout} for row in rows]

    def rank(self, query: Query, shelves: Sequence[Shelf[Arrays]], k: int) -> list[Match]:
        if not (lineup := Lineup(shelves)):
            return []
        probe = self.probe(query)
        return matches(probe, lineup, score(probe, lineup, shortlist_size(len(lineup))).total, k)

    def probe(self, query: Query) -> Probe:
        encoder = self._encoder
        if isinstance(query, Mapping):
            return Probe(
                SUMMARY.decode(query["summary"])[0, :EMBEDDING],
                unit_rows(SHAPES.decode(query["shapes"][EXAMPLE_VIEWS])),
                np.full(len(EXAMPLE_VIEWS), 1 / len(EXAMPLE_VIEWS), np.float32),
                BAGS.decode(query["bags"][EXAMPLE_VIEWS[0]]),
                query["proportions"],
                self._blends["example"],
            )
        if isinstance(query, Sketch):
            looks, shares = [encoder.look(ink_of(query.pixels))], np.ones(1, np.float32)
            proportions, blend = np.empty(0, np.float32), self._blends["sketch"]
        else:
            from sbsr.methods.fast.subjects import StrokeSubject

            subject = StrokeSubject(query)
            drawings, shares = subject.telling_drawings()
            looks = list(map(encoder.glance, drawings))
            proportions, blend = subject.spreads, self._blends["air"]
        return Probe(
            encoder.kind(looks, shares), encoder.shapes(looks), shares, looks[0].words, proportions, blend
        )
