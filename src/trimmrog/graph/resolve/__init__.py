"""The shared resolver, which evaluates facts as a type checker would."""
