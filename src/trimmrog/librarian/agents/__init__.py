"""One adapter for each agent that can be the librarian."""
