"""Names and types, as written in code and in docblocks."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from tree_sitter import Language, Node

from trimmrog.graph.facts import (
    NULL,
    Builtin,
    Either,
    Expr,
    How,
    Imported,
    Index,
    Inline,
    Kind,
    Member,
    Name,
    Param,
    Site,
    This,
    Typed,
    TypeOf,
)
from trimmrog.graph.facts.builder import first_paragraph
from trimmrog.graph.facts.walker import Walker
from trimmrog.graph.languages.php.autoload import CLASS, OR_GLOBAL
from trimmrog.graph.languages.syntax import code_in

MAX_TYPE_TOKENS = 120
"""A docblock type that is longer than this is not understood."""
ARRAY, STRING, SCALAR = "_array", "_string", "_scalar"
NAMES = ("name", "qualified_name", "relative_name", "relative_scope")
_MARKS = re.compile(r"^/\*\*|\*/$|^[ \t]*\*(?!/) ?", re.MULTILINE)
_TAG = re.compile(r"^[ \t]*@(phpstan-|psalm-)?([\w-]+)((?:.|\n(?!\s*@))*)", re.MULTILINE)
_CLASS_TAG = re.compile(r"^[ \t]*@(\\?[A-Z][\w\\]*)", re.MULTILINE)
_TOKEN = re.compile(r"""\s*(\$?[\w\\][\w\\-]*(?:::[\w*]+)?|\[\]|\.\.\.|'[^']*'|"[^"]*"|\S)""")
_IDENTIFIER = re.compile(r"\\?[^\W\d]\w*(?:\\\w+)*")
_ARRAYS = ("array", "list", "iterable", "non-empty-array", "non-empty-list")
_CONTAINERS = """arrayaccess arrayiterator arrayobject generator iterator iteratoraggregate
    spldoublylinkedlist splqueue splstack traversable"""
_EMPTY = ("null", "void", "never", "false", "true", "bool", "boolean")
_SCALARS = ("int", "integer", "float", "double", "string", "resource", "scalar", "numeric")


def constant(name: str) -> str:
    """What a class constant is bound as, apart from the methods and properties of that name."""
    return f"$.{name}"


def promoted(name: str) -> str:
    """What a property is also bound as, if the constructor's argument of its name sets it."""
    return f"$new.{name}"


def array_of(element: Expr | None) -> Expr:
    return Index(Builtin(ARRAY), (element,))


def is_container(type_: Expr | None) -> bool:
    """Is it one of the language's own, such as `Iterator`, with no type arguments?"""
    owner = type_.owner if type(type_) is Member else None
    return type(owner) is Imported and owner.module.lower() in _CONTAINERS.split()


class DocTag(NamedTuple):
    text: str
    line: int


class Doc:
    """A docblock: its summary, and its tags with those for type checkers last."""

    def __init__(self, node: Node | None = None, text: str = "") -> None:
        text = _MARKS.sub("", text)
        prose = re.split(r"^\s*@|\{@inheritdoc\}", text, maxsplit=1, flags=re.I | re.M)[0]
        self.summary = first_paragraph(prose)
        self._text, self._line = text, node.start_point[0] + 1 if node else 0
        self._tags = sorted(_TAG.finditer(text), key=lambda tag: bool(tag[1]))

    def classes(self) -> list[tuple[str, DocTag]]:
        """The tags that are named like a class, each with all the text that follows it."""
        return [
            (tag[1], DocTag(self._text[tag.end() :], self._line_at(tag.start())))
            for tag in _CLASS_TAG.finditer(self._text)
        ]

    def _line_at(self, offset: int) -> int:
        return self._line + self._text.count("\n", 0, offset)

    def tags(self, *names: str) -> list[DocTag]:
        return [
            DocTag(tag[3].lstrip(" \t"), self._line_at(tag.start()))
            for tag in self._tags
            if tag[2] in names
        ]


@dataclass
class Owner:
    """The class being read, and what `self` and `parent` mean in it."""

    key: str
    own: Expr
    parent: Expr | None = None
    assigned: dict[str, Node] = field(default_factory=dict)
    """For each property that its methods set, the first place where one does."""


