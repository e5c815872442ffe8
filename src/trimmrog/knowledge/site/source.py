"""A page for each file, with its whole source, in which uses link to definitions."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from html import escape
from string import Template
from urllib.parse import quote

from trimmrog.graph import languages
from trimmrog.graph.model import Symbol
from trimmrog.knowledge.folder.generated_files import digest
from trimmrog.knowledge.site import excerpts
from trimmrog.knowledge.site.callers import callers_script, notes_on
from trimmrog.knowledge.site.excerpts import Row
from trimmrog.knowledge.site.files import FOLDER, LIST_PAGE
from trimmrog.knowledge.site.output import Earlier, maker
from trimmrog.knowledge.site.render import Style, address, encode, script
from trimmrog.knowledge.site.snapshot import Snapshot
from trimmrog.knowledge.site.uses import Use, place, spans, uses_by_line
from trimmrog.text import counted, printable

MAX_SHOWN_BYTES = 1_000_000
MAX_COLOURED_FILE_BYTES = 300_000
MAX_COLOURED_BYTES = 6_000_000
"""For all files together, since colouring is most of what a first build costs."""

STAMPS = f"{FOLDER}/stamps.json"
"""What each file was made from, so that the next build can leave it be."""

_SECRET = re.compile(
    r"(?i)(?:^|/)\.(?:env|netrc|npmrc|pypirc|htpasswd)[^/]*$|\.(?:env|pem|key)$"
    r"|(?:secret|credential)[^/]*$|(?:^|/)(?:\.?secrets?|credentials)/|(?:^|/)id_[a-z0-9]+$"
)


def source_pages(
    at: Snapshot, frame: Template, style: Style, earlier: Earlier
) -> dict[str, bytes | None]:
    """A page names no commit, and no line of another file, so most outlast a commit."""
    frame = Template(
        frame.safe_substitute(
            up="../",
            project=escape(at.book.title()).replace("$", "$$"),
            commit_line="",
            contents="",
            excerpts="",
        )
    )
    made_by = digest(encode(frame.template + maker()))
    coloured = _to_colour(at)
    old, stamps = json.loads(earlier.read(STAMPS) or "{}"), {}
    files: dict[str, bytes | None] = {}

    def is_outdated(name: str, *inputs: object) -> bool:
        stamps[name] = digest(ascii((made_by, inputs)).encode())[:16]
        files[name] = None
        return stamps[name] != old.get(name) or not earlier.has(name)

    graph, edges = at.graph, at.graph.edge_stamps()
    for path, name in at.names.items():
        page, trail = f"{FOLDER}/{name}", _trail(at, path, style)
        leaving, arriving = edges.get(path, ("", ""))
        symbols = graph.outline(path).symbols if leaving else ()
        text = at.source.entry(path), at.source.has_bytes(path), path in coloured
        links = (leaving, graph.imports(path), [s.key for s in symbols]) if leaving else ()
        if is_outdated(page, trail, text, links):
            uses = uses_by_line(graph, path) if leaving else {}
            html = frame.substitute(
                title=escape(printable(path.rpartition("/")[2])),
                tab=escape(printable(path)),
                navigation=_navigation(symbols),
                body=f'<p class="trail">{trail}</p>\n'
                + _body(at, path, symbols, uses, path in coloured),
                scripts=_scripts(["edition.js", *[f"{name}.js"] * bool(leaving)]),
            )
            files[page] = encode(html)
        if leaving and is_outdated(f"{page}.js", arriving, notes := notes_on(graph, path)):
            files[f"{page}.js"] = callers_script(graph, path, notes, at.names)
    listing = frame.substitute(
        title="Files",
        tab=escape(f"Files · {at.book.title()}"),
        navigation=_navigation(()),
        body=_listing(at),
        scripts=_scripts(["edition.js"]),
    )
    return files | {
        f"{FOLDER}/{LIST_PAGE}": encode(listing),
        f"{FOLDER}/edition.js": script("trimmrogEdition", list(at.book.shown[1:])),
        STAMPS: json.dumps(stamps).encode(),
    }


def _scripts(names: Iterable[str]) -> str:
    every = (*names, "../assets/source.js")
    return "".join(f'<script src="{name}" defer></script>' for name in every)


def _to_colour(at: Snapshot) -> set[str]:
    """The product's code first, then its tests, then other files."""
    known = at.graph.files
    chosen, left = set(), MAX_COLOURED_BYTES
    for path in sorted(at.names, key=lambda p: known[p].test if p in known else 2):
        entry = at.source.entry(path)
        if entry and entry.size <= MAX_COLOURED_FILE_BYTES:
            if (left := left - entry.size) < 0:
                break
            chosen.add(path)
    return chosen


def _trail(at: Snapshot, path: str, style: Style) -> str:
    *folders, name = path.split("/")
    steps = [f'<a href="{LIST_PAGE}">Files</a>']
    for count, folder in enumerate(folders, 1):
        anchor = quote(printable("/".join(folders[:count])))
        steps.append(f'<a href="{LIST_PAGE}#in:{anchor}">{escape(printable(folder))}</a>')
    trail = " / ".join((*steps, escape(printable(name))))
    if home := at.book.homes.get(path):
        # The folder of the source pages lies as deep as a page of that name would.
        trail += (
            f' · part of <a href="{address(FOLDER, home, style)}">{escape(at.book.title(home))}</a>'
        )
    return trail


