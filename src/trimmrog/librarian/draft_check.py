"""Holding an agent's edits against the code, on a copy that the agent cannot reach."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from trimmrog.errors import TrimmrogError
from trimmrog.graph.index import graph_at
from trimmrog.knowledge.canvas.pictures import EXPORTS, diagram_name, draw_script, export_path
from trimmrog.knowledge.check.findings import Finding, new_findings
from trimmrog.knowledge.check.follow import follow
from trimmrog.knowledge.check.run import check_folder
from trimmrog.knowledge.folder import Folder, history
from trimmrog.knowledge.folder.generated_files import GeneratedFiles, digest
from trimmrog.knowledge.folder.manifest import Generated, Manifest
from trimmrog.knowledge.markdown.outline import OUTLINE
from trimmrog.knowledge.markdown.pages import read_page
from trimmrog.knowledge.wiki.written import INTRO, with_written
from trimmrog.librarian import draft, planning
from trimmrog.librarian.landing import Edits, holds
from trimmrog.repo.settings import Settings

_FRONT = "wiki/index.md"


class CheckedDraft(NamedTuple):
    """What the knowledge would be if the edits landed."""

    edits: Edits
    """The agent's files with their citations followed, and the exports of its scripts."""
    originals: dict[str, bytes]
    manifest: Manifest
    findings: list[Finding]
    """Those that the edits would add."""
    kept: list[str]
    """Files that a person has changed too. Their version stays."""
    rejected: tuple[str, ...] = ()


@dataclass(frozen=True)
class DraftChecker:
    root: Path
    settings: Settings
    folder: Folder
    tip: str
    copy: Path
    """Holds the knowledge as the last checked edits would leave it."""
    base: Mapping[str, bytes]
    """The files that the agent's draft was made from."""
    drawings: dict[bytes, dict[str, bytes]] = field(default_factory=dict)
    """The exports by script, kept between rounds."""

    def check(self, edits: Edits) -> CheckedDraft:
        """Lay edits over the knowledge folder as it is by now."""
        path, manifest = self.folder.path, self.folder.manifest()
        present, theirs = draft.read_knowledge(path), history.uncommitted(path)
        kept = [n for n in edits if n in theirs or not holds(path, n, self.base.get(n))]
        files = GeneratedFiles(path, manifest)
        edits = {
            name: data
            for name, data in edits.items()
            # A generated file that is deleted would only come back.
            if name not in kept and (data is not None or files.is_edited(name))
        }
        draft.fill(self.copy, present)
        if not edits:
            return CheckedDraft({}, present, manifest, [], kept)
        with graph_at(self.root, self.settings.exclude, self.tip) as (source, graph):
            before = check_folder(self.copy, source, graph, manifest, self.tip)
            draft.fill(self.copy, present | edits)
            followed = follow(self.copy, source, graph, manifest, self.tip)
            edits |= {name: text for name, text in followed.texts.items() if name in edits}
            pins = {name: pins for name, pins in manifest.pins.items() if name not in edits}
            pins |= {name: pins for name, pins in followed.pins.items() if name in edits}
            generated = dict(manifest.generated)
            undrawn = self._draw(edits, generated, files)
            _relink(present, edits, generated, files)
            # In the built-in librarian's order, so that its next cycle has nothing to commit.
            pins = {name: pins[name] for name in (*followed.pins, *pins) if name in pins}
            manifest = replace(manifest, pins=pins, generated=dict(sorted(generated.items())))
            draft.fill(self.copy, present | edits)
            after = check_folder(self.copy, source, graph, manifest, self.tip)
        # A generated page is made anew once its introduction has landed.
        renewed = {name.replace(f"{INTRO}.md", ".md") for name in edits} - edits.keys()
        added = [f for f in new_findings(before, after) if f.page not in renewed & generated.keys()]
        added += _unplanned(present, edits, generated)
        added += [fault for fault in undrawn if all(f.page != fault.page for f in added)]
        return CheckedDraft(edits, present, manifest, added, kept)

    def faults(self, proposal: draft.Proposal) -> list[str]:
        return [str(f) for f in (*proposal.faults, *self.check(proposal.edits).findings)]

    def sift(self, edits: Edits) -> tuple[CheckedDraft, list[Finding]]:
        """Take out what fails, then what fails for want of that. Also returns the reasons."""
        passing, failures = dict(edits), []
        while (checked := self.check(passing)).findings:
            failures += checked.findings
            guilty = {name for f in checked.findings for name in _blamed(f, passing, self.base)}
            passing = {name: data for name, data in passing.items() if name not in guilty}
        return checked._replace(rejected=tuple(edits.keys() - passing.keys())), failures

    def _draw(
        self, edits: Edits, generated: dict[str, Generated], files: GeneratedFiles
    ) -> list[Finding]:
        """Add the exports of changed scripts to `edits` and `generated`, or take them away."""
        faults = []
        for script, text in [item for item in edits.items() if draft.SCRIPT.fullmatch(item[0])]:
            try:
                if text is not None and text not in self.drawings:
                    self.drawings[text] = draw_script(text, script)
            except TrimmrogError as error:
                faults.append(Finding(script, 1, "script", str(error), "Mend or simplify it."))
                continue
            for kind in EXPORTS:
                name = export_path(diagram_name(script), kind)
                if files.is_edited(name):
                    continue
                if text is None:
                    edits[name] = None
                    generated.pop(name, None)
                else:
                    edits[name] = picture = self.drawings[text][kind]
                    generated[name] = Generated(digest(picture), digest(text))
        return faults


def _unplanned(
    present: Mapping[str, bytes], edits: Edits, generated: Mapping[str, Generated]
) -> list[Finding]:
    """New faults of the outline, and its pages that give `check` nothing to hold them to."""
    old = {
        fault.message for fault in planning.progress(present.get(OUTLINE), (), generated).problems
    }
    plan = planning.progress({**present, **edits}.get(OUTLINE), (), generated)
    return [fault for fault in plan.problems if fault.message not in old] + [
        Finding(item.file, 1, "citation", "It cites no code.", "Cite what each claim rests on.")
        for item in plan.items
        if (data := edits.get(item.file)) and not read_page(item.page, data).citations
    ]


def _relink(
    present: Mapping[str, bytes],
    edits: Edits,
    generated: dict[str, Generated],
    files: GeneratedFiles,
) -> None:
    """Have a generated front page list the pages as the edits leave them."""
    if _FRONT in edits or _FRONT not in present or files.is_edited(_FRONT):
        return
    written = {
        name: data
        for name, data in {**present, **edits}.items()
        if data is not None and not is_generated(name, data, generated)
    }
    text = with_written(present[_FRONT].decode(), written).encode()
    if text != present[_FRONT]:
        edits[_FRONT], generated[_FRONT] = text, Generated(digest(text))


def is_generated(name: str, data: bytes | None, generated: Mapping[str, Generated]) -> bool:
    return data is not None and name in generated and generated[name].sha256 == digest(data)


def _blamed(finding: Finding, edits: Edits, base: Mapping[str, bytes]) -> list[str]:
    """Never empty. A finding in an untouched file comes of a change to what that refers to."""
    if finding.page in edits:
        return [finding.page]
    altered = [name for name in edits if name in base and name.startswith(("wiki/", "canvas/"))]
    said = f"{finding.subject} {finding.message}".replace("_", "-")
    named = [name for name in altered if diagram_name(name) in said]
    return named or altered or list(edits)
