"""The commands that a project gives: in its manifests, Makefiles and guides."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from trimmrog.knowledge.wiki.project_files import ProjectFiles, is_aside
from trimmrog.knowledge.wiki.shell import shell_lines

_SCRIPT_TABLES = (
    (r"package\.json", "scripts", "{runner} run {name}"),
    (r"composer\.json", "scripts", "composer run-script {name}"),
    (r"deno\.json", "tasks", "deno task {name}"),
    (r"pyproject\.toml", "tool.poe.tasks", "poe {name}"),
    (r"pyproject\.toml", "tool.pdm.scripts", "pdm run {name}"),
    (r"pyproject\.toml", "tool.taskipy.tasks", "task {name}"),
    (r"pyproject\.toml", "tool.hatch.envs.default.scripts", "hatch run {name}"),
    (r"pyproject\.toml", "tool.tox.env", "tox run -e {name}"),
)
SCRIPT_LOCKS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun"}
SCRIPT_LOCKS |= {"bun.lockb": "bun", "package-lock.json": "npm"}
ENVIRONMENT_LOCKS = {"uv.lock": "uv", "poetry.lock": "poetry", "pdm.lock": "pdm"}
ENVIRONMENT_LOCKS |= {"Pipfile.lock": "pipenv"}
_IN_ENVIRONMENT = ("poe", "task", "pytest")
_BODIES = ("cmd", "shell", "commands", "sequence", "composite", "ref", "script", "command")
_RECIPES = (
    (
        r"(?:GNU)?makefile",
        r"^(\w[\w./-]*)[ \t]*::?(?![:=])([^=\n]*(?:#.*)?)$((?:\n+\t.*)*)",
        "make",
    ),
    (r"\.?justfile", r"^@?([a-zA-Z][\w-]*)(?: [^:\n]*)?:(?!=)(.*)((?:\n+[ \t]+.*)*)", "just"),
)
# Test runners that are set up by a file or a table, and then need no arguments.
_RUNNERS = (
    (r"pyproject\.toml", r"^\[tool\.pytest\b", "pytest"),
    (r"pytest\.ini|setup\.cfg|tox\.ini", r"^\[(?:tool:)?pytest\]", "pytest"),
    (r"pyproject\.toml|tox\.ini", r"^\[(?:tool\.)?tox\]", "tox"),
    (r"phpunit\.xml(?:\.dist)?", r"<phpunit\b", "phpunit"),
)
_TOX_ENVIRONMENT = r"^\[testenv(?::([^\]\n]+))?\]((?:.*\n(?!\[))*.*)"
_GUIDES = (
    r"(?:readme|contributing|develop\w*|deploy\w*|install\w*|testing|hacking|building)"
    r"\.(?:md|markdown|rst)"
)
_MARKDOWN = (
    r"^(?P<level>#{1,6}) +(?P<title>.+)|^(?P<over>\w.*)\n(?P<rule>[=-])[=-]{2,}[ \t]*$"
    r"|^[ \t]*(?P<fence>```|~~~)[ \t]*(?P<kind>\w*).*\n(?P<body>(?s:.*?))^[ \t]*(?P=fence)"
    r"|^[ \t]*\d+[.)] +(?P<step>[^`\n]*`[^`\n].*)"
)
_RST = (
    r"^(?P<over>\w.*)\n(?P<rule>[=~^*-])[=~^*-]{2,}[ \t]*$"
    r"|::[ \t]*(?P<kind>\w*)[ \t]*\n(?=[ \t]*\n)(?P<body>(?:[ \t]*\n)+(?P<in>[ \t]+)\S.*\n?"
    r"(?:(?P=in).*\n?|[ \t]*\n)*)"
)
_SHELLS = frozenset({"sh", "bash", "shell", "console", "zsh"})
_TOOL = re.compile(
    r"\s*(?:\$ |\./|(?:git|cd|npm|npx|pnpm|yarn|bun|pip3?|python3?|uv|poetry|make|go|cargo|docker"
    r"|docker-compose|composer|php|bundle|rails|mvn|gradle|dotnet|pytest)\s)"
)


class Task(NamedTuple):
    name: str
    """What one types, or else what the file calls it."""
    commands: tuple[str, ...]
    path: str
    line: int
    above: tuple[str, ...] = ()
    """The headings over a guide's own, the nearest first."""


def scripts(files: ProjectFiles) -> Iterator[Task]:
    """What can be run by name, in the folder of the file that defines it."""
    for pattern, table, call in _SCRIPT_TABLES:
        for path in files.named(pattern):
            lead = _environment(files, path, call.split()[0])
            typed = lead + call.replace("{runner}", node_runner(files, path))
            names = {name: typed.format(name=name) for name in files.table(path, table)}
            for name, body in files.table(path, table).items():
                # In a list of poe's, a bare name is another task.
                refers = names if call.startswith("poe") and not isinstance(body, str) else {}
                if commands := _commands(body, refers):
                    yield Task(names[name], commands, path, files.line(path, table, name))
    for pattern, rule, program in _RECIPES:
        for path in files.named(pattern):
            recipes = list(files.matches(path, rule))
            targets = {found[1] for _, found in recipes}
            for line, found in recipes:
                body = tuple(row.lstrip("@-") for row in shell_lines(found[3]))
                needs = [n for n in found[2].partition("#")[0].split() if n in targets or not body]
                first = tuple(f"{program} {need}" for need in needs)
                yield Task(f"{program} {found[1]}", first + body, path, line)
    yield from _taskfiles(files)
    yield from _tox_environments(files)
    for pattern, mark, program in _RUNNERS:
        for path in files.named(pattern):
            for line, _ in files.matches(path, mark):
                sections = files.matches(path, _TOX_ENVIRONMENT) if program == "tox" else ()
                body = next((_tox_commands(s[2]) for _, s in sections if not s[1]), ())
                yield Task(_environment(files, path, program) + program, body, path, line)