class TypeReader(Walker):
    code_in = staticmethod(code_in)
    is_prelude = False

    def __init__(self, data: bytes, grammar: Language) -> None:
        super().__init__(data, grammar)
        self.namespace = ""
        self.aliases: dict[tuple[str, str], str] = {}
        self.templates: frozenset[str] = frozenset()
        self.owner: Owner | None = None
        self.narrowed: dict[str, set[str]] = {}
        """For each variable, those of its properties (`$a->b`) that a test has narrowed."""

    def doc_of(self, node: Node) -> Doc:
        before = node.prev_sibling
        while before and before.type == "comment":
            if (text := self.text(before)).startswith("/**"):
                return Doc(before, text)
            before = before.prev_sibling
        return Doc()

    def absolute(self, name: str) -> str:
        """The full name of a class, or of anything written with a namespace."""
        first, slash, rest = name.partition("\\")
        if not first:
            return rest
        if alias := self.aliases.get((CLASS, first.lower())):
            return alias + slash + rest
        name = rest if first.lower() == "namespace" else name
        return f"{self.namespace}\\{name}".lstrip("\\")

    def global_named(self, kind: str, name: str) -> Member:
        """A function or a constant."""
        full = self.absolute(name) if "\\" in name else self.aliases.get((kind, name.lower()))
        if full is None:
            module = f"{self.namespace}\\{name}{OR_GLOBAL}" if self.namespace else name
            return Member(Imported(kind + module), name)
        return Member(Imported(kind + full), full.rpartition("\\")[2])

    def class_named(self, name: str, line: int = 0) -> Expr | None:
        """With a line, it counts as used there."""
        word = name.lower()
        if word in ("static", "$this"):
            return TypeOf(Typed(This()))
        if word in ("self", "parent"):
            if self.owner is None:
                return None
            return self.owner.own if word == "self" else self.owner.parent
        if not _IDENTIFIER.fullmatch(name):
            return None
        if self.is_prelude:
            return Builtin(word)
        full = self.absolute(name)
        found = Member(Imported(full), full.rpartition("\\")[2])
        if line:
            self.sites.append(Site(line, found, How.TYPE))
        return found

    def type_named(self, name: str, line: int) -> Expr | None:
        word = name.lower()
        if word in _ARRAYS:
            return array_of(None)
        if word in _EMPTY or word in _SCALARS:
            return NULL  # Nothing can be called on these.
        if word in ("mixed", "object", "callable"):
            return None
        return self.class_named(name, line)

    def type_of(self, node: Node | None) -> Expr | None:
        if node is None:
            return None
        if node.type in ("named_type", "primitive_type", "bottom_type"):
            return self.type_named(self.text(node), node.start_point[0] + 1)
        options = [self.type_of(child) for child in node.named_children]
        return options[0] if len(options) == 1 else Either(tuple(options))

    def best_type(self, documented: Expr | None, declared: Node | None) -> Expr | None:
        """A docblock refines the declared type, which stands in where that names nothing known."""
        native = self.type_of(declared)
        if documented is None or documented == native:
            return native
        if native is None or type(documented) in (Index, TypeOf, Name, Inline):
            return documented
        return Either((documented, native))

    def doc_type(self, tag: DocTag, start: int = 0) -> tuple[Expr | None, str]:
        """The type at a position of a tag's text, and the text after it."""
        parser = _DocType(self, tag, start)
        found = parser.union()
        return (found if parser.tokens_left > 0 else None), tag.text[parser.at :].strip()

    def doc_variables(self, doc: Doc, *tags: str) -> dict[str, Expr | None]:
        """The types that tags give, by variable; under "" if a tag names none."""
        found: dict[str, Expr | None] = {}
        for tag in doc.tags(*tags):
            type_, rest = self.doc_type(tag)
            variable = re.match(r"[&.\s]*(\$\w+)", rest)
            if type_ is not None:
                found[variable[1] if variable else ""] = type_
        return found


class _DocType:
    """Parses the type syntax that PHPDoc, PHPStan and Psalm share."""

    def __init__(self, reader: TypeReader, tag: DocTag, start: int) -> None:
        self._reader, self._line, self._text = reader, tag.line, tag.text
        self.at = start
        self.tokens_left = MAX_TYPE_TOKENS

    def _peek(self) -> str:
        token = _TOKEN.match(self._text, self.at) if self.tokens_left > 0 else None
        return token[1] if token else ""

    def _next(self) -> str:
        if token := self._peek():
            self.at = self._text.index(token, self.at) + len(token)
            self.tokens_left -= 1
        return token

    def _take(self, token: str) -> bool:
        return self._peek() == token and bool(self._next())

    def _touches(self, token: str) -> bool:
        return self._text.startswith(token, self.at) and self._take(token)

    def union(self) -> Expr | None:
        options = [self._single()]
        while self._take("|") or self._touches("&"):
            options.append(self._single())
        options = [option for option in options if option != NULL] or [NULL]
        return options[0] if len(options) == 1 else Either(tuple(options))

    def _single(self) -> Expr | None:
        self._take("?")
        token = self._next()
        found = self._group() if token == "(" else self._named(token)
        while self._take("[]"):
            found = array_of(found)
        return found

    def _group(self) -> Expr | None:
        """A type in brackets, or the outcomes of `(T is X ? A : B)`."""
        found = self.union()
        if self._take("is"):
            self._take("not")
            self.union()
            chosen = self.union()
            self._take(":")
            found = Either((chosen, self.union()))
        self._take(")")
        return found

    def _list(self, closer: str) -> list[Expr | None]:
        found = []
        while self._peek() and not self._take(closer):
            found.append(self.union())
            while self._peek() not in ("", ",", closer):
                if self._next() == ":":  # What came before was a shape's key.
                    found[-1] = self.union()
            self._take(",")
        return found

    def _named(self, name: str) -> Expr | None:
        reader, word = self._reader, name.lower().lstrip("\\")
        line = self._line + self._text.count("\n", 0, self.at)
        if "::" in name:  # One of a class's constants, or with `*` several.
            owner, _, member = name.partition("::")
            use = Member(reader.class_named(owner, line), constant(member))
            reader.sites.append(Site(line, use, How.KEY))
            return None
        if word in ("callable", "closure") and self._touches("("):
            params = tuple(Param("", type_) for type_ in self._list(")"))
            returns = self._single() if self._take(":") else None
            return reader.bare_scope(Kind.FUNCTION, "", params, returns)
        if self._touches("{"):
            fields = self._list("}")
            return array_of(fields[0] if len(set(fields)) == 1 else None)
        args = self._list(">") if self._touches("<") else []
        if name in reader.templates:
            return Name(name)
        if args and word == "class-string":
            return TypeOf(TypeOf(Typed(args[0])))
        if args and word in _ARRAYS:
            return array_of(args[-1])
        if self._peek() in (":", "?") and name[:1].islower() and word not in ("self", "static"):
            return None
        found = reader.type_named(name, line)
        if not args or found is None or found == NULL:
            return found
        # The prelude's containers have a parameter for their values alone.
        return Index(found, tuple(args[:2][-1:] if is_container(found) else args))
