"""Who reads and who writes a model, where one function's own text says so."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from typing import Literal, NamedTuple

from trimmrog.graph.application import Model, Place
from trimmrog.graph.languages import traits_of
from trimmrog.graph.model import CALL, CALLABLE_KINDS, Edge
from trimmrog.graph.queries.ways import served
from trimmrog.knowledge.wiki.profiles import Profiles

Access = Literal["writes", "reads", "uses"]
ACCESSES: tuple[Access, ...] = ("writes", "reads", "uses")

# The first words of methods' names, as in `create`, `update_or_create` and `deleteMany`.
_WRITING = "create|insert|update|upsert|delete|destroy|bulk|get_or_create|find_or_create"
_WRITING += "|findOrCreate|firstOrCreate|find(?:One|ById)And"
_READING = "find|filter|where|get|all|first|last|count|exists?|exclude|select|order|aggregate"
_WRITE, _READ = (re.compile(rf"\.(?:{words})(?![a-z])") for words in (_WRITING, _READING))
_FETCH = "get|get_object_or_404|get_or_404"
_SAVING = "save|delete|destroy"
_SAVED = re.compile(rf"(?:(?<![\w.])(\w+))?(?:\.|->)(?:{_SAVING})\b")
_COMMENT = re.compile(r"^[ \t]*(?:#|//|--|/?\*).*", re.M)
_ARGUMENTS = re.compile(r"\([^()]*\)")
_MIGRATION = re.compile(r"(?i)(?:^|/)(?:[\w-]*migrations?|migrate|alembic)/")
# How deeply the arguments in a chain of calls may nest, and how far the chain is followed.
_MAX_NESTING = 6
_MAX_CHAIN_CHARS = 1500


class Touch(NamedTuple):
    """What some code does with a model. Of several things, writing goes first."""

    line: int
    access: Access
    model: str


class Accesses:
    def __init__(self, profiles: Profiles) -> None:
        self._graph = profiles.graph
        self._profiles = profiles
        self._lines = cache(self._read)
        self._sharing = Counter((model.at.path, model.at.key) for model in self._graph.models())
        self._names = {model.name for model in self._graph.models()}
        self._unnamed: dict[str, list[Place]] = defaultdict(list)
        for entry in served(self._graph):
            if entry.handler and entry.handler.line:
                self._unnamed[entry.handler.path].append(entry.handler)

    def users(self, model: Model) -> dict[Place, Touch]:
        """The product's functions and unnamed handlers that use it. Migrations do not count."""
        at = model.at
        if not at.key or self._sharing[at.path, at.key] > 1:
            return {}
        symbols = self._graph.symbols(at.path)
        places = [Place(at.path, key) for key in symbols if key.startswith(f"{at.key}.")]
        for path, edges in sorted(self._graph.incoming(at.path).items()):
            meant = (e for e in edges if e.target == at.key or _saves(e, model))
            for edge in sorted(meant, key=lambda e: e.line):
                around = (
                    each for each in self._unnamed[path] if each.line <= edge.line <= each.end
                )
                places.append(next(around, Place(path, edge.source)))
        return {
            place: touch
            for place in dict.fromkeys(places)
            if place.path in self._profiles.homes and not _MIGRATION.search(place.path)
            if (touch := self.touch(place, model))
        }

    def touch(self, at: Place, model: Model) -> Touch | None:
        """None unless it is a function or query that names the model, or a method that saves it."""
        first, last = at.line, at.end
        if not first:
            symbol = self._graph.symbols(at.path).get(at.key)
            if symbol is None or not (symbol.kind in CALLABLE_KINDS or symbol.is_data):
                return None
            first, last = symbol.start, symbol.end
        edges = [
            edge
            for edge in self._graph.outgoing(at.path).get(model.at.path, ())
            if edge.kind.is_use and not edge.likely
            if (first <= edge.line <= last if at.line else edge.source == at.key)
        ]
        if saving := [edge.line for edge in edges if _saves(edge, model)]:
            return Touch(min(saving), "writes", model.name)
        named = [edge.line for edge in edges if edge.target == model.at.key]
        is_method = (at.path, at.key.rpartition(".")[0]) == (model.at.path, model.at.key)
        if not named and not is_method:
            return None
        code = _COMMENT.sub("", "\n".join(self._lines(at.path)[first - 1 : last]))
        for access, offset in accesses_in(code, model, is_method):
            told = "uses" if access == "reads" and self._saves_unknown(code) else access
            return Touch(first + code.count("\n", 0, offset), told, model.name)
        return Touch(min(named), "uses", model.name) if named and not is_method else None

    def _saves_unknown(self, code: str) -> bool:
        """What is reached through a relation, or held by a form, may be any model."""
        saved = set(_SAVED.findall(code))
        names = self._names.intersection(re.findall(r"\w+", code)) if saved else ()
        return bool(saved.difference(*(_objects(code, name) for name in names)))

    def _read(self, path: str) -> list[str]:
        return self._profiles.source.read(path).decode(errors="replace").split("\n")


