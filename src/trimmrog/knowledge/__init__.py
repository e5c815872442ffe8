"""The knowledge folder: wiki and canvas."""
