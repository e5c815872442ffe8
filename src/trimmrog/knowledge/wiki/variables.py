"""The environment variables that files around the code name. Values are never taken."""

from __future__ import annotations

import re
from collections.abc import Iterator

from trimmrog.knowledge.wiki.containers import COMPOSE_FILES
from trimmrog.knowledge.wiki.images import images, start_scripts
from trimmrog.knowledge.wiki.project_files import ProjectFiles

WAYS = READ, SET, LISTED = "Read at", "Set in an image", "In a template"

_ENTRY_SCRIPTS = r"(?:docker-)?entry-?point(?:\.sh)?"
_NAME = r"([A-Z][A-Z\d_]+)\b"
# Comments, escapes and single quotes hide a name.
_IN_SHELL = (
    rf"""(?<!\S)#.*|\\.|(?<![\w"])'[^'"\n]*'|\$\{{?{_NAME}"""
    rf"|(?:\b(?:for|read(?: -\w+)*) +|(?<![\w-])(?=\w+=)){_NAME}"
)
_IN_COMPOSE = r"(?<!\S)#.*|\$\$|\$(?:\{|(?=[A-Z]))([A-Za-z_]\w*)"
_IN_UWSGI = r"^[ \t]*[#;].*|(?:^[ \t]*if-(?:not-)?env[ \t]*=[ \t]*|\$\()([A-Za-z_]\w*)"
_OF_THE_SYSTEM = re.compile(r"PATH|HOME|PWD|USER|E?UID|IFS|RANDOM|SHELL|BASH\w*|OPT(?:ARG|IND)")


def variables(files: ProjectFiles) -> Iterator[tuple[str, str, str, int]]:
    """How a variable is named, its name, and the file and line."""
    return (each for each in _named(files) if not _OF_THE_SYSTEM.fullmatch(each[1]))


def _named(files: ProjectFiles) -> Iterator[tuple[str, str, str, int]]:
    scripts = files.of_product(_ENTRY_SCRIPTS)
    for image in images(files):
        scripts += start_scripts(files, image)
        for step in image.all("ENV"):
            bare = re.sub(r""""[^"]*"|'[^']*'|\\.""", "", step.text)
            is_pairs = re.match(r"\w+=", bare)
            for name in re.findall(r"(?<!\S)(\w+)=" if is_pairs else r"^\w+", bare):
                yield SET, name, image.path, step.line
    for path in dict.fromkeys(scripts):
        assigned: dict[str, int] = {}
        for line, found in files.matches(path, _IN_SHELL):
            if found[2]:
                assigned.setdefault(found[2], line)
            # What the script has set on an earlier line is its own.
            elif found[1] and assigned.get(found[1], line) == line:
                yield READ, found[1], path, line
    for pattern, row in ((COMPOSE_FILES, _IN_COMPOSE), (r"[\w.-]*uwsgi[\w.-]*\.ini", _IN_UWSGI)):
        for path in files.of_product(pattern):
            yield from ((READ, m[1], path, line) for line, m in files.matches(path, row) if m[1])
    yield from ((LISTED, *each) for each in files.template_names())
