"""The commands. `main.COMMANDS` says which module holds each."""

COMPLETE_VARIABLE = "_TRIMMROG_COMPLETE"
"""Set by the completion script, at each press of Tab."""
PIPE_CLOSED = 141
"""An exit status, as a shell reports death by SIGPIPE."""
