"""Git, file listing, careful writes, settings and state paths."""
