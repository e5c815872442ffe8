"""Tying lessons to the code that they are about, and following it when it moves."""
