"""The frameworks of C#."""
