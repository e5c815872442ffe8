"""What a template of Django or Jinja offers to others, and wants of them."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

from trimmrog.graph.application import Place
from trimmrog.graph.frameworks.claims import Claim, Link, Offer, Want
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.templates.names import helper_key, names_under, template_key
from trimmrog.graph.frameworks.use import Use
from trimmrog.graph.languages.sniffing import TEMPLATE_FOLDERS
from trimmrog.graph.languages.templates.jinja import MACRO
from trimmrog.graph.languages.templates.page import HELPER, TEMPLATE
from trimmrog.graph.model import FRAMEWORK, REFERENCE

IN_FOLDER = "jinja"
"""For a name that starts at a folder of templates."""
ANYWHERE = "jinja anywhere"
"""For one that starts at whichever folder a loader was given."""

rules = Rules()


@rules.file()
def _template(use: Use) -> Iterator[Claim]:
    path, names = use.path, names_under(use.path, TEMPLATE_FOLDERS)
    macros = {slot.name: slot.place for slot in use.file.slots}
    parts = path.split("/")
    tails = ["/".join(parts[at:]) for at in range(len(parts))]
    for engine, name in [(IN_FOLDER, n) for n in names] + [(ANYWHERE, n) for n in tails]:
        key, rank = template_key(engine, name), int(name in names)
        yield Offer(key, Place(path), rank)
        yield from (Offer(f"{key} {macro}", at, rank) for macro, at in macros.items())

    def key_of(name: str) -> str:
        if name.startswith(("./", "../")):
            own = names[-1] if names else path
            name = posixpath.normpath(posixpath.join(posixpath.dirname(own), name))
        return template_key(IN_FOLDER if names else ANYWHERE, name.partition("#")[0].lstrip("/"))

    for at, note in use.notes(TEMPLATE):
        if note.words[0] not in names:  # It overrides a library's, which it then extends.
            yield Want(key_of(note.words[0]), at)
    for at, note in use.notes(MACRO):
        macro, home = note.words
        yield Want(f"{key_of(home)} {macro}", at) if home else Link(at, macros[macro])
    for at, note in use.notes(HELPER):
        is_member = note.words[0] == "member"
        yield Want(helper_key(*note.words), at, REFERENCE if is_member else FRAMEWORK, is_member)
