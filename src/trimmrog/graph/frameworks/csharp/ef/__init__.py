"""Entity Framework Core."""
