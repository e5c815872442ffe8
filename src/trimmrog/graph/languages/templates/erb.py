"""Embedded Ruby."""

from __future__ import annotations

import re

from msgspec.structs import replace

from trimmrog.graph.facts import Builtin, Call, Either, Name, Site
from trimmrog.graph.languages.templates.page import Page

_TAG = re.compile(r"<%%|<%(#|==?|-)?(.*?)(?:-?%>|\Z)", re.DOTALL)
_LAST_COMMENT = re.compile(r"""(?:^|(?<=\s))#(?!\{)[^\n"']*\Z|\A[ \t]*#[^\n]*\Z""")


def scan(page: Page) -> None:
    for tag in _TAG.finditer(page.text):
        if tag[2] is None:
            continue
        page.hide(*tag.span())
        # A comment ends with its tag, where in Ruby it would take the next tag along.
        if tag[1] != "#" and (code := _LAST_COMMENT.sub("", tag[2])).strip():
            page.run(tag.start(), f"{code};")


def supplied(site: Site) -> Site:
    """A name with no receiver is given by whatever renders the template, and so is not missing."""
    call = site.use
    if type(call) is not Call or type(call.callee) is not Name:
        return site
    callee = Either((call.callee, Builtin(f"#{call.callee.id}")))
    return replace(site, use=replace(call, callee=callee))
