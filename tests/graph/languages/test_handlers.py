"""A handler is found by its name, so one with a misspelt node type would never run."""

import re
from importlib import import_module

import pytest

from trimmrog.graph.languages import LANGUAGES, load

PACKAGES = sorted({row.package for row in LANGUAGES.values() if row.is_code})


@pytest.mark.parametrize("package", PACKAGES)
def test_every_handler_names_a_type_of_node(package):
    grammars = [
        load(name).parse(b"", suffix).language
        for name, row in LANGUAGES.items()
        if row.package == package
        for suffix in row.suffixes.split()
    ]
    known = {each.node_kind_for_id(id) for each in grammars for id in range(each.node_kind_count)}
    reader = import_module(f"trimmrog.graph.languages.{package}.declarations").FileReader
    handled = {found[1] for name in dir(reader) if (found := re.match("(?:on|as_type)_(.*)", name))}
    assert handled
    assert handled - known == set()
