"""The tool that language modules write facts with: scopes, blocks and the flow of assignments."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import dropwhile, islice, takewhile
from operator import attrgetter
from typing import TypeVar

from msgspec.structs import replace
from tree_sitter import Node

from trimmrog.graph.facts import (
    TOP,
    Argument,
    Binding,
    Binds,
    Call,
    Expr,
    Facts,
    Flag,
    How,
    ImportStatement,
    Inline,
    Joined,
    Kind,
    Made,
    Name,
    Narrowed,
    Note,
    Param,
    Scope,
    Site,
    Text,
    Uses,
    joined,
    setter_name,
    without_text,
)
from trimmrog.graph.facts.queries import TABLE, tables_in
from trimmrog.graph.model import CALLABLE_KINDS, DATA_MARK, TITLE_MARK, Outline, Symbol, SymbolKind

MAX_SITES_BACK = 4
"""How many of the latest sites `write_last` searches for its target."""
MAX_NESTING = 400
"""Levels of syntax that are read. What lies deeper is left out, and the file marked partial."""
MAX_SIGNATURE_CHARS = 400
MAX_DOC_CHARS = 400
MAX_TEXT_CHARS = 200
"""A longer string literal is kept only as some string."""
MAX_RESULTS = 12
"""Distinct returned expressions that a function's type is inferred from."""
MAX_FLOW = 16
"""Assignments that can reach one use of a variable; the latest are kept."""
MAX_APPENDED = 100
"""Additions to one list that are kept. One unknown part stands for any more."""
MAX_REASSIGNED = 60
GENERATED_WITHIN_BYTES = 1000
_GENERATED = re.compile(
    rb"^\W*(?:@generated|.*\bgenerated\b.*\bdo not (?:edit|modify)|"
    rb"(?:this (?:file|code) (?:is|was|has been) )?auto(?:matically |-)?generated\b)",
    re.IGNORECASE | re.MULTILINE,
)
_RULE = re.compile(r"\s*([-=~^*+#])\1{2,}\s*")
"""The line under or over a title, in reStructuredText or Markdown."""
_BLANK_LINE = re.compile(r"\n\s*\n")
# Reading a member from its enum is slow before Python 3.12.
_FUNCTION, _NARROWING, _PARAMETER = Kind.FUNCTION, Binds.NARROWING, Binds.PARAMETER

Mentioned = TypeVar("Mentioned", bound=Expr | None)
Flow = dict[str, tuple[int, ...]]
"""For each name of a scope, the positions of the bindings that reach the code being read."""


def first_paragraph(text: str) -> str:
    """Cut a doc comment, already without its comment marks, down to one line."""
    if not text:
        return ""
    words = ""
    for paragraph in _BLANK_LINE.split(text.strip()):
        lines = list(dropwhile(_RULE.fullmatch, paragraph.splitlines()))
        prose = list(takewhile(lambda line: not _RULE.fullmatch(line), lines))
        if len(prose) == 1 < len(lines) or not prose:
            # A title says less than the prose below it, so it is only the fallback.
            words = words or "".join(prose)
            if len(lines) > 2:
                break
        else:
            words = " ".join(prose)
            break
    words = " ".join(words.split())
    if len(words) <= MAX_DOC_CHARS:
        return words
    return words[:MAX_DOC_CHARS].rsplit(" ", 1)[0] + " …"


class _Decoding:
    def __init__(self, data: bytes) -> None:
        self._data = data

    def __getitem__(self, span: slice) -> str:
        return self._data[span].decode("utf-8", "replace")


