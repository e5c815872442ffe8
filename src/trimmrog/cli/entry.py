"""Where the program starts. Hooks come through here too, so it imports nothing up front."""

import sys

HOOK_COMMANDS = ("hook", "snapshot", "restore")


def main() -> None:
    arguments = sys.argv[1:]
    if arguments and arguments[0] in HOOK_COMMANDS and not {"-h", "--help"} & {*arguments}:
        from trimmrog.cli.serving import serve

        serve(arguments[0], arguments[1:])
        raise SystemExit(0)

    from trimmrog.cli.main import run

    raise SystemExit(run())
