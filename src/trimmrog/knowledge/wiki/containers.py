"""The services of compose files."""

from __future__ import annotations

import posixpath
from typing import NamedTuple

from trimmrog.knowledge.wiki.project_files import ProjectFiles, Value

COMPOSE_FILES = r"(?:docker-)?compose(?:[.-][\w.-]+)?\.ya?ml"


class Container(NamedTuple):
    name: str
    path: str
    line: int
    image: str
    dockerfile: str
    """From the repository's root, if it is built here."""
    command: str
    ports: tuple[str, ...]
    needs: tuple[str, ...]


def containers(files: ProjectFiles) -> list[Container]:
    paths = files.named(COMPOSE_FILES)
    return [
        _container(path, name, service)
        # The main file comes before those that add to it.
        for path in sorted(paths, key=lambda path: (path.count("/"), len(path)))
        if "workflows/" not in path
        for name, service in files.yaml(path).get("services").fields().items()
    ]


def _container(path: str, name: str, service: Value) -> Container:
    build, dockerfile = service.get("build"), ""
    if build.node:
        context = build.text or build.get("context").text
        steps = posixpath.dirname(path), context, build.get("dockerfile").text or "Dockerfile"
        dockerfile = posixpath.normpath(posixpath.join(*steps))
    ports = (
        port.text or ":".join(filter(None, (port.get("published").text, port.get("target").text)))
        for port in service.get("ports").each()
    )
    return Container(
        name,
        path,
        service.line,
        service.get("image").text,
        dockerfile,
        " ".join(word.text for word in service.get("command").each()),
        tuple(filter(None, ports)),
        tuple(service.get("depends_on").names()),
    )
