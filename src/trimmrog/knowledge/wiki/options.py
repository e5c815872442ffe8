"""The table of a tool's command-line options."""

from __future__ import annotations

from collections import defaultdict

from trimmrog.graph.application import Place
from trimmrog.graph.frameworks.claims import Option
from trimmrog.graph.queries.ways import served
from trimmrog.knowledge.markdown import writing as md
from trimmrog.knowledge.wiki.about import summary
from trimmrog.knowledge.wiki.places import capped_table
from trimmrog.knowledge.wiki.profiles import Profiles
from trimmrog.knowledge.wiki.settings import shown_default
from trimmrog.system.redact import redact
from trimmrog.text import clipped

MAX_OPTIONS = 300
MAX_HELP_CHARS = 200


def options_section(profiles: Profiles) -> str:
    graph = profiles.graph
    readings: dict[tuple[Place, tuple[str, ...]], list[Option]] = defaultdict(list)
    for each in sorted(graph.options(), key=lambda each: (each.at.path, each.at.line)):
        if each.at.path in profiles.homes:
            readings[each.at, each.flags].append(each)
    if not readings:
        return ""
    commands = {entry.handler: entry.name for entry in served(graph) if entry.kind == "command"}
    rows = []
    for (at, flags), same in readings.items():
        command, defaults = commands.get(Place(at.path, at.key)), {each.default for each in same}
        default = same[0].default if len(defaults) == 1 else ""
        rows.append(
            (
                ", ".join(map(md.code, flags)),
                md.code(command) if command else "",
                _help(profiles, same[0]) if len({each.help for each in same}) == 1 else "",
                shown_default(max(flags, key=len).lstrip("-"), default) if default else "",
                md.cite(at.path, at.line),
            )
        )
    header = ("Option", "Command", "Help", "Default in the code", "Declared at")
    return md.section(
        "Command-line options",
        "In the order of the code, which may be that of several commands. Positional arguments are"
        " left out, and so are options that a library adds or whose names are computed. Help and"
        " defaults are shown where the code gives them as short, plain values.",
        capped_table(header, rows, MAX_OPTIONS, "The tool's own help lists them."),
    )


def _help(profiles: Profiles, option: Option) -> str:
    """An option that is declared as a field has its help in the field's doc comment."""
    symbol = profiles.graph.symbols(option.at.path).get(option.at.key)
    doc = summary(symbol.doc, MAX_HELP_CHARS) if symbol and symbol.kind == "field" else ""
    return md.escape(clipped(redact(" ".join((option.help or doc).split())), MAX_HELP_CHARS))
