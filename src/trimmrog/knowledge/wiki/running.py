"""The page on how to run, test and deploy the project. Nothing on it was ever run."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Sequence

from trimmrog.knowledge.markdown import writing as md
from trimmrog.knowledge.wiki import ci, purposes, tasks, toolchain
from trimmrog.knowledge.wiki.about import plain
from trimmrog.knowledge.wiki.containers import containers
from trimmrog.knowledge.wiki.images import images, start_scripts
from trimmrog.knowledge.wiki.places import capped_table
from trimmrog.knowledge.wiki.project_files import ProjectFiles, is_aside
from trimmrog.knowledge.wiki.shell import joined, main_commands, shell_lines, shown, shown_all
from trimmrog.knowledge.wiki.tasks import Task
from trimmrog.text import listed

RUNNING = "run-test-deploy"
MAX_ROWS = 25
MAX_PLACES = 3
MAX_SCRIPT_COMMANDS = 12


def running_page(files: ProjectFiles, suite: str = "") -> str:
    """`suite` is the section on the tests themselves."""
    found = list(tasks.scripts(files))
    own = [task for task in found if not is_aside(task.path)]
    scripts, guides = purposes.of_scripts(own), purposes.of_guides(tasks.instructions(files), own)
    sections = [md.section("Toolchain", _toolchain(files))]
    for title in purposes.ORDER:
        tables = _guides(files, guides[title]), _scripts(files, scripts[title])
        standard = _standard(files, title, guides[title] + scripts[title])
        sections += [md.section(title, *tables, standard), suite if title == purposes.TEST else ""]
    aside = _scripts(files, [task for task in found if is_aside(task.path)])
    sections += [
        md.section("Commands of the docs' and tools' own folders", aside),
        md.section("Compose services", _services(files)),
        md.section("Images", *_images(files)),
        md.section("Processes", _scripts(files, tasks.processes(files), "Process")),
        md.section("Continuous integration", *ci.workflows(files)),
    ]
    lead = (
        "These commands come from the repository's files, and were not tried. Of a guide, examples"
        " of usage are left out, and so are all but the first of the packages to install."
    )
    has_matter = any(section not in ("", suite) for section in sections)
    return md.page("Run, test and deploy", lead, *sections) if has_matter else ""


def _toolchain(files: ProjectFiles) -> str:
    places = defaultdict(list)
    for need in toolchain.needs(files):
        places[need.name, shown_all(need.commands)].append(files.cite(need.path, need.line))
    rows = [(*need, listed(cited, MAX_PLACES)) for need, cited in sorted(places.items())]
    return capped_table(("Needs", "Which", "Where"), rows, MAX_ROWS, "")


def _folder(task: Task) -> str:
    return task.path.removesuffix(posixpath.basename(task.path))


def _standard(files: ProjectFiles, title: str, given: Sequence[Task]) -> str:
    found = []
    if title == purposes.RUN:
        typed = "\n".join(command for each in given for command in each.commands)
        found = [task for task in toolchain.standard_installs(files) if task.name not in typed]
    elif title in (purposes.TEST, purposes.BUILD):
        found = [
            task
            for task in toolchain.standard_commands(files, testing=title == purposes.TEST)
            if not any(task.path.startswith(_folder(each)) for each in given)
        ]
    rows = [(shown(task.name), shown(_folder(task)), md.code(task.path)) for task in found]
    header = ("The tool's standard command, not the repository's", "In", "Because of")
    return capped_table(header, rows, MAX_ROWS, "")


def _guides(files: ProjectFiles, found: Sequence[Task]) -> str:
    rows = [
        (md.escape(plain(task.name)), shown_all(task.commands), files.cite(task.path, task.line))
        for task in found
    ]
    return capped_table(("Under the heading", "A guide says", "Where"), rows, MAX_ROWS, "")


def _scripts(files: ProjectFiles, found: Iterable[Task], first: str = "Type") -> str:
    rows = [
        (shown(t.name), shown(_folder(t)), shown_all(t.commands), files.cite(t.path, t.line))
        for t in found
    ]
    return capped_table((first, "In", "Which is", "Where"), rows, MAX_ROWS, "")


def _images(files: ProjectFiles) -> list[str]:
    rows, scripts = [], []
    for image in images(files):
        started = list(dict.fromkeys(start_scripts(files, image)))
        scripts += started
        start = ", ".join(shown(f"{step.word} {step.text}") for step in image.start())
        ports = ", ".join(shown(step.text) for step in image.all("EXPOSE"))
        name = shown(image.name) or "The last stage"
        rows.append((name, shown(image.base), ports, start, files.cite(image.path, image.line)))
    bodies = []
    for path in dict.fromkeys(scripts):
        commands = [
            shown(command) + " (in a branch, loop or function)" * is_inner
            for command, is_inner in main_commands(shell_lines(files.text(path)))
        ]
        bodies.append((files.cite(path, 1), joined(commands, MAX_SCRIPT_COMMANDS, "command")))
    return [
        capped_table(("Stage", "Built on", "Exposes", "Starts", "Where"), rows, MAX_ROWS, ""),
        capped_table(("Start script", "Its main commands"), bodies, MAX_ROWS, ""),
    ]


def _services(files: ProjectFiles) -> str:
    found = [c for c in containers(files) if c.image or c.dockerfile or c.ports or c.command]
    rows = [
        (
            shown(each.name),
            f"Built from {shown(each.dockerfile)}" if each.dockerfile else shown(each.image),
            ", ".join(map(shown, each.ports)),
            ", ".join(map(shown, each.needs)),
            shown(each.command),
            files.cite(each.path, each.line),
        )
        for each in found
    ]
    header = ("Service", "Image", "Ports", "Needs", "Command", "Where")
    return capped_table(header, rows, MAX_ROWS, "")
