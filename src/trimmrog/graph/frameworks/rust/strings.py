"""The standard library's conversions and wrappers, which leave a value what it is."""

from __future__ import annotations

from trimmrog.graph.frameworks import strings
from trimmrog.graph.frameworks.rules import Rules

rules = Rules()
rules.means("String.from|Ok|Some")(strings.first_argument)
rules.means("string.(as_str|as_ref|clone|into|to_owned)")(strings.receiver)
