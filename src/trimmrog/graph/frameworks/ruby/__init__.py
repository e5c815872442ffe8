"""Ruby's frameworks."""
