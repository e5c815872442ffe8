"""`trimmrog open`."""

from __future__ import annotations

import os
import sys
from pathlib import Path

import click

from trimmrog.cli.common import conclude, json_option, path_argument
from trimmrog.cli.publish import book_of
from trimmrog.repo.discover import find_root
from trimmrog.repo.state import state_folder
from trimmrog.system import has_desktop
from trimmrog.system.files import real_folder
from trimmrog.system.processes import detach

_TEXT_BROWSERS = frozenset({"browsh", "elinks", "links", "links2", "lynx", "w3m", "www-browser"})
_LAUNCH = "import sys, webbrowser; webbrowser.open(sys.argv[1])"


@click.command("open")
@path_argument
@click.option("--no-browser", is_flag=True, help="Only build the site and print its path.")
@json_option
def command(path: Path, no_browser: bool, as_json: bool) -> None:
    """Read the wiki and its diagrams in a browser.

    Builds a site that needs no server, prints its path, and opens it if there is a desktop.
    """
    from trimmrog.knowledge.site import output, static

    root = find_root(path)
    book = book_of(root)
    folder = real_folder(state_folder(root) / "site")
    output.write(folder, static.static_site(book))
    front = folder / static.FRONT_PAGE
    fields = {"path": front, "commit": book.shown.commit, "pages": len(book.pages)}
    conclude(as_json, fields, os.fspath(front))
    if not no_browser:
        _show(front)


def _show(page: Path) -> None:
    # Without TERM, webbrowser knows of no text browser but those that BROWSER names.
    env = {name: value for name, value in os.environ.items() if name not in ("TERM", "BROWSER")}
    chosen = [
        line
        for line in os.environ.get("BROWSER", "").split(os.pathsep)
        if line.strip() and os.path.basename(line.split()[0]) not in _TEXT_BROWSERS
    ]
    if chosen:
        env["BROWSER"] = os.pathsep.join(chosen)
    if chosen or has_desktop():
        # Detached, since webbrowser waits for some browsers to end.
        detach([sys.executable, "-I", "-c", _LAUNCH, page.as_uri()], env)
