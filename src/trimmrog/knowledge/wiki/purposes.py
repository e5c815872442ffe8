"""What a command is for, by its name or heading and by what it runs."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Sequence

from trimmrog.knowledge.wiki.tasks import Task

RUN, TEST, CHECK, BUILD = "Set up and run", "Test", "Check and format", "Build and deploy"
OTHER = "Other commands"
ORDER = (RUN, TEST, CHECK, BUILD, OTHER)
MAX_EXPANDED = 200

# In both tables the first that fits counts.
_NAMES = {
    TEST: r"\b(?:(?:unit)?tests?|testing|pytest|phpunit|tox(?! run)|e2e|spec|coverage)\b",
    CHECK: r"\b(?:lint\w*|format(?:ting)?|fmt|check|type-?check|typing|analy[sz]e|cs)\b",
    BUILD: r"\b(?:build\w*|deploy\w*|release|publish|dist|production)\b",
    RUN: r"\b(?:dev|develop\w*|(?:quick)?start\w*|serve|up|install\w*|init|bootstrap"
    r"|set(?:ting)? ?up|running|docker|local\w*|migrate|seed)\b|^(?:make |just |task )?run\b",
}
_PROGRAM = r"(?:^|&& |; )(?:\w+=\S* )*(?:\S+ (?:run|exec|-m) |npx )?(?:\S*/)?"
_COMMANDS = {
    TEST: rf"{_PROGRAM}(?:pytest|jest|vitest|mocha|phpunit|rspec|(?:go|cargo|dotnet|mvnw?|gradlew?"
    r"|npm|yarn|pnpm|bun|deno|make|just|task|poe|rails|rake"
    r"|\S+ (?:artisan|manage\S+)) test)(?:\s|$)",
    CHECK: rf"{_PROGRAM}(?:ruff|mypy|flake8|black|eslint|prettier|golangci-lint|rubocop|phpstan"
    r"|cargo (?:clippy|fmt))(?:\s|$)",
    RUN: rf"{_PROGRAM}(?:uvicorn|gunicorn|nodemon|sidekiq|celery .*worker|docker[ -]compose .*up"
    r"|\S+ run(?:server|_huey)|(?:npm|yarn|pnpm|bun)(?: run)? (?:dev|start))(?:\s|$)",
    BUILD: rf"{_PROGRAM}(?:go|cargo|docker|dotnet) build(?:\s|$)",
}
_USAGE = re.compile(r"(?i)\b(?:usage|examples?|how to use)\b")
_DEVELOPS = re.compile(r"(?:make|just|(?:npm|yarn|pnpm|uv|poetry) run|docker[ -]compose)\b")
_GETS_A_PACKAGE = re.compile(
    r"(?:(?:sudo|doas) )?(?:(?:apt|apt-get|dnf|yum|zypper|brew|port|choco|scoop|winget|snap|conda"
    r"|pkg|pipx|flox|cargo) install(?!.*--path)|pacman -S|apk add|emerge|nix-env|xbps-install"
    r"|pkg_add|cave resolve|dpkg -i)"
)


def of_scripts(scripts: Sequence[Task]) -> dict[str, list[Task]]:
    groups: dict[str, list[Task]] = {title: [] for title in ORDER}
    bodies = _bodies(scripts)
    for task in sorted(scripts, key=lambda task: task.path.count("/")):
        groups[_purpose(task, bodies) or OTHER].append(task)
    return groups


def of_guides(blocks: Iterable[Task], scripts: Sequence[Task]) -> dict[str, list[Task]]:
    """Without repeats, examples of usage, and the second and later ways to get a package."""
    groups: dict[str, list[Task]] = {title: [] for title in ORDER}
    bodies, seen = _bodies(scripts), set[tuple[str, ...]]()
    for task in blocks:
        headings = (task.name, *task.above)
        develops = any(map(_DEVELOPS.match, task.commands))
        if any(map(_USAGE.search, headings)) and not develops:
            purpose = _by_commands(task.commands)
        elif all(re.search(_COMMANDS[TEST], command) for command in task.commands):
            purpose = TEST
        else:
            purpose = _purpose(task, bodies) or next(filter(None, map(_by_name, task.above)), "")
        gets = _GETS_A_PACKAGE.match(task.commands[-1])
        key = (task.path,) if gets else (posixpath.dirname(task.path), *task.commands)
        if (purpose or develops) and key not in seen:
            seen.add(key)
            groups[purpose or OTHER].append(task)
    return groups


def _bodies(scripts: Sequence[Task]) -> dict[tuple[str, str], tuple[str, ...]]:
    return {(posixpath.dirname(task.path), task.name): task.commands for task in scripts}


def _purpose(task: Task, bodies: dict[tuple[str, str], tuple[str, ...]]) -> str:
    commands = list(task.commands)
    for command in commands:
        for part in command.split(" && ") if len(commands) < MAX_EXPANDED else ():
            inner = bodies.get((posixpath.dirname(task.path), part), ())
            commands += [each for each in inner if each not in commands]
    named, does = _by_name(task.name), _by_commands(commands)
    # Many a script builds first, and is for something else.
    if does == BUILD and _by_commands(task.commands[-1:]) != BUILD:
        return named
    return does if not named or (named, does) == (CHECK, TEST) else named


def _by_name(name: str) -> str:
    words = name.lower().replace("_", " ")
    return next((title for title, fits in _NAMES.items() if re.search(fits, words)), "")


def _by_commands(commands: Sequence[str]) -> str:
    return next(
        (t for t, fits in _COMMANDS.items() if any(re.search(fits, c) for c in commands)), ""
    )
