"""`trimmrog publish`."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

import click

from trimmrog.cli.common import conclude, json_option, repo_option, warn
from trimmrog.errors import TrimmrogError
from trimmrog.repo.discover import find_root
from trimmrog.repo.settings import load_settings
from trimmrog.text import counted

if TYPE_CHECKING:
    from trimmrog.knowledge.site.book import Book


@click.command("publish")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--starlight", is_flag=True, help="Write an Astro Starlight project instead.")
@repo_option
@json_option
def command(folder: Path, starlight: bool, repo: Path, as_json: bool) -> None:
    """Write the wiki and its diagrams to DIR as a static site.

    The site includes the code that the pages cite. Files in DIR that trimmrog did not write are
    never replaced or removed.
    """
    from trimmrog.knowledge.site import output
    from trimmrog.knowledge.site.starlight import starlight_project
    from trimmrog.knowledge.site.static import FRONT_PAGE, static_site

    book = book_of(find_root(repo))
    folder = Path(os.path.realpath(folder))
    if folder.is_relative_to(book.folder):
        raise TrimmrogError(f"{folder} is part of the knowledge folder. Name one outside it.")
    done = output.write(folder, starlight_project(book) if starlight else static_site(book))
    for name in done.kept:
        warn(f"{folder / name} is no longer part of the site. It was edited, so it stays.")
    about = {"path": folder, "commit": book.shown.commit, "pages": len(book.pages)}
    changes = f"{counted(done.written, 'file')} written, {done.removed:,} removed"
    summary = f"Published {counted(len(book.pages), 'page')} to {folder}: {changes}."
    build = "Build it there with `npm install && npm run build`."
    onward = build if starlight else f"Start at {folder / FRONT_PAGE}"
    conclude(as_json, about | done._asdict(), summary, onward)


def book_of(root: Path) -> Book:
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
