"""What `check` has to say about the pages that a site shows."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from trimmrog.knowledge.check.findings import Finding
from trimmrog.knowledge.folder.manifest import Manifest
from trimmrog.knowledge.markdown.pages import Page, place


def gone_places(
    pages: Mapping[str, Page], manifest: Manifest, findings: Iterable[Finding]
) -> frozenset[tuple[str, str]]:
    """Each page's name with each place whose cited code is gone.

    The findings know of pages that were written or renamed since the pins were saved.
    """
    flagged = {
        (found.page, found.line, found.subject) for found in findings if found.kind == "gone"
    }
    gone = set()
    for name, page in pages.items():
        file = f"wiki/{name}.md"
        pins = manifest.pins.get(file, ())
        gone |= {(name, place(pin.path, pin.first, pin.last)) for pin in pins if pin.gone}
        gone |= {
            (name, cited.place)
            for cited in page.citations
            if (file, cited.line, f"{cited.symbol} {cited.path}") in flagged
        }
    return frozenset(gone)
