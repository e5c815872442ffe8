"""Keeping the citations in people's pages and scripts on the code that they cite."""

from __future__ import annotations

import dataclasses
import shlex
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from trimmrog.graph.index.graph import Graph
from trimmrog.knowledge.check.citations import fault
from trimmrog.knowledge.check.documents import Document, read_documents
from trimmrog.knowledge.check.findings import Finding, Kind
from trimmrog.knowledge.check.locate import locate
from trimmrog.knowledge.check.versions import Versions
from trimmrog.knowledge.folder.manifest import Manifest, Pin, Pins
from trimmrog.knowledge.markdown import pages
from trimmrog.knowledge.markdown.pages import Citation
from trimmrog.repo.sources import Commit

Confirmed = Callable[[Document, Citation], bool]


@dataclass
class Followed:
    """Files are named by their path from the knowledge folder."""

    texts: dict[str, bytes] = field(default_factory=dict)
    """The files that need rewriting."""
    originals: dict[str, bytes] = field(default_factory=dict)
    pins: Pins = field(default_factory=dict)
    moved: list[Finding] = field(default_factory=list)
    """What writing `texts` mends."""
    findings: list[Finding] = field(default_factory=list)
    """What is still wrong with the citations then."""
    stale: list[Finding] = field(default_factory=list)
    """Those of `findings` that get their mark only now."""
    confirmed: list[tuple[str, int, str]] = field(default_factory=list)
    """The page, line and cited place of each citation that `confirm` accepted."""


def follow(
    folder: Path, source: Commit, graph: Graph, previous: Manifest, seen: str | None
) -> Followed:
    """Work out the citations and pins for the commit `source`. Writes nothing.

    `seen` is the oldest commit that a citation with no pin can have been written against.
    """
    with Versions(source, graph) as versions:
        documents = read_documents(folder, previous, versions, with_generated=False)
        return follow_documents(documents, versions, previous.pins, seen)


def follow_documents(
    documents: Iterable[Document],
    versions: Versions,
    pins: Pins,
    seen: str | None,
    confirmed: Confirmed = lambda *_: False,
) -> Followed:
    result = Followed()
    theirs = [document for document in documents if not document.generated]
    names = {document.name for document in theirs}
    # The pins of a page that is gone serve the page that it was renamed to.
    orphans = [pin for name in pins if name not in names for pin in pins[name]]
    for document in theirs:
        if document.problems and document.name in pins:  # They are needed once it is mended.
            result.pins[document.name] = pins[document.name]
        if document.citations:
            known = pins.get(document.name, orphans)
            _Follower(document, versions, seen, result).run(known, confirmed)
    return result


