"""Finding lessons in what a coding agent did."""
