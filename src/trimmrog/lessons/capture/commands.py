"""What a shell command is for, and what its output says. Nothing is run: these are guesses."""

from __future__ import annotations

import os
import re
from typing import NamedTuple

from trimmrog.lessons.capture.steps import Step

MAX_LINE_CHARS = 600
"""Only the start of a longer line of output is searched."""
MAX_COMMAND_CHARS = 20_000

_PART = r"""(?:"(?:[^"\\]|\\.)*+"|'[^']*+'|\\.|(?<!&)&(?!&)|[^;&\n])++"""
_DOCUMENT = r"""((?<!<)<<-? ?['"]?(\w++).*+)((?s:.*?))(?:\n\t*\2(?=\n|\Z)|\Z)"""
_WRITING_SCRIPT = r"""\.write_text\(|writeFileSync\(|\bopen\([^)\n]{1,200}, ?['"][wa]"""
_FILTER = r"\|&? ?(?:tail|head|tee|cat|grep|sort|uniq)\b.*| ?\|\| ?(?:true|echo\b.*)$"
_LOOKS = (
    r"(?:[ef]?grep|rg|ag|ls|cat|head|tail|find|fd|which|type|command -v|test|\[|diff|cmp|wc|stat"
    r"|file|pwd|echo|printf|sleep|ps|pgrep|sed|awk|tree|trimmrog"
    r"|git (?:grep|diff|log|show|status|blame))(?: |$)"
)
_FILE_OPERATION = r"(?:sudo |git )?(?:rm|mv|cp|ln|mkdir|touch|chmod|chown) "
_REWRITES = r"(?:sed|perl)(?: -\w+)*? (?:-\w*i|--in-place)|patch |git apply "
_REDIRECT = r"(?:(?<![0-9&=>-])>>? ?|\| ?tee (?:-a )?)(?!/dev/|/tmp/|&)([\w./~-]+)(?: |$)"
_SETS_UP = (
    r"(?:source|\.|export|unset|nvm use|npm (?:i|ci)|go get|go mod|uv venv|conda activate"
    r"|git (?:checkout|switch|restore|revert|stash|pull|merge|rebase|submodule|config))(?: |$)"
    r"|(?:yarn|make|bundle)$|(?!git )(?:[\w./=:@+-]+ ){1,5}?"
    r"(?:(?:re|un)?install|add|remove|sync|lock|update|upgrade|(?:re)?build|clean|generate|codegen"
    r"|(?:db:)?migrate|makemigrations|format|fmt|up|(?:re)?start|venv|--fix|--write|-w)(?: |$)"
    r"|(?:black|isort|rustfmt|protoc|createdb) "
)
_TELLING = (
    r"^\s*(?:E +)?(?:[\w.]*(?:Error|Exception)\b(?: \[\w+\])?: \S|panic: |fatal: )|^E {2,}\S",
    r"(?i)\berror(?: TS\d+|\[\w+\])?: \S|^\S+:\d+(?::\d+)?: (?!in |warning|note)\S+ \S"
    r"|^\s*\d+:\d+ +error |^(?-i:[A-Z]{1,4}\d{3,4}) \S",
    r"(?i)not found|no such file|cannot |can't |denied|no module named|undefined|missing|refused",
    r"(?i)\b(?:error|fail(?:ed|ure|s)?|assert\w*|expected)\b",
)
_HIDDEN_FAILURE = (
    r"(?m)^(?:FAIL(?:ED)?\b|--- FAIL|ERROR\b|Traceback \(|panic: |npm (?:ERR!|error)|error[:\[]"
    r"|[\w.]{0,80}Error: |make.{0,9} \*\*\*|\S{1,300}\.go:\d+:\d+: )|: error\b|: command not found"
    r"|\b[1-9]\d{0,5} (?:failed|failing|errors?)\b(?! \(\d+ fixed, 0)"
)
_CODES = (
    r"\berror (TS\d+):|: error: .*\[([a-z-]+)\]$|^(?:\S+:\d+:\d+: )?([A-Z]{1,4}\d{3,4}):? \S"
    r"|^error\[(E\d+)\]|^\s*\d+:\d+ +error .*  ([\w@/-]+)$|\((report[A-Z]\w+)\)$|^(Type error):"
)


class Command(NamedTuple):
    folder: str
    parts: tuple[str, ...]
    """Its simple commands, without `cd` and without what only trims their output."""
    hides_status: bool


def parse(step: Step) -> Command:
    folder, hides_status = step.folder, False
    parts: list[str] = []
    text = step.text[:MAX_COMMAND_CHARS]
    bodies = [match[3] for match in re.finditer(_DOCUMENT, text)]
    text = re.sub(_DOCUMENT, r"\1", text)
    for found in re.findall(_PART, text, re.DOTALL):
        part, filters = re.subn(_FILTER, "", " ".join(found.replace("2>&1", "").split()))
        if part.startswith("cd ") and not parts:
            folder = os.path.join(folder, os.path.expanduser(part[3:].strip("\"'")))
        elif parts and re.match(r"echo [^>]*$", part):
            hides_status = True
        elif part and not part.startswith("#"):
            parts.append(part.strip() + (bodies.pop(0) if bodies and "<<" in part else ""))
            hides_status = bool(filters)
    return Command(os.path.normpath(folder), tuple(parts), hides_status)


def has_failed(step: Step, command: Command) -> bool:
    """`pytest | tail` ends with the status of `tail`, so there the output must tell."""
    return step.failed or (command.hides_status and bool(re.search(_HIDDEN_FAILURE, step.output)))


def only_looks(command: Command) -> bool:
    return all(re.match(_LOOKS, part) for part in command.parts)


def is_file_operation(part: str) -> bool:
    return bool(re.match(_FILE_OPERATION, part))


def changes_things(part: str) -> bool:
    return bool(written(part) or re.search(_WRITING_SCRIPT, part) or _sets_up(part))


def written(part: str) -> list[str]:
    """The files that a simple command plainly writes, moves or removes."""
    line = part.partition("\n")[0]
    if operation := re.match(_FILE_OPERATION, line):
        words = line[operation.end() :].split()
        return [word.strip("\"'") for word in words if not re.match(r"[-+]|\d{3,4}$|\d?>", word)]
    if re.match(_REWRITES, line):
        return [line.split()[-1].strip("\"'")]
    return re.findall(_REDIRECT, re.sub(r"\"[^\"]*\"|'[^']*'", "", line))


def telling_line(output: str) -> str:
    """The line most likely to say what went wrong."""
    lines = [line for line in output.splitlines() if line.strip()]
    # Python prints the exception that ended it last; compilers print the first fault first.
    is_traceback = "Traceback (most recent call last)" in output
    for pattern in map(re.compile, _TELLING):
        for line in reversed(lines) if is_traceback else lines:
            if pattern.search(line, 0, MAX_LINE_CHARS):
                return line.strip().removeprefix("E ").strip()
    return lines[-1].strip() if lines else ""


def diagnostics(output: str) -> dict[str, str]:
    """The first line for each code of a type checker or linter, such as TS2345 or F401."""
    found: dict[str, str] = {}
    pattern = re.compile(_CODES)
    for line in output.splitlines():
        if match := pattern.search(line, 0, MAX_LINE_CHARS):
            found.setdefault(next(filter(None, match.groups())), line.strip())
    return found


def _sets_up(part: str) -> bool:
    return not re.match(_LOOKS, part) and bool(re.match(_SETS_UP, part))
