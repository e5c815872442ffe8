"""The agent's part of a cycle: its conversations, their repairs, and landing what passes."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from trimmrog.graph.index import graph_at
from trimmrog.knowledge.components.survey import survey
from trimmrog.knowledge.folder import Folder, history
from trimmrog.knowledge.folder.generated_files import GeneratedFiles
from trimmrog.knowledge.folder.paths import has_plain_way
from trimmrog.knowledge.markdown.outline import OUTLINE, Item
from trimmrog.knowledge.wiki.profiles import Profiles
from trimmrog.knowledge.wiki.written import INTRO
from trimmrog.librarian import code_copy, draft, memory, planning, waking, work_order
from trimmrog.librarian.agents.run import run_agent
from trimmrog.librarian.draft import Proposal
from trimmrog.librarian.draft_check import DraftChecker
from trimmrog.librarian.landing import Landing, land
from trimmrog.librarian.orders import Orders
from trimmrog.librarian.questions import Questions
from trimmrog.librarian.task import Caps, Run, Spend, Task
from trimmrog.librarian.work import BOUNDARY, Work, finished, land_work
from trimmrog.librarian.work_order import WorkOrder
from trimmrog.repo import git
from trimmrog.repo.discover import main_root
from trimmrog.repo.settings import Settings

MAX_REPAIRS = 2
PAGES_PER_RUN = 3
"""They share the cost of the instructions, and each pays for the others' material again."""
MAX_QUESTIONS = 20

_UNREAD = (
    "The agent read no source and wrote nothing, though the code's structure has changed."
    " If that goes on, choose a model that can use tools."
)


