"""What the agent is handed for a page, so that it need not search for code, tests or reasons."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from trimmrog.errors import TrimmrogError
from trimmrog.graph.model import display_name
from trimmrog.graph.queries.calls import Calls
from trimmrog.graph.queries.lookup import Target
from trimmrog.knowledge.markdown.outline import Item
from trimmrog.librarian import reasons
from trimmrog.librarian.lessons import notes_by_page
from trimmrog.librarian.questions import Questions, cut
from trimmrog.text import clipped

SOURCE_CHARS = 15_000
"""For one page. What its entries call gets what the named code leaves of that."""
USED_CHARS = 3000
MAX_USED_LINES = 14
MAX_NAMED = 16
MAX_STEPS = 8
MAX_FOLLOWED_CHARS = 1500
MAX_USERS = 4
MAX_TESTS = 8
MAX_FILES = 30
MAX_DOC_LINES = 4
MAX_LESSONS = 4
MAX_MESSAGES = 3
MAX_LESSON_CHARS = 450
MIN_RARE_NAME_CHARS = 8

_TEST = re.compile(r'(?i)test|"')


class Material:
    """For the pages of one run, which is shown nothing twice."""

    def __init__(self, root: Path, questions: Questions) -> None:
        self._root, self._questions = root, questions
        self._shown: set[tuple[str, str]] = set()

    def for_page(self, item: Item) -> str:
        asked = [name for name in item.code[:MAX_NAMED] if name.startswith("why ")]
        found, remarks = self._resolved([n for n in item.code[:MAX_NAMED] if n not in asked])
        targets = [target for each in found.values() for target in self._targets(each)]
        paths = [*dict.fromkeys(e if isinstance(e, str) else e.path for e in found.values())]
        traces = (self._questions.trace(n, MAX_STEPS) for n, e in found.items() if _is_entry(e))
        before = set(self._shown)
        source = list(self._sources(found))
        messages = (
            reasons.messages(self._root, self._questions.source.commit, paths) if paths else []
        )
        parts = {
            "Not shown": remarks,
            "Source": source,
            "What that uses": list(self._used(self._shown - before)),
            "Traces": [line for trace in traces if trace[1:] for line in trace],
            **self._users(targets),
            "Documents that name it": self._documents(targets),
            **{name: self._questions.why(name.removeprefix("why ")) for name in asked},
            "Lessons": self._lessons(paths),
            "Commit messages": [m for m in messages[:MAX_MESSAGES] if self._new(["", m])],
        }
        return "\n\n".join("\n".join((f"[{name}]", *rows)) for name, rows in parts.items() if rows)

    def _targets(self, found: str | Target) -> list[Target]:
        """A file stands for its public functions."""
        graph = self._questions.graph
        if isinstance(found, Target):
            return [found]
        symbols = graph.outline(found).symbols if found in graph.files else ()
        own = [s for s in symbols if s.kind == "function" and s.public and "." not in s.key]
        return [Target(found, (symbol,)) for symbol in own[:MAX_STEPS]]

    def _resolved(self, names: Sequence[str]) -> tuple[dict[str, str | Target], list[str]]:
        found, remarks = {}, []
        for name in names:
            inside = [
                p for p in self._questions.graph.files if p.startswith(f"{name.rstrip('/')}/")
            ]
            try:
                if inside:
                    remarks.append(f"{name} holds {', '.join(cut(sorted(inside), MAX_FILES))}")
                else:
                    found[name] = self._questions.named(name)
            except TrimmrogError as error:
                remarks.append(str(error))
        return found, remarks

    def _sources(self, found: dict[str, str | Target]) -> Iterator[str]:
        """The short ones first, so that the long ones share what is left."""
        questions, room, sizes = self._questions, SOURCE_CHARS, {}
        for name in found:
            with suppress(TrimmrogError):
                sizes[name] = sum(map(len, questions.show(name)))
        for done, name in enumerate(sorted(sizes, key=sizes.__getitem__)):
            lines = self._new(questions.show(name, room // (len(sizes) - done)))
            room -= sum(map(len, lines))
            yield from lines
        entries = [each for each in found.values() if isinstance(each, Target) and each.entry]
        for at in (step.place for e in entries for step in questions.steps(e, MAX_STEPS)):
            symbol = questions.graph.symbols(at.path).get(at.key)
            if symbol and room >= MAX_FOLLOWED_CHARS:
                whole = questions.numbered(at.path, symbol.start, symbol.end, MAX_FOLLOWED_CHARS)
                room -= sum(map(len, lines := self._new(whole)))
                yield from lines

    def _used(self, shown: set[tuple[str, str]]) -> Iterator[str]:
        """The short definitions that these lines name: settings, defaults, schemas and helpers."""
        graph, room = self._questions.graph, USED_CHARS
        lines = {(head[:-1], row.partition(" ")[0]) for head, row in shown}
        named = {
            (symbol.end - symbol.start, to, symbol.start)
            for path in {path for path, _ in lines} & graph.files.keys()
            for to, edges in graph.outgoing(path).items()
            for edge in edges
            if (path, str(edge.line)) in lines and not edge.likely and not graph.files[to].test
            if (symbol := graph.symbols(to).get(edge.target))
        }
        rows: dict[str, list[str]] = defaultdict(list)
        for length, path, first in sorted(named):
            if length < MAX_USED_LINES and room > 0:
                new = self._new(self._questions.numbered(path, first, first + length, room))[1:]
                rows[path] += new
                room -= sum(map(len, new))
        for path in (path for path in sorted(rows) if rows[path]):
            yield from (f"{path}:", *sorted({*rows[path]}, key=_number))

    def _new(self, shown: list[str]) -> list[str]:
        """A piece of a file comes whole, unless all of it was shown."""
        head, *lines = shown
        rows = {(head, line) for line in lines}
        if rows <= self._shown:
            return []
        self._shown |= rows
        return shown

    def _users(self, targets: Sequence[Target]) -> dict[str, list[str]]:
        graph, users, tests = self._questions.graph, list[str](), dict[tuple[str, str], str]()
        calls = Calls(graph)
        for target in targets:
            own = {}
            for call in (c for c in calls.callers(target) if not c.edge.likely):
                path, name = call.source_path, display_name(call.edge.source)
                if graph.files[path].test:
                    if _TEST.search(name):
                        tests.setdefault((path, name), f"{name} {path}:{call.edge.line}")
                elif call.edge.source and name != target.symbol.name:
                    own[path, name] = f"{name} {path}:{call.edge.line}"
            if own:
                users.append(f"{target.symbol.name} ← {', '.join(cut([*own.values()], MAX_USERS))}")
        return {"Used by": users, "Tests": cut([*tests.values()], MAX_TESTS)}

    def _documents(self, targets: Sequence[Target]) -> list[str]:
        names = {t.symbol.short_name for t in targets}
        words = [name for name in sorted(names) if len(name) >= MIN_RARE_NAME_CHARS]
        tip = self._questions.source.commit
        return cut(reasons.documented(self._root, tip, words, needs_all=False), MAX_DOC_LINES)

    def _lessons(self, paths: Sequence[str]) -> list[str]:
        with suppress(TrimmrogError, OSError):  # The built-in librarian has warned of that.
            notes = notes_by_page(self._root, dict.fromkeys(paths, "page")).get("page", [])
            return [clipped(f"{n.title}: {n.text}", MAX_LESSON_CHARS) for n in notes[:MAX_LESSONS]]
        return []


def _number(row: str) -> float:
    first = row.partition(" ")[0]
    return int(first) if first.isdecimal() else math.inf


def _is_entry(found: str | Target) -> bool:
    return isinstance(found, Target) and found.entry is not None
