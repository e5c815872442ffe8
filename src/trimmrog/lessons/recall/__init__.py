"""Finding the lessons that fit a prompt or a file."""
