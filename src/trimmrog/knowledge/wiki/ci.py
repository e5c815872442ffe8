"""The jobs of continuous integration: what starts them, and what they do."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator

from trimmrog.knowledge.markdown import writing as md
from trimmrog.knowledge.wiki.places import capped_table
from trimmrog.knowledge.wiki.project_files import ProjectFiles, Value
from trimmrog.knowledge.wiki.shell import joined, main_commands, shell_lines, shown, shown_all
from trimmrog.system.redact import redact
from trimmrog.text import counted, listed

MAX_WORKFLOWS = 25
MAX_JOBS = 40
MAX_STEPS = 20
MAX_VALUES = 16
MAX_STEP_LINES = 4

_WORKFLOWS = r"\.(?:github|gitea|forgejo)/workflows/[^/]+\.ya?ml|\.circleci/config\.yml"
_FILTERS = ("branches", "branches-ignore", "tags", "tags-ignore", "types", "workflows", "paths")
_PREPARES = re.compile(r"(?i)checkout|cache|setup|toolchain|login|download-artifact")
# The inputs that say whether and what an action publishes. Others can hold secrets.
_INPUTS = (
    "push",
    "file",
    "target",
    "dry-run",
    "dry_run",
    "draft",
    "repository-url",
    "only-new-issues",
    "exit-code",
    "fail_on_error",
    "fail_ci_if_error",
)
_NEVER_FAILS = re.compile(r"--[\w-]*exit-(?:code[= ]\d+|zero)\b|--no-fail\b")
_NO_JOB = ("default", "variables", "workflow", "include", "cache", "image")


def workflows(files: ProjectFiles) -> list[str]:
    """A block for each file."""
    blocks = []
    for path in (*files.named(_WORKFLOWS), *files.named(r"\.gitlab-ci\.yml")):
        document = files.yaml(path)
        jobs = document if path.endswith(".gitlab-ci.yml") else document.get("jobs")
        rows = [
            (md.escape(name), _when(job), _matrix(job), _steps(job), files.cite(path, job.line))
            for name, job in jobs.fields().items()
            if job.fields() and name[:1] != "." and (jobs is not document or name not in _NO_JOB)
        ]
        if rows and path.count("/") <= (0 if jobs is document else 2):
            events = ", ".join(_events(document.get("on")))
            table = capped_table(("Job", "When", "Matrix", "Steps", "Where"), rows, MAX_JOBS, "")
            blocks.append(f"{md.code(path)}{events and f', on {events}'}:\n\n{table}")
    left = len(blocks) - MAX_WORKFLOWS
    lead = ["Steps and lines that only prepare the machine are left out."] * bool(blocks)
    return lead + blocks[:MAX_WORKFLOWS] + [f"And {counted(left, 'more workflow')}."] * (left > 0)


def _values(names: list[str]) -> str:
    return listed([shown(name) for name in dict.fromkeys(names) if name.strip()], MAX_VALUES)


def _events(on: Value) -> Iterator[str]:
    for name in on.names():
        event = on.get(name)
        given = {key: event.get(key).names() for key in _FILTERS}
        given["cron"] = [each.get("cron").text for each in event.each()]
        limits = "; ".join(f"{key} {_values(names)}" for key, names in given.items() if any(names))
        yield md.escape(name) + (f" ({limits})" if limits else "")


def _when(job: Value) -> str:
    rules = [
        " ".join(filter(None, (rule.get("if").text, when and f"(when: {when})")))
        for rule in job.get("rules").each()
        for when in [rule.get("when").text]
    ]
    needs = [each.text or each.get("job").text for each in job.get("needs").each()]
    given = {"after": needs, "if": [job.get("if").text], "rules": rules}
    given |= {key: job.get(key).names() for key in ("only", "except", "when", "extends")}
    given |= {key: [job.get(key).text] for key in ("continue-on-error", "allow_failure")}
    return "; ".join(f"{key} {_values(names)}" for key, names in given.items() if any(names))


def _matrix(job: Value) -> str:
    matrix = job.get("strategy").get("matrix")
    axes: dict[str, list[str]] = defaultdict(list)
    for group in (matrix, *job.get("parallel").get("matrix").each()):
        for axis, values in group.fields().items():
            for value in values.each() if axis != "exclude" else ():
                for key, inner in (value.fields() or {axis: value}).items():
                    axes[key].append(inner.text)
    cells = [
        f"{md.escape(axis)}: {_values(values)}" for axis, values in axes.items() if any(values)
    ]
    cells += ["some combinations are excluded"] * bool(matrix.get("exclude").node)
    return "; ".join(cells) or shown(matrix.text)


def _steps(job: Value) -> str:
    steps = [_step(step) for step in (job, *job.get("steps").each())]
    steps += [_run(row.text) for row in job.get("script").each()]
    return joined([*filter(None, steps)], MAX_STEPS, "step")


def _step(step: Value) -> str:
    run, action = step.get("run"), step.get("uses").text.partition("@")[0]
    does = _run(run.text or run.get("command").text)
    if action and not _PREPARES.search(action):
        given = {key: step.get("with").get(key).text for key in _INPUTS}
        given["args"] = " ".join(_NEVER_FAILS.findall(step.get("with").get("args").text))
        inputs = ", ".join(shown(f"{key}: {text}") for key, text in given.items() if text)
        does = f"uses {shown(action)}" + (f" with {inputs}" if inputs else "")
    if not does:
        return ""
    if step.get("continue-on-error").text == "true":
        does += " (may fail)"
    # The joiner inside an emoji would show as a broken character.
    name = md.escape(redact(step.get("name").text or run.get("name").text).replace("\u200d", ""))
    folder, condition = shown(step.get("working-directory").text), shown(step.get("if").text)
    return f"{name and f'{name}: '}{does}{folder and f' in {folder}'}" + (
        f" (if {condition})" if condition else ""
    )


def _run(text: str) -> str:
    """Lines out of a branch or a long script would mislead, so those are only named."""
    found = list(main_commands(shell_lines(text)))
    if len(found) > MAX_STEP_LINES or any(is_inner for _, is_inner in found):
        return "a script"
    return shown_all([command for command, _ in found])
