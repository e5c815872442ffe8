"""Where the program starts. Hooks come through here too, so it imports next to nothing."""

import gc
import os
import sys

from trimmrog.cli import PIPE_CLOSED
from trimmrog.system import refusal

HOOK_COMMANDS = ("hook", "snapshot", "restore")
QUESTIONS = ("show", "callers", "callees", "find", "impact", "verify")
INTERRUPTED = 130
"""As a shell reports death by SIGINT."""
OBJECTS_PER_COLLECTION = 200_000
"""Imports and graphs make little garbage. At Python's 700, looking for it slows every command."""


def main() -> None:
    arguments = sys.argv[1:]
    command = arguments[0] if arguments and not {"-h", "--help"} & {*arguments} else ""
    if reason := refusal():
        print(reason, file=sys.stderr)
        raise SystemExit(command not in HOOK_COMMANDS)
    if command in HOOK_COMMANDS:
        from trimmrog.cli.serving import serve

        serve(command, arguments[1:])
        os._exit(0)  # All is written and closed, and Python's tidying up would take a tenth longer.

    if command != "watch":  # The daemon must stay small.
        gc.set_threshold(OBJECTS_PER_COLLECTION)

    if command == "--answerer":
        from trimmrog.cli import answerer

        answerer.serve(arguments[1], int(arguments[2]))
        os._exit(0)

    try:
        if command in QUESTIONS:
            _ask(arguments)
        status = _run()
    except KeyboardInterrupt:  # Caught here, since it may come while code is still loading.
        from trimmrog.cli.common import tell

        tell("\nInterrupted.", err=True)
        status = INTERRUPTED
    gc.freeze()  # Or Python would search all that is loaded for cycles on its way out.
    raise SystemExit(status)


def _ask(arguments: list[str]) -> None:
    from trimmrog.repo import answer_client

    # A wrong guess at the folder only wastes the daemon's help, or the head start.
    folder = arguments[arguments.index("--repo") + 1] if "--repo" in arguments[:-1] else "."
    if arguments[0] in answer_client.COMMANDS and (answer := answer_client.ask(folder, arguments)):
        os._exit(_pass_on(*answer))

    from trimmrog.graph import head_start

    head_start.begin(folder)
    os._exit(_run())  # As for a hook.


def _pass_on(status: int, output: bytes, errors: bytes) -> int:
    try:
        _write(1, output)
    except BrokenPipeError:
        return PIPE_CLOSED
    except OSError as error:
        status, errors = 1, f"trimmrog: {error}\n".encode()
    try:
        _write(2, errors)
    except OSError:
        return status or 1
    return status


def _write(descriptor: int, data: bytes) -> None:
    while data:
        data = data[os.write(descriptor, data) :]


def _run() -> int:
    from trimmrog.cli.main import run

    return run()
