"""Results for people to look at: pictures of queries and hits, and the sheet that lays them out."""

from sbsr.gallery.portraits import hit_name, hit_picture, query_picture, save_picture
from sbsr.gallery.sheet import draw_sheet

__all__ = ["draw_sheet", "hit_name", "hit_picture", "query_picture", "save_picture"]
