"""`fast`, plus what a pretrained image-text model makes of a few shaded views. It adds text and photos."""

from sbsr.methods.semantic.method import Semantic

__all__ = ["Semantic"]
