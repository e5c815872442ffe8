"""The graph as text files beside the sources."""
