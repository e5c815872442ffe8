"""Frameworks of Go."""
