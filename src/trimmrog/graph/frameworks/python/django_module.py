"""The module that `django.conf.settings` stands for."""

from __future__ import annotations

import re

from trimmrog.graph.facts.language import Module, Project, nearest
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.resolve.evaluator import Evaluator
from trimmrog.graph.resolve.values import Scope

_LAUNCHERS = ("manage.py", "wsgi.py", "asgi.py")
_CHOICE = re.compile(
    r"""^[^#\n]*DJANGO_SETTINGS_MODULE["']\s*(?:,|\]\s*=)\s*["']([\w.]+)["']""", re.MULTILINE
)


rules = Rules()


@rules.stands_for("django.conf.settings")
def _settings(r: Evaluator, viewer: Scope) -> Module | None:
    """It is named by the nearest file that names one."""
    project = r.workspace
    choices = project.remember("django settings", lambda: _choices(project))
    for path in nearest(viewer.file.path, choices)[:1]:
        module = viewer.file.language.find_module(project, path, choices[path])
        return module if type(module) is Module else None
    return None


def _choices(project: Project) -> dict[str, str]:
    """`manage.py` goes first: a server's launcher often names settings that only extend its."""
    for name in _LAUNCHERS:
        found = {path: _CHOICE.search(project.text(path) or "") for path in project.named(name)}
        if any(found.values()):
            return {path: choice[1] for path, choice in found.items() if choice}
    return {}
