"""The cameras that a signature's poses refer to. An index keeps them among its assets."""

import numpy as np

from sbsr.methods.stored import Arrays, array


def shipped_cameras() -> Arrays:
    from sbsr.render.upright import CAMERAS, RANKED

    return {"cameras": CAMERAS, "ranked_directions": RANKED.astype(np.uint8)}


class CameraTable:
    def __init__(self, assets: Arrays, views: int) -> None:
        self.cameras = array(assets, "cameras", np.float64, 6, assets["cameras"].shape[1], 3, 3)
        """By up axis and direction."""
        self.ranked = array(assets, "ranked_directions", np.uint8, 6, assets["ranked_directions"].shape[1])
        """For each up axis, its directions with the most useful first."""
        if views % 6 or views > 2 * self.ranked.shape[1] or self.ranked.max() >= self.cameras.shape[1]:
            raise ValueError(f"the cameras cannot give {views} views to two or three up axes")
