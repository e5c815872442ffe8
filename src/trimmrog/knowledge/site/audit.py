"""What `check` has to say about the pages that a site shows."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path

from trimmrog.graph.index import Index
from trimmrog.knowledge.check.findings import Finding
from trimmrog.knowledge.check.run import check_folder
from trimmrog.knowledge.folder import Folder
from trimmrog.knowledge.manifest import Manifest
from trimmrog.knowledge.pages import Page, place
from trimmrog.repo.settings import Settings
from trimmrog.repo.sources import Commit
from trimmrog.repo.state import state_folder


def open_findings(root: Path, settings: Settings, folder: Folder, tip: str) -> list[Finding]:
    """Takes no lock on the folder, so that the site can be read while an agent works."""
    seen = folder.mapped() or folder.last_processed()
    with Commit(root, tip) as source, Index(state_folder(root), "commit") as index, index.locked():
        index.update(source, settings.exclude)
        return check_folder(folder.path, source, index.graph, folder.manifest(), seen)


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
