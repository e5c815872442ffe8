"""The agent's part of a cycle: its work order, its run, the repairs, and landing what passes."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from trimmrog.graph.index import graph_at
from trimmrog.knowledge.changes import records
from trimmrog.knowledge.check.run import check_folder
from trimmrog.knowledge.folder import Folder, history, manifest, mapped_manifest
from trimmrog.knowledge.folder.generated_files import GeneratedFiles
from trimmrog.knowledge.folder.state import StateFile
from trimmrog.librarian import code_copy, draft, log, memory, waking, work_order
from trimmrog.librarian.agents.run import run_agent
from trimmrog.librarian.draft import Proposal
from trimmrog.librarian.draft_check import DraftChecker, is_generated
from trimmrog.librarian.landing import Edits, Landing, land
from trimmrog.librarian.task import Caps, Run, Spend, Task
from trimmrog.repo import git
from trimmrog.repo.discover import main_root
from trimmrog.repo.settings import Settings
from trimmrog.system.files import read_regular, write_if_changed
from trimmrog.text import listed, printable

MAX_REPAIRS = 2
LOG_ROWS_SHOWN = 20
MAX_NAMES_LISTED = 40
_BOUNDARY = StateFile(".git/trimmrog-boundary", list[str], as_json=True)


@dataclass
class Work:
    """What has come of the agent's part so far."""

    stop: str = "error"
    spend: Spend = field(default_factory=Spend)
    detail: str = ""
    commit: str | None = None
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

    @property
    def is_clean(self) -> bool:
        return self.stop == "done" and not (self.boundary or self.findings)

    @property
    def flags(self) -> list[str]:
        raised = {"boundary": self.boundary, "repair": self.repairs, "rejected": self.findings}
        raised |= {"dropped": self.dropped, "kept": self.kept}
        return [flag for flag, cause in raised.items() if cause]


