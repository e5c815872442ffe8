"""The images that Dockerfiles give, and the scripts that those start."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from trimmrog.knowledge.wiki.project_files import ProjectFiles, is_about_docs

DOCKERFILES = r"(?:[\w.-]+\.)?(?:Docker|Container)file(?:\.(?!dockerignore|md$)[\w-]+)?"
_INSTRUCTION = (
    r"^[ \t]*([A-Za-z]+)[ \t]+((?:.*\\[ \t]*\n(?:[ \t]*(?:#.*)?\n)*)*.*)"
    r"(?:(?<=EOF)\n(?s:.*?)(?:^EOF|\Z))?"
)
_FROM = re.compile(r"(?i)(?:--\S+ )*(\S+)(?: as (\S+))?")
_WORD = re.compile(r"""[^\s"',\[\];&]+""")


class Instruction(NamedTuple):
    word: str
    text: str
    line: int


class Image(NamedTuple):
    name: str
    path: str
    line: int
    base: str
    steps: tuple[Instruction, ...]
    """With those of the stages that it is built on."""

    def all(self, word: str) -> list[Instruction]:
        return [step for step in self.steps if step.word == word]

    def start(self) -> list[Instruction]:
        """The ENTRYPOINT and CMD in force."""
        return self.all("ENTRYPOINT")[-1:] + self.all("CMD")[-1:]


def images(files: ProjectFiles) -> Iterator[Image]:
    """The last stage, and each named one that sets what it starts or that no other draws on."""
    for path in files.named(DOCKERFILES):
        stages = [] if is_about_docs(path) else _stages(files, path)
        drawn_on = {name.lower() for _, name in _uses(files, path)}
        for stage in stages:
            starts = any(step.line > stage.line for step in stage.start())
            if stage is stages[-1] or (stage.name and (starts or stage.name not in drawn_on)):
                yield stage


def _uses(files: ProjectFiles, path: str) -> Iterator[tuple[int, str]]:
    uses = files.matches(path, r"(?i)(?:^[ \t]*FROM[ \t]+(?:--\S+[ \t]+)*|\bfrom=)([\w.-]+)")
    return ((line, found[1]) for line, found in uses)


def _stages(files: ProjectFiles, path: str) -> list[Image]:
    stages: list[Image] = []
    for line, found in files.matches(path, _INSTRUCTION):
        text = " ".join(re.sub(r"(?m)^[ \t]*#.*|\\[ \t]*$", "", found[2]).split())
        step = Instruction(found[1].upper(), text, line)
        if step.word == "FROM" and (head := _FROM.fullmatch(text)):
            fresh = Image("", path, line, head[1], ())
            parent = next((each for each in stages if each.name == head[1].lower()), fresh)
            stages.append(parent._replace(name=(head[2] or "").lower(), line=line))
        elif stages:
            stage = stages[-1]
            # A new ENTRYPOINT empties the CMD that was inherited.
            void = [
                s for s in stage.all("CMD") if step.word == "ENTRYPOINT" and s.line < stage.line
            ]
            stages[-1] = stage._replace(steps=(*(s for s in stage.steps if s not in void), step))
    return stages


def start_scripts(files: ProjectFiles, image: Image) -> Iterator[str]:
    """The repository's shell scripts that ENTRYPOINT and CMD name."""
    copies = [_WORD.findall(s.text) for s in image.steps if s.word in ("COPY", "ADD")]
    copies = [words for words in copies if not any(w.startswith("--from") for w in words)]
    home = "".join(f"{step.text.rstrip('/')}/" for step in image.all("WORKDIR")[-1:])
    for word in (word for step in image.start() for word in _WORD.findall(step.text)):
        name = posixpath.basename(word)
        copied = [
            source
            for words in copies
            for source in words[:-1]
            if name in (posixpath.basename(source), posixpath.basename(words[-1]))
        ]
        for source in (*copied, word.removeprefix(home)):
            # The build's context is not known: mostly the Dockerfile's folder, or the root.
            folders = (posixpath.dirname(image.path), "")
            paths = (posixpath.normpath(posixpath.join(folder, source)) for folder in folders)
            if path := next((path for path in paths if _is_script(files, path)), None):
                yield path
                break


def _is_script(files: ProjectFiles, path: str) -> bool:
    if path not in files.own:
        return False
    return path.endswith(".sh") or bool(re.match(r"\s*#!.*\b(?:ba|da|a|z)?sh\b", files.text(path)))
