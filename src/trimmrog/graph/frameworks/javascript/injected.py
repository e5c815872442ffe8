"""What Angular's `inject` gives, for the resolver."""

from trimmrog.graph.frameworks.rules import Rules

rules = Rules()
rules.queries("@angular/core.inject", one="inject")
