"""Python's grammar, and small questions about its nodes and the expressions made of them."""

from __future__ import annotations

from collections.abc import Sequence

import tree_sitter_python
from tree_sitter import Language

from trimmrog.graph.facts import Binds, Either, Expr, Kind

GRAMMAR = Language(tree_sitter_python.language())
MAX_SAMPLES = 4
"""Distinct elements that the type of a list, set or dict display is inferred from."""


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


def any_of(values: Sequence[Expr | None]) -> Expr | None:
    if len(values) == 1:
        return values[0]
    distinct = list(dict.fromkeys(values))[:MAX_SAMPLES]
    return Either(tuple(distinct)) if len(distinct) > 1 else distinct[0] if distinct else None