def _taskfiles(files: ProjectFiles) -> Iterator[Task]:
    for path in files.named(r"Taskfile(?:\.dist)?\.ya?ml"):
        for name, task in files.yaml(path).get("tasks").fields().items():
            if task.get("internal").text == "true":
                continue
            needs = [each.text or each.get("task").text for each in task.get("deps").each()]
            commands = [f"task {need}" for need in needs if need]
            for step in task.get("cmds").each() or task.each():
                commands += shell_lines(step.text or step.get("cmd").text)
                commands += [f"task {other}"] if (other := step.get("task").text) else []
            yield Task(f"task {name}", tuple(commands), path, task.line)


def _tox_environments(files: ProjectFiles) -> Iterator[Task]:
    """Those with commands of their own. What all share is shown as plain `tox`."""
    for path in files.named(r"tox\.ini"):
        for line, found in files.matches(path, _TOX_ENVIRONMENT):
            if found[1] and (commands := _tox_commands(found[2])):
                yield Task(f"tox run -e {found[1].strip()}", commands, path, line)


def _tox_commands(section: str) -> tuple[str, ...]:
    found = re.search(r"(?m)^commands[ \t]*[=:](.*(?:\n+[ \t#].*)*)", section)
    return shell_lines(found[1]) if found else ()


def _commands(body: Any, refers: dict[str, str]) -> tuple[str, ...]:
    if isinstance(body, dict):
        key = next((key for key in _BODIES if key in body), "")
        return _commands(body.get(key), refers if key in ("sequence", "ref") else {})
    if isinstance(body, str):
        return (refers[body],) if body in refers else shell_lines(body)
    steps = (
        " ".join(word for word in step if isinstance(word, str)) if isinstance(step, list) else step
        for step in (body if isinstance(body, list) else ())
    )
    return tuple(command for step in steps for command in _commands(step, refers))


def _environment(files: ProjectFiles, path: str, program: str) -> str:
    """What goes before a program of the project's environment, by the guides or the lock file."""
    if program not in _IN_ENVIRONMENT:
        return ""
    folder, managers = posixpath.dirname(path), "|".join(ENVIRONMENT_LOCKS.values())
    for guide in (each for each in files.named(_GUIDES) if posixpath.dirname(each) == folder):
        if found := re.search(
            rf"\b((?:{managers}) run ){program}\b", files.text(files.followed(guide))
        ):
            return found[1]
    locked = (m for lock, m in ENVIRONMENT_LOCKS.items() if files.has(posixpath.join(folder, lock)))
    return next((f"{manager} run " for manager in locked), "")


def node_runner(files: ProjectFiles, path: str) -> str:
    folder = path
    while folder:
        folder = posixpath.dirname(folder)
        stated = files.table(posixpath.join(folder, "package.json"), "").get("packageManager")
        if isinstance(stated, str) and stated.partition("@")[0] in SCRIPT_LOCKS.values():
            return stated.partition("@")[0]
        for lock, runner in SCRIPT_LOCKS.items():
            if files.has(posixpath.join(folder, lock)):
                return runner
    return "npm"


def processes(files: ProjectFiles) -> Iterator[Task]:
    for path in files.named(r"Procfile(?:\.\w+)?"):
        for line, found in files.matches(path, r"^([\w-]+):[ \t]*(\S.*)"):
            yield Task(found[1], shell_lines(found[2]), path, line)


def instructions(files: ProjectFiles) -> Iterator[Task]:
    """The blocks of shell commands in the project's guides, each by the heading above it."""
    for path in files.named(_GUIDES):
        # The README of `docs/` is about the docs, while its other guides are about the product.
        if path.count("/") < 2 and not (is_aside(path) and "/readme." in path.lower()):
            yield from _blocks(files, files.followed(path))


def _blocks(files: ProjectFiles, path: str) -> Iterator[Task]:
    headings: dict[int, str] = {}
    rules: dict[str, int] = {}
    for line, found in files.matches(path, _RST if path.endswith(".rst") else _MARKDOWN):
        part = found.groupdict("")
        if title := part.get("title") or part["over"]:
            level = len(part.get("level", "")) or rules.setdefault(part["rule"], len(rules) + 1)
            headings = {n: text for n, text in headings.items() if n < level} | {level: title}
        elif step := part.get("step"):
            # A numbered step that is a label and its command, and not a sentence about one.
            ending = re.search(r":\s*`([^`]+)`\.?\s*$", step)
            if ending and _TOOL.match(ending[1]):
                yield _under(headings, shell_lines(ending[1]), path, line)
        elif part["kind"].lower() in _SHELLS or (not part["kind"] and _TOOL.match(part["body"])):
            # Where there are prompts, the other lines are output.
            prompted = re.findall(r"(?m)^[ \t]*[\w@:~/.-]*\$ ((?:.*\\[ \t]*\n)*.*)", part["body"])
            if typed := shell_lines("\n".join(prompted) or part["body"]):
                first = line + 1 + re.split(r"\S", part["body"])[0].count("\n")
                yield _under(headings, typed, path, first)


def _under(headings: dict[int, str], typed: tuple[str, ...], path: str, line: int) -> Task:
    own, *above = [*reversed(headings.values())] or [""]
    return Task(own, typed, path, line, tuple(above[:-1] if 1 in headings else above))
