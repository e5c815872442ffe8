"""What comes of the agent's conversations, and landing it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from trimmrog.knowledge.folder import Folder, history, manifest, mapped_manifest
from trimmrog.knowledge.folder.state import StateFile
from trimmrog.knowledge.markdown import pages as markdown
from trimmrog.knowledge.markdown.outline import OUTLINE, Item
from trimmrog.knowledge.wiki.written import INTRO
from trimmrog.librarian import draft, memory, planning, waking
from trimmrog.librarian.draft import Proposal
from trimmrog.librarian.draft_check import CheckedDraft, DraftChecker, is_generated
from trimmrog.librarian.landing import Edits, Landing, land
from trimmrog.librarian.task import Run, Spend
from trimmrog.system.files import read_regular, write_if_changed
from trimmrog.text import listed, printable

MAX_NAMES_LISTED = 40
BOUNDARY = StateFile(".git/trimmrog-boundary", list[str], as_json=True)


@dataclass
class Work:
    """What has come of the agent's part so far."""

    stop: str = "error"
    spend: Spend = field(default_factory=Spend)
    detail: str = ""
    commit: str | None = None
    """The last one. Each conversation lands by itself."""
    subject: str | None = None
    boundary: list[str] = field(default_factory=list)
    repairs: int = 0
    sent_back: list[str] = field(default_factory=list)
    """The findings of the first round, from which the agent may learn."""
    findings: list[str] = field(default_factory=list)
    """What the repairs did not mend."""
    rejected: list[str] = field(default_factory=list)
    """The files that were not committed for that reason."""
    dropped: list[str] = field(default_factory=list)
    """Files that are not the agent's to write."""
    kept: list[str] = field(default_factory=list)
    """Files in which a person's version won."""
    pages: list[str] = field(default_factory=list)
    """The new ones that landed."""
    landings: int = 0
    has_planned: bool = False
    has_introduced: bool = False
    is_stuck: bool = False
    """A conversation brought the outline no further."""

    @property
    def is_clean(self) -> bool:
        return self.stop == "done" and not (self.boundary or self.findings)

    @property
    def flags(self) -> list[str]:
        raised = {"boundary": self.boundary, "repair": self.repairs, "rejected": self.findings}
        raised |= {"dropped": self.dropped, "kept": self.kept, "stuck": self.is_stuck}
        return [flag for flag, cause in raised.items() if cause]

    def note(self, run: Run, proposal: Proposal, folder: Folder) -> None:
        self.stop, self.detail = run.stop, run.detail
        self.dropped = sorted({*self.dropped, *proposal.dropped})
        self.boundary = list(dict.fromkeys((*self.boundary, *run.refused, *proposal.boundary)))
        if self.boundary:
            BOUNDARY.write(folder.path, self.boundary)


def finished(cut_off: Proposal, before: Proposal | None, base: Mapping[str, bytes]) -> Proposal:
    """Of a run that did not end, the new pages that cite code, and the new scripts that they show.

    A change to an older file may be half made, so it counts as the round before left it.
    """
    new = {name: data for name, data in cut_off.edits.items() if data and name not in base}
    texts = {name: data for name, data in new.items() if name.startswith("wiki/")}
    whole: Edits = {n: data for n, data in texts.items() if markdown.read_page(n, data).citations}
    shown = b"".join(filter(None, whole.values())).replace(b"-", b"_")
    for name, data in new.items():
        script = draft.SCRIPT.fullmatch(name)
        if script and f"/{script[1]}.".replace("-", "_").encode() in shown:
            whole[name] = data
    return Proposal((before.edits if before else {}) | whole, before.faults if before else [])


def land_work(
    work: Work,
    checker: DraftChecker,
    proposal: Proposal,
    report: memory.Report,
    plans: bool,
    asked: Sequence[Item],
) -> None:
    folder, path = checker.folder, checker.folder.path
    checked, failures = checker.sift(proposal.edits)
    work.findings = [str(finding) for finding in (*proposal.faults, *failures)]
    work.rejected = sorted({*checked.rejected, *(fault.page for fault in proposal.faults)})
    work.kept = sorted({*work.kept, *checked.kept})
    edits: Edits = dict(checked.edits)
    work.has_planned |= plans and OUTLINE in edits
    work.has_introduced |= any(name.endswith(f"{INTRO}.md") for name in edits)
    theirs, has_ended = history.uncommitted(path), work.stop == "done"
    files = {**checked.originals, **edits}
    tried = [item.page for item in asked if has_ended]
    outline = planning.settled(files, tried, is_planned=plans and has_ended)
    if outline != files.get(OUTLINE) and OUTLINE not in theirs:
        edits[OUTLINE] = outline
    afterwards = {} if work.boundary else {BOUNDARY.name: BOUNDARY.dump([])}
    if work.is_clean:
        afterwards |= waking.caught_up(folder, checker.tip, checked.manifest.pins)
    if work.is_clean and not work.landings:
        # Counted on the copy, so that the counts move only when the files land.
        write_if_changed(checker.copy / memory.COUNTS, read_regular(path / memory.COUNTS) or b"{}")
        counted = memory.record_clean_cycle(checker.copy, report)
        # A promotion moves a file and edits the index, so it lands whole or not at all.
        if theirs.isdisjoint(counted):
            edits |= {name: read_regular(checker.copy / name) for name in counted}
        afterwards[memory.COUNTS] = read_regular(checker.copy / memory.COUNTS) or b"{}"
    subject = _subject(work, checked, edits, report)
    if checked.edits:
        edits[manifest.FILE_NAME] = text = manifest.dump(checked.manifest)
        if folder.mapped():
            afterwards |= mapped_manifest(text)
    originals = {name: checked.originals.get(name) for name in edits}
    body = f"Written by {checker.settings.agent} for {checker.tip}."
    if left := work.rejected + checked.kept:
        body += f"\nNot committed: {printable(listed(left, MAX_NAMES_LISTED))}."
    work.landings += 1
    if commit := land(path, Landing(subject, edits, originals, body, afterwards)):
        work.commit, work.subject = commit, subject
        work.pages += [n for n in edits if n.startswith("wiki/") and edits[n] and not originals[n]]


def _subject(work: Work, checked: CheckedDraft, edits: Edits, report: memory.Report) -> str:
    names = [
        Path(name).stem
        for name, data in edits.items()
        if draft.is_allowed(name) and not is_generated(name, data, checked.manifest.generated)
        if name != OUTLINE
    ]
    is_said = report.subject.lower() not in ("", "no change")
    is_whole = is_said and checked.edits and not (work.rejected or checked.kept)
    return printable(report.subject if is_whole else f"update {listed(names, 3) or 'the outline'}")
