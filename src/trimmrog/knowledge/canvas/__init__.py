"""Diagrams: their scripts, and the pictures drawn from them."""
