"""Working out the values that rules ask for."""
