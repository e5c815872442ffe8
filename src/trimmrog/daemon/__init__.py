"""Keeping one working tree's shards live."""
