"""Files that declare tables, models and services."""
