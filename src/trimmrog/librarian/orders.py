"""Gathering what goes into each kind of work order."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from trimmrog.knowledge.changes import records
from trimmrog.knowledge.check.run import check_folder
from trimmrog.knowledge.folder import Folder, history
from trimmrog.knowledge.markdown.outline import OUTLINE, Item
from trimmrog.librarian import code_copy, log, memory, reasons, waking
from trimmrog.librarian.material import Material
from trimmrog.librarian.questions import Questions, cut
from trimmrog.librarian.work_order import WorkOrder
from trimmrog.text import clipped

LOG_ROWS_SHOWN = 20
MAX_MESSAGES = 20
MAX_COMMITS_PLANNED = 600
MAX_SUBJECT_CHARS = 90
MAX_FRONT_CHARS = 7000
MAX_PLANNING_ROWS = 80
MAX_FILE_NAMES = 8
LINES_PER_ROW = 200

_DULL = re.compile(r"(?i)(?:^|/)\.|licen[cs]e|[.-]lock\b|\.(?:png|jpe?g|svg|gif|ico|woff2?|map)$")


@dataclass(frozen=True)
class Orders:
    """Each method adds one kind of job to an order."""

    root: Path
    folder: Folder
    questions: Questions
    files: Mapping[str, bytes]
    """The knowledge, as the draft holds it."""

    def update(self, order: WorkOrder, news: waking.News) -> WorkOrder:
        path, source, graph = self.folder.path, self.questions.source, self.questions.graph
        findings = check_folder(order.draft, source, graph, self.folder.manifest(), order.commit)
        theirs = history.uncommitted(path)
        findings = [finding for finding in findings if finding.page not in theirs]
        diff, messages = code_copy.Diff("", []), []
        if news.since:
            diff = code_copy.diff(self.root, news.since, order.commit, graph)
            messages = reasons.messages(self.root, f"{news.since}..{order.commit}")[:MAX_MESSAGES]
        elif not news.is_first:
            diff.left_out.append("everything, since git no longer has the earlier commit")
        return replace(
            order,
            since=news.since or (news.changes.old if news.changes is not None else None),
            diff=diff.text,
            left_out=diff.left_out,
            messages=messages,
            skills={name: self._text(name) for name in memory.WRITING_SKILLS[:1] if findings},
            changes=records.as_text(news.changes) if news.changes else "",
            stale=[str(f) for f in findings if f.kind in ("stale", "gone")],
            findings=[str(f) for f in findings if f.kind not in ("stale", "gone")],
            log=log.as_text(rows) if (rows := log.recent(path, LOG_ROWS_SHOWN)) else "",
        )

    def plan(self, order: WorkOrder) -> WorkOrder:
        homes = {path for part in self.folder.manifest().components for path in part.all_files()}
        material = {
            OUTLINE: self._text(OUTLINE),
            "The front page": clipped(self._text("wiki/index.md"), MAX_FRONT_CHARS),
            "Entries": "\n".join(cut(self.questions.entries(""), MAX_PLANNING_ROWS)),
            "The most-used files, their lines, and what they define": "\n".join(
                self._central(homes)
            ),
            "Commits that explain themselves": "\n".join(self._explained(order.commit)),
            "Other files": " ".join(self._others(homes)),
        }
        return replace(order, plans=True, material=material)

    def write(self, order: WorkOrder, items: Sequence[Item], others: Sequence[Item]) -> WorkOrder:
        gathered = Material(self.root, self.questions)
        material = {f"Material for {item.file}": gathered.for_page(item) for item in items}
        material["Other pages of the outline"] = "\n".join(
            f"{item.page}{'' if item.file in self.files else ' (not written: no link yet)'}:"
            f" {item.title}"
            for item in others
            if item not in items
        )
        skills = {name: self._text(name) for name in memory.WRITING_SKILLS}
        return replace(order, pages=tuple(items), material=material, skills=skills)

    def _central(self, homes: set[str]) -> list[str]:
        graph = self.questions.graph
        ties = graph.dependents(), graph.dependencies()
        rows = []
        for path in sorted(homes, key=lambda p: (-sum(len(each.get(p, ())) for each in ties), p)):
            symbols = graph.outline(path).symbols
            names = [*dict.fromkeys(s.name for s in symbols if s.is_code and "." not in s.name)]
            room = MAX_FILE_NAMES * (1 + graph.outline(path).lines // LINES_PER_ROW)
            rows.append(f"{path} {graph.outline(path).lines}: {' '.join(cut(names, room))}")
        return cut(rows, MAX_PLANNING_ROWS)

    def _explained(self, tip: str) -> list[str]:
        found = reasons.messages(self.root, tip, count=MAX_COMMITS_PLANNED)[: 2 * MAX_MESSAGES]
        return [clipped(message, MAX_SUBJECT_CHARS) for message in found]

    def _others(self, homes: set[str]) -> list[str]:
        """Documents, scripts, configuration and tests, the outermost first."""
        rest = [p for p in self.questions.source.paths() if p not in homes and not _DULL.search(p)]
        return cut(sorted(rest, key=lambda path: (path.count("/"), path)), MAX_PLANNING_ROWS)

    def _text(self, name: str) -> str:
        return self.files.get(name, b"").decode("utf-8-sig", "replace")
