"""Templates: who renders each, and the helpers and routes that it names."""
