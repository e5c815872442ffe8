"""The pieces that several generated pages are made of."""

from __future__ import annotations

from collections.abc import Sequence

from trimmrog.knowledge.components import naming
from trimmrog.knowledge.folder.manifest import Component
from trimmrog.knowledge.markdown import writing as md
from trimmrog.knowledge.wiki.about import Quote, summary
from trimmrog.knowledge.wiki.profiles import Profiles, Use
from trimmrog.text import counted, listed

INDEX = "index"
MAX_SUMMARY_CHARS = 140
MAX_SYMBOLS = 8
MAX_MAIN_SYMBOLS = 3
MAX_PLACES = 5


def size_of(profiles: Profiles, files: Sequence[str]) -> str:
    size = profiles.survey.size(files)
    return counted(len(files), "file") + f" with {counted(size, 'symbol')}" * bool(size)


def picture(diagram: str, subject: str) -> str:
    return f"![The parts of {md.escape(subject)}, and which uses which](../canvas/{diagram}.png)"


def quoted(quote: Quote) -> str:
    return f"> {md.escape(quote.text)}\n>\n> — {md.cite(quote.path, quote.line, quote.symbol)}"


def short(text: str) -> str:
    return md.escape(summary(text, MAX_SUMMARY_CHARS))


def in_use(uses: Sequence[Use]) -> list[Use]:
    return [use for use in uses if use.code or use.tests]


def capped(items: Sequence[str], limit: int, noun: str) -> str:
    more = [f"and {counted(len(items) - limit, f'more {noun}')}"] if len(items) > limit else []
    return md.bullets((*items[:limit], *more))


def parts_table(profiles: Profiles, parts: Sequence[Component], origin: str) -> str:
    rows = []
    for part in parts:
        files = part.all_files()
        if quote := profiles.purpose(part):
            source = md.cite(quote.path, quote.line, quote.symbol)
            text = short(quote.text)
            words = f"{source}: {text}" if quote.symbol else f"{text} {source}"
        elif any(inner.folder for inner in part.parts[:2]):
            links = [md.link(naming.label(inner), inner.page, origin) for inner in part.parts]
            words = f"Parts: {listed(links, MAX_PLACES)}"
        else:
            words = ", ".join(use.cited for use in profiles.main_symbols(part)[:MAX_MAIN_SYMBOLS])
        if not part.folder and files[1:] and not part.parts and not quote:
            by_size = sorted(files, key=lambda path: -profiles.survey.sizes[path])
            words = listed([md.code(path) for path in by_size], MAX_PLACES)
        link = md.link(naming.label(part), part.page, origin)
        rows.append((link, f"{len(files):,}", profiles.offers(files), words))
    return md.table(("Component", "Files", "Has", "What it says of itself, or holds"), rows)


def symbols_table(uses: Sequence[Use]) -> str:
    def users(use: Use) -> str:
        counts = ((len(use.code), "file"), (len(use.tests), "test file"))
        return ", ".join(counted(count, noun) for count, noun in counts if count)

    rows = [(use.cited, users(use), short(use.symbol.doc)) for use in uses]
    return md.table(("Symbol", "Used in", "Its doc comment"), rows)
