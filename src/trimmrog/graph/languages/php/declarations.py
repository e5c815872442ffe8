"""Namespaces, imports, classes and functions."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager

from tree_sitter import Node

from trimmrog.graph.facts import (
    TOP,
    Binding,
    Binds,
    Call,
    Expr,
    Facts,
    Flag,
    How,
    Implicit,
    Imported,
    Index,
    Inline,
    Kind,
    Member,
    Name,
    Param,
    Parameter,
    Scope,
    This,
    Typed,
    last_name,
)
from trimmrog.graph.languages.php.autoload import CLASS, CONSTANT, FUNCTION, holder_key
from trimmrog.graph.languages.php.statements import StatementReader
from trimmrog.graph.languages.php.types import (
    NAMES,
    Doc,
    Owner,
    array_of,
    constant,
    is_container,
    promoted,
)
from trimmrog.graph.languages.syntax import child, children, code_in
from trimmrog.graph.model import SymbolKind

_VARIABLE = re.compile(r"\$\w+")
_STARTS_PROGRAM = re.compile(rb"\A#!|require(?:_once)?\b[^;\n]{0,200}(?:autoload|bootstrap)")
_MAGIC_METHOD = re.compile(r"(?:static\s+(?=\S+\s+\w+\())?(\S.*?)\s+(\w+)\(")
_BOILERPLATE = re.compile(r"copyright|licen[sc]e|this file is part of", re.IGNORECASE)


class FileReader(StatementReader):
    def read(self, root: Node) -> Facts:
        self.visit_children(root)
        self._describe(root)
        if self.sites and _STARTS_PROGRAM.search(self.data):
            self.entry_points.append(TOP)
        return self.finish(root)

    def _describe(self, root: Node) -> None:
        """A file is described by a docblock at its head, or else by its only type's."""
        for node in root.named_children:
            if node.type == "comment" and (text := self.text(node)).startswith("/**"):
                after = node.next_named_sibling
                declares = after is not None and after.child_by_field_name("parameters")
                summary = Doc(node, text).summary
                if summary and not declares and not _BOILERPLATE.search(summary):
                    self.doc, self.doc_line = summary, node.start_point[0] + 1
                    return
            elif node.type not in (
                *("php_tag", "text", "comment", "declare_statement"),
                *("namespace_definition", "namespace_use_declaration"),
            ):
                return

    def _publish(
        self, kind: str, name: str, binds: Binds, value: Expr | None, namespace: str | None = None
    ) -> str:
        namespace = self.namespace if namespace is None else namespace
        key = TOP if self.is_prelude else holder_key(kind, namespace)
        self.scopes.setdefault(key, Scope(Kind.NAMESPACE, TOP))
        self.bind_in(key, name.lower(), binds, value)
        return key

    def _header(self, node: Node) -> str:
        text = self.header(node, node.child_by_field_name("body"))
        attributes = node.child_by_field_name("attributes")
        return text.removeprefix(self.text(attributes) if attributes else "").rstrip("; \n")

    # Namespaces

    def on_namespace_definition(self, node: Node) -> None:
        self.namespace, self.aliases = self.field_text(node, "name"), {}
        self.visit_field(node, "body")

    def on_namespace_use_declaration(self, node: Node) -> None:
        group = node.child_by_field_name("body")
        prefix = "".join(f"{self.text(n)}\\" for n in code_in(node) if n.type == "namespace_name")
        kind = self._use_kind(node)
        for clause in code_in(group or node):
            if clause.type != "namespace_use_clause" or not code_in(clause):
                continue
            # Outside a group, the grammar gives the whole statement's keyword to its first clause.
            own = self._use_kind(clause) or kind
            kind = kind if group else own
            full = (prefix + self.text(code_in(clause)[0])).lstrip("\\")
            alias = self.field_text(clause, "alias") or full.rpartition("\\")[2]
            self.aliases[own, alias.lower()] = full
            self.add_import(own + full, clause)
            self.refer(clause, Member(Imported(own + full), full.rpartition("\\")[2]), How.KEY)

    def _use_kind(self, node: Node) -> str:
        words = {child.type for child in node.children}
        return FUNCTION if "function" in words else CONSTANT if "const" in words else CLASS

    def on_const_declaration(self, node: Node) -> None:
        elements = children(node, "const_element")
        for element in elements:
            inner = code_in(element)
            if inner and self.owner and self.key == self.owner.key:
                with self._member(
                    "constant", inner[0], node, element, constant(self.text(inner[0]))
                ) as bound:
                    self.type_of(node.child_by_field_name("type"))
                    self.doc_variables(self.doc_of(node), "var")
                    self.bind(bound, value=self.visit(inner[-1]))
            elif inner:
                whole = element if len(elements) > 1 else node
                self._constant(inner[0], whole, self.visit(inner[-1]), self.namespace)

    def on_function_call_expression(self, node: Node) -> Expr | None:
        call = super().on_function_call_expression(node)
        if type(call) is Call and last_name(call.callee).lower() == "define" and call.args[1:]:
            text = code_in(code_in(child(node, "arguments"))[0])
            if text and self.literal(text[-1]).isidentifier():
                self._constant(text[-1].named_children[0], node.parent or node, call.args[1], "")
        return call

    def _constant(self, name: Node, whole: Node, value: Expr | None, namespace: str) -> None:
        text, doc = self.text(name), self.doc_of(whole).summary
        holder = self._publish(CONSTANT, text, Binds.VARIABLE, value, namespace)
        self.data_symbol(
            "constant", name, whole, doc=doc, holder=holder, bound_as=text.lower(), key=text
        )

    # Classes

    def on_class_declaration(self, node: Node) -> Expr:
        name, doc = node.child_by_field_name("name"), self.doc_of(node)
        self.arguments(None, child(node, "arguments"))
        is_interface = node.type == "interface_declaration"
        text = self.field_text(node, "name")
        with self.new_scope(Kind.CLASS, text, Flag.INTERFACE * is_interface) as class_:
            if name:
                kind: SymbolKind = "interface" if is_interface else "class"
                self.symbol(kind, name, node, self._header(node), doc.summary, True)
            outer = self.owner, self.templates
            own = self.class_named("static") if node.type == "trait_declaration" else None
            self.owner = Owner(class_.scope, own or class_)
            self._templates(doc)
            self.scope.decorators = self.attributes(node)
            self._bases(node, doc, self.owner)
            self._magic_members(doc)
            self.visit_field(node, "body")
            self._elements()
            if not (own or self.scope.bases or "__set" in self.scope.names):
                self._undeclared(self.owner)
            self.owner, self.templates = outer
        if name:
            self._publish(CLASS, text, Binds.CLASS, class_)
        return class_

    on_interface_declaration = on_trait_declaration = on_class_declaration
    on_enum_declaration = on_anonymous_class = on_class_declaration

    def _elements(self) -> None:
        """What `foreach` takes out, unless a docblock gives that as a base's type argument."""
        if self.is_prelude or any(type(base) is Index for base in self.scope.bases):
            return
        if "getiterator" in self.scope.names:
            self.bind("_element", value=Implicit("iterate", Call(Member(This(), "getiterator"))))
        elif "current" in self.scope.names:
            self.bind("_element", value=Call(Member(This(), "current")))

    def _undeclared(self, owner: Owner) -> None:
        """With no base to declare it, a property that is only assigned is the class's own."""
        for name, at in owner.assigned.items():
            if name not in self.scope.names:
                self.bind(name)
            self.data_symbol("field", at, at, name, bound_as=name, key=f"{owner.key}.{name}")

    def _templates(self, doc: Doc) -> None:
        for tag in doc.tags("template", "template-covariant", "template-contravariant"):
            found = re.match(r"(\w+)(\s+(?:of|as)\s+)?", tag.text)
            if found and found[1] not in self.scope.names:
                self.templates |= {found[1]}
                bound = self.doc_type(tag, found.end())[0] if found[2] else None
                self.type_parameter(found[1], bound)

    def _bases(self, node: Node, doc: Doc, owner: Owner) -> None:
        """Members come from traits first, then from the parent, then from interfaces."""
        body = node.child_by_field_name("body")
        clauses = [n for n in (code_in(body) if body else ()) if n.type == "use_declaration"]
        clauses += [n for n in code_in(node) if n.type in ("base_clause", "class_interface_clause")]
        tags = ("extends", "implements", "use", "template-extends", "template-implements")
        bases = []
        for clause in clauses:
            source = self.doc_of(clause) if clause.type == "use_declaration" else doc
            generic = [self.doc_type(tag)[0] for tag in source.tags(*tags)]
            applied = {type_.owner: type_ for type_ in generic if type(type_) is Index}
            for name in (name for name in code_in(clause) if name.type in NAMES):
                base = self.class_named(self.text(name))
                if node.type == "anonymous_class":  # It is no symbol, to be shown as an heir.
                    self.refer(name, base, How.TYPE)
                bases.append(applied.get(base, base))
                if clause.type == "base_clause":
                    owner.parent = bases[-1]
        if node.type == "enum_declaration":
            bases.append(self.class_named("\\BackedEnum"))
        self.scope.bases = tuple(bases)

    def _magic_members(self, doc: Doc) -> None:
        for name, type_ in self.doc_variables(doc, "property", "property-read").items():
            self.bind(name, type=type_)
        for tag in doc.tags("mixin"):
            self.doc_type(tag)
        for tag in doc.tags("method"):
            if found := _MAGIC_METHOD.match(tag.text):
                with self.new_scope(Kind.FUNCTION) as function:
                    self.scope.returns = self.doc_type(tag, found.start(1))[0]
                self.bind(found[2].lower(), value=function)

    def on_use_declaration(self, node: Node) -> None:
        """The rules that pick between the methods of traits, or give them other names."""
        traits = [self.class_named(self.text(n)) for n in code_in(node) if n.type in NAMES]
        for rule in (rule for n in code_in(node) if n.type == "use_list" for rule in code_in(n)):
            inner = code_in(rule)
            if len(inner) < 2 or inner[-1].type not in NAMES:
                continue
            trait, _, method = self.text(inner[0]).rpartition("::")
            name = self.text(inner[-1]) if rule.type == "use_as_clause" else method
            for source in [self.class_named(trait)] if trait else traits:
                self.bind(name.lower(), Binds.IMPORT, Member(source, method))

    @contextmanager
    def _member(
        self, kind: SymbolKind, name: Node, node: Node, element: Node, bound: str
    ) -> Iterator[str]:
        """Read and bind one `element` of a declaration in a class, and make it a symbol."""
        assert self.owner
        since, holder = len(self.sites), self.scopes[self.owner.key]
        attributes = self.attributes(node)
        yield bound
        public = "private" not in self._modifiers(node)
        self.virtual_fields = public and kind != "enum-member"
        head = self.header(node, child(node, element.type) if element is not node else name)
        head = head.removeprefix(self.field_text(node, "attributes")) + self.text(name)
        whole = element if len(children(node, element.type)) > 1 else node
        with self.in_scope(self.owner.key):
            self.decorate(bound, attributes)
            self.data_symbol(
                kind, name, whole, head, self.doc_of(node).summary, public, bound_as=bound
            )
        if self.scope is holder:
            self.credit(since, holder.names[bound][-1].symbol)

    def _modifiers(self, node: Node) -> set[str]:
        return {self.text(n).lower() for n in code_in(node) if n.type.endswith("_modifier")}

    def on_enum_case(self, node: Node) -> None:
        if self.owner and self.key == self.owner.key and (name := node.child_by_field_name("name")):
            with self._member("enum-member", name, node, node, constant(self.text(name))) as bound:
                self.visit_field(node, "value")
                self.bind(bound, type=Inline(self.owner.key))

    def on_property_declaration(self, node: Node) -> None:
        hooks = child(node, "property_hook_list")
        for element in children(node, "property_element"):
            if self.owner and (name := element.child_by_field_name("name")):
                kind: SymbolKind = "property" if hooks else "field"
                with self._member(kind, name, node, element, self.text(name)) as bound:
                    types = self.doc_variables(self.doc_of(node), "var")
                    written = types.get(bound) or types.get("")
                    type_ = self.best_type(written, node.child_by_field_name("type"))
                    self._property(
                        self.owner.key, bound, type_, self.visit_field(element, "default_value")
                    )
        self.visit(hooks)

    def _property(self, key: str, name: str, type_: Expr | None, value: Expr | None) -> None:
        # A bare `array` says less than what is put into it.
        self.bind_in(key, name, value=value, type=None if type_ == array_of(None) else type_)

    # Functions

    def on_function_definition(self, node: Node) -> None:
        if (name := node.child_by_field_name("name")) is None:
            return
        text, doc, is_method = self.text(name), self.doc_of(node), self.scope.kind is Kind.CLASS
        modifiers = self._modifiers(node)
        kind: SymbolKind = "method" if is_method else "function"
        flags = Flag.STATIC if "static" in modifiers else 0
        if is_method and text.lower() == "__construct":
            kind, flags = "constructor", Flag.CONSTRUCTOR
        is_named = not is_method or bool(self.scope.flags & Flag.SYMBOL)
        flags |= Flag.ABSTRACT * (is_method and not node.child_by_field_name("body"))
        key = self.open(Kind.FUNCTION, text, flags)
        if is_named:
            self.symbol(
                kind, name, node, self._header(node), doc.summary, "private" not in modifiers
            )
        self._function(node, doc)
        if is_method:
            self.bind(text.lower(), Binds.FUNCTION, Inline(key))
        else:
            self._publish(FUNCTION, text, Binds.FUNCTION, Inline(key))

    on_method_declaration = on_function_definition

    def on_anonymous_function(self, node: Node) -> Expr:
        """A closure gets the values that its variables have where it is made."""
        uses = [n for n in node.named_children if n.type == "anonymous_function_use_clause"]
        source = "".join(map(self.text, [node] if node.type == "arrow_function" else uses))
        outer = self.key
        for variable in (each for clause in uses for each in code_in(clause)):
            self.visit(variable)
        captured = [self.name(name) for name in _VARIABLE.findall(source) if name in self.flow]
        key = self.open(Kind.FUNCTION)
        for name in captured:
            self.scope.names[name.id] = [Binding(Binds.VARIABLE, name, None, outer)]
            self.flow[name.id] = (0,)
        self._function(node, self.doc_of(node))
        return Inline(key)

    on_arrow_function = on_property_hook = on_anonymous_function

    def _function(self, node: Node, doc: Doc) -> None:
        """Read a function whose scope is open, and close that."""
        templates = self.templates
        self._templates(doc)
        self.scope.decorators = self.attributes(node)
        for tag in doc.tags("throws"):
            self.doc_type(tag)
        documented = self.doc_variables(doc, "param")
        parameters = node.child_by_field_name("parameters")
        for index, parameter in enumerate(code_in(parameters) if parameters else ()):
            self._parameter(parameter, index, documented)
        returns = [None, *filter(None, [self.doc_type(t)[0] for t in doc.tags("return")])][-1]
        body = node.child_by_field_name("body")
        returned = self.best_type(returns, node.child_by_field_name("return_type"))
        # A container with no type arguments says less than what the body puts into it.
        if not body or not (returned == array_of(None) or is_container(returned)):
            self.scope.returns = returned
        elif is_container(returned):
            self.result(Typed(returned))
        value = self.visit(body)
        if node.type == "arrow_function":
            self.result(value)
        self.templates = templates
        self.close()

    def _parameter(self, node: Node, index: int, documented: dict[str, Expr | None]) -> None:
        name, rest = self.field_text(node, "name").lstrip("& "), node.type == "variadic_parameter"
        own = self.doc_variables(self.doc_of(node), "var")
        written = documented.get(name) or own.get(name) or own.get("")
        type_ = self.best_type(written, node.child_by_field_name("type"))
        default = node.child_by_field_name("default_value")
        self.visit(default)
        self.scope.params += (Param(name, type_, default is not None, rest, self.attributes(node)),)
        # A parameter's type binds its first value only, so it is given as a value.
        value = Typed(array_of(type_) if rest else type_) if type_ else Parameter(index)
        self.bind(name, Binds.PARAMETER, value)
        token = node.child_by_field_name("name")
        if node.type == "property_promotion_parameter" and self.owner and token:
            token = child(token, "variable_name") or token
            with self._member("field", token, node, node, name):
                self._property(self.owner.key, name, type_, None if type_ else Name(name, (0,)))
            self.bind_in(self.owner.key, promoted(name), Binds.IMPORT, Member(This(), name))
            self.visit(child(node, "property_hook_list"))


class PreludeReader(FileReader):
    is_prelude = True