def _saves(edge: Edge, model: Model) -> bool:
    """It calls the model's own `save` or `delete`."""
    owner, _, method = edge.target.rpartition(".")
    return edge.kind is CALL and owner == model.at.key and method in _SAVING.split("|")


def accesses_in(code: str, model: Model, is_method: bool = False) -> Iterator[tuple[Access, int]]:
    """The writes and then the reads, each with its offset in the code."""
    name = re.escape(model.name)
    table = rf"""\s+[\\`"\[]*(?i:{re.escape(model.table or model.name)})\b"""
    start = rf"\b{name}(?=\s*(?:\.|::))|\bquery\(\s*{name}\s*\)"
    if not traits_of(model.at.path).is_code:
        # A schema's client has a member for each model, as in `db.order.create(…)`.
        start = rf"\.{re.escape(model.name[:1].lower() + model.name[1:])}(?=\s*\.)"
    chains = {
        found.start(): _chain(code[found.end() : found.end() + _MAX_CHAIN_CHARS])
        for found in re.finditer(start, code)
    }
    writing = rf"\b(?:INTO|UPDATE|DELETE\s+FROM){table}|\b(?:insert|update|delete)\(\s*{name}\s*\)"
    if objects := "|".join(_objects(code, name) + ["self", "this"] * is_method):
        writing += rf"|(?<![\w.])(?:{objects})(?:\.|->)(?:{_SAVING})\b"
        storing = r"\.(?i:save|persist|delete|create)|\b(?:session|db)\.(?:add|merge)"
        writing += rf"|(?:{storing})\(\s*[&$]?(?:{objects})\s*\)"
    if is_method:
        writing += rf"|\b(?:super(?:\([^()]*\))?\.|parent::)(?:{_SAVING})\b"
    reading = rf"\b(?:FROM|JOIN){table}|\b(?:select|select_from|query|{_FETCH})\(\s*{name}\s*[,)]"
    rules: dict[Access, tuple[str, re.Pattern[str]]]
    rules = {"writes": (writing, _WRITE), "reads": (reading, _READ)}
    for access, (pattern, verbs) in rules.items():
        offsets = [found.start() for found in re.finditer(pattern, code)]
        offsets += [offset for offset, chain in chains.items() if verbs.search(chain)]
        yield from ((access, offset) for offset in sorted(offsets))


def _objects(code: str, name: str) -> list[str]:
    """The variables that are declared as the model, or made or fetched by its name."""
    made = (
        rf"(?:await\s+|new\s+|&)?(?:{name}\s*(?:[({{]|\.|::)|[\w.]*\b(?:{_FETCH})\(\s*{name}\s*,)"
    )
    pattern = rf"\b(\w+)\s*(?::?=\s*{made}|:\s*{name}\b(?![\[.]))|\b{name}[ \t]+\$?(\w+)\s*[,)=;]"
    return [first or second for first, second in re.findall(pattern, code)]


def _chain(code: str) -> str:
    """The members that the code begins with, without their arguments: `.objects.filter.delete`."""
    for _ in range(_MAX_NESTING):
        code = _ARGUMENTS.sub("", code)
    found = re.match(r"(?:\s*(?:\.|::|->)\s*\w+)*", code)
    return "".join(f".{word}" for word in re.findall(r"\w+", found[0] if found else ""))
