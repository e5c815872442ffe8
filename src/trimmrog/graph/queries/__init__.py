"""Questions about the graph: what a name means, who calls it, and what a change reaches."""
