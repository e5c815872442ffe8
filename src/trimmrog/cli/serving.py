"""Running `hook`, `snapshot` and `restore` without click, and without ever failing.

A host takes exit status 2 as a veto of the user's prompt, so not even wrong usage may get out.
"""

import os
import select
import sys
import time

from trimmrog.repo import daemon_client

HOSTS = ("claude", "codex", "pi", "cursor", "gemini", "copilot", "opencode")
STDIN_WAIT_SECONDS = 1.0
"""Hosts write the event at once. This only ends the wait on a pipe that nobody closes."""
MAX_EVENT_BYTES = 64_000_000

_OPTIONS = {
    "hook": ("--host", "--edited", "--refresh", "--capture", "--tend", "--words"),
    "snapshot": ("--host", "--repo"),
    "restore": ("--host", "--repo"),
}


def serve(name: str, arguments: list[str]) -> None:
    if "TRIMMROG_IN_CYCLE" in os.environ:
        return
    folder = "."
    try:
        from trimmrog.hosts import answers, payloads

        options = _parse(name, arguments)
        if "--refresh" in options:
            _refresh(folder := options["--refresh"])
        elif "--tend" in options:
            from trimmrog.hosts.install import keep_wired

            keep_wired(folder := options["--tend"])
        elif "--words" in options:
            from trimmrog.lessons.read.store import Store
            from trimmrog.lessons.recall.word_index import prepare

            prepare(Store(folder := options["--words"]))
        elif "--capture" in options:
            from trimmrog.hosts.capturing import take_over

            take_over(int(options["--capture"]))
        else:
            if "--edited" in options:
                event = payloads.edited_by_hand(options["--edited"])
            else:
                host = options.get("--host", "")
                event = payloads.parse(_read_stdin(), name, options.get("--repo"), host)
            folder = event.cwd
            _print(payloads.reply(event, answers.answer(event)))
    except (Exception, KeyboardInterrupt) as error:
        _log(folder, f"{name}: {type(error).__name__}: {error}")


def _parse(name: str, arguments: list[str]) -> dict[str, str]:
    options = {}
    words = iter(arguments)
    for word in words:
        option, equals, value = word.partition("=")
        if option in _OPTIONS[name] and not equals:
            value = next(words, "")
        if option not in _OPTIONS[name] or not value or (option == "--host" and value not in HOSTS):
            raise ValueError(f"wrong arguments {arguments}; see `trimmrog {name} --help`")
        options[option] = value
    return options


def _read_stdin() -> bytes:
    if sys.stdin is None or os.isatty(0):
        return b""
    data = bytearray()
    deadline = time.monotonic() + STDIN_WAIT_SECONDS
    while select.select([0], [], [], max(deadline - time.monotonic(), 0))[0]:
        if not (chunk := os.read(0, 1 << 20)):
            break
        data += chunk
        if len(data) > MAX_EVENT_BYTES:
            raise ValueError(f"the event is over {MAX_EVENT_BYTES:,} bytes")
    return bytes(data)


def _print(text: str) -> None:
    # Unbuffered: a flush on the way out would turn a closed pipe into exit status 120.
    rest = text.encode(errors="backslashreplace")
    while rest:
        rest = rest[os.write(1, rest) :]


def _refresh(root: str) -> None:
    """Be the detached `analyze` that a hook asks for when there is no daemon."""
    from trimmrog.hosts import guests
    from trimmrog.hosts.refreshing import take_turn
    from trimmrog.shards.brief_store import is_ours

    main = guests.main_of(root)
    if (main and not is_ours(root)) or take_turn(root):
        if main:
            from trimmrog.hosts import guest_map

            if guest_map.refresh(root, main):
                return
        from trimmrog.cli.main import run

        sys.argv[1:] = ["analyze", root]
        if run():
            daemon_client.log(root, "hook: the refresh failed; run `trimmrog analyze` to see why")


def _log(folder: str, message: str) -> None:
    try:
        from trimmrog.hosts.places import root_of

        if root := root_of(os.path.realpath(folder)):
            daemon_client.log(root, message)
    except (OSError, ValueError):
        pass
