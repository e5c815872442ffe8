"""Confirming that stale passages still hold."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from trimmrog.errors import TrimmrogError
from trimmrog.graph.index.graph import Graph
from trimmrog.knowledge.check.documents import Document, read_documents
from trimmrog.knowledge.check.follow import Followed, follow_documents
from trimmrog.knowledge.check.versions import Versions
from trimmrog.knowledge.folder.manifest import Manifest
from trimmrog.knowledge.markdown.pages import Citation
from trimmrog.repo.sources import Commit


def confirm(
    folder: Path, source: Commit, graph: Graph, manifest: Manifest, places: Sequence[str]
) -> Followed:
    """As `follow` after a cycle, but taking the citations at `places` as true of `source`.

    Refuses them all if one would still have a finding.
    """
    with Versions(source, graph) as versions:
        documents = list(read_documents(folder, manifest, versions))
        chosen = {pair for text in places for pair in _chosen(text, documents, folder)}
        followed = follow_documents(
            documents,
            versions,
            manifest.pins,
            source.commit,
            lambda document, cited: (document.name, cited) in chosen,
        )
    lines = {(name, cited.line) for name, cited in chosen}
    if left := [str(f) for f in sorted(followed.findings) if (f.page, f.line) in lines]:
        raise TrimmrogError(f"Nothing was confirmed, as a citation is false. {' '.join(left)}")
    followed.confirmed = sorted({(name, cited.line, cited.place) for name, cited in chosen})
    return followed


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
