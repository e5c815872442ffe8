"""Answering what the agent asks of the graph, briefly and in the form that pages cite."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import islice, takewhile
from pathlib import Path

from trimmrog.errors import TrimmrogError
from trimmrog.graph import languages
from trimmrog.graph.application import Place
from trimmrog.graph.index.graph import Graph
from trimmrog.graph.model import display_name
from trimmrog.graph.queries import search
from trimmrog.graph.queries.calls import Calls, within
from trimmrog.graph.queries.lookup import Lookup, Target
from trimmrog.graph.queries.trace import Step, Tracer
from trimmrog.graph.queries.ways import title, ways_in
from trimmrog.librarian import reasons
from trimmrog.repo.sources import Commit
from trimmrog.text import clipped

MAX_ROWS = 40
MAX_REASONS = 4
MAX_ENTRIES = 150
MAX_SHOWN_CHARS = 16_000
MAX_SHOWN_BYTES = 2_000_000
MAX_LINE_CHARS = 300
OVERRUN = 1.3
"""Text is cut only past this much of its room, since asking for a short rest costs far more."""

_RANGE = re.compile(r"(.+):([0-9]{1,9})-([0-9]{1,9})")
_COMMENT = re.compile(r"\s*(?:$|#|//|/?\*)")
_LICENCE = re.compile(r"(?i)copyright|licen[cs]e")

HELP = """\
show NAME     the numbered source of a symbol, of an entry's handler, of a file, or of FILE:10-40
callers NAME  what uses a symbol or requests an entry, tests last
trace NAME    what runs from a symbol or an entry, down to models and services
find WORDS    symbols, entries, models, settings and files
why WORDS     the commit messages and lines of documents that hold all these words
entries WORD  the routes, commands and jobs, or those with that word
check         what would be refused in your folder; this also runs after your turn"""


class Questions:
    """About one commit. A name is as in `Cart.add`, `orders/cart.py:Cart` or `POST /orders`."""

    def __init__(self, root: Path, source: Commit, graph: Graph) -> None:
        self.source, self.graph = source, graph
        self._root, self._lookup = root, Lookup(graph, root, root)

    def answer(self, verb: str, text: str) -> str:
        verbs: dict[str, Callable[[str], Sequence[str]]] = {
            "show": self.show,
            "callers": self.callers,
            "trace": self.trace,
            "find": self.find,
            "why": self.why,
            "entries": self.entries,
        }
        if verb not in verbs:
            return f"Ask one of these:\n{HELP}"
        try:
            return "\n".join(verbs[verb](text)) or "None found."
        except TrimmrogError as error:
            return str(error)

    def named(self, text: str) -> str | Target:
        """A range of lines stands for its file."""
        if (span := _RANGE.fullmatch(text)) and self.source.entry(span[1]):
            return span[1]
        text = text.replace("::", ":", 1) if self.source.entry(text.partition("::")[0]) else text
        return text if self.source.entry(text) else self._lookup.file_or_symbol(text)

    def _symbol(self, text: str) -> Target:
        found = self.named(text)
        if isinstance(found, str):
            raise TrimmrogError(f"{found} is a file. Name a symbol in it, as {found}:NAME.")
        return found

    def show(self, text: str, room: int = MAX_SHOWN_CHARS) -> list[str]:
        if (span := _RANGE.fullmatch(text)) and self.source.entry(span[1]):
            return self.numbered(span[1], int(span[2]), int(span[3]), room)
        found = self.named(text)
        if isinstance(found, str):
            return self.numbered(found, 1, None, room)
        first_line = min(symbol.start for symbol in found.overloads)
        return self.numbered(found.path, first_line, max(s.end for s in found.overloads), room)

    def numbered(self, path: str, first: int, last: int | None, room: int) -> list[str]:
        """Without blank lines, and for a whole file without its licence."""
        entry = self.source.entry(path)
        if entry is None or entry.symlink or entry.size > MAX_SHOWN_BYTES:
            raise TrimmrogError(f"{path} is a symlink, or too large to show.")
        lines = languages.text_of(path, self.source.read(path)).split("\n")[:last]
        head = list(takewhile(_COMMENT.match, lines)) if path in self.graph.files else []
        if last is None and _LICENCE.search("".join(head)):
            first = len(head) + 1
        rows = {
            number: f"{number} {clipped(line.rstrip(), MAX_LINE_CHARS)}"
            for number, line in enumerate(lines, 1)
            if number >= first and line.strip()
        }
        if sum(map(len, rows.values())) <= room * OVERRUN:
            return [f"{path}:", *rows.values()]
        shown = [f"{path}:"]
        for number, row in rows.items():
            if room <= 0:
                return [*shown, f"[The rest: show {path}:{number}-{len(lines)}]"]
            shown.append(row)
            room -= len(row)
        return shown

    def callers(self, text: str) -> list[str]:
        found = self._symbol(text)
        calls = sorted(
            Calls(self.graph).callers(found), key=lambda c: self.graph.files[c.source_path].test
        )
        rows = [
            f"{display_name(c.edge.source)} {c.source_path}:{c.edge.line}"
            + c.edge.kind.mark
            + " [likely]" * c.edge.likely
            for c in calls
            if not self._is_import(c.source_path, c.edge.line)
        ]
        return cut(rows, MAX_ROWS)

    def _is_import(self, path: str, line: int) -> bool:
        return any(each.line == line for each in self.graph.imports(path))

    def steps(self, found: Target, limit: int) -> list[Step]:
        """The nearest of what runs from there, without tests."""
        tracer = Tracer(self.graph)
        inner = [s.key for s in self.graph.outline(found.path).symbols if within(s.key, found)]
        starts = [Step(Place(found.path, key)) for key in inner]
        steps = tracer.down([tracer.of_entry(found.entry)] if found.entry else starts)
        own = (
            s for s in steps if not any(self.graph.files[e.place.path].test for e in s.way()[1:])
        )
        return list(islice(own, limit))

    def trace(self, text: str, limit: int = MAX_ROWS) -> list[str]:
        found = self._symbol(text)
        steps, below = self.steps(found, limit + 1), defaultdict(list)
        for step in steps[:limit]:
            below[step.parent].append(step)

        def lines(parent: Step | None, depth: int) -> Iterator[str]:
            for step in below[parent]:
                at, uses = step.place, [m.name for m in step.models]
                uses += [each.host or each.name for each in step.services]
                line = f"{display_name(at.key)} {at.path}:{self.graph.line_of(at)}"
                line += " [likely]" * step.is_likely
                yield "  " * depth + line + f" uses {', '.join(uses)}" * bool(uses)
                yield from lines(step, depth + 1)

        return [*lines(None, 0), *["[Deeper calls are left out]"] * (len(steps) > limit)]

    def find(self, text: str) -> list[str]:
        if not (words := search.words_of(text)):
            raise TrimmrogError("Give a word to find.")
        hits = search.search(self.graph, self.source.paths(), text, search.KINDS)
        rows = [f"{hit.kind} {hit.name} {hit.path}:{hit.line}" for hit in hits]
        inside = (p for p in self.source.paths() if all(word in p.lower() for word in words))
        return cut(rows or sorted(inside), MAX_ROWS)

    def why(self, text: str) -> list[str]:
        tip, words = self.source.commit, text.split()
        said = cut(reasons.messages(self._root, tip, words=words), MAX_REASONS)
        written = cut(reasons.documented(self._root, tip, words, needs_all=True), MAX_REASONS)
        return [*said, *written] or ["No commit message or document holds these words."]

    def entries(self, text: str) -> list[str]:
        rows = []
        for entry in ways_in(self.graph):
            at = entry.handler or Place(entry.file, entry.key, entry.line)
            guards = ", ".join(guard.name for guard in entry.guards)
            row = f"{title(entry)} → {display_name(at.key)} {at.path}:{self.graph.line_of(at)}"
            rows.append(row + f" after {guards}" * bool(guards))
        return cut([row for row in rows if text.lower() in row.lower()], MAX_ENTRIES)


def cut(rows: Sequence[str], limit: int) -> list[str]:
    return [*rows[:limit], *[f"[{len(rows) - limit:,} more]"] * (len(rows) > limit)]