def _navigation(symbols: Sequence[Symbol]) -> str:
    ways = f'<li><a href="../index.html">Overview</a></li><li><a href="{LIST_PAGE}">Files</a></li>'
    items = "".join(
        f'<li{" class=member" * (s.name != s.short_name)}><a href="#L{s.line}">'
        f"{escape(s.short_name)}</a></li>"
        for s in symbols
        if not s.is_data or s.name == s.short_name
    )
    return f"<ul>{ways}</ul>" + f"<h2>In this file</h2><ul>{items}</ul>" * bool(items)


def why_not_shown(at: Snapshot, path: str) -> str:
    entry = at.source.entry(path)
    if entry is None or not at.source.has_bytes(path):
        return "this partial clone has not downloaded it"
    if entry.symlink:
        return f"it is a symlink to {at.source.read(path).decode(errors='replace')}"
    if path in at.graph.files and languages.traits_of(path).is_code:
        return ""
    if _SECRET.search(path):
        return "by its name, it may hold secrets"
    return f"it is over {MAX_SHOWN_BYTES:,} bytes" if entry.size > MAX_SHOWN_BYTES else ""


def _body(
    at: Snapshot,
    path: str,
    symbols: Sequence[Symbol],
    uses: Mapping[int, Sequence[Use]],
    is_coloured: bool,
) -> str:
    why = why_not_shown(at, path)
    text = "" if why else languages.text_of(path, at.source.read(path))
    if why or "\0" in text:
        anchors = "".join(f'<a id="{_anchor(s.key)}"></a><a id="L{s.line}"></a>' for s in symbols)
        return f'<p class="notice">This file is not shown: {why or "it is no text"}.{anchors}</p>'
    defined = defaultdict(list)
    for symbol in symbols:
        defined[symbol.line].append(symbol)
    rows = excerpts.rows_of(text.removesuffix("\n").split("\n"), path if is_coloured else "")
    lines = (
        f'<span class="row" id="L{n}" data-line="{n}">'
        f"{_line(row, defined.get(n, ()), uses.get(n, ()), at.names)}\n</span>"
        for n, row in enumerate(rows, 1)
    )
    return f'<pre class="source" tabindex="0">{"".join(lines)}</pre>'


def _anchor(key: str) -> str:
    return f"def:{escape(key)}"


def _line(
    row: Row, defined: Sequence[Symbol], uses: Sequence[Use], names: Mapping[str, str]
) -> str:
    if not (defined or uses):
        return excerpts.html_of(row)
    code = "".join(" " * len(text) if kind == "comment" else text for kind, text in row)
    html, tags = [], {}
    for symbol in defined:
        tag = f'<a class="def" id="{_anchor(symbol.key)}" data-name="{escape(symbol.short_name)}">'
        if span := next(spans(code, symbol.short_name), None):
            tags[span] = tag
            code = code[: span[0]] + "\0" * (span[1] - span[0]) + code[span[1] :]
        else:
            html.append(f"{tag}</a>")
    placed, others = place(code, uses)
    tags |= {span: f"<a {_leads_to(use, names)}>" for span, use in placed.items()}
    done = 0
    for (start, end), tag in sorted(tags.items()):
        html += excerpts.html_of(row, done, start), tag, excerpts.html_of(row, start, end), "</a>"
        done = end
    html.append(excerpts.html_of(row, done))
    for use in others:
        # Its words are an attribute, so that they are not copied with the code.
        words = f"{'overrides' if use.kind == 'overrides' else '→'} {printable(use.label)}"
        html.append(f'<a {_leads_to(use, names)} data-aside="{escape(words)}"></a>')
    return "".join(html)


def _leads_to(use: Use, names: Mapping[str, str]) -> str:
    hint = f"{use.label} in {use.path}" if use.key else use.path
    href = names.get(use.path, LIST_PAGE) + f"#def:{quote(use.key)}" * bool(use.key)
    doubt = ' class="likely"' * use.likely
    return f'href="{href}" title="{"Likely " * use.likely}{escape(printable(hint))}"{doubt}'


def _listing(at: Snapshot) -> str:
    left_out = sum(path not in at.names for path in at.source.paths())
    note = f", and leaves out {left_out:,} that are excluded or vendored" * bool(left_out)
    tree = "".join(_tree(list(at.names), "", at.names))
    return (
        f'<p>This lists {counted(len(at.names), "file")}{note}.</p><div class="tree">{tree}</div>'
    )


def _tree(paths: Sequence[str], above: str, names: Mapping[str, str]) -> Iterator[str]:
    folders, own = defaultdict(list), []
    for path in paths:
        name, slash, _ = path.removeprefix(above).partition("/")
        if slash:
            folders[name].append(path)
        else:
            own.append(f'<a href="{names[path]}">{escape(printable(name))}</a>')
    for name, inside in folders.items():
        state = " open" * (len(inside) == len(paths))
        yield f'<details id="in:{escape(printable(above + name))}"{state}>'
        yield f"<summary>{escape(printable(name))}/ <small>{len(inside):,}</small></summary>"
        yield from _tree(inside, f"{above}{name}/", names)
        yield "</details>"
    yield from own
