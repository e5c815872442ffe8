"""Holding the wiki and the canvas against the code of a commit."""
