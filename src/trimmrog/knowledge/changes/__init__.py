"""What changed in the structure of the code between two commits."""
