"""A file's usings, namespaces and types."""

from __future__ import annotations

import re

from tree_sitter import Node

from trimmrog.graph.facts import (
    EXPORTS,
    TOP,
    Binds,
    Builtin,
    Expr,
    Facts,
    Flag,
    Index,
    Inline,
    Kind,
    Scope,
    Super,
    last_name,
)
from trimmrog.graph.languages import syntax
from trimmrog.graph.languages.csharp import namespaces
from trimmrog.graph.languages.csharp.comments import prose
from trimmrog.graph.languages.csharp.expressions import ATTRIBUTE
from trimmrog.graph.languages.csharp.members import MemberReader
from trimmrog.graph.languages.csharp.types import (
    CONSTRUCTOR,
    code_in,
    first_in,
    with_arity,
)
from trimmrog.graph.model import SymbolKind

_NOTICE = re.compile(r"copyright|licen[sc]e|auto-?generated|resharper", re.IGNORECASE)


class FileReader(MemberReader):
    _namespace = ""
    _owner_name = ""
    """The full name of the type that is being read."""

    def read(self, root: Node) -> Facts:
        # Libraries add names that no file declares, so the last resort is something outside.
        self.scope.stars = (Builtin("<library>"),)
        self._file_doc(root)
        self.visit_children(root)
        self.scopes[TOP].stars += (namespaces.whole(""),)
        return self.finish(root)

    def _file_doc(self, root: Node) -> None:
        lines: list[Node] = []
        for child in root.children:
            if child.type != "comment" or (
                lines and child.start_point[0] > lines[-1].end_point[0] + 1
            ):
                break
            lines.append(child)
        text = "\n".join(self.text(line) for line in lines)
        if text and not text.startswith(("///", "/**")) and not _NOTICE.search(text):
            self.doc, self.doc_line = prose(text), lines[0].start_point[0] + 1

    # Namespaces

    def on_using_directive(self, node: Node) -> None:
        words = {child.type for child in node.children}
        alias, target = node.child_by_field_name("name"), next(reversed(code_in(node)), None)
        if target is None:
            return
        key = self.key
        if "global" in words:
            key = EXPORTS
            self.scopes.setdefault(key, Scope(Kind.MODULE, TOP))
        path = "".join(self.text(target).split()).removeprefix("global::").partition("<")[0]
        outer, _, last = path.rpartition(".")
        if alias and "=" in words:
            self.bind_in(key, self.word(alias), Binds.IMPORT, self.visit_type(target))
        else:
            stars = [namespaces.used(path, self._namespace)]
            if "static" in words:
                homes = [outer] if outer else ["", *namespaces.enclosing(self._namespace)]
                stars = [namespaces.used(home, self._namespace, last) for home in homes]
                self.visit_type(target)
            # They come first, as the types of the namespace itself hide those that it imports.
            self.scopes[key].stars = (*stars, *self.scopes[key].stars)
        module = outer if words & {"static", "="} else path
        if module:
            self.add_import(module, node)

    def on_namespace_declaration(self, node: Node) -> None:
        outer = self._namespace
        name = node.child_by_field_name("name")
        self._namespace = namespaces.dotted(outer, "".join(self.word(name).split()))
        self.open(Kind.NAMESPACE)
        self.scope.offers = (self._namespace,)
        added = namespaces.enclosing(self._namespace)[len(namespaces.enclosing(outer)) :]
        self.scope.stars = tuple([namespaces.whole(each) for each in added])
        for child in code_in(node):
            if child != name:
                self.visit(child)
        if node.type == "namespace_declaration":  # The other kind lasts to the end of the file.
            self.close()
            self._namespace = outer

    on_file_scoped_namespace_declaration = on_namespace_declaration

    def on_global_statement(self, node: Node) -> None:
        self.entry_points.append(TOP)
        self.visit_children(node)

    # Types

    def _open_type(self, node: Node, kind: Kind, flags: int = 0) -> tuple[str, str]:
        """Enter a type. Gives the name that it is bound as, and the key of the scope around it."""
        name, holder = self.word(node.child_by_field_name("name")), self.key
        self.open(kind, name, flags)
        self.type_parameters(node)
        return with_arity(name, len(self.scope.type_params)), holder

    def on_class_declaration(self, node: Node) -> None:
        outer = self._owner_name, self._exposed, self._in_interface
        interface = node.type == "interface_declaration"
        name, holder = self._open_type(node, Kind.CLASS, Flag.INTERFACE if interface else 0)
        kind: SymbolKind = "interface" if interface else "class"
        self._exposed = self.define(kind, node, node.child_by_field_name("name"))
        self._in_interface = interface
        self._owner_name = namespaces.dotted(self._owner_name or self._namespace, name)
        self.scope.bases = bases = self._bases(node)
        value: Expr = Inline(self.key)
        partial = "partial" in self.modifiers(node)
        if partial:  # Each part adds its members to the main one.
            self.scope.offers = (self._owner_name,)
            self.bind(namespaces.PART, Binds.CLASS, value)
            value = namespaces.main_part(self._owner_name)
            self.open(Kind.EXTENSION)
            self.type_parameters(node)
            own = self.scope.type_params
            self.scope.context, self.scope.bases = Index(value, own) if own else value, bases
        self.bind_in(holder, name, Binds.CLASS, value)
        if bases and last_name(bases[0]).endswith(ATTRIBUTE) and ATTRIBUTE not in name:
            self.bind_in(holder, name + ATTRIBUTE, Binds.CLASS, value)
        self._primary_constructor(node)
        self.visit_field(node, "body")
        for _ in range(1 + partial):
            self.close()
        self._owner_name, self._exposed, self._in_interface = outer

    on_struct_declaration = on_record_declaration = on_class_declaration
    on_interface_declaration = on_enum_declaration = on_class_declaration

    def _bases(self, node: Node) -> tuple[Expr | None, ...]:
        if node.type == "enum_declaration":
            return (Builtin("Enum"),)
        return tuple(
            self.unmentioned_type(first_in(base) if base.type.startswith("primary") else base)
            for base in code_in(syntax.child(node, "base_list"))
            if base.type != "argument_list"
        )

    def _primary_constructor(self, node: Node) -> None:
        parameters, name = syntax.child(node, "parameter_list"), node.child_by_field_name("name")
        if parameters is None or name is None:
            return
        holder = self.key
        self.open(Kind.FUNCTION, self.word(name), Flag.CONSTRUCTOR)
        header = self.text(name) + self.text(parameters)
        self.symbol("constructor", name, parameters, header, "", self._exposed)
        self.bind_in(holder, CONSTRUCTOR, Binds.FUNCTION, Inline(self.key))
        self.parameters(parameters)
        types = {parameter: bindings[0].type for parameter, bindings in self.scope.names.items()}
        bases = syntax.child(node, "base_list")
        if passed := syntax.child(
            syntax.child(bases, "primary_constructor_base_type") or bases, "argument_list"
        ):
            self.call(passed, Super(), passed)
        self.close()
        if node.type != "record_declaration":
            for parameter, type_ in types.items():
                self.bind_in(holder, parameter, type=type_)
            return
        self.comes_apart_into(list(types.values()))
        # What a record passes on to its base is the base's property, and not a second one.
        inherited = {self.word(argument) for argument in code_in(passed)}
        for child in syntax.children(parameters, "parameter"):
            own = child.child_by_field_name("name")
            if own and self.word(own) not in inherited:
                with self.without_sites():
                    header = self.header_to(child, own.end_byte)
                    self.define_data("property", own, child, header, types.get(self.word(own)))

    def on_delegate_declaration(self, node: Node) -> None:
        name, holder = self._open_type(node, Kind.ALIAS)
        self.define("type", node, node.child_by_field_name("name"))
        self.bind_in(holder, name, Binds.CLASS, Inline(self.key))
        with self.new_scope(Kind.FUNCTION) as function:
            self.scope.returns = self.visit_type(node.child_by_field_name("type"))
            self.parameters(node.child_by_field_name("parameters"))
        self.scope.returns = function
        self.close()
