"""All the rules, on any folder that is laid out as a knowledge folder. Nothing is written."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator, Sequence
from pathlib import Path

from trimmrog.graph.index import graph_at
from trimmrog.graph.index.graph import Graph
from trimmrog.knowledge.check.boxes import check_diagram, check_overview
from trimmrog.knowledge.check.citations import fault
from trimmrog.knowledge.check.documents import Document, read_documents
from trimmrog.knowledge.check.findings import Finding
from trimmrog.knowledge.check.follow import follow_documents
from trimmrog.knowledge.check.prose import check_page, check_paths
from trimmrog.knowledge.check.sentences import check_sentences
from trimmrog.knowledge.check.versions import Versions
from trimmrog.knowledge.components import find_components
from trimmrog.knowledge.components.survey import survey
from trimmrog.knowledge.folder import Folder
from trimmrog.knowledge.folder.manifest import Component, Manifest
from trimmrog.knowledge.markdown import pages
from trimmrog.repo.settings import Settings
from trimmrog.repo.sources import Commit

OVERVIEW_SCRIPT = "canvas/scripts/diag_overview.py"


def open_findings(root: Path, settings: Settings, folder: Folder, tip: str) -> list[Finding]:
    """Takes no lock on the folder, so that the site can be read while an agent works."""
    seen = folder.seen()
    with graph_at(root, settings.exclude, tip) as (source, graph):
        return check_folder(folder.path, source, graph, folder.manifest(), seen)


def check_folder(
    folder: Path, source: Commit, graph: Graph, manifest: Manifest, seen: str | None
) -> list[Finding]:
    """Hold a folder against the commit `source`, whose graph is `graph`.

    `seen` is the commit that the manifest was made for.
    """
    is_behind = seen != source.commit
    with Versions(source, graph) as versions:
        documents = list(read_documents(folder, manifest, versions))
        followed = follow_documents(documents, versions, manifest.pins, seen)
        components: Sequence[Component] = manifest.components
        if is_behind:
            components = find_components(survey(graph), manifest.components)
        found = [
            *followed.moved,
            *followed.findings,
            *_rules(folder, documents, components, versions),
        ]
        for each in (each for each in documents if not each.generated):
            lines = {finding.line for finding in found if finding.page == each.name}
            found += check_sentences(each.name, each.page, versions, lines) if each.page else ()
    generated = {document.name for document in documents if document.generated and is_behind}
    fix = "It was generated for an earlier commit: run `trimmrog check --fix`."
    return sorted(dataclasses.replace(f, fix=fix) if f.page in generated else f for f in found)


def _rules(
    folder: Path, documents: list[Document], components: Sequence[Component], versions: Versions
) -> Iterator[Finding]:
    read = {document.page.name: document.page for document in documents if document.page}
    wiki = {name: read.get(name) for name in pages.page_files(folder)}
    for document in documents:
        name = document.name
        yield from document.problems
        if document.generated:
            yield from filter(None, (fault(name, cited, versions) for cited in document.citations))
        if document.page:
            yield from check_page(name, document.page, wiki, folder)
        if document.diagram:
            yield from check_diagram(name, document.diagram, versions, wiki)
            if name == OVERVIEW_SCRIPT:
                yield from check_overview(name, document.diagram, components, versions)
    yield from check_paths(documents, versions)
    if components and all(document.name != OVERVIEW_SCRIPT for document in documents):
        fix = "Run `trimmrog reflect now` to have it generated again."
        yield Finding(OVERVIEW_SCRIPT, 1, "component", "There is no overview.", fix)
