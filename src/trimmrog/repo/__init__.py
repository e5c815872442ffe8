"""Git, file listing, settings and state paths."""

STATE_FOLDER = ".trimmrog"
"""In a working tree's root. It is named here, since hooks have no time to load `state`."""