@dataclass
class AgentTurn:
    """One waking of the agent, for a caller that holds the folder's lock."""

    root: Path
    settings: Settings
    folder: Folder
    tip: str
    on_stage: Callable[[str], None]
    on_spend: Callable[[Spend], None]
    work: Work = field(default_factory=Work)

    def take(self, news: waking.News, note: str) -> None:
        with draft.workspace(self.folder.path) as space:
            self.on_stage("snapshot")
            memory.seed(self.folder.path)
            base = draft.read_knowledge(self.folder.path)
            copy = space / "checked"
            checker = DraftChecker(self.root, self.settings, self.folder, self.tip, copy, base)
            draft.fill(space / "draft", base)
            role = memory.role(space / "draft")
            task = prompt = self._work_order(space, news, note)
            left = float(self.settings.cycle_seconds)
            judged: Proposal | None = None
            report = memory.Report()
            for repairs in range(MAX_REPAIRS + 1):
                self.on_stage("repair" if repairs else "agent")
                self.work.repairs, began = repairs, time.monotonic()
                run = self._run(space, role, prompt, left)
                left -= time.monotonic() - began
                proposal = draft.collect(space / "draft", base)
                self._note(run, proposal)
                if run.stop != "done":  # Its files may be half-written; the last round's are not.
                    break
                self.on_stage("check")
                report = memory.merge(report, memory.read_report(run.reply))
                judged, checked = proposal, checker.check(proposal.edits)
                self.work.findings = [str(f) for f in (*proposal.faults, *checked.findings)]
                if not self.work.findings:
                    break
                self.work.sent_back = self.work.sent_back or self.work.findings
                # Made anew, so that nothing that was planted there is loaded by the next run.
                draft.fill(space / "draft", base | proposal.edits | proposal.unfit)
                prompt = f"{task}\n{work_order.write_repair(self.work.findings)}"
            if judged:
                self.on_stage("landing")
                self._land(checker, judged, report)

    def _work_order(self, space: Path, news: waking.News, note: str) -> str:
        path, known = self.folder.path, self.folder.manifest()
        diff = code_copy.Diff("", [])
        with graph_at(self.root, self.settings.exclude, self.tip) as (source, graph):
            code_copy.export(source, graph, space / "snapshot")
            findings = check_folder(space / "draft", source, graph, known, self.tip)
            if news.since:
                diff = code_copy.diff(self.root, news.since, self.tip, graph)
            elif not news.is_first:
                diff.left_out.append("everything, since git no longer has the earlier commit")
        theirs = history.uncommitted(path)
        findings = [finding for finding in findings if finding.page not in theirs]
        files = GeneratedFiles(path, known)
        generated = [n for n in known.generated if draft.is_allowed(n) and not files.is_edited(n)]
        order = work_order.WorkOrder(
            draft=space / "draft",
            code_copy=space / "snapshot",
            commit=self.tip,
            since=news.since or (news.changes.old if news.changes is not None else None),
            diff=diff.text,
            left_out=diff.left_out,
            changes=records.as_text(news.changes) if news.changes else "",
            stale=[str(f) for f in findings if f.kind in ("stale", "gone")],
            findings=[str(f) for f in findings if f.kind not in ("stale", "gone")],
            log=log.as_text(log.recent(path, LOG_ROWS_SHOWN)),
            note=note,
            boundary=_BOUNDARY.read(path) or [],
            generated=generated,
        )
        return work_order.write_order(order) + _remarks(sorted(filter(draft.is_allowed, theirs)))

    def _run(self, space: Path, role: str, prompt: str, seconds: float) -> Run:
        settings, spent = self.settings, self.work.spend
        dollars = settings.cycle_dollars - (spent.dollars or 0)
        caps = Caps(dollars, settings.cycle_tokens - spent.tokens, seconds)
        draft.fill(space / "scratch", {})
        common = git.text(self.root, "rev-parse", "--path-format=absolute", "--git-common-dir")
        guarded = (self.root, main_root(self.root), Path(common), self.folder.path)
        folders = (space / "draft", space / "snapshot", space / "scratch")
        task = Task(*folders, tuple(dict.fromkeys(guarded)), role, prompt, caps)

        def on_spend(spend: Spend) -> None:
            self.work.spend = spent + spend
            self.on_spend(self.work.spend)

        run = run_agent(task, settings, on_spend)
        on_spend(run.spend)
        return run

    def _note(self, run: Run, proposal: Proposal) -> None:
        work = self.work
        work.stop, work.detail = run.stop, run.detail
        work.dropped = sorted({*work.dropped, *proposal.dropped})
        work.boundary = list(dict.fromkeys((*work.boundary, *run.refused, *proposal.boundary)))
        if work.boundary:
            _BOUNDARY.write(self.folder.path, work.boundary)

    def _land(self, checker: DraftChecker, proposal: Proposal, report: memory.Report) -> None:
        work, path = self.work, self.folder.path
        checked, failures = checker.sift(proposal.edits)
        work.findings = [str(finding) for finding in (*proposal.faults, *failures)]
        work.rejected = sorted({*checked.rejected, *(fault.page for fault in proposal.faults)})
        work.kept = checked.kept
        edits: Edits = dict(checked.edits)
        afterwards = {} if work.boundary else {_BOUNDARY.name: _BOUNDARY.dump([])}
        if work.is_clean:
            theirs = history.uncommitted(path)
            # Counted on the copy, so that the counts move only when the files land.
            write_if_changed(
                checker.copy / memory.COUNTS, read_regular(path / memory.COUNTS) or b"{}"
            )
            counted = memory.record_clean_cycle(checker.copy, report)
            # A promotion moves a file and edits the index, so it lands whole or not at all.
            if theirs.isdisjoint(counted):
                edits |= {name: read_regular(checker.copy / name) for name in counted}
            afterwards[memory.COUNTS] = read_regular(checker.copy / memory.COUNTS) or b"{}"
            afterwards |= waking.caught_up(self.folder, self.tip, checked.manifest.pins)
        names = [
            Path(name).stem
            for name, data in edits.items()
            if draft.is_allowed(name) and not is_generated(name, data, checked.manifest.generated)
        ]
        is_said = report.subject.lower() not in ("", "no change")
        is_whole = is_said and checked.edits and not (work.rejected or work.kept)
        subject = printable(report.subject if is_whole else f"update {listed(names, 3)}")
        if checked.edits:
            edits[manifest.FILE_NAME] = text = manifest.dump(checked.manifest)
            if self.folder.mapped():
                afterwards |= mapped_manifest(text)
        originals = {name: checked.originals.get(name) for name in edits}
        body = f"Written by {self.settings.agent} for {self.tip}."
        if left := work.rejected + work.kept:
            body += f"\nNot committed: {printable(listed(left, MAX_NAMES_LISTED))}."
        work.commit = land(path, Landing(subject, edits, originals, body, afterwards))
        work.subject = subject if work.commit else None


def _remarks(theirs: list[str]) -> str:
    lines = ["", "## Also", ""]
    if theirs:
        lines.append(
            "- A person has uncommitted work in these, so your changes to them would be"
            f" discarded: {listed(theirs, MAX_NAMES_LISTED)}."
        )
    lines.append(
        "- In the snapshot, the repository's own files for coding agents, and its ignore files,"
        f" have `{code_copy.INERT_SUFFIX}` added to their names. Symlinks are left out."
    )
    return "\n".join(map(printable, lines)) + "\n"