class Builder:
    """Collects one file's facts while its syntax tree is walked in source order."""

    virtual_fields = False
    """A subclass's field is its base's field of that name, as in Python, and not a second one."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self.first_line = 1
        """The line of the file at which `data` begins."""
        self.key = TOP
        self.scope = Scope(Kind.MODULE, None)
        self.scopes = {TOP: self.scope}
        self.flow: Flow = {}
        self.ended = False
        """The code being read follows a return, throw, break or continue."""
        self.depth = 0
        self.partial = False
        self.sites: list[Site] = []
        """Those of the current scope."""
        self.imports: list[ImportStatement] = []
        self.symbols: list[Symbol] = []
        self.entry_points: list[str] = []
        self.doc = ""
        self.doc_line = 0
        self._sites = {TOP: self.sites}
        self._outer: list[tuple[str, Flow, bool, int]] = []
        self._renamed: dict[str, str] = {}
        self._blocks: list[dict[str, str]] = []
        self._own_blocks_from = 0
        self._counts: dict[str, int] = {}

    @property
    def data(self) -> bytes:
        """The source that nodes point into. A type in a string or comment swaps it for a while."""
        return self._data

    @data.setter
    def data(self, data: bytes) -> None:
        self._data = data
        self.chars = data.decode() if data.isascii() else _Decoding(data)
        """Gives the text between two byte offsets, when sliced."""

    def text(self, node: Node) -> str:
        return self.chars[node.start_byte : node.end_byte]

    def field_text(self, node: Node, name: str) -> str:
        child = node.child_by_field_name(name)
        return self.text(child) if child else ""

    def finish(self, root: Node) -> Facts:
        head = self.data[:GENERATED_WITHIN_BYTES]
        outline = Outline(
            tuple(sorted(self.symbols, key=attrgetter("line"))),
            self.doc,
            self.doc_line,
            tuple(dict.fromkeys(self.entry_points)),
            self.data.count(b"\n") + (self.data[-1:] not in (b"", b"\n")),
            b"generated" in head.lower() and bool(_GENERATED.search(head)),
            self.partial or root.has_error,
        )
        sites = {key: found for key, found in self._sites.items() if found}
        named = tables_in(self.data, root)
        notes = [Note(line, TABLE, (name,), self._holder(line)) for line, name in named]
        return Facts(self.scopes, Uses(sites, self.imports, notes), outline)

    def _holder(self, line: int) -> str:
        around = [symbol for symbol in self.symbols if symbol.start <= line <= symbol.end]
        running = [s for s in around if s.kind in CALLABLE_KINDS or s.kind == "test"] or around
        return min(running, key=lambda each: each.end - each.start).key if around else TOP

    # Scopes

    def open(self, kind: Kind, name: str = "", flags: int = 0) -> str:
        """Enter a new scope inside the current one, and return its key."""
        stem = f"{self.key}.{name}" if self.key else name
        count = self._counts[stem] = self._counts.get(stem, 0) + 1
        key = f"{stem}<{count}>" if not name else stem if count == 1 else f"{stem}#{count}"
        self.scopes[key] = Scope(kind, self.key, flags)
        self.enter(key)
        return key

    def enter(self, key: str) -> None:
        """Go into a scope that exists, until the matching `close`."""
        self._outer.append((self.key, self.flow, self.ended, self._own_blocks_from))
        self._blocks.append(self._renamed)
        self._own_blocks_from = len(self._blocks)
        self.key, self.scope, self.flow, self.ended = key, self.scopes[key], {}, False
        self.sites = self._sites.setdefault(key, [])

    def close(self) -> None:
        self.key, self.flow, self.ended, self._own_blocks_from = self._outer.pop()
        self._renamed = self._blocks.pop()
        self.scope, self.sites = self.scopes[self.key], self._sites[self.key]

    @contextmanager
    def new_scope(self, kind: Kind, name: str = "", flags: int = 0) -> Iterator[Inline]:
        """Read inside a new scope, and give the function, class or object that it makes."""
        yield Inline(self.open(kind, name, flags))
        self.close()

    @contextmanager
    def in_scope(self, key: str) -> Iterator[None]:
        self.enter(key)
        yield
        self.close()

    def bare_scope(
        self, kind: Kind, name: str = "", params: Iterable[Param] = (), returns: Expr | None = None
    ) -> Inline:
        """Add a scope with no code to read, such as a method that the compiler writes."""
        with self.new_scope(kind, name) as made:
            self.scope.params, self.scope.returns = tuple(params), returns
        return made

    def open_block(self) -> None:
        """Begin a region whose declarations end with it, until `close_block`."""
        self._blocks.append(self._renamed)

    def close_block(self) -> None:
        self._renamed = self._blocks.pop()

    @contextmanager
    def new_block(self) -> Iterator[None]:
        self.open_block()
        yield
        self.close_block()

    def symbol(
        self, kind: SymbolKind, name: Node, whole: Node, header: str, doc: str, public: bool
    ) -> None:
        """Put the current scope in the outline, as the definition `whole`."""
        self.scope.flags |= Flag.SYMBOL
        self._add_symbol(self.key, kind, name, whole, header, doc, public)

    def data_symbol(
        self,
        kind: SymbolKind,
        name: Node,
        whole: Node,
        header: str = "",
        doc: str = "",
        public: bool = True,
        *,
        holder: str | None = None,
        bound_as: str = "",
        key: str = "",
    ) -> None:
        """Put a name that was just bound, here or in `holder`, in the outline, if it is not yet.

        `header` is its declaration without the value. The uses in `whole` count as its own.
        `key` is its qualified name, where the holder's key does not give that.
        """
        holder, text = self.key if holder is None else holder, self.text(name)
        bindings = self.scopes[holder].names.get(bound_as or text)
        if not bindings or any(binding.symbol for binding in bindings):
            return
        key = key or (f"{holder}.{text}" if holder else text)
        count = self._counts[key + DATA_MARK] = self._counts.get(key + DATA_MARK, 0) + 1
        key += f"#{count}{DATA_MARK}" if count > 1 else DATA_MARK
        virtual = self.virtual_fields or kind == "property"
        bindings[-1] = replace(bindings[-1], symbol=key, virtual=virtual)
        self._add_symbol(key, kind, name, whole, header or text, doc, public)

    def accessor(self, name: str, function: str, *, sets: bool = False) -> None:
        """Make reading a name that was just bound, or with `sets` writing it, run a function."""
        if sets:
            self.bind(name := setter_name(name))
        bindings = self.scope.names[name]
        bindings[-1] = replace(bindings[-1], symbol=function, virtual=True)

    def decorate(self, name: str, decorators: tuple[Expr | None, ...]) -> None:
        """Give the field or variable that was just bound its annotations."""
        if decorators and (bindings := self.scope.names.get(name)):
            bindings[-1] = replace(bindings[-1], decorators=decorators)

    def test(self, title: str, whole: Node) -> None:
        """Put a test that has a title, and no name, in the outline. The uses in it are its own."""
        key = TITLE_MARK + " ".join(title.split())[:MAX_TEXT_CHARS] + TITLE_MARK
        count = self._counts[key] = self._counts.get(key, 0) + 1
        self._add_symbol(
            f"{key}<{count}>" if count > 1 else key, "test", whole, whole, key, "", False
        )

    def _add_symbol(
        self, key: str, kind: SymbolKind, name: Node, whole: Node, head: str, doc: str, public: bool
    ) -> None:
        signature, first = " ".join(head.split())[:MAX_SIGNATURE_CHARS], self.first_line
        line, start, end = name.start_point[0], whole.start_point[0], whole.end_point[0]
        lines = line + first, start + first, end + first
        self.symbols.append(Symbol(key, kind, *lines, signature, doc, public))

    def header(self, node: Node, body: Node | None) -> str:
        """The text of a definition up to its body."""
        end = body.start_byte if body else node.end_byte
        return self.chars[node.start_byte : end]

    # Names

    def name(self, text: str) -> Name:
        """A use of a name as a value."""
        id = self._renamed.get(text, text)
        return Name(id, self.flow.get(id, ()))

    def type_name(self, text: str) -> Name:
        """A use of a name as a type, which no assignment affects."""
        return Name(self._renamed.get(text, text))

    def declare(self, text: str) -> None:
        """Make `text` a new variable from here to the end of the block. `bind` it next.

        Blocks are not scopes: a variable of an inner block gets a name of its own instead.
        """
        if len(self._blocks) > self._own_blocks_from or text in self.scope.names:
            stem = f"{self.key}'{text}"
            count = self._counts[stem] = self._counts.get(stem, 0) + 1
            self._renamed = {**self._renamed, text: f"{text}'{len(self._outer)}_{count}"}
        elif text in self._renamed:
            self._renamed = {**self._renamed, text: text}

    def bind(
        self,
        text: str,
        kind: Binds = Binds.VARIABLE,
        value: Expr | None = None,
        type: Expr | None = None,
    ) -> None:
        """Declare or assign a name in the current scope."""
        id = self._renamed.get(text, text) if self.scope.kind <= _FUNCTION else text
        names = self.scope.names
        if id in names:
            self.flow[id] = (len(names[id]),)
            names[id].append(Binding(kind, value, type))
        else:
            self.flow[id] = (0,)
            names[id] = [Binding(kind, value, type)]

    def bind_new(
        self,
        text: str,
        kind: Binds = Binds.VARIABLE,
        value: Expr | None = None,
        type: Expr | None = None,
    ) -> None:
        """Declare a variable, and give it its first binding."""
        self.declare(text)
        self.bind(text, kind, value, type)

    def type_parameter(self, text: str, bound: Expr | None = None) -> None:
        self.bind(text, Binds.TYPE_PARAMETER, type=bound)
        self.scope.type_params += (Name(text),)

    def bind_in(
        self,
        key: str,
        name: str,
        kind: Binds = Binds.VARIABLE,
        value: Expr | None = None,
        type: Expr | None = None,
    ) -> None:
        """Bind a name of another scope to expressions written in this one: a field, an export."""
        binding = Binding(kind, value, type, self.key)
        self.scopes[key].names.setdefault(name, []).append(binding)

    def assign(self, text: str, value: Expr | None) -> None:
        """Assign to a variable that this scope, or one around it, has declared."""
        id = self._renamed.get(text, text)
        key: str | None = self.key
        while key is not None:
            scope = self.scopes[key]
            bindings = scope.names.get(id, ()) if scope.kind <= Kind.FUNCTION else ()
            if any(binding.kind != Binds.NARROWING for binding in bindings):
                if key == self.key:
                    self.bind(text, value=value)
                else:
                    self.flow.pop(id, None)
                    self.bind_in(key, id, value=value)
                return
            key = scope.parent

    def append(self, text: str, variable: Expr | None, added: Expr | None) -> None:
        """`url += "/orders"`, for a variable of this scope. Its type stays what it was."""
        bindings = self.scope.names.get(variable.id) if type(variable) is Name else None
        if type(variable) is not Name or not bindings or not variable.flow:
            return
        before = bindings[variable.flow[-1]].value if len(variable.flow) == 1 else None
        limit = MAX_FLOW if isinstance(added, Text | Joined) else MAX_APPENDED
        parts = variable, added if len(bindings) < limit else None
        value = joined(parts, before.like if type(before) is Joined else variable)
        if type(value) is Joined and len(bindings) <= limit:
            self.bind(text, value=value)

    def reassign(self, variable: Expr | None, value: Expr | None, *, surely: bool) -> None:
        """A new value for a variable of this scope, which keeps the type that it began with."""
        if type(variable) is not Name or not variable.flow or self.scope.kind is not _FUNCTION:
            return
        bindings = self.scope.names[variable.id]
        if len(bindings) < MAX_REASSIGNED:
            kept = Joined((value,), Name(variable.id, (0,)))
            self.flow[variable.id] = (*(() if surely else variable.flow), len(bindings))
            bindings.append(Binding(Binds.VARIABLE, kept))

    def narrow(self, text: str, type: Expr | None, keep: bool = True) -> None:
        """From here on, the variable is known to be of a type, or known not to be."""
        self.bind(text, Binds.NARROWING, Narrowed(self.name(text), type, keep))

    # Uses

    def site(self, name: Node, use: Expr, how: int = How.PLAIN, value: Expr | None = None) -> None:
        """Record a call or a mention, at the token that names it, with any value put there."""
        self.sites.append(Site(name.start_point[0] + self.first_line, use, how, "", value))

    def refer(self, name: Node, use: Mentioned, how: int = How.PLAIN) -> Mentioned:
        """Record that a `Name` or `Member` is used and not called, unless it is a local."""
        if isinstance(use, Name):
            scope, id = self.scope, use.id
            while scope.kind is _FUNCTION:
                if (bindings := scope.names.get(id)) and bindings[0].kind <= _PARAMETER:
                    return use
                scope = self.scopes[scope.parent or TOP]
        if use is not None:
            self.sites.append(Site(name.start_point[0] + self.first_line, use, how))
        return use

    def write(self, name: Node, place: Expr, value: Expr | None) -> None:
        """Record that a value goes into a member, or with an `Index` into a collection."""
        self.site(name, place, How.WRITE, value)

    def write_last(self, place: Expr | None, value: Expr | None) -> None:
        """The same, for a target that was read like any other expression, a few sites ago."""
        recent = range(len(self.sites))[-MAX_SITES_BACK:] if value is not None else ()
        for at in recent:
            if self.sites[at].use is place:
                self.sites[at] = replace(self.sites[at], value=value)

    def implicit(self, at: Node, use: Expr) -> None:
        """Record a `Call` or an `Implicit` that the language performs unasked."""
        self.site(at, use, How.IMPLICIT)

    def or_else(self, fallback: Expr | None) -> None:
        """Note the literal that stands in for the latest site: the 80 of `port() || 80`."""
        if type(fallback) is Text and self.sites:
            self.sites[-1] = replace(self.sites[-1], fallback=fallback)

    def credit(self, since: int, key: str) -> None:
        """Let this scope's sites, from the position `since` on, count for another symbol."""
        if since < len(self.sites):
            self.sites[since:] = [replace(site, holder=key) for site in self.sites[since:]]

    def text_literal(self, name: str, text: str) -> Expr:
        """A string of the prelude class `name`, given what stands between its quotes."""
        return Text(name, text) if len(text) <= MAX_TEXT_CHARS else Made(name)

    def call_site(self, name: Node | None, call: Call) -> Call:
        """Record a call, and tell the lambdas among its arguments where they are passed."""
        for at, argument in enumerate(call.args):
            self.expect(argument, Argument(call, at))
        if name:
            self.site(name, call)
        return call

    def expect(self, value: Expr | None, context: Expr | None) -> None:
        """Tell a lambda what is expected of it."""
        if type(value) is Inline:
            self.scopes[value.scope].context = context

    def add_import(self, module: str, at: Node, names: tuple[str, ...] = ()) -> None:
        self.imports.append(ImportStatement(module, at.start_point[0] + self.first_line, names))

    @contextmanager
    def without_sites(self) -> Iterator[None]:
        """Read code that was read before, or that does not run, only for what it stands for."""
        sites, scopes = len(self.sites), len(self._sites)
        yield
        del self.sites[sites:]
        for inner in islice(reversed(self._sites.values()), len(self._sites) - scopes):
            inner.clear()

    def result(self, value: Expr | None) -> None:
        """Record a value that the current function returns."""
        results = self.scope.results
        if len(results) < MAX_RESULTS and without_text(value) not in map(without_text, results):
            self.scope.results = (*results, value)

    def branches(self) -> Branches:
        """Read alternative paths through the code, and go on with what any of them assigned."""
        return Branches(self)


