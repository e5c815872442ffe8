"""Schemas, and what is generated from them for any language."""