@dataclass
class AgentTurn:
    """One waking of the agent, for a caller that holds the folder's lock."""

    root: Path
    settings: Settings
    folder: Folder
    tip: str
    on_stage: Callable[[str], None]
    on_spend: Callable[[Spend], None]
    may_spend: Callable[[], bool]
    """Whether the breakers allow a further conversation."""
    work: Work = field(default_factory=Work)

    def take(self, news: waking.News, note: str, continues: bool) -> None:
        """Deal with the news and the note. If it `continues`, go on with the outline."""
        self._seconds, self._dearest = 0.0, Caps(0, 0, 0)
        with draft.workspace(self.folder.path) as self._space:
            self.on_stage("snapshot")
            memory.seed(self.folder.path)
            with self._questions() as questions:
                code_copy.export(questions.source, self._space / "snapshot")
                if continues or news.is_first:
                    self._propose(questions)
            before = self._progress()
            if note or news.wakes:
                self._converse(news, note, plans=news.is_first and before.needs_plan)
            else:
                self.work.stop = "done"
            # A first run that has planned pages is owed some of them.
            is_owed = news.is_first and self.work.has_planned
            while (continues or is_owed) and self.work.is_clean and self._can_afford():
                before, is_owed = self._progress(), False
                if not before.is_open:
                    break
                pages = () if before.needs_plan else _next_pages(before.waiting)
                self._converse(None, "", plans=before.needs_plan, pages=pages)
                after = self._progress()
                if after.needs_plan or (pages and after.written == before.written):
                    self.work.is_stuck = True
                    break

    @contextmanager
    def _questions(self) -> Iterator[Questions]:
        with graph_at(self.root, self.settings.exclude, self.tip) as (source, graph):
            yield Questions(self.root, source, graph)

    def _progress(self) -> planning.Progress:
        found = planning.progress_in(self.folder.path, self.folder.manifest().generated)
        return found or planning.progress(None, (), ())

    def _propose(self, questions: Questions) -> None:
        path = self.folder.path
        if not (path / OUTLINE).exists() and has_plain_way(path, OUTLINE):
            source, graph, parts = (
                questions.source,
                questions.graph,
                self.folder.manifest().components,
            )
            text = planning.proposal(Profiles(graph, source, survey(graph), parts))
            land(path, Landing("propose an outline", {OUTLINE: text}, {}))

    def _left(self) -> Caps:
        settings, spent = self.settings, self.work.spend
        dollars = settings.cycle_dollars - (spent.dollars or 0)
        seconds = settings.cycle_seconds - self._seconds
        return Caps(dollars, settings.cycle_tokens - spent.tokens, seconds)

    def _can_afford(self) -> bool:
        """A conversation that is cut off wastes what it cost, so none starts on too little."""
        left, most = vars(self._left()), vars(self._dearest)
        return all(left[cap] >= most[cap] for cap in left) and self.may_spend()

    def _converse(
        self, news: waking.News | None, note: str, plans: bool, pages: Sequence[Item] = ()
    ) -> None:
        space, work, start = self._space, self.work, self._left()
        base = draft.read_knowledge(self.folder.path)
        checker = DraftChecker(
            self.root, self.settings, self.folder, self.tip, space / "checked", base
        )
        draft.fill(space / "draft", base)
        draft.fill(space / "conversation", {})
        prompt = work_order.write_order(self._order(base, news, note, plans, pages))
        role = memory.role(space / "draft")
        self._has_read = news is None or not news.is_structural
        judged: Proposal | None = None
        report = memory.Report()
        for repairs in range(MAX_REPAIRS + 1):
            doing = f"writing {', '.join(item.page for item in pages)}" if pages else "agent"
            self.on_stage("repair" if repairs else doing)
            work.repairs += bool(repairs)
            run = self._run(role, prompt, checker)
            proposal = draft.collect(space / "draft", base)
            work.note(run, proposal, self.folder)
            if run.stop != "done":
                judged = finished(proposal, judged, base)
                break
            self.on_stage("check")
            report = memory.merge(report, memory.read_report(run.reply))
            judged, work.findings = proposal, checker.faults(proposal)
            is_unread = not (self._has_read or proposal.edits or proposal.faults)
            if is_unread and repairs:
                work.stop, work.detail = "unread", _UNREAD
            if not (work.findings or is_unread) or work.stop != "done":
                break
            work.sent_back = work.sent_back or work.findings
            # Made anew, so that nothing that was planted there is loaded by the next run.
            draft.fill(space / "draft", base | proposal.edits | proposal.unfit)
            prompt = work_order.write_repair(work.findings, self._left())
        if judged:
            self.on_stage("landing")
            land_work(work, checker, judged, report, plans, pages)
        end, most = vars(self._left()), vars(self._dearest)
        self._dearest = Caps(**{c: max(most[c], vars(start)[c] - end[c]) for c in most})

    def _order(
        self,
        base: dict[str, bytes],
        news: waking.News | None,
        note: str,
        plans: bool,
        pages: Sequence[Item],
    ) -> WorkOrder:
        path, known = self.folder.path, self.folder.manifest()
        files = GeneratedFiles(path, known)
        order = WorkOrder(
            self._space / "draft",
            self._space / "snapshot",
            self.tip,
            self._left(),
            note=note,
            boundary=BOUNDARY.read(path) or [],
            generated=[
                n for n in known.generated if draft.is_allowed(n) and not files.is_edited(n)
            ],
            theirs=sorted(filter(draft.is_allowed, history.uncommitted(path))),
        )
        with self._questions() as questions:
            orders = Orders(self.root, self.folder, questions, base)
            order = orders.update(order, news) if news else order
            order = orders.plan(order) if plans else order
            return orders.write(order, pages, self._progress().items) if pages else order

    def _run(self, role: str, prompt: str, checker: DraftChecker) -> Run:
        space, spent, began = self._space, self.work.spend, time.monotonic()
        draft.fill(space / "scratch", {})
        common = git.text(self.root, "rev-parse", "--path-format=absolute", "--git-common-dir")
        guarded = (self.root, main_root(self.root), Path(common), self.folder.path)
        folders = (space / "draft", space / "snapshot", space / "scratch")
        task = Task(*folders, tuple(dict.fromkeys(guarded)), role, prompt, self._left())

        def on_spend(spend: Spend) -> None:
            self.work.spend = spent + spend
            self.on_spend(self.work.spend)

        def ask(text: str) -> str:
            lines = [line.strip() for line in text.splitlines() if line.strip()] or [""]
            answers = [f"> {line}\n{self._answer(line, checker)}" for line in lines[:MAX_QUESTIONS]]
            answers += [f"Only {MAX_QUESTIONS} are answered at once."] * (
                len(lines) > MAX_QUESTIONS
            )
            left = replace(self._left(), seconds=task.caps.seconds - (time.monotonic() - began))
            return "\n\n".join((*answers, work_order.budget(left)))

        task = replace(task, ask=ask, conversation=space / "conversation")
        run = run_agent(task, self.settings, on_spend)
        on_spend(run.spend)
        self._seconds += time.monotonic() - began
        self._has_read |= run.has_read
        return run

    def _answer(self, question: str, checker: DraftChecker) -> str:
        verb, _, text = question.partition(" ")
        if verb.lower() == "check":
            faults = checker.faults(draft.collect(self._space / "draft", checker.base))
            return work_order.listed_findings(faults) or "No findings."
        self._has_read |= verb.lower() == "show"
        with self._questions() as questions:
            return questions.answer(verb.lower(), text.strip(" `\"'"))


def _next_pages(waiting: Sequence[Item]) -> Sequence[Item]:
    """Introductions are short, so they come along."""
    long = [at for at, item in enumerate(waiting) if not item.page.endswith(INTRO)]
    return waiting[: long[PAGES_PER_RUN]] if long[PAGES_PER_RUN:] else waiting
