"""The module that `django.conf.settings` stands for."""

from __future__ import annotations

import re

from trimmrog.graph.facts.language import Project, nearest

NAME = "django.conf.settings"
_LAUNCHERS = ("manage.py", "wsgi.py", "asgi.py")
_CHOICE = re.compile(
    r"""^[^#\n]*DJANGO_SETTINGS_MODULE["']\s*(?:,|\]\s*=)\s*["']([\w.]+)["']""", re.MULTILINE
)


def chosen(project: Project, importer: str) -> tuple[str, str] | None:
    """The nearest file that names the settings module, and that name."""
    choices = project.remember("django settings", lambda: _choices(project))
    return next(((path, choices[path]) for path in nearest(importer, choices)), None)


def _choices(project: Project) -> dict[str, str]:
    """`manage.py` goes first: a server's launcher often names settings that only extend its."""
    for name in _LAUNCHERS:
        found = {path: _CHOICE.search(project.text(path) or "") for path in project.named(name)}
        if any(found.values()):
            return {path: choice[1] for path, choice in found.items() if choice}
    return {}
