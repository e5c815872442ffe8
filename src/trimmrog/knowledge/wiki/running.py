"""The page on how to run, test and deploy the project. Nothing on it was ever run."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterable, Sequence

from trimmrog.knowledge.markdown import writing as md
from trimmrog.knowledge.wiki import tasks
from trimmrog.knowledge.wiki.about import plain
from trimmrog.knowledge.wiki.containers import containers
from trimmrog.knowledge.wiki.places import capped_table
from trimmrog.knowledge.wiki.project_files import ProjectFiles
from trimmrog.knowledge.wiki.tasks import Task
from trimmrog.system.redact import redact
from trimmrog.text import clipped, counted

RUNNING = "run-test-deploy"
MAX_ROWS = 25
MAX_COMMANDS = 4
MAX_COMMAND_CHARS = 200
MAX_WORKFLOWS = 15
MAX_STEPS = 8

# The first that fits a script's name or a guide's heading gives its section.
_PURPOSES = {
    "Test": r"\b(?:tests?|testing|pytest|phpunit|tox(?! run)|e2e|spec|coverage)\b",
    "Check and format": r"\b(?:lint\w*|format\w*|fmt|check|type-?check|typing|analy[sz]e|cs)\b",
    "Build and deploy": r"\b(?:build\w*|deploy\w*|release|publish|dist|production)\b",
    "Set up and run": r"\b(?:dev|develop\w*|(?:quick)?start\w*|serve|up|install\w*"
    r"|set(?:ting)? ?up|usage|running|docker|local\w*|migrate|seed)\b|^(?:make |just )?run\b",
}
_RUNS_TESTS = re.compile(r"^(?:\S+ ){1,2}test\b|^(?:\S+ run )?pytest\b")
_ORDER = ("Set up and run", "Test", "Check and format", "Build and deploy", "Other commands")
# What prepares a CI machine, or is the shell's own plumbing.
_CHORE = re.compile(
    r"(?:sudo|apt|echo|printf|set|export|if|then|else|fi|for|do|done|exit|mkdir)\b|\w+=\S*$|\W+$"
)


def running_page(files: ProjectFiles) -> str:
    scripts, guides = _by_purpose(tasks.scripts(files)), _by_purpose(tasks.instructions(files))
    sections = [
        *(
            md.section(title, _guides(files, guides[title]), _plain(files, "Type", scripts[title]))
            for title in _ORDER
        ),
        md.section("Compose services", _services(files)),
        md.section("Images", _plain(files, "Last stage", tasks.images(files))),
        md.section("Processes", _plain(files, "Process", tasks.processes(files))),
        md.section("Continuous integration", *_workflows(files)),
    ]
    lead = (
        "These commands are quoted from the repository, and were not tried."
        " Type a script's in the folder of the file that defines it."
    )
    return md.page("Run, test and deploy", lead, *sections) if any(sections) else ""


def _by_purpose(found: Iterable[Task]) -> dict[str, list[Task]]:
    groups: dict[str, list[Task]] = {title: [] for title in _ORDER}
    for task in sorted(found, key=lambda task: task.path.count("/")):
        name = task.name.lower().replace("_", " ")
        if task.path.lower().endswith(".md") and all(map(_RUNS_TESTS.search, task.commands)):
            name = "test"
        fitting = (title for title, words in _PURPOSES.items() if re.search(words, name))
        groups[next(fitting, _ORDER[-1])].append(task)
    return groups


def _shown(text: str) -> str:
    return (
        md.code(clipped(redact(" ".join(text.split())), MAX_COMMAND_CHARS)) if text.strip() else ""
    )


def _commands(commands: Sequence[str]) -> str:
    left = len(commands) - MAX_COMMANDS
    more = f" and {counted(left, 'more line')}" if left > 0 else ""
    return "; ".join(map(_shown, commands[:MAX_COMMANDS])) + more


def _guides(files: ProjectFiles, found: Sequence[Task]) -> str:
    rows = [
        (md.escape(plain(task.name)), _commands(task.commands), files.cite(task.path, task.line))
        for task in found
    ]
    return capped_table(("Under the heading", "A guide says", "Where"), rows, MAX_ROWS, "")


def _plain(files: ProjectFiles, first: str, found: Iterable[Task]) -> str:
    rows = [
        (_shown(task.name), _commands(task.commands), files.cite(task.path, task.line))
        for task in found
    ]
    return capped_table((first, "Which is", "Where"), rows, MAX_ROWS, "")


def _services(files: ProjectFiles) -> str:
    found = [c for c in containers(files) if c.image or c.dockerfile or c.ports or c.command]
    rows = [
        (
            _shown(each.name),
            f"Built from {_shown(each.dockerfile)}" if each.dockerfile else _shown(each.image),
            ", ".join(map(_shown, each.ports)),
            ", ".join(map(_shown, each.needs)),
            _shown(each.command),
            files.cite(each.path, each.line),
        )
        for each in found
    ]
    header = ("Service", "Image", "Ports", "Needs", "Command", "Where")
    return capped_table(header, rows, MAX_ROWS, "")


def _workflows(files: ProjectFiles) -> list[str]:
    blocks = []
    for events, steps in tasks.ci_jobs(files):
        worth: dict[tuple[str, ...], Task] = {}
        for step in steps:
            if commands := tuple(itertools.filterfalse(_CHORE.match, step.commands)):
                worth.setdefault(commands, step._replace(commands=commands))
        if worth:
            rows = [
                (md.escape(step.name), _commands(step.commands), files.cite(step.path, step.line))
                for step in worth.values()
            ]
            when = f", on {md.escape(events)}" if events else ""
            table = capped_table(("Job", "Runs", "Where"), rows, MAX_STEPS, "")
            blocks.append(f"{md.code(steps[0].path)}{when}:\n\n{table}")
    left = len(blocks) - MAX_WORKFLOWS
    lead = ["Lines that only prepare the machine or steer the shell are left out."] * bool(blocks)
    return lead + blocks[:MAX_WORKFLOWS] + [f"And {counted(left, 'more workflow')}."] * (left > 0)
