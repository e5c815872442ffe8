"""PHP's frameworks."""
