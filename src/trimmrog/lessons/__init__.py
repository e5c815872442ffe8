"""Lessons learned while coding: their store, capture, search and materializing."""
