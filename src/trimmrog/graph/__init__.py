"""The engine: source files become facts, and facts a graph."""
