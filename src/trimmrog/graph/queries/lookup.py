"""Turning what a person typed into a file or a symbol of the graph."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import NamedTuple, TypeVar

from trimmrog.errors import TrimmrogError
from trimmrog.graph.application import Entry, Place
from trimmrog.graph.index.graph import Graph
from trimmrog.graph.languages import module_path, traits_of
from trimmrog.graph.model import (
    CALLABLE_KINDS,
    CLASS_MARK,
    TITLE_MARK,
    SkipReason,
    Symbol,
    identity,
)
from trimmrog.graph.queries.inherited import inherited
from trimmrog.graph.queries.ways import (
    entries_called,
    entries_named,
    may_be_entry,
    served,
    title,
    ways_in,
)
from trimmrog.repo import git
from trimmrog.text import counted, listed, printable

LISTED_CANDIDATES = 50
SUGGESTED_NAMES = 5
SUGGESTED_ENTRIES = 2

_T = TypeVar("_T")
_PLACE = re.compile(r"([0-9]{1,9})(?::[0-9]+)?")
_PARAMETERS = re.compile(r"(?<=\w)\((?:[^()]|\([^()]*\))*\)$")
_MEMBER_MARK = re.compile(r"::|(?<=\w)(?:#|->(?=\w))")
_SIDE = re.compile(r"\w(#|::)\w+[?!=]?$")
_SIGILS = ("", "$", "@", "@@")
_SKIPPED: Mapping[SkipReason, str] = {
    "excluded": "the `exclude` setting leaves it out. See `trimmrog config exclude`",
    "vendored": "it is vendored code",
    "minified": "it is minified",
    "oversized": "it is oversized",
    "symlink": "it is a symlink. Name the file that it points to",
    "unreadable": "it is unreadable. Check its permissions",
    "sparse": "the sparse checkout leaves it out. See `git sparse-checkout add`",
    "unsupported": "it is not source code of a supported language",
    "unparsed": "the parser failed on it",
    "misnamed": "its name cannot be stored. Rename it",
}


class Target(NamedTuple):
    """One symbol as people think of it: its overloads count as one."""

    path: str
    overloads: tuple[Symbol, ...]
    heir: str | None = None
    """The type that it was asked for by, if that only inherits it."""
    alone: bool = False
    """It is one overload, asked for by its line, without the others."""
    data: tuple[str, ...] = ()
    """How to ask for the fields and variables that bear the same name, and were passed over."""
    entry: Entry | None = None
    """The entry that it was asked for by, and that it handles."""

    @property
    def lines(self) -> range | None:
        """Those of an entry that has no named handler. `symbol` then only stands for these."""
        is_named = not self.entry or (self.entry.handler and not self.entry.handler.line)
        return None if is_named else range(self.symbol.start, self.symbol.end + 1)

    @property
    def symbol(self) -> Symbol:
        return self.overloads[0]


class NoSingleMatch(TrimmrogError):
    """The text names nothing, or several things. Each candidate can be given in its place."""

    def __init__(
        self, headline: str, candidates: Iterable[str] = (), ambiguous: bool = False, note: str = ""
    ):
        self.note = note
        self.headline, self.candidates, self.ambiguous = headline, list(candidates), ambiguous
        lines = [headline, *(f"  {shlex.quote(c)}" for c in self.candidates[:LISTED_CANDIDATES])]
        if (more := len(self.candidates) - LISTED_CANDIDATES) > 0:
            lines.append(f"  … {more} more left out; --json lists all")
        if note:
            lines.append(note)
        super().__init__("\n".join(map(printable, lines)))


def target_of(graph: Graph, path: str, key: str) -> Target:
    """The symbol that has this key, with its overloads."""
    name = identity(key)
    same = (s for s in graph.outline(path).symbols if identity(s.key) == name)
    return Target(path, tuple(same))


def symbol_at(symbols: Iterable[Symbol], line: int) -> Symbol | None:
    """The innermost symbol that holds a line."""
    around = [symbol for symbol in symbols if symbol.start <= line <= symbol.end]
    # A line of a function is the function's, though it may be the first to assign a field.
    for function in [symbol for symbol in around if symbol.kind in CALLABLE_KINDS]:
        around = [s for s in around if not s.is_data or s.start < function.start]
    return min(around, key=lambda s: (s.line != line, s.end - s.start), default=None)


class Lookup:
    """Finds files and symbols. Paths are tried from `cwd` first, then from the root."""

    def __init__(
        self,
        graph: Graph,
        root: Path,
        cwd: Path,
        shards_of: Callable[[str], Iterable[str]] = lambda _: (),
    ) -> None:
        self._graph = graph
        self._root = root
        self._cwd = cwd
        self._shards_of = shards_of

    def file_or_symbol(self, text: str) -> str | Target:
        if any(path in self._graph.files or self._is_file(path) for path in self._readings(text)):
            return self.file(text)
        if target := self._entry(text.strip()):
            return target
        suffixes = tuple({os.path.splitext(path)[1] for path in self._graph.files} - {""})
        if ":" not in text and ("/" in text or text.endswith(suffixes)):
            return self.file(text)
        return self.symbol(text)

    def file(self, text: str) -> str:
        if not text:
            raise NoSingleMatch("Name a source file.")
        readings = self._readings(text)
        for path in readings:
            if path in self._graph.files:
                return path
            if self._is_file(path):
                self._refuse_shard(text)
                raise NoSingleMatch(f"{path} is not mapped: {self.why_unmapped(path)}.")
        if not readings:
            raise NoSingleMatch(f"{text} is outside {self._root}. Name its repository with --repo.")
        self._refuse_folder(text)
        endings = self._endings(text)
        if len(endings) == 1:
            return endings[0]
        if endings:
            raise NoSingleMatch(f"{text} names {len(endings)} files. Give one:", endings, True)
        self._refuse_shard(text)
        self._refuse_deleted(text)
        near = _near(os.path.basename(text), ((os.path.basename(p), p) for p in self._graph.files))
        raise _unknown(f"There is no source file {text}.", near)

    def why_unmapped(self, path: str) -> str:
        if reason := self._graph.skipped().get(path):
            return _SKIPPED[reason]
        for folder in Path(path).parents[:-1]:
            if os.path.lexists(self._root / folder / ".git"):
                return f"{folder} is a repository of its own. Name that with --repo"
        return "it is not source code of a supported language, or git ignores it"

    def symbol(self, text: str) -> Target:
        """An entry's bare name will do where no symbol has it."""
        try:
            return self._symbol(text)
        except NoSingleMatch as error:
            if error.ambiguous or not (found := entries_called(self._graph, text.strip())):
                raise
        return self._one_entry(text, found)

    def _symbol(self, text: str) -> Target:
        if found := self._entry(text.strip()) or self._titled(*self._split(text.strip())):
            return found
        file, name = self._split(_PARAMETERS.sub("", text.strip()))
        path = self.file(file) if file else None
        if path and (place := _PLACE.fullmatch(name)):
            return self._at_line(path, int(place[1]))
        # Go's `(*T).Method`, pytest's `Class::test` and Javadoc's `Class#method` get pasted too.
        side = _SIDE.search(name)
        name = _MEMBER_MARK.sub(".", re.sub(r"^crate::|[()*]", "", name)).strip(".")
        if not name:
            if text.strip():
                self._refuse_folder(text)
            raise NoSingleMatch("Name a symbol: `name`, `Class.method`, `path:name`, `path:line`.")
        targets = _without_own_constructors(self._named(path, name)) or self._inherited(path, name)
        targets = targets if path else self._code_first(targets, self._stored_in(name))
        if side and any(CLASS_MARK in target.symbol.key for target in targets):
            of_class = side[1] == "::"
            targets = [t for t in targets if (CLASS_MARK in t.symbol.key) == of_class] or targets
        if sum(target.symbol.is_code for target in targets) == 1 < len(targets):
            (code,) = (target for target in targets if target.symbol.is_code)
            return code._replace(data=tuple([self._spelling(t) for t in targets if t != code]))
        if len(targets) == 1:
            return targets[0]
        if targets:
            headline = f"{text} names {counted(len(targets), 'symbol')}. Give one:"
            raise NoSingleMatch(headline, map(self._spelling, targets), True)
        if self._endings(text) or any(p in self._graph.files for p in self._readings(text)):
            show = f"trimmrog show {shlex.quote(text)}"
            raise NoSingleMatch(f"{text} is a file. Add `:NAME`, or run `{show}`.")
        self._refuse_folder(text)
        self._refuse_shard(text)
        where = f" in {path}" if path else ""
        headline = f"There is no symbol {name}{where}."
        ways = () if path else (e for e in served(self._graph) if e.kind != "http")
        near = _near(name, ((entry.name, title(entry)) for entry in ways))[:SUGGESTED_ENTRIES]
        raise _unknown(headline, near + self._near_symbols(path, name), self._blind_spots(path))

    def _entry(self, text: str) -> Target | None:
        """`GET /orders`. Where several files declare one, a file can follow in brackets."""
        name, _, home = text.removesuffix(")").partition(" (")
        if not may_be_entry(name):
            return None
        found = entries_named(self._graph, name)
        found = [entry for entry in found if not home or home == f"{entry.file}:{entry.line}"]
        if found:
            return self._one_entry(text, found)
        if text.startswith("/") and (
            self._readings(text) or os.path.lexists(text.partition(":")[0])
        ):
            return None
        near = _near(name, ((title(entry), title(entry)) for entry in ways_in(self._graph)))
        raise _unknown(f"There is no entry {text}.", near, "`trimmrog entries` lists them.")

    def _one_entry(self, text: str, found: list[Entry]) -> Target:
        if len(found) == 1:
            return _handler_of(self._graph, found[0])
        alike = len({*map(title, found)}) < len(found)
        names = [title(e) + f" ({e.file}:{e.line})" * alike for e in found]
        raise NoSingleMatch(f"{text} names {len(found)} entries. Give one:", names, True)

    def _code_first(self, named: list[Target], stored: list[Target]) -> list[Target]:
        """A schema's names recur in code and in migrations, so they give way, but for a model's."""
        code = [target for target in named if traits_of(target.path).is_code]
        if sum(target.symbol.is_code for target in code) == 1:
            return code
        places = {(model.at.path, model.at.key) for model in self._graph.models()}
        others = [target for target in named if target not in code]
        models = [t for t in others if any((t.path, s.key) in places for s in t.overloads)]
        return code + (models or (stored if others else [])) or stored or others

    def _stored_in(self, table: str) -> list[Target]:
        """A model can be asked for by its table's name."""
        found = [
            m.at for m in self._graph.models() if table.lower() in (m.name.lower(), m.table.lower())
        ]
        return [target_of(self._graph, at.path, at.key) for at in found if at.key]

    def _titled(self, file: str, title: str) -> Target | None:
        """A test, by its file and its title in quotes."""
        if not file or not title.startswith(TITLE_MARK):
            return None
        path = self.file(file)
        tests = [Target(path, (s,)) for s in self._graph.outline(path).symbols if s.name == title]
        if len(tests) > 1:
            headline = f"{counted(len(tests), 'test')} have the title {title}. Give one:"
            raise NoSingleMatch(headline, map(self._spelling, tests), True)
        return tests[0] if tests else None

    def _blind_spots(self, path: str | None) -> str:
        """Sentences on where a symbol could be without being in the graph."""
        if path:
            return "That file parsed only in part." if self._graph.outline(path).partial else ""
        kinds = {
            "parsed only in part": self._graph.partly_parsed(),
            "excluded or skipped": list(self._graph.skipped()),
        }
        return " ".join(
            f"It may be in {counted(len(paths), 'file')} {kind}: {listed(paths)}."
            for kind, paths in kinds.items()
            if paths
        )

    def _endings(self, text: str) -> list[str]:
        return [path for path in self._graph.files if path.endswith(f"/{text}")]

    def _refuse_folder(self, text: str) -> None:
        for folder in self._readings(text):
            if os.path.isdir(self._root / folder):
                inside = [
                    p for p in self._graph.files if folder == "." or p.startswith(f"{folder}/")
                ]
                raise NoSingleMatch(
                    f"{text} is a folder. Run `trimmrog impact` alone for all uncommitted changes,"
                    f" or name one source file{', such as:' if inside else '.'}",
                    inside[:SUGGESTED_NAMES],
                )

    def _refuse_shard(self, text: str) -> None:
        readings = set(self._readings(text))
        for source in self._graph.files:
            if readings.intersection(self._shards_of(source)):
                raise NoSingleMatch(f"{text} is a shard. Name its source:", [source])

    def _refuse_deleted(self, text: str) -> None:
        if git.commit_id(self._root) is None:
            return
        committed = git.records(self._root, "ls-tree", "-r", "-z", "--name-only", "HEAD")
        if set(self._readings(text)).intersection(committed):
            raise NoSingleMatch(
                f"{text} was deleted or moved. Run `trimmrog impact` alone to see what used it."
            )

    def _named(self, path: str | None, name: str) -> list[tuple[str, Symbol]]:
        """A field is found without its sigil too."""
        owner, dot, last = name.rpartition(".")
        names = [f"{owner}{dot}{sigil}{last}" for sigil in _SIGILS]
        return [s for n in names for s in (self._in_file(path, n) if path else self._anywhere(n))]

    def _inherited(self, path: str | None, name: str) -> list[Target]:
        owner, _, member = name.rpartition(".")
        found = {
            (target.path, target.symbol.key): target._replace(heir=owner)
            for home, heir in (self._named(path, owner) if owner else ())
            for sigil in _SIGILS
            for target in _without_own_constructors(
                inherited(self._graph, home, heir.key, sigil + member)
            )
        }
        return list(found.values())

    def _split(self, text: str) -> tuple[str, str]:
        """Part `path:name` at the right colon, since both halves may hold some."""
        for colon in re.finditer(":", text):
            file, name = text[: colon.start()], text[colon.end() :]
            if any(path in self._graph.files for path in self._readings(file)):
                return file, name.lstrip(":")
        file, colon_found, name = text.partition(":")
        if colon_found and (not name.startswith(":") or "." in file):
            return file, name.lstrip(":")
        return "", text

    def _readings(self, text: str) -> list[str]:
        """The paths inside the repository that the text may stand for."""
        found = []
        for start in (self._cwd, self._root):
            folder, name = os.path.split(os.path.normpath(start / text))
            path = os.path.relpath(os.path.join(os.path.realpath(folder), name), self._root)
            if path.partition("/")[0] != "..":
                found.append(path)
        return found

    def _is_file(self, path: str) -> bool:
        file = self._root / path
        return os.path.isfile(file) or os.path.islink(file) or path in self._graph.skipped()

    def _at_line(self, path: str, line: int) -> Target:
        symbols = self._graph.outline(path).symbols
        if symbol := symbol_at(symbols, line):
            if traits_of(path).separate_overloads and symbol.kind in CALLABLE_KINDS:
                return Target(path, (symbol,), alone=True)
            return target_of(self._graph, path, symbol.key)
        nearest = sorted(symbols, key=lambda s: min(abs(s.start - line), abs(s.end - line)))
        near = self._spellings((path, symbol) for symbol in nearest[:SUGGESTED_NAMES])
        raise _unknown(f"Line {line} of {path} is in no function or type.", near)

    def _in_file(self, path: str, name: str) -> list[tuple[str, Symbol]]:
        symbols = self._graph.outline(path).symbols
        whole = [symbol for symbol in symbols if symbol.name == name]
        return [(path, s) for s in whole or symbols if _ends_with(s.name, name)]

    def _anywhere(self, name: str) -> list[tuple[str, Symbol]]:
        # Printable, since SQLite cannot be asked for bytes that are not UTF-8.
        named = self._graph.named(printable(name.rpartition(".")[2]))
        if found := [(path, s) for path, s in named if _ends_with(s.name, name)]:
            return found
        prefixed = [
            (path, symbol, name[: -len(symbol.name) - 1])
            for path, symbol in named
            if name.endswith(f".{symbol.name}")
        ]
        modules = [(p, s) for p, s, prefix in prefixed if _ends_with(self._module(p), prefix)]
        # A package stands for the files in it: Go's do, and Python's re-export.
        return modules or [
            (p, s) for p, s, prefix in prefixed if f".{prefix}." in f".{self._module(p)}"
        ]

    def _module(self, path: str) -> str:
        return f"{self._root.name}.{module_path(path).replace('/', '.')}"

    def _spelling(self, target: Target) -> str:
        """Text that finds this symbol and no other."""
        path, symbol = target.path, target.symbol
        namesakes = {identity(s.key) for _, s in self._in_file(path, symbol.name)}
        return f"{path}:{symbol.name if len(namesakes) == 1 else symbol.line}"

    def _spellings(self, found: Iterable[tuple[str, Symbol]]) -> list[str]:
        return list(dict.fromkeys(self._spelling(Target(p, (symbol,))) for p, symbol in found))

    def _near_symbols(self, path: str | None, name: str) -> list[str]:
        from difflib import SequenceMatcher

        parts = name.split(".")

        def distance(pair: tuple[str, Symbol]) -> tuple[float, float]:
            """Compares as many parts as were typed. Letter case only breaks ties."""
            other = ".".join(pair[1].name.split(".")[-len(parts) :])
            folded = SequenceMatcher(None, name.lower(), other.lower())
            return -folded.ratio(), -SequenceMatcher(None, name, other).ratio()

        pool = [
            (file, symbol)
            for file in ([path] if path else self._graph.files)
            for symbol in self._graph.outline(file).symbols
        ]
        found = _near(parts[-1], ((pair[1].short_name, pair) for pair in pool))
        found.sort(key=distance)
        return self._spellings(found[:LISTED_CANDIDATES])