class _Follower:
    def __init__(
        self, document: Document, versions: Versions, seen: str | None, result: Followed
    ) -> None:
        self._document = document
        self._versions = versions
        self._seen = seen
        self._result = result
        self._edits: list[tuple[int, int, str]] = []

    def run(self, known: Iterable[Pin], confirmed: Confirmed) -> None:
        document, pins = self._document, []
        by_place: dict[tuple[str, int, int], list[Pin]] = {}
        for old in known:
            by_place.setdefault((old.path, old.first, old.last), []).append(old)
        for cited in document.citations:
            passage = document.passage(cited)
            same = by_place.get((cited.path, cited.first, cited.last), [])
            same = [pin for pin in same if pin.symbol == cited.symbol]
            pin = min(same, key=lambda pin: pin.passage != passage, default=None)
            if pin := self._follow(cited, pin, passage, confirmed(document, cited)):
                pins.append(pin)
        if pins:
            self._result.pins[document.name] = tuple(pins)
        text = document.text
        for start, end, new in sorted(set(self._edits), reverse=True):
            text = text[:start] + new + text[end:]
        if text != document.text:
            self._result.texts[document.name] = pages.encode(text)
            self._result.originals[document.name] = pages.encode(document.text)

    def _follow(self, cited: Citation, pin: Pin | None, passage: str, confirm: bool) -> Pin | None:
        versions = self._versions
        was_marked = pin is not None and bool(pin.approved or pin.gone)
        vouched = (
            confirm or bool(pin and pin.passage != passage) or (was_marked and not cited.stale)
        )
        if pin and vouched:
            pin = self._renewed(pin, cited, versions.tip if confirm else self._authors_commit())
        pin = pin or self._first_pin(cited, confirm)
        if pin is None:
            self._result.findings += filter(None, [fault(self._document.name, cited, versions)])
            return None
        pin = replace(pin, passage=passage)
        if cited.stale and not (was_marked or confirm):  # Marked by hand, or its pin was lost.
            pin = replace(pin, approved="unknown")
        found = locate(pin, versions, versions.tip)
        if found is None:
            message = f"The code that {cited.place} cited is gone."
            self._flag(cited, "gone", message, "Cite what replaced it, or remove the passage.")
            return replace(pin, gone=True)
        approved = pin.approved or pin.code.digest
        found = replace(
            found, approved="" if approved == found.code.digest else approved, gone=False
        )
        now = dataclasses.replace(cited, path=found.path, first=found.first, last=found.last)
        if now.place != cited.place and not self._move(cited, now):
            return pin
        if found.approved:
            where = shlex.quote(f"{self._document.name}:{cited.line}")
            fix = f"Rewrite the passage, or if it holds, run `trimmrog check --confirm {where}`."
            self._flag(
                now, "stale", f"The code at {now.place} has changed since this was written.", fix
            )
        elif cited.stale:
            self._edits.append((cited.after, cited.mark_end, ""))
        self._result.findings += filter(None, [fault(self._document.name, now, versions)])
        return found

    def _authors_commit(self) -> str:
        return self._versions.tip_at(self._document.saved, self._seen)

    def _renewed(self, pin: Pin, cited: Citation, commit: str) -> Pin | None:
        """Take the code as the person who vouched for the passage saw it."""
        found = locate(pin, self._versions, commit)
        if found:
            return replace(found, approved="")
        # Where gone code stood there is other code now, which only a name can vouch for.
        is_named = cited.symbol and not fault("", cited, self._versions)
        return None if is_named else pin

    def _first_pin(self, cited: Citation, confirm: bool) -> Pin | None:
        """Pin to the likeliest commit in which the citation is true."""
        versions = self._versions
        likely = () if confirm else (self._authors_commit(),)
        for commit in (*likely, versions.tip, self._seen):
            code = versions.code(cited.path, commit) if commit else None
            if commit and code and not fault("", cited, versions, commit):
                found = code.fingerprint(cited.first, cited.last)
                return Pin(cited.path, cited.first, cited.last, commit, found, cited.symbol)
        return None

    def _move(self, cited: Citation, now: Citation) -> bool:
        """Rewrite a citation, unless the new path could not stand where the old one does."""
        document = self._document
        written = document.text[cited.start : cited.end]
        path = written.rpartition(":")[0] if now.path == cited.path else now.path
        is_plain = path.isprintable() and not set(path) & set("`'\"\\|:")
        can_write = bool(written) and (now.path == cited.path or is_plain)
        message = f"The code at {cited.place} is now at {now.place}."
        fix = "Run `trimmrog check --fix`." if can_write else "Correct the citation by hand."
        finding = Finding(document.name, cited.line, "moved", message, fix, _subject(cited))
        (self._result.moved if can_write else self._result.findings).append(finding)
        if can_write:
            place = pages.place(path, now.first, now.last)
            is_bare = cited.in_code or now.path == cited.path or pages.is_bare_path(path)
            self._edits.append((cited.start, cited.end, place if is_bare else f"`{place}`"))
        return can_write

    def _flag(self, cited: Citation, kind: Kind, message: str, fix: str) -> None:
        finding = Finding(self._document.name, cited.line, kind, message, fix, _subject(cited))
        self._result.findings.append(finding)
        if not cited.stale:
            self._result.stale.append(finding)
            self._edits.append((cited.after, cited.after, self._document.mark))


def _subject(cited: Citation) -> str:
    return f"{cited.symbol} {cited.path}"
