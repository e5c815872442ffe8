"""Installing hooks into coding agents, and answering them."""