class Branches:
    """Alternative paths, each read inside `with branches.path():`.

    The code outside every `path` is the last alternative, taken when no other was.
    """

    def __init__(self, builder: Builder) -> None:
        self._builder = builder
        self._before = dict(builder.flow)
        self._open_ends: list[Flow] = []

    @contextmanager
    def path(self) -> Iterator[None]:
        builder = self._builder
        flow, ended = builder.flow, builder.ended
        builder.flow, builder.ended = dict(flow), False
        yield
        if not builder.ended:
            self._open_ends.append(builder.flow)
        builder.flow, builder.ended = flow, ended

    def __enter__(self) -> Branches:
        return self

    def __exit__(self, *_: object) -> None:
        builder, ends = self._builder, self._open_ends
        if not builder.ended:
            ends.append(builder.flow)
        if not ends:
            return
        builder.ended = False
        builder.flow = joined = ends[0]
        others = [end for end in ends[1:] if end != joined]
        changed = {name for end in others for name, _ in end.items() ^ joined.items()}
        for name in changed:
            reaching = {at for end in ends for at in self._unnarrowed(name, end.get(name, ()))}
            joined[name] = tuple(sorted(reaching))[-MAX_FLOW:]

    def _unnarrowed(self, name: str, flow: tuple[int, ...]) -> Iterator[int]:
        """What a test proved on one path does not hold once the paths have met."""
        for at in flow:
            binding = self._builder.scope.names[name][at]
            narrowing = binding.value if binding.kind is _NARROWING else None
            if at in self._before.get(name, ()) or not isinstance(narrowing, Narrowed):
                yield at
            elif isinstance(narrowing.value, Name):
                yield from self._unnarrowed(name, narrowing.value.flow)
