"""Types, as written in TypeScript or in JSDoc comments."""

from __future__ import annotations

import re

from tree_sitter import Node

from trimmrog.graph.facts import (
    NULL,
    Binds,
    Builtin,
    Call,
    Expr,
    How,
    Implicit,
    Imported,
    Index,
    Items,
    Made,
    Member,
    Name,
    Part,
    Site,
    Text,
    Typed,
    TypeOf,
)
from trimmrog.graph.languages import handlers
from trimmrog.graph.languages.syntax import parts
from trimmrog.graph.languages.typescript import comments
from trimmrog.graph.languages.typescript.reader import THIS, either, first, parser
from trimmrog.graph.languages.typescript.symbols import SymbolReader

_KEYWORDS: dict[str, Expr] = {
    "string": Builtin("String"),
    "number": Builtin("Number"),
    "boolean": Builtin("Boolean"),
    "true": Builtin("Boolean"),
    "false": Builtin("Boolean"),
    "symbol": Builtin("Symbol"),
    "void": NULL,
    "never": NULL,
    "null": NULL,
    "undefined": NULL,
}
_INFERRED = re.compile(r"\binfer\s+([\w$]+)")
_ENUM_MEMBER = re.compile(r"([A-Z]\w*)\.([A-Z]\w*)")
_SAYS_NOTHING = ("Object", "object", "*", "any")


