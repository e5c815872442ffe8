"""Python's grammar, and small questions about its nodes and the expressions made of them."""

from __future__ import annotations

import tree_sitter_python
from tree_sitter import Language

from trimmrog.graph.facts import Binds, Kind, keyword_name

GRAMMAR = Language(tree_sitter_python.language())


def kind_id(name: str, named: bool = True) -> int:
    found = GRAMMAR.id_for_node_kind(name, named)
    assert found, name
    return found


def _field(name: str) -> int:
    found = GRAMMAR.field_id_for_name(name)
    assert found, name
    return found


# The commonest nodes are told apart by id: `Node.type` builds a string each time it is read, and
# a field's name is searched for in a list.
ARGUMENT_LIST = kind_id("argument_list")
ATTRIBUTE = kind_id("attribute")
BLOCK = kind_id("block")
COLON = kind_id(":", named=False)
COMMENT = kind_id("comment")
DICTIONARY_SPLAT = kind_id("dictionary_splat")
EXPRESSION_STATEMENT = kind_id("expression_statement")
IDENTIFIER = kind_id("identifier")
KEYWORD_ARGUMENT = kind_id("keyword_argument")
LIST_SPLAT = kind_id("list_splat")
PARAMETERS = kind_id("parameters")
STRING = kind_id("string")
SUBSCRIPT = kind_id("subscript")
TYPE = kind_id("type")
TYPE_PARAMETER = kind_id("type_parameter")

ARGUMENTS_FIELD = _field("arguments")
ATTRIBUTE_FIELD = _field("attribute")
RIGHT_FIELD = _field("right")
TYPE_FIELD = _field("type")
VALUE_FIELD = _field("value")

# Reading a member from its enum is slow before Python 3.12.
VARIABLE, PARAMETER, IMPORT = Binds.VARIABLE, Binds.PARAMETER, Binds.IMPORT
CLASS, FUNCTION = Kind.CLASS, Kind.FUNCTION

_OPERATORS = """
    + add  - sub  * mul  / truediv  // floordiv  % mod  ** pow  @ matmul  << lshift  >> rshift
    & and  | or  ^ xor  == eq  != ne  < lt  <= le  > gt  >= ge  in contains
    """.split()  # noqa: SIM905
OPERATORS = {s: f"__{name}__" for s, name in zip(_OPERATORS[::2], _OPERATORS[1::2], strict=True)}
_BUILTINS = "abs bool float hash int iter len next repr reversed str".split()  # noqa: SIM905
BUILTINS = {name: f"__{name}__" for name in _BUILTINS}
"""The functions that only call a method of their argument."""
METACLASS = keyword_name("metaclass")
"""The member under which a class has itself, as an instance of its metaclass."""
OPERATIONS = {
    "call": ("__call__",),
    "construct": (METACLASS, "__call__"),
    "index": ("__getitem__",),
    "set item": ("__setitem__",),
    "delete item": ("__delitem__",),
    "iterate": ("__iter__", "__next__"),
    "async iterate": ("__aiter__", "__anext__"),
    "enter": ("__enter__",),
    "exit": ("__exit__",),
    "async enter": ("__aenter__",),
    "async exit": ("__aexit__",),
    "await": ("__awaited__",),
    **{name: (method,) for name, method in (OPERATORS | BUILTINS).items()},
    **{f"{sign}=": (f"__i{name[2:]}",) for sign, name in list(OPERATORS.items())[:13]},
    "unary -": ("__neg__",),
    "unary +": ("__pos__",),
    "unary ~": ("__invert__",),
}
