"""The store of lessons, as it is read."""
