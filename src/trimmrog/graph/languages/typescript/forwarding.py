"""Arguments that are handed on: `arguments`, `...rest`, and a function's `call` and `apply`."""

from __future__ import annotations

import re

from tree_sitter import Node

from trimmrog.graph.facts import (
    TOP,
    Binding,
    Binds,
    Call,
    Either,
    Expr,
    Implicit,
    Imported,
    Kind,
    Made,
    Member,
    Name,
    Param,
    Part,
    Super,
    Typed,
    any_of,
)
from trimmrog.graph.languages.syntax import parts
from trimmrog.graph.languages.typescript.assignments import AssignmentReader

ARGUMENTS = "arguments"
_SAME_ELEMENTS = re.compile(
    rb"(?:[\w.]+\.|\[\]\.)?slice\.(?:call|apply)|(?:_\.)?(?:flatten(?:Deep)?|toArray|compact)"
)
"""Names that, by custom, give an array of what their first argument holds."""
_SURE_RECEIVERS = ("this", "null", "undefined")
_RECEIVERS = (*_SURE_RECEIVERS, "identifier", "member_expression")


class ForwardingReader(AssignmentReader):
    def own_arguments(self) -> Name:
        """`arguments`: the parameters of the nearest full function, and one more for the rest."""
        key = self.key
        while key in self.arrows or self.scopes[key].kind is Kind.OBJECT:
            key = self.scopes[key].parent or TOP
        scope = self.scopes[key]
        if scope.kind is Kind.FUNCTION and ARGUMENTS not in scope.names:
            named = [
                Name(p.name, (0,)) for p in scope.params if p.name in scope.names and not p.rest
            ]
            scope.names[ARGUMENTS] = [Binding(Binds.PARAMETER, Made("Array", (any_of(named),)))]
            scope.params += (Param(ARGUMENTS, optional=True, rest=True),)
        return Name(ARGUMENTS, (0,) if key == self.key and ARGUMENTS in scope.names else ())

    def copies(self, callee: Node) -> bool:
        """Is this `Array.prototype.slice.call`, or a library's function such as `flatten`?"""
        if self.typed or not _SAME_ELEMENTS.fullmatch(
            self.data, callee.start_byte, callee.end_byte
        ):
            return False
        if callee.type != "identifier":
            return True
        bindings = self.scopes[TOP].names.get(self.text(callee))
        source = bindings[0].value if bindings else None
        return type(source) is Imported and source.module[:1].isalpha()

    def through_function(
        self, call: Call, callee: Member, listed: Node | None
    ) -> tuple[Call, Expr]:
        """The call and the value of `f.call()`, `f.apply()` or `f.bind()`.

        Whether `f` is a function, or an object with a method of that name, is not known yet.
        """
        owner = root = callee.owner
        while isinstance(root, Member | Part | Implicit):
            root = root.owner if isinstance(root, Member) else root.of
        # With no call in it, it is cheap to repeat.
        if owner is None or (type(root) not in (Name, Typed, Super) and root is not self.this):
            return call, call
        if callee.name == "bind":
            return call, Either((owner, call))
        args, nodes = call.args, parts(listed)
        if nodes and nodes[0].type in (_SURE_RECEIVERS if self.typed else _RECEIVERS):
            args = args[1:]
            if callee.name == "apply" and len(args) == 1:
                args = (Implicit("iterate", args[0]),)
        call = Call(Either((callee, owner)), args, spread=True)
        return call, call
