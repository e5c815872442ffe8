"""Files, imports, classes, functions and properties."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager

from msgspec.structs import replace
from tree_sitter import Language, Node

from trimmrog.graph.facts import (
    EXTENSION_MARK,
    RECEIVER,
    TOP,
    Binding,
    Binds,
    Builtin,
    Expr,
    Facts,
    Flag,
    Implicit,
    Imported,
    Index,
    Inline,
    Kind,
    Name,
    Param,
    Returned,
    Super,
    Typed,
)
from trimmrog.graph.facts.builder import first_paragraph
from trimmrog.graph.languages.java import packages
from trimmrog.graph.languages.kotlin.expressions import VARIABLES, ExpressionReader
from trimmrog.graph.languages.kotlin.grammar import after, is_stray_annotation
from trimmrog.graph.languages.kotlin.types import TYPES, qualified
from trimmrog.graph.languages.syntax import child, children, code_in
from trimmrog.graph.model import SymbolKind

CONSTRUCTOR = "<init>"
MODELLED = (
    "kotlin.",
    "kotlinx.coroutines.",
    "androidx.activity.",
    "androidx.compose.runtime.",
    "androidx.fragment.app.",
    "androidx.hilt.",
    "androidx.lifecycle.",
    "java.io.",
    "java.util.",
)
"""The packages that the prelude has names of."""
_BODIES = ("class_body", "enum_class_body")
_MARGIN = re.compile(r"^[ \t]*\*+ ?", re.MULTILINE)
_TAGS = re.compile(r"^\s*@\w+.*", re.MULTILINE | re.DOTALL)
_COMMENT = re.compile(r'("(?:\\.|[^"\\\n])*")|/\*.*?\*/|//[^\n]*', re.DOTALL)
_JVM_NAME = re.compile(r'JvmName\(\s*(?:name\s*=\s*)?"(\w+)"')
_LICENCE = re.compile(r"copyright|licen[cs]e", re.IGNORECASE)


def is_modelled(star: Expr) -> bool:
    return type(star) is Imported and f"{star.module}.".startswith(MODELLED)


class FileReader(ExpressionReader):
    def __init__(self, data: bytes, grammar: Language) -> None:
        super().__init__(data, grammar)
        self._constructors: dict[str, tuple[str, dict[str, str]]] = {}
        """For a class, its primary constructor and the names that its parameters were given."""
        self._hidden = False
        self._jvm_name = ""
        self._private: set[str] = set()
        """The top-level declarations that only this file sees."""
        self._context: list[Node] = []
        """The context parameters of the declaration that follows."""

    def read(self, root: Node) -> Facts:
        self.statements(code_in(root))
        package = packages.package_of(self.scopes)
        # A later star hides an earlier one: the file's own package wins, and libraries lose.
        stars = sorted(self.scope.stars, key=lambda star: not is_modelled(star))
        self.scope.stars = (*stars, Imported(package))
        self._list_for_others()
        return self.finish(root)

    def _list_for_others(self) -> None:
        """Note which names are private, and gather the functions into the class that Java sees."""
        private: list[str] = []
        functions: dict[str, list[Binding]] = {}
        for name, bindings in self.scope.names.items():
            own = [b for b in bindings if b.kind is not Binds.IMPORT]
            if own and all(type(b.value) is Inline and b.value.scope in self._private for b in own):
                private.append(name)
            elif own := [b for b in own if b.kind is Binds.FUNCTION]:
                functions.setdefault(name.removeprefix(EXTENSION_MARK), []).extend(own)
        packages.hide(self.scopes, private)
        packages.declare_file_class(self.scopes, functions, self._jvm_name)

    def on_file_annotation(self, node: Node) -> None:
        if named := _JVM_NAME.search(self.text(node)):
            self._jvm_name = named[1]

    def on_package_header(self, node: Node) -> None:
        package = ".".join(self._words(node))
        packages.declare(self.scopes, package)
        self.scopes[TOP].offers = (package,)
        above = node
        while above.prev_sibling and above.prev_sibling.type == "file_annotation":
            above = above.prev_sibling
        if (doc := self._doc(above)) and above.prev_sibling and not _LICENCE.search(doc):
            self.doc, self.doc_line = doc, above.prev_sibling.start_point[0] + 1

    def _words(self, node: Node) -> list[str]:
        dotted = child(node, "qualified_identifier")
        return [self.word(each) for each in children(dotted, "identifier")]

    def on_import(self, node: Node) -> None:
        words = self._words(node)
        if not words or self.key != TOP:
            return
        if child(node, "*"):
            module = ".".join(words)
            self.add_import(module, node)
            self.scope.stars += (qualified(words) if words[-1][:1].isupper() else Imported(module),)
            return
        alias = after(node, "as")
        marks = ("", EXTENSION_MARK)
        for mark in marks:
            value = qualified([*words[:-1], mark + words[-1]])
            self.bind(mark + (self.word(alias) if alias else words[-1]), Binds.IMPORT, value)
        taken = tuple(mark + words[-1] for mark in marks)
        self.add_import(".".join(words[:-1]), node, taken)

    def _doc(self, node: Node) -> str:
        above = node.prev_sibling
        while above and (above.type in ("line_comment", ";") or self._is_prefix(above)):
            above = above.prev_sibling
        if not above or above.type != "block_comment" or not self.text(above).startswith("/**"):
            return ""
        return first_paragraph(_TAGS.sub("", _MARGIN.sub("", self.text(above)[3:-2])))

    def _is_prefix(self, node: Node) -> bool:
        """Is it in truth a part of the next declaration? See `grammar.parse`."""
        context = self.data.startswith(b"context(", node.start_byte)
        return context or is_stray_annotation(node, self.data)

    def _modifiers(self, node: Node) -> set[str]:
        listed = child(node, "modifiers")
        return (
            {self.text(m) for m in listed.children if m.type != "annotation"} if listed else set()
        )

    def _define(self, kind: SymbolKind, name: Node, node: Node, body: Node | None) -> bool:
        """Put the current scope in the outline, and say whether other modules can use it."""
        modifiers = child(node, "modifiers")
        annotations = children(modifiers, "annotation")
        for annotation in annotations:
            self.visit(annotation)
        start = annotations[-1].end_byte if annotations else node.start_byte
        header = _COMMENT.sub(r"\1", self.chars[start : body.start_byte if body else node.end_byte])
        if header.startswith("("):
            header = f"constructor{header}"
        public = not self._hidden and not self._modifiers(node) & {"private", "internal"}
        if self.scope.parent == TOP and "private" in self._modifiers(node):
            self._private.add(self.key)
        self.symbol(kind, name, node, header, self._doc(node), public)
        return public

    def _declare(self, name: str, kind: Binds, value: Inline) -> None:
        self.bind(name, kind, value)
        self.flow.pop(name, None)  # Overloads, and a class's members, are found by lookup.

    # Classes

    def on_class_declaration(self, node: Node) -> None:
        name = child(node, "identifier")
        if not name and node.type != "companion_object":
            return self.visit_children(node)
        word, interface = self.word(name) if name else "Companion", child(node, "interface")
        flags = Flag.INTERFACE if interface else 0
        expected = "expect" in self._modifiers(node) or (
            self.scope.kind is Kind.CLASS and self.scope.flags & Flag.SIGNATURE
        )
        flags |= Flag.SIGNATURE if expected else 0
        with self.new_scope(Kind.CLASS, word, flags) as class_:
            hidden, labels = self._hidden, self.labels
            kind: SymbolKind = "interface" if interface else "class"
            self._hidden = not self._define(kind, name or node, node, child(node, *_BODIES))
            self.labels = {**labels, word: Typed(class_)}
            if expected or "actual" in self._modifiers(node):
                self.scope.offers = (packages.package_of(self.scopes),)  # See `Kotlin.openings`.
            self.type_parameters(node)
            self._primary_constructor(node)
            self._class_body(node)
            if "enum" in self._modifiers(node):
                self.scope.bases += (Index(Builtin("Enum"), (class_,)),)
            if "data" in self._modifiers(node):
                self._supply("copy", class_)
            if node.type == "object_declaration":
                self.bind("INSTANCE", type=class_)  # How Java reaches it.
            if interface and child(node, "fun"):
                self._single_method()
            inner = self.scope
            self._hidden, self.labels = hidden, labels
        self._declare(word, Binds.CLASS, class_)
        if node.type == "companion_object" and self.scope.kind is Kind.CLASS:
            for member, bindings in inner.names.items():
                shared = [b if b.home else replace(b, home=class_.scope) for b in bindings]
                self.scope.names.setdefault(member, []).extend(shared)
        return None

    on_object_declaration = on_companion_object = on_class_declaration

    def _single_method(self) -> None:
        """Let a lambda stand for a functional interface, through its abstract method."""
        for bindings in list(self.scope.names.values()):
            for binding in bindings:
                method = binding.value
                if type(method) is Inline and self.scopes[method.scope].flags & Flag.SIGNATURE:
                    self.bind("<call>", Binds.FUNCTION, method)

    def _supply(self, name: str, returns: Expr | None) -> None:
        """Add a method that the compiler writes."""
        method = self.bare_scope(Kind.FUNCTION, "", [Param("", rest=True)], returns)
        self._declare(name, Binds.FUNCTION, method)

    def _primary_constructor(self, node: Node) -> None:
        header, cls = child(node, "primary_constructor"), self.key
        if not header:
            return
        with self.new_scope(Kind.FUNCTION, "constructor", Flag.CONSTRUCTOR) as function:
            self._define("constructor", header, header, None)
            declared = self.parameters(child(header, "class_parameters"))
            self._constructors[cls] = function.scope, self._renamed
        self._declare(CONSTRUCTOR, Binds.FUNCTION, function)
        for at, (each, word, type_) in enumerate(declared, 1):
            if child(each, "val", "var"):
                with self.in_scope(function.scope):
                    self.bind_in(cls, word, type=type_)
                if "data" in self._modifiers(node):
                    self._supply(f"component{at}", type_)

    @contextmanager
    def _initializing(self) -> Iterator[None]:
        """Read code that runs in the primary constructor, and sees its parameters."""
        primary = self._constructors.get(self.key)
        if primary:
            self.enter(primary[0])
            self._renamed = primary[1]
        self.open(Kind.FUNCTION)
        yield
        self.close()
        if primary:
            self.close()

    def _class_body(self, node: Node) -> None:
        for base in children(child(node, "delegation_specifiers"), "delegation_specifier"):
            call = child(base, "constructor_invocation")
            delegation = child(base, "explicit_delegation")
            self.scope.bases += (self.type_in(call or delegation or base),)
            if call and (named := child(call, "user_type")):
                with self._initializing():
                    self.call(named, self.named_type(named), child(call, "value_arguments"))
            elif delegation:
                with self._initializing():
                    self.visit(after(delegation, "by"))
        self.visit(child(node, *_BODIES))

    def on_object_literal(self, node: Node) -> Expr:
        with self.new_scope(Kind.CLASS) as class_:
            hidden, self._hidden = self._hidden, True
            self._class_body(node)
            self._hidden = hidden
        return Typed(class_)

    def on_enum_entry(self, node: Node) -> None:
        name, enum = child(node, "identifier"), Inline(self.key)
        if not name:
            return
        self.bind(self.word(name), type=enum)
        self.flow.clear()
        if listed := child(node, "value_arguments"):
            self.call(name, enum, listed)
        if body := child(node, "class_body"):
            with self.new_scope(Kind.CLASS, self.word(name)):
                self.scope.bases = (enum,)
                self.visit(body)

    def on_anonymous_initializer(self, node: Node) -> None:
        with self._initializing():
            self.visit_children(node)

    def on_secondary_constructor(self, node: Node) -> None:
        cls, body = self.key, child(node, "block")
        with self.new_scope(Kind.FUNCTION, "constructor", Flag.CONSTRUCTOR) as function:
            other = child(node, "constructor_delegation_call")
            self._define("constructor", child(node, "constructor") or node, node, other or body)
            self.parameters(child(node, "function_value_parameters"))
            if other:
                callee = Inline(cls) if child(other, "this") else Super()
                self.call(other, callee, child(other, "value_arguments"))
            self.visit(body)
        self._declare(CONSTRUCTOR, Binds.FUNCTION, function)

    def on_type_alias(self, node: Node) -> None:
        if name := child(node, "identifier"):
            with self.new_scope(Kind.ALIAS, self.word(name)) as alias:
                self._define("type", name, node, None)
                self.type_parameters(node)
                self.scope.returns = self.type_in(node)
            self._declare(self.word(name), Binds.CLASS, alias)

    # Functions and properties

    def _receiver(self, node: Node, before: Node) -> Node | None:
        found = child(node, *TYPES)
        return found if found and found.start_byte < before.start_byte else None

    def _extend(self, node: Node, receiver: Node | None, label: str) -> None:
        """Declare the current function's type parameters and receiver."""
        self.type_parameters(node, re.findall(r"\w+", self.text(receiver)) if receiver else ())
        context, self._context = self._context, []
        for each in context:
            self.local(self.word(each.children[0]), None, self.type_in(each), Binds.PARAMETER)
        if receiver:
            type_ = self.visit(receiver)
            self.bind(RECEIVER, Binds.PARAMETER, type=type_)
            self.labels = {**self.labels, label: Typed(type_)}

    def _body(self, body: Node | None) -> None:
        value = self.statements(code_in(body))
        if child(body, "="):
            self.expect(value, Returned())
            self.result(value)

    def on_function_declaration(self, node: Node) -> Expr | None:
        name, listed = child(node, "identifier"), child(node, "function_value_parameters")
        if not listed:
            self.visit_children(node)
            return None
        if self.data.startswith(b"context(", node.start_byte):
            self._context = children(listed, "parameter")
            return None
        word, body = self.word(name) if name else "", child(node, "function_body")
        receiver, is_member = self._receiver(node, listed), self.scope.kind is Kind.CLASS
        hidden, labels = self._hidden, self.labels
        if word == "main" and (
            self.key == TOP or b"@JvmStatic" in self.header(node, body).encode()
        ):
            self.entry_points.append(f"{self.key}.main".lstrip("."))
        # A name in backticks may hold anything, but a key's marks mean something.
        stem = re.sub(r"[#<>.]", "_", word)
        with self.new_scope(Kind.FUNCTION, stem, 0 if body else Flag.SIGNATURE) as function:
            if name:
                self._define("method" if is_member else "function", name, node, body)
            self._hidden = True
            self._extend(node, receiver, word)
            self.parameters(listed)
            result = after(node, ":")
            self.scope.returns = self.visit(result) if result and result.type in TYPES else None
            self._body(body)
            self._hidden, self.labels = hidden, labels
        if name:
            self._declare(EXTENSION_MARK + word if receiver else word, Binds.FUNCTION, function)
        return function

    on_anonymous_function = on_function_declaration

    def on_property_declaration(self, node: Node) -> None:
        declared = child(node, *VARIABLES)
        if not declared:
            return self.visit_children(node)
        if self.scope.kind is Kind.FUNCTION:
            return self.variable(declared, self._initial(node))
        name, holder = child(declared, "identifier"), self.key
        word, receiver = self.word(name) if name else "", self._receiver(node, declared)
        labels = self.labels
        if child(node, "=", "property_delegate") and not receiver:
            with self._initializing():
                value, type_ = self._initial(node), self.type_in(declared)
                self.expect(value, Typed(type_))
                self.bind_in(holder, word, value=value, type=type_)
            if not child(node, "getter", "setter"):
                return None
        with self.new_scope(Kind.FUNCTION, flags=Flag.GETTER) as function:
            self._extend(node, receiver, word)
            type_ = self.scope.returns = self.type_in(declared)
            if receiver:
                self.result(self._initial(node))
            self._body(child(child(node, "getter"), "function_body"))
            if not receiver:
                self.bind_in(holder, word, value=next(iter(self.scope.results), None), type=type_)
            if setter := child(node, "setter"):
                with self.new_scope(Kind.FUNCTION):
                    if parameter := child(setter, "identifier"):
                        self.local(self.word(parameter), None if receiver else Name(word), type_)
                    self._body(child(setter, "function_body"))
            self.labels = labels
        if receiver:
            self._declare(EXTENSION_MARK + word, Binds.FUNCTION, function)
        return None

    def _initial(self, node: Node) -> Expr | None:
        if delegate := child(node, "property_delegate"):
            return Implicit("delegate", self.visit_last(delegate))
        return self.visit(after(node, "="))
