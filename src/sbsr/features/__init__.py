"""Drawings to numbers: ink on a canvas, Gabor responses, local features, words and embeddings."""
