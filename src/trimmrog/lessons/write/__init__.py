"""Saving a lesson, and writing the file that it asks for."""
