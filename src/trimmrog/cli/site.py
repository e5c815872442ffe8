"""`trimmrog open` and `trimmrog publish`, which turn the knowledge into a site."""

from __future__ import annotations

import os
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from trimmrog.cli.common import conclude, json_option, path_argument, repo_option, warn
from trimmrog.errors import TrimmrogError
from trimmrog.repo.discover import find_root
from trimmrog.repo.settings import load_settings
from trimmrog.repo.state import state_folder
from trimmrog.system import has_desktop
from trimmrog.system.files import read_or_empty, real_folder
from trimmrog.system.processes import detach
from trimmrog.system.workers import heavy_work
from trimmrog.text import counted

if TYPE_CHECKING:
    from trimmrog.knowledge.site.book import Book

_TEXT_BROWSERS = frozenset({"browsh", "elinks", "links", "links2", "lynx", "w3m", "www-browser"})
_LAUNCH = "import sys, webbrowser; webbrowser.open(sys.argv[1])"


@click.command()
@path_argument
@click.option("--no-browser", is_flag=True, help="Only build the site and print its path.")
@json_option
@heavy_work()
def open(path: Path, no_browser: bool, as_json: bool) -> None:
    """Read the wiki and its diagrams in a browser.

    Builds a site that needs no server, prints its path, and opens it if there is a desktop.
    """
    from trimmrog.knowledge.site import output, static
    from trimmrog.knowledge.site.snapshot import snapshot

    root = find_root(path)
    book = _book_of(root)
    folder = real_folder(state_folder(root) / "site")
    with snapshot(book, load_settings(root).exclude, with_source=True) as at:
        files = static.static_site(at, folder)
    output.write(folder, files)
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


def _base(_context: click.Context, _option: click.Parameter, text: str) -> str:
    steps = [step for step in text.split("/") if step]
    if not all(re.fullmatch(r"[\w~.-]+", step, re.A) and step.strip(".") for step in steps):
        raise click.BadParameter(
            "Give only the path of the site's address, such as /my-project,"
            " in letters, digits and `-_.~`."
        )
    return "/".join(("", *steps, ""))


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--starlight", is_flag=True, help="Write an Astro Starlight project instead.")
@click.option("--source", is_flag=True, help="Add a page for every file, with its whole source.")
@click.option(
    "--base",
    default="/",
    metavar="PATH",
    callback=_base,
    help="Where a Starlight site is served, such as /my-project.",
)
@repo_option
@json_option
@heavy_work()
def publish(
    folder: Path, starlight: bool, source: bool, base: str, repo: Path, as_json: bool
) -> None:
    """Write the wiki and its diagrams to DIR as a static site.

    The site includes the code that the pages cite, and with --source all of it. Files in DIR that
    trimmrog did not write are never replaced or removed.
    """
    from trimmrog.knowledge.site import output
    from trimmrog.knowledge.site.snapshot import snapshot
    from trimmrog.knowledge.site.starlight import starlight_project
    from trimmrog.knowledge.site.static import FRONT_PAGE, NO_JEKYLL, static_site

    book = _book_of(find_root(repo))
    folder = Path(os.path.realpath(folder))
    if folder.is_relative_to(book.folder):
        raise TrimmrogError(f"{folder} is part of the knowledge folder. Name one outside it.")
    with snapshot(book, load_settings(book.root).exclude, source) as at:
        files = dict(starlight_project(at, folder, base) if starlight else static_site(at, folder))
    for name in (NO_JEKYLL, f"public/{NO_JEKYLL}"):
        if read_or_empty(folder / name, 1):  # Somebody's own does as well, whatever it holds.
            files.pop(name, None)
    done = output.write(folder, files)
    if source:
        warn(
            f"This site discloses the whole source of commit {book.shown.commit[:7]}:"
            f" {counted(len(at.names), 'file')}, with tests and configuration. Only binary and"
            " very large files, and those named like `.env` or a key, are withheld."
            " Publish again without --source to take it out."
        )
    for name in done.kept:
        warn(f"{folder / name} is no longer part of the site. It was edited, so it stays.")
    about = {
        "path": folder,
        "commit": book.shown.commit,
        "pages": len(book.pages),
        "source_files": len(at.names),
    }
    changes = f"{counted(done.written, 'file')} written, {done.removed:,} removed"
    summary = f"Published {counted(len(book.pages), 'page')} to {folder}: {changes}."
    build = "Build it there with `npm install && npm run build`."
    onward = build if starlight else f"Start at {folder / FRONT_PAGE}"
    conclude(as_json, about | done._asdict(), summary, onward)


def _book_of(root: Path) -> Book:
    """Read a repository's knowledge, and warn of what a reader would miss."""
    from trimmrog.knowledge.site.book import read_book

    book = read_book(root, load_settings(root))
    warn(*book.warnings)
    if book.shown.behind:
        warn(f"{book.shown.behind} Run `trimmrog reflect now` to update the pages.")
    if book.findings:
        count = counted(book.findings, "open finding")
        warn(f"The wiki and diagrams have {count}. Run `trimmrog check` for the list.")
    return book
