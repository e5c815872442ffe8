"""The one kind of failure that is expected, and shown without a traceback."""


class TrimmrogError(Exception):
    """Something the user can mend. The message names the cause and the fix."""
