"""The pages and diagram scripts of a knowledge folder, each with its citations."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from trimmrog.graph.tokens import short_hash
from trimmrog.knowledge.canvas.diagram import Diagram
from trimmrog.knowledge.canvas.script import ScriptError, read_script, syntax_tree
from trimmrog.knowledge.check.findings import Finding
from trimmrog.knowledge.check.versions import Versions
from trimmrog.knowledge.folder.generated_files import digest
from trimmrog.knowledge.folder.manifest import Manifest
from trimmrog.knowledge.markdown import pages
from trimmrog.knowledge.markdown.pages import MARK, MAX_PAGE_BYTES, STALE_MARK, Citation, Page
from trimmrog.system.files import NotRegularError, read_regular

_SCRIPT_MARK = re.compile(rf"[ \t]*#{MARK.pattern}[ \t]*$")


@dataclass(frozen=True)
class Document:
    name: str
    """Its path from the knowledge folder."""
    text: str = ""
    generated: bool = False
    """It is as trimmrog wrote it, so the next cycle replaces it."""
    saved: float = 0
    citations: tuple[Citation, ...] = ()
    page: Page | None = None
    diagram: Diagram | None = None
    problems: tuple[Finding, ...] = ()

    @property
    def mark(self) -> str:
        return STALE_MARK if self.page else f"  #{STALE_MARK}"

    def passage(self, citation: Citation) -> str:
        """Hash the words around a citation, leaving out all that trimmrog itself rewrites."""
        at, end = citation.passage
        parts = []
        for other in self.citations:
            if other.passage == citation.passage:
                parts += [self.text[at : other.start], self.text[other.end : other.after]]
                at = other.mark_end
        return short_hash(re.findall(r"\w+", " ".join((*parts, self.text[at:end]))))


def read_documents(
    folder: Path, manifest: Manifest, versions: Versions, *, with_generated: bool = True
) -> Iterator[Document]:
    files = versions.files | {pin.path for pins in manifest.pins.values() for pin in pins}
    scripts = sorted((folder / "canvas/scripts").glob("diag_?*.py"))
    for path in (*pages.page_files(folder).values(), *scripts):
        name = path.relative_to(folder).as_posix()
        try:
            data = read_regular(path, MAX_PAGE_BYTES + 1) or b""
            saved = path.stat().st_mtime
        except (OSError, NotRegularError):
            yield _unreadable(name, "It is not a plain file that can be read.", "Make it one.")
            continue
        if len(data) > MAX_PAGE_BYTES:
            yield _unreadable(name, f"It has over {MAX_PAGE_BYTES:,} bytes.", "Split it.")
            continue
        record = manifest.generated.get(name)
        generated = record is not None and record.sha256 == digest(data)
        if generated and not with_generated:
            continue
        text = pages.decode(data)
        if path not in scripts:
            page = pages.read_page(name[len("wiki/") : -len(".md")], data, files)
            yield Document(name, text, generated, saved, page.citations, page)
            continue
        try:
            diagram = read_script(data, name)
        except ScriptError as error:
            fix = "The calls are explained in diagram_lib.py."
            problems = tuple(
                Finding(name, line, "script", f"{why}.", fix, re.sub(r"line \d+", "", why))
                for line, why in error.problems
            )
            yield Document(name, text, generated, problems=problems)
        else:
            cited = tuple(_runtime_citations(data, text))
            yield Document(name, text, generated, saved, cited, diagram=diagram)


def _unreadable(name: str, message: str, fix: str) -> Document:
    return Document(name, problems=(Finding(name, 1, "unreadable", message, fix),))


def _runtime_citations(data: bytes, text: str) -> Iterator[Citation]:
    starts = [*pages.line_starts(text), len(text)]
    calls = [node for node in ast.walk(syntax_tree(data)) if isinstance(node, ast.Call)]
    for call in calls:
        for keyword in call.keywords:
            value = keyword.value
            if keyword.arg != "runtime" or not isinstance(value, ast.Constant):
                continue
            written = str(value.value)
            if place := pages.parse_place(written):
                row = text[starts[value.lineno - 1] : starts[value.lineno]].rstrip("\r\n")
                begin = starts[value.lineno - 1]
                mark = _SCRIPT_MARK.search(row)
                after = begin + (mark.start() if mark else len(row))
                # A literal with escapes, or in pieces, is checked but cannot be rewritten.
                at = max(row.find(written, row.find("runtime") + 1), 0)
                span = begin + at, begin + at + (len(written) if at else 0)
                passage = starts[call.lineno - 1], starts[call.end_lineno or call.lineno]
                yield Citation(
                    *place, "", value.lineno, *span, after, begin + len(row), True, passage
                )
