"""Types and expressions. A pointer, a reference or an array is what it holds, with a mark."""

from __future__ import annotations

from tree_sitter import Language, Node

from trimmrog.graph.facts import (
    Builtin,
    Call,
    Either,
    Expr,
    How,
    Imported,
    Index,
    Kind,
    Made,
    Mark,
    Member,
    Name,
    Operation,
    Qualified,
    Specialised,
    This,
    Typed,
    TypeOf,
)
from trimmrog.graph.facts.walker import Walker
from trimmrog.graph.languages import handlers
from trimmrog.graph.languages.c.declarators import Declarator, path_of, qualified, unwrap
from trimmrog.graph.languages.c.linkage import GLOBAL
from trimmrog.graph.languages.syntax import code_in

_CASTS = ("static_cast", "dynamic_cast", "reinterpret_cast", "const_cast")
_FACTORIES = {"make_unique": "unique_ptr", "make_shared": "shared_ptr"}
_TEMPLATES = ("template_type", "template_function", "template_method")
_PRIMITIVES = {
    **dict.fromkeys(("size_t", "uintptr_t", "uint64_t"), "unsigned_long"),
    **dict.fromkeys(("ssize_t", "ptrdiff_t", "intptr_t", "int64_t"), "long"),
    **dict.fromkeys(("char8_t", "char16_t", "char32_t", "uint16_t"), "unsigned_short"),
    "int8_t": "signed_char",
    "int16_t": "short",
    "int32_t": "int",
    "uint8_t": "unsigned_char",
    "uint32_t": "unsigned",
    "nullptr_t": "null",
}
"""The prelude's names for the standard aliases, as 64-bit Linux has them."""
_SIZE_WORDS = ("unsigned", "signed", "long", "short", "char", "double")
_INTEGER_SUFFIXES = {"u": "unsigned", "l": "long", "z": "long"}
_BOOL, _TEXT = Made("_bool"), Qualified(Made("_char"), Mark.CONST + Mark.POINTER)
CONSTRUCTOR, DESTRUCTOR = "<init>", "<drop>"
PATTERNS = "<>"
"""What follows a template's name, in that of the patterns of its specialisations."""


