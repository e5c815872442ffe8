"""The commands that a project gives: in its manifests, Makefiles, Dockerfiles, CI and guides."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from trimmrog.knowledge.wiki.project_files import ProjectFiles, Value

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
_LOCKS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}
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
_CONTINUED = r"(?:.*\\[ \t]*\n)*.*"
_GUIDES = (
    r"(?:readme|contributing|develop\w*|deploy\w*|install\w*|testing|hacking)\.(?:md|markdown)"
)
_HEADING_OR_FENCE = r"^#{1,6} +(.+)|^[ \t]*(```|~~~)[ \t]*(\w*).*\n((?s:.*?))^[ \t]*\2"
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


def scripts(files: ProjectFiles) -> Iterator[Task]:
    """What can be run by name, in the folder of the file that defines it."""
    for pattern, table, call in _SCRIPT_TABLES:
        for path in files.named(pattern):
            for name, body in files.table(path, table).items():
                if commands := _commands(body):
                    typed = call.format(name=name, runner=_node_runner(files, path))
                    yield Task(typed, commands, path, files.line(path, table, name))
    for pattern, rule, program in _RECIPES:
        for path in files.named(pattern):
            for line, found in files.matches(path, rule):
                needs = found[2].partition("#")[0].split()
                body = tuple(row.lstrip("@-") for row in shell_lines(found[3]))
                first = (f"{program} {' '.join(needs)}",) if needs and not body else ()
                yield Task(f"{program} {found[1]}", first + body, path, line)
    for pattern, mark, program in _RUNNERS:
        for path in files.named(pattern):
            yield from (Task(program, (), path, line) for line, _ in files.matches(path, mark))


def _commands(body: Any) -> tuple[str, ...]:
    if isinstance(body, dict):
        body = next((body[key] for key in ("cmd", "shell", "commands") if key in body), None)
    steps = body if isinstance(body, list) else [body]
    words = (step if isinstance(step, list) else [step] for step in steps)
    return shell_lines("\n".join(" ".join(w for w in each if isinstance(w, str)) for each in words))


def _node_runner(files: ProjectFiles, path: str) -> str:
    folder = path
    while folder:
        folder = posixpath.dirname(folder)
        stated = files.table(posixpath.join(folder, "package.json"), "").get("packageManager")
        if isinstance(stated, str) and stated.partition("@")[0] in ("npm", *_LOCKS.values()):
            return stated.partition("@")[0]
        for lock, runner in _LOCKS.items():
            if files.has(posixpath.join(folder, lock)):
                return runner
    return "npm"


def shell_lines(text: str) -> tuple[str, ...]:
    rows = (" ".join(row.split()) for row in re.sub(r"\\[ \t]*\n", " ", text).split("\n"))
    return tuple(row for row in rows if row and not row.startswith("#"))


def processes(files: ProjectFiles) -> Iterator[Task]:
    for path in files.named(r"Procfile(?:\.\w+)?"):
        for line, found in files.matches(path, r"^([\w-]+):[ \t]*(\S.*)"):
            yield Task(found[1], shell_lines(found[2]), path, line)


def images(files: ProjectFiles) -> Iterator[Task]:
    """What each Dockerfile's last stage is built on, exposes and starts."""
    for path in files.named(r"(?:[\w.-]+\.)?(?:Docker|Container)file(?:\.(?!dockerignore)[\w-]+)?"):
        stage: list[Task] = []
        steps = rf"(?i)^[ \t]*(\w+)[ \t]+({_CONTINUED})"
        for line, found in files.matches(path, steps):
            word = found[1].upper()
            is_from = word == "FROM" and " import " not in found[2]
            stage = [] if is_from else stage
            if is_from or word in ("EXPOSE", "ENTRYPOINT", "CMD"):
                stage.append(Task(word, shell_lines(found[2]), path, line))
        yield from stage


def ci_jobs(files: ProjectFiles) -> Iterator[tuple[str, list[Task]]]:
    """For each file, the events that start it, and the steps that run a command, by job."""
    for path in files.named(
        r"\.(?:github|gitea|forgejo)/workflows/[^/]+\.ya?ml|\.circleci/config\.yml"
    ):
        document = files.yaml(path)
        steps = [
            _step(name, run.get("command") if run.fields() else run, path)
            for name, job in document.get("jobs").fields().items()
            for run in (step.get("run") for step in job.get("steps").each())
        ]
        yield ", ".join(document.get("on").names()), [step for step in steps if step.commands]
    for path in files.named(r"\.gitlab-ci\.yml"):
        jobs = files.yaml(path).fields().items()
        steps = [_step(name, row, path) for name, job in jobs for row in job.get("script").each()]
        yield "", [step for step in steps if step.commands]


def _step(job: str, run: Value, path: str) -> Task:
    return Task(job, shell_lines(run.text), path, run.line)


def instructions(files: ProjectFiles) -> Iterator[Task]:
    """The blocks of shell commands in the project's guides, each by the heading above it."""
    for path in files.named(_GUIDES):
        heading = ""
        for line, found in files.matches(path, _HEADING_OR_FENCE) if path.count("/") < 2 else ():
            heading = found[1] or heading
            if found[2] and (
                found[3].lower() in _SHELLS or (not found[3] and _TOOL.match(found[4]))
            ):
                rows = shell_lines(found[4])
                # Where there are prompts, the other lines are output.
                typed = tuple(row[2:] for row in rows if row.startswith("$ ")) or rows
                if typed:
                    yield Task(heading, typed, path, line + 1)
