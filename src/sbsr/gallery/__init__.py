"""Results for people to look at: pictures and labels, and the sheets that lay them out."""

from sbsr.gallery.duplicates import draw_duplicates
from sbsr.gallery.labels import hit_name, places
from sbsr.gallery.portraits import hit_picture, natural_view, query_picture, save_picture, upright_view
from sbsr.gallery.sheet import draw_models, draw_sheet

__all__ = [
    "draw_duplicates",
    "draw_models",
    "draw_sheet",
    "hit_name",
    "hit_picture",
    "natural_view",
    "places",
    "query_picture",
    "save_picture",
    "upright_view",
]
