"""The code behind a book: the files and the graph of the commit that it shows."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from trimmrog.graph.index import graph_at
from trimmrog.graph.index.graph import Graph
from trimmrog.knowledge.site.book import Book
from trimmrog.knowledge.site.files import page_names
from trimmrog.repo.sources import Commit


class Snapshot(NamedTuple):
    book: Book
    source: Commit
    graph: Graph
    names: dict[str, str]
    """Those of the files' pages, by path. Empty for a site without its source."""


@contextmanager
def snapshot(book: Book, exclude: Sequence[str], with_source: bool) -> Iterator[Snapshot]:
    with graph_at(book.root, exclude, book.shown.commit) as (source, graph):
        yield Snapshot(book, source, graph, page_names(source, exclude) if with_source else {})
