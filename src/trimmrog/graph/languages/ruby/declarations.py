"""Classes, modules and methods, and the calls that define or load things."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from msgspec import structs
from tree_sitter import Node

from trimmrog.graph.facts import (
    TOP,
    Binds,
    Call,
    Expr,
    Facts,
    Flag,
    How,
    Imported,
    Inline,
    Kind,
    Made,
    Member,
    Param,
    Passed,
    Scope,
    This,
    Typed,
    static_name,
)
from trimmrog.graph.facts.builder import first_paragraph
from trimmrog.graph.languages.ruby.expressions import Frame, either, field
from trimmrog.graph.languages.ruby.specs import SpecReader
from trimmrog.graph.languages.syntax import child, parts
from trimmrog.graph.model import CLASS_MARK, SymbolKind, display_name

_DIRECTIVE = re.compile(
    r"!|-\*-|(?:frozen_string_literal|(?:en)?coding|typed|rubocop|standard)\s*:|:\w+:$"
)
_LICENCE = re.compile(r"copyright\b|licen[sc]ed? |spdx-", re.IGNORECASE)
_TAG = re.compile(r"^@(param|return) +(?:(\w+) +)?\[([^\]\n]+)\] *(\w*)", re.MULTILINE)
_TAGGED_TYPE = re.compile(r"(Array<)?((?:::)?[A-Z]\w*(?:::[A-Z]\w*)*)(?:<[^>]*>|\{[^}]*\})?")
_MAIN = re.compile(r"__FILE__ *== *\$(?:0|PROGRAM_NAME)|\$(?:0|PROGRAM_NAME) *== *__FILE__")
_CLASS_MAKERS = ("Struct.new", "Class.new", "Module.new", "Data.define")
_ACCESSORS = {
    "attr": ("",),
    "attr_reader": ("",),
    "attr_writer": ("=",),
    "attr_accessor": ("", "="),
}
_PASSED = {"keyword_parameter": Passed.BY_KEYWORD, "hash_splat_parameter": Passed.OTHER_KEYWORDS}


class FileReader(SpecReader):
    def read(self, root: Node) -> Facts:
        self._lines = self.data.decode(errors="replace").split("\n")
        top = {self.text(field(n, "name")) for n in root.named_children if n.type == "method"}
        nested = (
            re.findall(rb"^[ \t]+def (?:self\.)?(\w+[?!]?)", self.data, re.MULTILINE) if top else ()
        )
        self.top_methods = frozenset(top - {name.decode() for name in nested})
        self._file_doc(root)
        for node in root.named_children:
            if node.type in ("if", "if_modifier") and _MAIN.search(self.text(node)):
                self.entry_points.append(TOP)
            self.visit(node)
        if self.data.startswith(b"#!"):
            self.entry_points.append(TOP)
        return self.finish(root)

    # Comments

    def _comment_above(self, row: int) -> str:
        lines = []
        while row > 0 and (line := self._lines[row - 1].strip()).startswith("#"):
            row -= 1
            if not _DIRECTIVE.match(text := line.lstrip("#").strip()):
                lines.append(text)
        return "\n".join(reversed(lines))

    def doc_of(self, node: Node) -> str:
        prose = re.split(r"(?m)^@\w", self._comment_above(node.start_point[0]))[0]
        return first_paragraph(prose)

    def _file_doc(self, root: Node) -> None:
        """The first comment that no code follows directly."""
        for node in root.named_children:
            if node.type != "comment":
                return
            row = node.end_point[0] + 1
            if row < len(self._lines) and not self._lines[row].strip():
                text = self._comment_above(row).strip()
                if text and not _LICENCE.search(text):
                    self.doc, self.doc_line = first_paragraph(text), row - text.count("\n")
                    return

    def _tagged(self, node: Node) -> dict[str, Expr | None]:
        """The values that YARD tags promise, by parameter, and under "" for the result."""
        found = {}
        for tag, before, types, after in _TAG.findall(self._comment_above(node.start_point[0])):
            values: list[Expr] = []
            for array, name in _TAGGED_TYPE.findall(types):
                value = Typed(self.constant(name.split("::")))
                values.append(Made("Array", (value,)) if array else value)
            found[(before or after or "?") if tag == "param" else ""] = either(values)
        return found

    # Classes

    def on_class(self, node: Node) -> None:
        name, body = field(node, "name"), node.child_by_field_name("body")
        above = parts(node.child_by_field_name("superclass"))
        end = (above[0] if above else name).end_byte
        header = self.data[node.start_byte : end].decode(errors="replace")
        self._class(node, name, header, above[0] if above else None, body)

    on_module = on_class

    def _class(
        self, node: Node, name: Node, header: str, above: Node | None, body: Node | None
    ) -> None:
        if not (path := self.constant_path(name)):
            self.visit(body)
            return
        made = self._maker(above)
        base = self.visit(above) if above and not made else None
        if above and made == "Struct.new":  # Or one of its subclasses, which makes classes too.
            base = self.visit_field(above, "receiver")
        qualified = self.qualified(path)
        if type(base) is Imported and base.name == path[-1] and len(self.constant_path(above)) == 1:
            # In `class Error < Error`, the new class does not exist yet.
            nesting, self.nesting = self.nesting, self.nesting[:-1]
            base, self.nesting = self.constant([base.name]), nesting
        key = self._opening(qualified)
        self.refer_to_owners(name, path)
        bases = (base,) if type(base) is Imported else (self.constant(["", "Data"]),)
        self.scopes[key] = Scope(Kind.CLASS, self.key, bases=bases if above else ())
        self.define_constant(qualified, Inline(key))
        mixin = node.type == "module" or header.endswith("Module.new ")
        outer, self.frame = self.frame, Frame(key, key, mixin=mixin)
        self.enter(key)
        self.symbol("class", name, node, header, self.doc_of(node), True)
        self.nesting.append(qualified)
        for arg in parts(above.child_by_field_name("arguments")) if above and made else ():
            if self.literal(arg):
                self._accessor(arg, arg, ("", "=") if made == "Struct.new" else ("",))
        self.visit(body)
        for bound, at in self.fields.pop(key, {}).items():
            self.data_symbol("field", at, at.parent or at, public=False, bound_as=bound)
        self.nesting.pop()
        self.close()
        self.frame = outer

    def _opening(self, qualified: str) -> str:
        """A key for one more scope of a class."""
        count = self._counts[qualified] = self._counts.get(qualified, 0) + 1
        return qualified if count == 1 else f"{qualified}#{count}"

    def _maker(self, node: Node | None) -> str:
        if node is None or node.type != "call" or field(node, "receiver").type != "constant":
            return ""
        called = f"{self.text(field(node, 'receiver'))}.{self.text(field(node, 'method'))}"
        defines = called.endswith(".new") and child(field(field(node, "block"), "body"), "method")
        return called if called in _CLASS_MAKERS else "Struct.new" if defines else ""

    def on_assignment(self, node: Node) -> Expr | None:
        name, value = field(node, "left"), field(node, "right")
        if not (self.constant_path(name) and (made := self._maker(value))):
            return super().on_assignment(node)
        block, args = (value.child_by_field_name(part) for part in ("block", "arguments"))
        above = next(iter(parts(args)), None) if made in ("Class.new", "Module.new") else value
        body = block.child_by_field_name("body") if block else None
        self._class(node, name, self.header(node, block), above, body)
        return None

    def on_singleton_class(self, node: Node) -> None:
        outer = self.frame
        if field(node, "value").type == "self":
            self.frame = replace(outer, static=True, public=True)
        self.visit_field(node, "body")
        self.frame = outer

    # Methods

    @contextmanager
    def _new_method(
        self, name: str, at: Node, whole: Node, header: str, static: bool = False
    ) -> Iterator[None]:
        """Define a method, and read inside it."""
        outer = self.frame
        in_class = bool(outer.cls) and self.key == outer.cls
        static = bool(outer.cls) and (static or outer.static)
        holder = self.key if self.key != outer.key or not outer.cls else outer.cls
        if outer.cls and not outer.method:  # As in `included do`, it lands in the class.
            holder, in_class = outer.cls, True
        kind: SymbolKind = "method" if in_class else "function"
        flags = Flag.STATIC if static else 0
        if in_class and name == "initialize":
            kind, flags = "constructor", Flag.CONSTRUCTOR
        self.enter(holder)
        key = self.open(Kind.FUNCTION, name + CLASS_MARK * static, flags)
        bound = static_name(name) if static and holder == outer.cls else name
        self.bind_in(holder, bound, Binds.FUNCTION, Inline(key))
        public = outer.public or (static and not outer.static)
        self.symbol(kind, at, whole, header, self.doc_of(whole), public)
        self.frame = Frame(key, outer.cls, name, static, mixin=outer.mixin)
        yield
        self.close()
        self.close()
        self.frame = outer

    def on_method(self, node: Node) -> None:
        name, params = field(node, "name"), node.child_by_field_name("parameters")
        header = self.data[node.start_byte : (params or name).end_byte].decode(errors="replace")
        owner = node.child_by_field_name("object")
        own = ("self", display_name(self.frame.cls).rpartition(".")[2])
        if owner and self.text(owner) not in own:  # One object's method, which no class has.
            self.block(node, node, None)
            return
        with self._new_method(self.text(name), name, node, header, static=owner is not None):
            tagged = self._tagged(node)
            for param in parts(params):
                self._method_parameter(param, tagged)
            if result := tagged.get(""):
                self.result(result)
            self.result(self.visit_field(node, "body"))

    on_singleton_method = on_method

    def _method_parameter(self, param: Node, tagged: dict[str, Expr | None]) -> None:
        name, default = self.parameter_name(param), self.visit_field(param, "value")
        rest = param.type in ("splat_parameter", "forward_parameter")
        if param.type != "block_parameter":
            optional = bool(param.child_by_field_name("value")) or "hash_splat" in param.type
            passed = _PASSED.get(param.type, Passed.BY_POSITION)
            self.scope.params += (Param(name, None, optional, rest, passed=passed),)
        if name:
            # A default of `nil`, `[]` or `Foo` says little of what callers pass; `Foo.new` does.
            sample = default if type(default) is Call else None
            self.parameter(name, Made("Array") if rest else tagged.get(name) or sample)

    def _accessor(self, at: Node, whole: Node, suffixes: tuple[str, ...], macro: str = "") -> None:
        name, tagged = self.literal(at), self._tagged(whole).get("")
        for suffix in suffixes:
            with self._new_method(name + suffix, at, whole, f"{macro} :{name}"):
                if macro:
                    self.variable(at, f"@{name}", How.WRITE if suffix else How.PLAIN)
                if suffix:
                    self.scope.params = (Param(name),)
                else:
                    self.result(either([tagged, Member(This(), f"@{name}")]))

    def _forwarder(self, name: str, at: Node, whole: Node, owner: str, target: str) -> None:
        """A method that only calls another: an alias, or a delegation to `owner`."""
        with self._new_method(name, at, whole, self.text(whole)):
            self.scope.params = (Param("args", rest=True),)
            receiver: Expr | None = Call(Member(This(), owner)) if owner else This()
            if owner.startswith("@"):
                receiver = self.variable(at, owner)
            call = Call(Member(receiver, target), spread=True)
            self.site(at, call)
            self.result(call)

    def on_alias(self, node: Node) -> None:
        new, old = (self.text(field(node, part)).lstrip(":") for part in ("name", "alias"))
        if self.frame.cls and not new.startswith("$"):
            self._forwarder(new, field(node, "name"), node, "", old)

    def on_undef(self, node: Node) -> None:
        """Its names are not calls."""

    # Calls that define or load

    def on_identifier(self, node: Node) -> Expr | None:
        if self.key == self.frame.cls:
            self._class_macro(self.text(node), node, [])
        return super().on_identifier(node)

    def on_call(self, node: Node) -> Expr | None:
        name, frame = self.text(field(node, "method")), self.frame
        args = parts(node.child_by_field_name("arguments"))
        if receiver := node.child_by_field_name("receiver"):
            if name == "prepend" and not self.nesting and (path := self.constant_path(receiver)):
                self._prepend(self.qualified(path), args)
            if name == "extend" and frame.static and frame.method in ("included", "prepended"):
                self._mix_in(name, args)  # Whatever includes this module gets those too.
            return super().on_call(node)
        if name in ("require", "require_relative", "load", "autoload") and args:
            if module := self.literal(args[-1]):
                module = f"./{module}" if name == "require_relative" else module
                self.add_import(module, node)
            if name == "autoload" and self.literal(args[0]).isidentifier():
                self.refer(args[0], self.constant([self.literal(args[0])]))
        elif name == "prepend" and self.key == frame.cls and not frame.static:
            self._prepend(display_name(frame.cls), args)
        elif name in ("include", "prepend", "extend") and self.key in (frame.cls, TOP):
            self._mix_in("extend" if frame.static or not frame.cls else name, args)
        elif frame.cls and not frame.method and self._class_macro(name, node, args):
            return None
        value = super().on_call(node)
        if name in ("private", "protected", "private_class_method") and args:
            self._hide(args)
        return value

    def _prepend(self, qualified: str, args: list[Node]) -> None:
        for path in filter(None, map(self.constant_path, reversed(args))):
            scope = Scope(Kind.CLASS, TOP, Flag.AHEAD, bases=(self.constant(path),))
            self.scopes[self._opening(qualified)] = scope

    def _mix_in(self, how: str, args: list[Node]) -> None:
        scope = self.scopes[self.frame.cls]
        for arg in reversed(args):
            if arg.type == "self" and self.frame.cls:
                scope.stars += (Typed(Inline(self.frame.cls)),)
            elif path := self.constant_path(arg):
                if path[-1] == "Concern":
                    path = ["ClassMethods"]
                if how == "extend":
                    scope.stars += (Typed(self.constant(path)),)
                else:
                    scope.bases = (self.constant(path), *scope.bases)

    def _hide(self, args: list[Node]) -> None:
        names = {self.literal(arg) or self.text(field(arg, "name")) for arg in args}
        for at, symbol in enumerate(self.symbols):
            inline = any(arg.start_point[0] < symbol.line <= arg.end_point[0] + 1 for arg in args)
            own = symbol.is_code and self.scopes[symbol.key].parent == self.key
            if own and (inline or symbol.short_name in names):
                self.symbols[at] = structs.replace(symbol, public=False)

    def _class_macro(self, name: str, node: Node, args: list[Node]) -> bool:
        """Read what a call in a class's body defines. True if that read all of the call."""
        named = [(text, arg) for arg in args if (text := self.literal(arg))]
        block, frame = node.child_by_field_name("block"), self.frame
        if name in ("private", "protected", "public") and not args:
            frame.public = name == "public"
        elif name == "module_function":
            self.scopes[frame.cls].stars += (Typed(Inline(frame.cls)),)
        elif name in _ACCESSORS:
            for _, arg in named:
                self._accessor(arg, node, _ACCESSORS[name], name)
        elif name == "alias_method" and len(named) == 2:
            self._forwarder(*named[0], node, "", named[1][0])
        elif name == "def_delegator" and len(named) > 1:
            self._forwarder(*named[-1], node, named[0][0], named[1][0])
        elif name in ("def_delegators", "delegate") and named:
            owners = [field(a, "value") for a in args if self.text(field(a, "key")) == "to"]
            owner = self.literal(owners[0]) if owners else named.pop(0)[0]
            for text, arg in named if owner else ():
                self._forwarder(text, arg, node, owner, text)
        elif name == "define_method" and block and named:
            with self._new_method(*named[0], node, self.header(node, block)):
                self.scope.params = (Param("args", rest=True),)
                self.frame.locals = set(frame.locals)
                self.result(Call(self.block(block, block, None)))
            return True
        elif name == "class_methods" and block:
            self.frame = replace(frame, static=True)
            self.visit_field(block, "body")
            self.frame = frame
            return True
        elif name in ("private_constant", "public_constant", "deprecate_constant"):
            for text, arg in named:
                self.refer(arg, self.constant([text]))
        return False
