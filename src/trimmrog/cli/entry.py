"""Where the program starts. Hooks come through here too, so it imports nothing up front."""


def main() -> None:
    from trimmrog.cli.main import run

    raise SystemExit(run())
