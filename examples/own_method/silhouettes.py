"""A complete retrieval method: the filled outline of a drawing against a model's silhouettes."""

import numpy as np
from PIL import Image
from scipy.ndimage import binary_closing, binary_fill_holes

from sbsr import Method, Sketch
from sbsr.methods import Description, Scores
from sbsr.render.depth import depth_maps
from sbsr.render.surface import prepare
from sbsr.render.views import orbit


class Silhouettes(Method):
    name = "silhouettes"
    capabilities = frozenset({"sketch", "example"})

    @classmethod
    def shipped(cls):
        """The recipe holds every setting that stored vectors depend on. An index keeps its own."""
        return cls({"views": 8, "side": 16}, assets={})

    def describe(self, model):
        """A model's signature: named arrays, of the same shapes for every model."""
        cameras = orbit(np.linspace(0, 360, self.recipe["views"], endpoint=False), 0)
        masks = [view.depth < 1 for view in depth_maps(prepare(model), cameras)]
        return Description({"views": np.array([self.vector(mask) for mask in masks])})

    def search(self, query, candidates):
        """A score for each candidate: the cosine with its best view."""
        if isinstance(query.content, Sketch):
            ink = np.pad(query.content.pixels < 128, 4)
            wanted = self.vector(binary_fill_holes(binary_closing(ink, iterations=3)))
        else:  # An example model comes as its signature.
            wanted = query.content["views"][0]
        return Scores((candidates.stack("views") @ wanted).max(axis=1))

    def vector(self, mask):
        """The mask, cropped and reduced to a small square, as a unit vector."""
        picture = Image.fromarray(mask.astype(np.uint8) * 255)
        picture = picture.crop(picture.getbbox())
        square = Image.new("L", (max(picture.size),) * 2)
        square.paste(picture, [(square.width - length) // 2 for length in picture.size])
        values = np.float32(square.resize((self.recipe["side"],) * 2, Image.Resampling.BOX)).ravel()
        return values / max(np.linalg.norm(values), 1)
