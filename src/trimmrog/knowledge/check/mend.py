"""What `check --fix` and `check --confirm` write."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from trimmrog.graph.graph import Graph
from trimmrog.knowledge import history, manifest
from trimmrog.knowledge.check.documents import Document, read_documents
from trimmrog.knowledge.check.follow import citable, follow_documents, write_texts
from trimmrog.knowledge.check.versions import Versions
from trimmrog.knowledge.folder import Folder
from trimmrog.knowledge.pages import Citation
from trimmrog.repo.errors import TrimmrogError
from trimmrog.repo.files import write_if_changed
from trimmrog.repo.sources import Commit


def mend(folder: Folder, source: Commit, graph: Graph, confirm: Sequence[str]) -> list[str]:
    """Rewrite citations and marks, save the pins, and name the files changed. Hold the lock."""
    previous = folder.manifest()
    with Versions(source, graph) as versions:
        documents = list(read_documents(folder.path, previous, citable(versions, previous)))
        chosen = {pair for text in confirm for pair in _chosen(text, documents, folder.path)}
        followed = follow_documents(
            documents,
            versions,
            previous.pins,
            folder.last_processed(),
            lambda document, cited: (document.name, cited) in chosen,
        )
    written = write_texts(folder.path, followed)
    if followed.pins != previous.pins:
        data = manifest.dump(replace(previous, pins=followed.pins))
        write_if_changed(folder.path / manifest.FILE_NAME, data)
        history.commit(folder.path, [manifest.FILE_NAME], "pin citations")
    return written


def _chosen(text: str, documents: list[Document], folder: Path) -> list[tuple[str, Citation]]:
    """The citations that `PAGE` or `PAGE:LINE` means."""
    numbered = re.fullmatch(r"(.*):(\d{1,9})", text)
    name, line = (numbered[1], int(numbered[2])) if numbered else (text, None)
    name = name.removeprefix(f"{folder}/")
    names = (name, f"wiki/{name}", f"wiki/{name}.md", f"canvas/scripts/{name}")
    document = next((document for document in documents if document.name in names), None)
    if document is None:
        raise TrimmrogError(
            f"{folder} has no page or script {name!r}. Name it as `trimmrog check` lists it."
        )
    found = [(document.name, c) for c in document.citations if line in (None, c.line)]
    if not found:
        raise TrimmrogError(f"{text} holds no citation. `trimmrog check` lists the lines.")
    return found
