"""Git, file listing, settings and state paths."""
