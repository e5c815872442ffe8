"""Templates. A dialect notes what one names, and hands its code to that language's own walker."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from msgspec.structs import replace

from trimmrog.graph.facts import Facts, Site, Uses
from trimmrog.graph.facts.language import Language
from trimmrog.graph.languages.templates import blade, erb, jinja, razor, thymeleaf
from trimmrog.graph.languages.templates.page import Page


class Dialect(NamedTuple):
    scan: Callable[[Page], None]
    suffix: str = ""
    """That of the language of its code, if it has any."""
    opening: str = ""
    closing: str = ""
    """What that language needs around the code."""
    mend: Callable[[Site], Site] = lambda site: site


DIALECTS = {
    # In a function, its variables are no globals.
    "blade": Dialect(blade.scan, ".php", "<?php function () { ", "\n};"),
    "django/jinja": Dialect(jinja.scan),
    "erb": Dialect(erb.scan, ".rb", mend=erb.supplied),
    "razor": Dialect(razor.scan, ".cs"),
    "thymeleaf": Dialect(thymeleaf.scan),
}


def read(name: str, language: Language, data: bytes) -> Facts:
    dialect, page = DIALECTS[name], Page(data.decode(errors="replace"))
    dialect.scan(page)
    page.note_links()
    own = page.finish()
    if not dialect.suffix:
        return own
    code = dialect.opening + page.code() + dialect.closing
    facts = language.extract(code.encode(), dialect.suffix)
    outline = replace(own.outline, symbols=facts.outline.symbols, partial=facts.outline.partial)
    notes = [*facts.uses.notes, *own.uses.notes]
    sites = {key: [*map(dialect.mend, found)] for key, found in facts.uses.sites.items()}
    return Facts(facts.scopes, Uses(sites, facts.uses.imports, notes), outline)
