"""The knowledge as something to read: a static site, or a Starlight project."""
