"""Where the program starts. Hooks come through here too, so it imports nothing up front."""

import gc
import os
import sys

HOOK_COMMANDS = ("hook", "snapshot", "restore")
OBJECTS_PER_COLLECTION = 200_000
"""Imports and graphs make little garbage. At Python's 700, looking for it slows every command."""


def main() -> None:
    arguments = sys.argv[1:]
    if arguments and arguments[0] in HOOK_COMMANDS and not {"-h", "--help"} & {*arguments}:
        from trimmrog.cli.serving import serve

        serve(arguments[0], arguments[1:])
        os._exit(0)  # All is written and closed, and Python's tidying up would take a tenth longer.

    if arguments[:1] != ["watch"]:  # The daemon must stay small.
        gc.set_threshold(OBJECTS_PER_COLLECTION)

    from trimmrog.cli.main import run

    status = run()
    gc.freeze()  # Or Python would search all that is loaded for cycles on its way out.
    raise SystemExit(status)
