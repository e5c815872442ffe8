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
    Call,
    Expr,
    Facts,
    Flag,
    Implicit,
    Imported,
    Index,
    Inline,
    Kind,
    Member,
    Name,
    Param,
    Returned,
    Super,
    Typed,
)
from trimmrog.graph.facts.builder import first_paragraph
from trimmrog.graph.languages import handlers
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
_OVERRIDABLE = frozenset(("open", "abstract", "override"))
_ACCESSORS = ("getter", "setter")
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
        """Note which names are private, and gather the others into the class that Java sees."""
        private: list[str] = []
        members: dict[str, list[Binding]] = {}
        for name, bindings in self.scope.names.items():
            # A class stays in sight, as its own file may import what is inside it.
            own = [b for b in bindings if b.kind in (Binds.FUNCTION, Binds.VARIABLE)]
            keys = {b.symbol or (b.value.scope if type(b.value) is Inline else "") for b in own}
            if own and keys - {""} <= self._private:
                private.append(name)
            elif own:
                members.setdefault(name.removeprefix(EXTENSION_MARK), []).extend(own)
        packages.hide(self.scopes, private)
        packages.declare_file_class(self.scopes, members, self._jvm_name)

    def on_file_annotation(self, node: Node) -> None:
        for each in code_in(node):
            self.on_annotation(each)
        if named := _JVM_NAME.search(self.text(node)):
            self._jvm_name = named[1]

    def on_package_header(self, node: Node) -> None:
        package = ".".join(self._words(node))
        packages.declare(self.scopes, package)
        above = node
        while above.prev_sibling and above.prev_sibling.type == "file_annotation":
            above = above.prev_sibling
        if (doc := self._doc(above)) and above.prev_sibling and not _LICENCE.search(doc):
            self.doc, self.doc_line = doc, above.prev_sibling.start_point[0] + 1

    def _words(self, node: Node) -> list[str]:
        dotted = child(node, "qualified_identifier")
        words = [self.word(each) for each in children(dotted, "identifier")]
        self.roots.update(words[:1])
        return words

    def on_import(self, node: Node) -> None:
        words = self._words(node)
        if not words or self.key != TOP:
            return
        if child(node, "*"):
            module = ".".join(words)
            self.add_import(module, node)
            is_class = words[-1][:1].isupper()
            self.scope.stars += (qualified(words) if is_class else Imported(module),)
            self.mention(node, qualified(words) if is_class else None)
            return
        alias = after(node, "as")
        marks = ("", EXTENSION_MARK)
        for mark in marks:
            value = qualified([*words[:-1], mark + words[-1]])
            self.bind(mark + (self.word(alias) if alias else words[-1]), Binds.IMPORT, value)
            self.site(node, value)
            if type(value) is Member:
                self.site(node, Member(value.owner, value.name, method=True))
                self.mention(node, value.owner)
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

    def _adorned(self, node: Node) -> tuple[Expr | None, ...]:
        """Read a declaration's annotations."""
        return self.take_strays() + self.annotations(child(node, "modifiers"))

    def _described(self, node: Node, body: Node | None) -> tuple[str, str, bool]:
        """A declaration's header and doc, and whether other modules can use it."""
        annotations = children(child(node, "modifiers"), "annotation")
        start = annotations[-1].end_byte if annotations else node.start_byte
        header = _COMMENT.sub(r"\1", self.chars[start : body.start_byte if body else node.end_byte])
        if header.startswith("("):
            header = f"constructor{header}"
        public = not self._hidden and not self._modifiers(node) & {"private", "internal"}
        return header, self._doc(node), public

    def _define(self, kind: SymbolKind, name: Node, node: Node, body: Node | None) -> bool:
        """Put the current scope in the outline, and say whether other modules can use it."""
        key, first = self.key, self.strays[:1]
        with self.in_scope(self.scope.parent or TOP):
            since = len(self.sites)
            self.scopes[key].decorators = self._adorned(node)
            self.credit(since, key)
        if self.scope.parent == TOP and "private" in self._modifiers(node):
            self._private.add(key)
        header, doc, public = self._described(node, body)
        self.symbol(kind, name, node, header, doc, public)
        if first:
            self.symbols[-1] = replace(self.symbols[-1], start=first[0].start_point[0] + 1)
        return public

    def _define_data(
        self, kind: SymbolKind, name: Node, node: Node, value: Node | None = None
    ) -> None:
        """Make a symbol of the property or enum entry that was just bound."""
        word, since, modifiers = self.word(name), len(self.sites), self._modifiers(node)
        # Those of a constructor's parameter have been read already.
        own = node.type != "class_parameter"
        self.decorate(word, self._adorned(node) if own else ())
        self.data_symbol(kind, name, node, *self._described(node, value), bound_as=word)
        bindings = self.scope.names[word]
        overridable = modifiers & _OVERRIDABLE or self.scope.flags & Flag.INTERFACE
        bindings[-1] = replace(bindings[-1], virtual=bool(overridable))
        self.credit(since, bindings[-1].symbol)
        if self.key == TOP and "private" in modifiers:
            self._private.add(bindings[-1].symbol)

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
            names = self._renamed
            # In an initializer, a parameter that is a property too stands for that.
            fields = {word for each, word, _ in declared if child(each, "val", "var")}
            renamed = {word: id for word, id in names.items() if word not in fields}
            self._constructors[cls] = function.scope, renamed
        self._declare(CONSTRUCTOR, Binds.FUNCTION, function)
        for at, (each, word, type_) in enumerate(declared, 1):
            if child(each, "val", "var"):
                with self.in_scope(function.scope):
                    self.bind_in(cls, word, value=Name(names[word], (0,)), type=type_)
                self.decorate(word, self.scopes[function.scope].params[at - 1].decorators)
                self._define_data(
                    "property", child(each, "identifier") or each, each, child(each, "=")
                )
                if "data" in self._modifiers(node):
                    self._supply(f"component{at}", type_)

    @contextmanager
    def _initializing(self, value: Node | None = None) -> Iterator[None]:
        """Read code that runs in the primary constructor, and sees its parameters.

        A property's value that needs none of them stays outside, and so counts as the property's.
        """
        primary = self._constructors.get(self.key)
        if primary and value and not primary[1].keys() & set(re.findall(r"\w+", self.text(value))):
            primary = None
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
        self._define_data("enum-member", name, node, child(node, "value_arguments", "class_body"))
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
        if body and child(body, "="):
            handlers.returned(self, body.children[-1], value)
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
        flags = 0 if body else Flag.SIGNATURE
        if flags and (self.scope.flags & Flag.INTERFACE or "abstract" in self._modifiers(node)):
            flags |= Flag.ABSTRACT
        with self.new_scope(Kind.FUNCTION, stem, flags) as function:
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
            self._adorned(node)
            return self.variable(declared, self._initial(node))
        name, receiver = child(declared, "identifier"), self._receiver(node, declared)
        if not name:
            return self.visit_children(node)
        holder, word, value = self.key, self.word(name), child(node, "=", "property_delegate")
        accessors = [each for each in children(node, *_ACCESSORS) if child(each, "function_body")]
        if receiver or accessors:
            return self._computed(node, name, receiver)
        strays, self.strays = self.strays, []
        with self._initializing(node):
            initial, type_ = self._initial(node), self.type_in(declared)
            self.expect(initial, Typed(type_))
            self.bind_in(holder, word, value=initial, type=type_)
        self.strays = strays
        kind: SymbolKind = "variable" if holder == TOP else "property"
        kind = "constant" if "const" in self._modifiers(node) else kind
        return self._define_data(kind, name, node, value or child(node, *_ACCESSORS))

    def _computed(self, node: Node, name: Node, receiver: Node | None) -> None:
        """A property with code of its own, which runs whenever it is used."""
        holder, word, labels = self.key, self.word(name), self.labels
        setter, initial = child(node, "setter"), None
        with self.new_scope(Kind.FUNCTION, word, Flag.GETTER) as function:
            self._define("property", name, node, child(node, "=", "property_delegate", *_ACCESSORS))
            self._extend(node, receiver, word)
            type_ = self.scope.returns = self.type_in(child(node, *VARIABLES))
            if receiver:
                self.result(self._initial(node))
            self.local("field", None, type_)
            self._body(child(child(node, "getter"), "function_body"))
            with self.new_scope(Kind.FUNCTION):
                if parameter := child(setter, "identifier"):
                    self.local(self.word(parameter), None if receiver else Name(word), type_)
                self._body(child(setter, "function_body"))
            self.labels = labels
        if receiver:
            return self._declare(EXTENSION_MARK + word, Binds.FUNCTION, function)
        with self._initializing(node):
            if child(node, "="):
                initial = self._initial(node)
            self.bind_in(holder, word, value=initial or Call(function), type=type_)
        self.accessor(word, function.scope)
        if child(setter, "function_body"):
            self.accessor(word, function.scope, sets=True)
        return None

    def _initial(self, node: Node) -> Expr | None:
        if not (delegate := child(node, "property_delegate")):
            return self.visit(after(node, "="))
        holder = self.visit_last(delegate)
        for operation in ("delegate", "delegate to") if child(node, "var") else ("delegate",):
            self.implicit(delegate, Implicit(operation, holder))
        return Implicit("delegate", holder)
