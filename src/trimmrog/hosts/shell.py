"""What a shell command or a patch read, sought or changed. Nothing is run, so it is a guess."""

from __future__ import annotations

import os
import re
import shlex
import time
from contextlib import suppress

from trimmrog.hosts import excerpts, searches
from trimmrog.hosts.event import Event
from trimmrog.hosts.places import resolve

MAX_COMMAND_CHARS = 8000
"""Of what is left without here-documents. Splitting more would take too long."""
MAX_SCRIPT_CHARS = 50_000
MAX_FILES = 100
JUST_CHANGED_SECONDS = 3
"""A file that a script names, and that changed this shortly before it ran or since, is its edit."""

_READERS = {"cat", "head", "tail", "nl", "sed", "awk", "bat", "less", "more"}
_WRITERS = {"rm", "mv", "unlink", "tee", "truncate"}
_GIT_WRITERS = {"rm", "mv", "restore", "checkout"}
_ONLOOKERS = {"ls", "wc", "echo", "printf", "diff", "git", "pytest", "trimmrog"}
_PREFIXES = {"command", "env", "sudo", "time", "then", "else", "do", "{", "!"}
_SHELLS = {"bash", "sh", "zsh"}
_OPERATORS = "();<>|&\n"


def patched_files(patch: str, cwd: str) -> list[str]:
    """The files named in the text of an `apply_patch` call."""
    names = re.findall(r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)", patch)
    return [resolve(name.strip(), cwd) for name in names[:MAX_FILES]]


def add_effects(event: Event, command: str, cwd: str, seconds: float) -> None:
    """Note what a command printed, searched for and changed, given how long it ran."""
    found = _Found(cwd, time.time() - seconds - JUST_CHANGED_SECONDS)
    found.scan(command)
    event.reads = list(found.lines)[:MAX_FILES]
    event.edits = list(dict.fromkeys(found.edits))[:MAX_FILES]
    event.lines, event.searches = found.lines, found.searches[:MAX_FILES]


class _Found:
    def __init__(self, cwd: str, since: float) -> None:
        self.lines: dict[str, list[range]] = {}
        self.searches: list[tuple[str, list[str]]] = []
        self._piped: dict[str, list[range]] | None = None
        """The lines that the command before a `|` hands on."""
        self.edits: list[str] = []
        self._cwd = cwd
        self._since = since

    def scan(self, text: str) -> None:
        text, documents = _without_documents(text)
        words: list[str] = []
        redirect, is_shown = "", True
        for token in (*_tokens(text), ";"):
            if token.strip(_OPERATORS) or not token:
                if redirect in ("", "<"):
                    words.append(token)
                elif ">" in redirect and not redirect.endswith("&"):
                    self.edits += filter(os.path.isfile, self._paths([token]))
                redirect = ""
            elif "<" in token or ">" in token:
                stream = words.pop() if words and words[-1] in ("1", "2") else "1"
                is_shown &= ">" not in token or stream == "2"
                redirect = token
            else:
                shown = self._command(words, documents)
                self._hand_on(shown if is_shown else {}, token.strip() in ("|", "|&"))
                words, redirect, is_shown = [], "", True

    def _hand_on(self, shown: dict[str, list[range]], is_piped: bool) -> None:
        self._piped = shown if is_piped else None
        for path, spans in () if is_piped else shown.items():
            self.lines.setdefault(path, []).extend(spans)

    def _command(self, words: list[str], documents: str) -> dict[str, list[range]]:
        """Returns the lines of files that it prints."""
        while words and (words[0] in _PREFIXES or "=" in words[0]):
            words = words[1:]
        piped = self._piped or {}
        if not words:
            return piped
        if words[:2] == ["git", "grep"]:
            words = words[1:]
        program = os.path.basename(words[0])
        flags = [word for word in words[1:] if word.startswith("-")]
        operands = [word for word in words[1:] if not word.startswith("-")]
        if program == "cd":
            self._cwd = resolve(operands[0] if operands else "~", self._cwd)
        elif program in _SHELLS and operands and any(flag.endswith("c") for flag in flags):
            self.scan(operands[0])
        elif program == "apply_patch":
            self.edits += patched_files("\n".join((documents, *operands)), self._cwd)
        elif program in ("sed", "perl") and any(map(_is_in_place, flags)):
            self.edits += filter(os.path.isfile, self._paths(operands))
        elif program in _WRITERS:
            self.edits += self._paths(operands)
        elif program == "git" and operands and operands[0] in _GIT_WRITERS:
            self.edits += self._paths(operands[1:])
        elif program in _READERS:
            files = list(filter(os.path.isfile, self._paths(operands)))[:MAX_FILES]
            given = {path: [excerpts.all_lines(path)] for path in files} or piped
            return {p: excerpts.of_command(program, words[1:], s) for p, s in given.items()}
        elif program in searches.PROGRAMS:
            self._search(words[1:])
        elif program not in _ONLOOKERS:
            script = " ".join((*operands, documents))[:MAX_SCRIPT_CHARS]
            names = [word for word in re.findall(r"[\w@./-]+", script) if "." in word]
            paths = [os.path.join(self._cwd, name) for name in dict.fromkeys(names + operands)]
            self.edits += map(os.path.realpath, filter(self._has_just_changed, paths))

        return {path: [] for path in piped}

    def _search(self, arguments: list[str]) -> None:
        patterns, places = searches.of_command(arguments)
        # With no path, it searches what it is handed, which may be no file at all.
        default = [self._cwd] if self._piped is None else list(self._piped)
        if paths := (self._paths(places) or [self._cwd]) if places else default:
            self.searches += [(name, paths) for p in patterns for name in searches.names_in(p)]

    def _has_just_changed(self, path: str) -> bool:
        return os.path.isfile(path) and os.stat(path).st_ctime >= self._since

    def _paths(self, words: list[str]) -> list[str]:
        paths = []
        for word in words[:MAX_FILES]:
            names = [word]
            if "*" in word:
                import glob

                names = sorted(glob.glob(word, root_dir=self._cwd))[:MAX_FILES]
            paths += [resolve(name, self._cwd) for name in names if name]
        return paths


def _is_in_place(flag: str) -> bool:
    return flag.startswith("--in-place") or flag.lstrip("-0Enprsz").startswith("i")


def _without_documents(text: str) -> tuple[str, str]:
    """Part a command from the bodies of its here-documents, which are not shell."""
    if "<<" not in text:
        return text, ""
    command, documents, end = [], [], ""
    for line in text.split("\n"):
        if end:
            documents.append(line)
            end = "" if line.strip() == end else end
        else:
            command.append(line)
            opening = re.search(r"(?<!<)<<-? *['\"\\]?(\w+)", line)
            end = opening[1] if opening else ""
    return "\n".join(command), "\n".join(documents)


def _tokens(text: str) -> list[str]:
    # shlex would drop a comment's newline with it, and so join two commands.
    text = re.sub(r"(?m)^[ \t]*#.*", "", text[:MAX_COMMAND_CHARS]).replace("\\\n", " ")
    lexer = shlex.shlex(text, posix=True, punctuation_chars=_OPERATORS)
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    tokens: list[str] = []
    with suppress(ValueError):  # An open quote. What came before it still counts.
        tokens.extend(lexer)
    return tokens
