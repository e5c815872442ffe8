"""What keeps the knowledge folder current."""
