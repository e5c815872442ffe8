"""The commands, one module each."""

COMPLETE_VARIABLE = "_TRIMMROG_COMPLETE"
"""Set by the completion script, at each press of Tab."""
