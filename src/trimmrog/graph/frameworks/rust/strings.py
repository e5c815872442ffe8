"""The standard library's conversions of strings."""

from __future__ import annotations

from trimmrog.graph.frameworks import strings
from trimmrog.graph.frameworks.rules import Rules

rules = Rules()
rules.means("String.from")(strings.first_argument)
rules.means("string.(as_str|as_ref|clone|into|to_owned)")(strings.receiver)