def _handler_of(graph: Graph, entry: Entry) -> Target:
    at = entry.handler or Place(entry.file, entry.key, entry.line, entry.line)
    if at.key and not at.line:
        return target_of(graph, at.path, at.key)._replace(entry=entry)
    lines = (at.line, at.line, at.end) if at.line else (1, 1, graph.outline(at.path).lines)
    return Target(at.path, (Symbol(at.key, "function", *lines, "", "", False),), entry=entry)


def _ends_with(dotted: str, ending: str) -> bool:
    return f".{dotted}".endswith(f".{ending}")


def _without_own_constructors(found: Iterable[tuple[str, Symbol]]) -> list[Target]:
    """Group overloads. A constructor that bears its class's name is no second candidate."""
    groups: dict[tuple[str, str], list[Symbol]] = {}
    for path, symbol in found:
        groups.setdefault((path, identity(symbol.key)), []).append(symbol)
    return [
        Target(path, tuple(symbols))
        for (path, key), symbols in groups.items()
        if symbols[0].kind != "constructor" or (path, key.rpartition(".")[0]) not in groups
    ]


def _near(wanted: str, named: Iterable[tuple[str, _T]]) -> list[_T]:
    """The values whose names are spelled most like `wanted`, in any letter case."""
    from difflib import get_close_matches

    values: dict[str, list[_T]] = {}
    for name, value in named:
        values.setdefault(name.lower(), []).append(value)
    close = get_close_matches(wanted.lower(), values, SUGGESTED_NAMES, cutoff=0.7)
    return [value for name in close for value in values[name]]


def _unknown(headline: str, near: list[str], note: str = "") -> NoSingleMatch:
    question = " Did you mean:" if near else ""
    return NoSingleMatch(headline + question, near[:SUGGESTED_NAMES], note=note)
