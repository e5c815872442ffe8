"""Where a name stands in text that the graph does not resolve: strings, templates, config, docs."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from trimmrog.graph import languages
from trimmrog.graph.index.graph import Graph
from trimmrog.graph.model import Symbol, display_name
from trimmrog.repo import git
from trimmrog.text import clipped

KINDS = ("code", "template", "string", "keyword", "config", "doc", "comment")
"""In the order in which they are likely to break."""
MIN_NAME_CHARS = 3
MAX_NAMES = 20
FIRST_PER_FILE = 3
"""A file's further mentions go after those of all others."""
MAX_LINE_BYTES = 2000
"""A longer line is minified or generated."""
MAX_TEXT_CHARS = 100

LEFT_OUT = (
    *("**/.env*", "**/*.env", "**/*secret*", "**/*credential*", "**/*.pem", "**/*.key"),
    *("**/*.lock", "**/*-lock.*", "**/*.sum", "**/*.map", "**/*.po", "**/*.svg", ".pi/**"),
)
"""Files of secrets are never read, and the others are not written by hand."""
_DOC = re.compile(r"(?i)\.(?:md|mdx|markdown|rst|adoc|txt)$|(?:^|/)(?:docs?/|readme|changelog)")
_TEMPLATE = re.compile(
    r"(?i)\.(?:html?|erb|haml|slim|hbs|ejs|pug|twig|j2|jinja2?|tmpl|liquid|cshtml|razor|jsp)$|(?:^|/)templates/"
)
_COMMENT = re.compile(r"\s*(?://|/?\*|#(?!\[)|--)")
_STRING = re.compile(r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`[^`]*`""")
_SEVERAL_WORDS = re.compile(r"[^\W_]_[^\W_]|[a-z\d][A-Z]|[A-Z]{2}[a-z]")

Narrow = Callable[[Sequence[str]], list[str] | None]
"""Gives the only files that may hold any of some names, or None if all are to be searched."""


class Mention(NamedTuple):
    path: str
    line: int
    kind: str
    name: str
    text: str


@contextmanager
def searching(
    root: Path,
    graph: Graph,
    symbols: Sequence[tuple[str, Symbol]],
    commit: str = "",
    narrow: Narrow | None = None,
) -> Iterator[Callable[[], list[Mention]]]:
    """Have git search the working tree, or a commit, and yield a function that waits for it."""
    named = {s.short_name.lstrip("$@"): (path, s) for path, s in symbols if s.kind != "test"}
    names = [n for n in named if len(n) >= MIN_NAME_CHARS and n.isprintable() and n[:2] != "__"]
    sought = names[:MAX_NAMES]
    files = narrow(sought) if narrow and sought else None
    if not sought or files == []:
        yield list
        return
    with git.run_later(root, *_grep(sought, commit, files or ()), accept=(0, 1)) as wait:
        yield lambda: _ranked(graph, {name: named[name] for name in names}, _lines(wait, commit))


def _ranked(
    graph: Graph, named: Mapping[str, tuple[str, Symbol]], lines: Iterable[tuple[str, int, str]]
) -> list[Mention]:
    """Those that name the owner or file too come first."""
    ranked, counts, bearers = [], Counter[str](), cache(graph.named)
    qualified = cache(lambda name: _qualified(*named[name]))
    known = cache(partial(_known_lines, graph))
    for path, number, line in lines:
        if graph.skipped().get(path) in ("excluded", "vendored", "minified"):
            continue
        for name in (name for name in named if name in line):
            kind = _kind(graph, path, line, name)
            if not kind or (kind == "code" and not _is_distinctive(bearers(name), name)):
                continue
            is_qualified = bool(qualified(name).search(line))
            is_meant = is_qualified or _may_be_meant(bearers(name), kind, line, name)
            if is_meant and number not in known(path, name):
                is_test = graph.is_test(path)
                counts[path] += 1
                is_more = counts[path] > FIRST_PER_FILE
                order = is_more, kind in KINDS[-2:], not is_qualified, KINDS.index(kind), is_test
                # The value that a config file gives a name may be a secret.
                shown = re.sub(rf"({re.escape(name)}\W?\s*[=:]).*", r"\1 …", line)
                text = clipped((shown if kind == "config" else line).strip(), MAX_TEXT_CHARS)
                ranked.append((order, Mention(path, number, kind, name, text)))
    return [mention for _, mention in sorted(ranked)]


def _grep(names: Sequence[str], commit: str, files: Sequence[str]) -> tuple[str, ...]:
    only = [f":(top,literal){path}" for path in files]
    wanted = [word for name in names for word in ("-e", name)]
    where = [commit] if commit else ["--untracked"]
    left_out = [f":(top,exclude,glob,icase){pattern}" for pattern in LEFT_OUT]
    options = ("grep", "-I", "-F", "-n", "-z", "--no-column", "--no-textconv")
    return (*options, *wanted, *where, "--", *only, *left_out)


def _lines(wait: Callable[[], bytes], commit: str) -> Iterator[tuple[str, int, str]]:
    try:
        found = wait()
    except git.NotDownloaded:
        return
    for row in re.finditer(rb"([^\0]*)\0(\d+)\0([^\n]*)\n", found):
        if len(row[3]) <= MAX_LINE_BYTES:
            path = (
                row[1].decode(errors="backslashreplace").removeprefix(f"{commit}:" * bool(commit))
            )
            yield path, int(row[2]), row[3].decode(errors="replace")


def is_prose(path: str) -> bool:
    return bool(_DOC.search(path))


@lru_cache(maxsize=2 * MAX_NAMES)
def _whole(name: str) -> str:
    """`total` is also in `order__total__gte`, as queries spell a path."""
    return rf"(?:(?<![\w$])|(?<=[^\W_]__)){re.escape(name)}(?:(?![\w$])|(?=__[^\W_]))"


def _kind(graph: Graph, path: str, line: str, name: str) -> str:
    """Code counts only as a member, since the graph speaks for what a bare name means."""
    whole = _whole(name)
    if not re.search(whole, line):
        return ""
    if is_prose(path) and path not in graph.files:
        return "doc"
    if path in graph.templates() or _TEMPLATE.search(path):
        return "template"
    if path not in graph.files and not languages.family_of(path):
        return "config"
    if _COMMENT.match(line):
        return "comment"
    if any(re.search(whole, text) for text in _STRING.findall(line)) or re.search(
        rf"(?<![:\w]):{whole}", line
    ):
        return "string"
    if re.search(rf"(?:\.|->){whole}", line):
        return "code"
    return "keyword" if re.search(rf"(?:^\s*|[(,]\s*|__){whole}\w*(?:=(?!=)|: )", line) else ""


def _qualified(path: str, symbol: Symbol) -> re.Pattern[str]:
    """`Order.total`, `order#total`, `shop.cart.total`, `cart:total`."""
    owner = symbol.name.split(".")[-2:][0] if "." in symbol.name else Path(path).stem
    name = re.escape(symbol.short_name.lstrip("$@"))
    return re.compile(rf"{re.escape(owner)}s?(?:[.:#@/]|::|__){name}(?![^\W_])", re.I)


def _is_distinctive(bearers: Sequence[tuple[str, Symbol]], name: str) -> bool:
    return bool(_SEVERAL_WORDS.search(name)) and len({s.name for _, s in bearers}) <= 1


def _may_be_meant(bearers: Sequence[tuple[str, Symbol]], kind: str, line: str, name: str) -> bool:
    """A plain word, or a name that many symbols bear, must look like code where it stands."""
    if kind == "keyword":
        return len(bearers) <= 1 and all(symbol.is_data for _, symbol in bearers)
    if _SEVERAL_WORDS.search(name):
        return True
    word = re.escape(name)
    as_code = re.search(rf"""(?<=\w)\.{word}\b|\b{word}\(|(["'`]){word}\1|(?<!\w):{word}\b""", line)
    return bool(as_code) and len({symbol.name for _, symbol in bearers}) <= 1


def _known_lines(graph: Graph, path: str, name: str) -> set[int]:
    """A line that defines a symbol of that name, or that leads to one, is no mention."""
    lines = {s.line for s in graph.outline(path).symbols if s.short_name == name}
    edges = (edge for found in graph.outgoing(path).values() for edge in found)
    return lines | {e.line for e in edges if display_name(e.target).rpartition(".")[2] == name}