class TypeReader(SymbolReader):
    as_type_this_type = handlers.constant(THIS)

    def type_parameters(self, node: Node) -> None:
        """Bind a definition's type parameters in its scope, which is the current one."""
        declared = []
        for parameter in parts(node.child_by_field_name("type_parameters")):
            if name := parameter.child_by_field_name("name"):
                text = self.text(name)
                self.type_variables.add(text)
                bound = self.visit_type(parameter.child_by_field_name("constraint"))
                default = self.visit_type(parameter.child_by_field_name("value"))
                self.hoist(text, Binds.TYPE_PARAMETER, default, bound)
                declared.append(self.type_name(text))
        self.scope.type_params = tuple(declared)

    def type_arguments(self, node: Node) -> tuple[Expr | None, ...]:
        arguments = (
            node.child_by_field_name("type_arguments") if self.typed or self.in_comment else None
        )
        return tuple([self.visit_type(each) for each in parts(arguments)]) if arguments else ()

    def documented_types(self, node: Node | None) -> dict[str, str]:
        """The types in a JSDoc comment: see `comments.types_in`."""
        if self.typed or self.in_comment or node is None:
            return {}
        comment = comments.before(self.data, node.start_byte)
        if "{" not in comment or "@typedef" in comment:
            return {}
        gap = self.data.count(b"\n", self.data.rfind(b"*/", 0, node.start_byte), node.start_byte)
        self.refer_in(comment, node.start_point[0] + 1 - gap - comment.count("\n"))
        return comments.types_in(comment)

    def refer_in(self, comment: str, line: int) -> None:
        """Record the types that a JSDoc comment names, given its first line."""
        for below, name in comments.type_names(comment):
            self.sites.append(Site(line + below, self.type_name(name), How.TYPE))

    def comment_type(self, text: str | None) -> Expr | None:
        """Read a JSDoc type, which is TypeScript but for a few marks."""
        if not text or text in _SAYS_NOTHING:
            return None
        source = f"type T = {comments.as_typescript(text)}".encode()
        tree = parser("typescript").parse(source)
        if tree.root_node.has_error:
            return None
        self.in_comment = True
        with self.reading(source, tree.language):
            type_ = self.visit_type(tree.root_node.children[0].child_by_field_name("value"))
        self.in_comment = False
        return type_

    def as_type_type_identifier(self, node: Node) -> Expr | None:
        text = self.text(node)
        if text in _KEYWORDS:
            return _KEYWORDS[text]
        if text in self.inferred:
            return None
        name = self.type_name(text)
        if text not in self.type_variables:
            self.refer(node, name, How.TYPE)
        return name

    def as_type_nested_type_identifier(self, node: Node) -> Expr | None:
        inner = parts(node)
        if inner and self.text(inner[0]) == "React":  # Its types are global, imported or not.
            return Member(Imported("react"), self.text(inner[-1]))
        if not inner:
            return None
        return self.refer(inner[-1], Member(self.visit_type(inner[0]), self.text(inner[-1])))

    as_type_nested_identifier = as_type_member_expression = as_type_nested_type_identifier

    def as_type_call_expression(self, node: Node) -> Expr | None:
        if self.in_comment:  # It has no line of the file to be listed under.
            arguments = node.child_by_field_name("arguments")
            module = self.string(first(arguments)) if arguments else None
            return Imported(module) if module else None
        value = self.visit(node)
        return value if type(value) is not Made else value.holds[0]

    def as_type_generic_type(self, node: Node) -> Expr | None:
        owner = self.visit_type(node.child_by_field_name("name"))
        arguments = self.type_arguments(node)
        if type(owner) is Name and owner.id in ("Pick", "Omit") and len(arguments) == 2:
            keys = parts(node.child_by_field_name("type_arguments"))[1:]
            for key in keys:
                if name := self.string(key):
                    self.refer(key, Member(Typed(arguments[0]), name), How.KEY)
                elif key.type in ("union_type", "literal_type"):
                    keys += key.named_children
        if type(owner) is Name and arguments:  # These compute a type, which no prelude can say.
            if owner.id in ("ReturnType", "InstanceType"):
                return TypeOf(Call(Typed(arguments[0]), spread=True))
            if owner.id == "Awaited":
                return TypeOf(Implicit("await", Typed(arguments[0])))
        return Index(owner, arguments)

    def as_type_type_annotation(self, node: Node) -> Expr | None:
        return self.visit_type(first(node))

    as_type_opting_type_annotation = as_type_omitting_type_annotation = as_type_type_annotation
    as_type_adding_type_annotation = as_type_type_predicate_annotation = as_type_type_annotation
    as_type_parenthesized_type = as_type_readonly_type = as_type_type_annotation
    as_type_optional_type = as_type_constraint = as_type_default_type = as_type_type_annotation

    def as_type_union_type(self, node: Node) -> Expr | None:
        options: list[Node] = []
        kind = node.type
        while node.type == kind and (inner := parts(node)):  # A long union is a deep tree.
            node = inner[0]
            options += inner[1:]
        return either(*[self.visit_type(option) for option in (node, *reversed(options))])

    as_type_intersection_type = as_type_union_type

    def as_type_conditional_type(self, node: Node) -> Expr | None:
        outer, pattern = self.inferred, node.child_by_field_name("right")
        self.visit_type(node.child_by_field_name("left"))
        self.inferred = outer.union(_INFERRED.findall(self.text(pattern)) if pattern else ())
        self.visit_type(pattern)
        matched = self.visit_type(node.child_by_field_name("consequence"))
        self.inferred = outer
        return either(matched, self.visit_type(node.child_by_field_name("alternative")))

    def as_type_tuple_type(self, node: Node) -> Expr | None:
        items = [each.child_by_field_name("type") or each for each in parts(node)]
        return Items(tuple([self.visit_type(item) for item in items]))

    def as_type_lookup_type(self, node: Node) -> Expr | None:
        inner = parts(node)
        if len(inner) != 2:
            return None
        owner, key = Typed(self.visit_type(inner[0])), self.text(inner[1])
        if key[:1] in ("'", '"') and inner[1].type == "literal_type":
            return TypeOf(self.refer(inner[1], Member(owner, key[1:-1])))
        self.visit_type(inner[1])
        if key.isdecimal() and len(key) < 3:
            return TypeOf(Part(owner, int(key)))
        return TypeOf(Implicit("index", owner))

    def as_type_literal_type(self, node: Node) -> Expr | None:
        inner = first(node)
        if inner and (literal := self.tag_value(inner)):
            return TypeOf(literal)
        return _KEYWORDS.get(inner.type) if inner else None

    def tag_value(self, node: Node) -> Expr | None:
        """A literal or an enum's member, such as may tell the types of a union apart."""
        if node.type in ("true", "false"):
            return Text("Boolean", node.type)
        if (text := self.string(node)) is not None:
            return self.text_literal("String", text)
        if node.type == "member_expression" and (member := _ENUM_MEMBER.fullmatch(self.text(node))):
            return Member(Name(member[1]), member[2])
        return None

    def as_type_type_query(self, node: Node) -> Expr | None:
        inner = first(node)
        is_import = inner is not None and self.data.startswith(b"import(", inner.start_byte)
        return TypeOf(self.visit_type(inner) if is_import else self.visit(inner))

    def as_type_type_predicate(self, node: Node) -> Expr | None:
        tested, params = node.child_by_field_name("name"), self.scope.params
        proven = self.visit_type(node.child_by_field_name("type"))
        if tested and params and self.text(tested) == params[0].name:
            self.scope.guard = proven
        return _KEYWORDS["boolean"]

    def as_type_rest_type(self, node: Node) -> None:
        """A type that is not worked out, though those in it are used."""
        for part in parts(node):
            self.visit_type(part)

    as_type_template_type = as_type_infer_type = as_type_rest_type
    as_type_asserts_annotation = as_type_rest_type

    def as_type_asserts(self, node: Node) -> None:
        for part in parts(node):
            self.visit_type(part.child_by_field_name("type"))

    def as_type_index_type_query(self, node: Node) -> Expr:
        self.as_type_rest_type(node)
        return _KEYWORDS["string"]

    as_type_template_literal_type = as_type_index_type_query

    def as_type_identifier(self, node: Node) -> Expr:
        return self.refer(node, self.type_name(self.text(node)))

    def as_type_predefined_type(self, node: Node) -> Expr | None:
        return _KEYWORDS.get(self.text(node))

    def as_type_array_type(self, node: Node) -> Expr:
        return Index(Builtin("Array"), (self.as_type_type_annotation(node),))