class ExpressionReader(Walker):
    code_in = staticmethod(code_in)

    on_raw_string_literal = handlers.constant(_TEXT)
    on_concatenated_string = handlers.giving(_TEXT)
    on_char_literal = handlers.constant(Made("_char"))
    on_true = on_false = handlers.constant(_BOOL)
    on_null = handlers.constant(Made("_null"))
    on_sizeof_expression = handlers.giving(Made("_unsigned_long"))
    on_parenthesized_expression = on_comma_expression = Walker.visit_last
    on_cast_expression = handlers.cast("value", "type")

    const_method = False
    """The code being read is in a method that is `const`."""
    template: frozenset[str] = frozenset()
    """The names of the parameters of the templates around it."""

    def __init__(self, data: bytes, grammar: Language, is_c: bool) -> None:
        super().__init__(data, grammar)
        self.is_c = is_c

    def word(self, node: Node) -> str:
        """A name without its template arguments."""
        named = node.child_by_field_name("name") if node.type in _TEMPLATES else node
        if node.type == "operator_cast":
            return "operator " + "".join(self.text(node)[8:].partition("(")[0].split())
        return "".join(self.text(named or node).split())

    def template_arguments(self, node: Node) -> tuple[Expr | None, ...]:
        return (
            self.visit_all(node.child_by_field_name("arguments")) if node.type in _TEMPLATES else ()
        )

    def named(self, node: Node, is_type: bool = False) -> tuple[Expr, Node]:
        """What a name, qualified or not, refers to, and its last part."""
        parts = path_of(node)
        rooted = self.data.startswith(b"::", node.start_byte)
        standard = len(parts) > 1 and self.word(parts[0]) == "std"
        found: Expr | None = Imported(GLOBAL) if rooted and not standard else None
        for part in parts[standard:]:
            word = self.word(part)
            if found:
                found = Member(found, word)
            elif standard:
                found = Builtin(f"_{_PRIMITIVES[word]}" if word in _PRIMITIVES else word)
            else:
                found = self.type_name(word) if is_type or len(parts) > 1 else self.name(word)
            generic = (is_type or part is not parts[-1]) and part.type in _TEMPLATES
            if (generic or part is not parts[-1]) and type(found) is not Builtin:
                self._refer(part, found, How.TYPE)
            if generic:
                found = self._instantiated(found, self.template_arguments(part))
        assert found
        return found, parts[-1]

    def _instantiated(self, template: Expr, args: tuple[Expr | None, ...]) -> Expr:
        if type(template) is Name:
            return Specialised(template, args, Name(template.id + PATTERNS))
        if type(template) is Member and isinstance(template.owner, Name | Imported | Member):
            return Specialised(template, args, Member(template.owner, template.name + PATTERNS))
        return Index(template, args)

    def _mention(self, node: Node, is_type: bool) -> Expr:
        found, last = self.named(node, is_type)
        if not isinstance(found, Builtin | Index | Specialised):
            # What looks like a type may be a macro or a constant. Only a tag, or a type beside
            # the fields of a class, may bear the name of a value.
            tagged = node.parent is not None and node.parent.type.endswith("_specifier")
            shared = tagged or (self.scope.kind is Kind.CLASS and not self.text(last).isupper())
            self._refer(last, found, How.TYPE if is_type and shared else How.PLAIN)
        return found

    def _refer(self, at: Node, use: Expr, how: int) -> None:
        if type(use) is not Name or use.id not in self.template:
            self.refer(at, use, how)

    def on_identifier(self, node: Node) -> Expr:
        return self._mention(node, False)

    def on_type_identifier(self, node: Node) -> Expr:
        return self._mention(node, True)

    on_template_type = on_dependent_type = on_type_identifier
    on_template_function = on_identifier

    def on_qualified_identifier(self, node: Node) -> Expr:
        return self._mention(node, path_of(node)[-1].type in ("type_identifier", "template_type"))

    def on_primitive_type(self, node: Node) -> Expr:
        return Builtin("_" + _PRIMITIVES.get(self.text(node), self.text(node)))

    def on_sized_type_specifier(self, node: Node) -> Expr:
        words = [word for word in self.text(node).split() if word in _SIZE_WORDS]
        words = [word for word in words if word != "signed" or "char" in words]
        return Builtin("_" + "_".join(sorted(words, key=_SIZE_WORDS.index) or ["int"]))

    def on_type_descriptor(self, node: Node) -> Expr | None:
        declarator = unwrap(node.child_by_field_name("declarator"))
        type_ = self.visit_field(node, "type")
        self.inner_uses(declarator)
        self.visit(declarator.function and declarator.function.child_by_field_name("parameters"))
        return None if declarator.function else qualified(type_, node, declarator)

    def inner_uses(self, declarator: Declarator) -> None:
        for part in declarator.uses:
            self.visit(part)

    def on_parameter_declaration(self, node: Node) -> None:
        """A parameter of a function type. Its name means nothing."""
        self.visit_field(node, "type")
        self.inner_uses(unwrap(node.child_by_field_name("declarator")))

    def on_this(self, node: Node) -> Expr:
        return Qualified(This(), Mark.POINTER + Mark.CONST * self.const_method)

    def on_decltype(self, node: Node) -> Expr:
        return TypeOf(self.visit_last(node))

    def on_string_literal(self, node: Node) -> Expr:
        return Qualified(
            self.text_literal("_char", self.text(node).partition('"')[2][:-1]), _TEXT.marks
        )

    def on_number_literal(self, node: Node) -> Expr:
        text = self.text(node).lower()
        if "." in text or ("e" in text and "x" not in text):
            return Made({"f": "_float", "l": "_long_double"}.get(text[-1], "_double"))
        words = [_INTEGER_SUFFIXES[letter] for letter in text[len(text.rstrip("ulz")) :]]
        return Made("_" + "_".join(sorted(words, key=_SIZE_WORDS.index) or ["int"]))

    def operation(
        self, at: Node, name: str, *operands: Expr | None, otherwise: Expr | None = None
    ) -> Expr:
        """Record the use of an operator, or of a function that the language calls unasked."""
        use = Operation(name, handlers.shortened(operands), otherwise)
        if not self.is_c and any(operands):
            self.implicit(at, use)
        return use

    def _operator(
        self, node: Node, *operands: Expr | None, otherwise: Expr | None = None
    ) -> Expr | None:
        sign = node.child_by_field_name("operator")
        if self.is_c or sign is None or all(type(each) is Made for each in operands):
            return otherwise or operands[0]
        return self.operation(sign, f"operator{sign.type}", *operands, otherwise=otherwise)

    def on_binary_expression(self, node: Node) -> Expr | None:
        left, right = self.visit_field(node, "left"), self.visit_field(node, "right")
        test = self.field_text(node, "operator") in handlers.TESTS
        return self._operator(node, left, right, otherwise=_BOOL if test else None)

    def on_unary_expression(self, node: Node) -> Expr | None:
        test = self.field_text(node, "operator") in ("!", "not")
        value = self.visit_field(node, "argument")
        return self._operator(node, value, otherwise=_BOOL if test else None)

    def on_update_expression(self, node: Node) -> Expr | None:
        postfix = (Made("_int"),) if node.children[0].is_named else ()
        return self._operator(node, self.visit_field(node, "argument"), *postfix)

    def on_assignment_expression(self, node: Node) -> Expr | None:
        right, left = self.visit_field(node, "right"), self.visit_field(node, "left")
        self.write_last(left, handlers.any_function([right]))
        self._operator(node, left, right)
        return left

    def on_conditional_expression(self, node: Node) -> Expr | None:
        """Both arms have one type, or convert to one."""
        self.visit_field(node, "condition")
        one, other = self.visit_field(node, "consequence"), self.visit_field(node, "alternative")
        return Either(tuple([arm for arm in (one, other) if arm != Made("_null")]))

    def on_subscript_expression(self, node: Node) -> Expr:
        owner, listed = self.visit_field(node, "argument"), node.child_by_field_name("indices")
        keys = self.visit_all(listed) if listed else (self.visit_field(node, "index"),)
        return self.operation(listed or node, "operator[]", owner, *keys)

    def on_pointer_expression(self, node: Node) -> Expr | None:
        value = self.visit_field(node, "argument")
        if self.data[node.start_byte] == ord("*"):
            return self.operation(node, "operator*", value)
        return value and Qualified(value, Mark.POINTER)

    def on_compound_literal_expression(self, node: Node) -> Expr | None:
        if self.data[node.start_byte] == ord("("):
            made = Typed(self.visit_field(node, "type"))
            self.initializers(node.child_by_field_name("value"), made)
            return made
        return self.construct(node.child_by_field_name("type"), node.child_by_field_name("value"))

    def on_new_expression(self, node: Node) -> Expr | None:
        self.visit_field(node, "placement")
        self.visit_field(node, "declarator")
        kind = node.child_by_field_name("type")
        return Qualified(self.construct(kind, node.child_by_field_name("arguments")), Mark.POINTER)

    def on_delete_expression(self, node: Node) -> None:
        self.operation(node, DESTRUCTOR, Operation("operator*", (self.visit_last(node),)))

    def on_offsetof_expression(self, node: Node) -> None:
        if member := node.child_by_field_name("member"):
            self.refer(member, Member(Typed(self.visit_field(node, "type")), self.text(member)))

    def initializers(self, listed: Node | None, made: Expr | None) -> tuple[Expr | None, ...]:
        """Read arguments, or a list in braces that may name the fields of what it makes."""
        if listed is None or not self.descend():
            return ()
        values = []
        for item in code_in(listed):
            slot, value, field = made, item, None
            if item.type == "initializer_pair":
                for part in item.children_by_field_name("designator"):
                    if part.type.startswith("field_"):
                        if field:
                            self.refer(field, slot, How.WRITE)
                        slot, field = Member(slot, self.text(part).lstrip(". ")), part
                    else:
                        self.visit(part)
                value = item.child_by_field_name("value") or item
            if value.type == "initializer_list":
                self.initializers(value, slot)
            values.append(None if value.type == "initializer_list" else self.visit(value))
            if field and slot:
                self.write(field, slot, handlers.any_function(values[-1:]))
        self.depth -= 1
        return tuple(values)

    def construct(self, kind: Node | None, arguments: Node | None) -> Expr | None:
        made = self.visit(kind)
        args = self.initializers(arguments, Typed(made))
        if kind and made:
            self.site(kind, Call(made, args))
        return Typed(made)

    def on_field_expression(self, node: Node, called: bool = False) -> Expr | None:
        owner, field = self.visit_field(node, "argument"), node.child_by_field_name("field")
        if field is None:
            return None
        if field.type == "qualified_identifier":
            return self.named(field)[0]
        if type(owner) is Qualified and type(owner.of) is This:
            owner = owner.of
        elif not self.is_c and self.field_text(node, "operator") == "->":
            owner = self.operation(field, "operator->", owner)
        member = Member(owner, self.word(path_of(field)[-1]))
        return member if called else self.refer(field, member)

    def on_call_expression(self, node: Node) -> Expr | None:
        function = node.child_by_field_name("function")
        while function and function.type == "parenthesized_expression":
            function = next(reversed(code_in(function)), None)
        if function is None:
            return None
        callee: Expr | None
        if function.type in ("identifier", "qualified_identifier", "template_function"):
            callee, last = self.named(function)
        else:
            is_member = function.type == "field_expression"
            callee = self.on_field_expression(function, True) if is_member else self.visit(function)
            last = path_of(function.child_by_field_name("field") or function)[-1]
        types = self.template_arguments(last)
        args = self.visit_all(node.child_by_field_name("arguments"))
        if function.type == "primitive_type":
            return Typed(callee)
        if types and (word := self.word(last)) in _CASTS:
            return Typed(types[0])
        if types and word in _FACTORIES:
            self.site(last, Call(types[0], args))
            return Made(_FACTORIES[word], (Typed(types[0]),))
        return self.call_site(last, Call(callee, args, types=types))
