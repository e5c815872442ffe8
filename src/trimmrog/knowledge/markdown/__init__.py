"""Reading and writing the wiki's Markdown."""
