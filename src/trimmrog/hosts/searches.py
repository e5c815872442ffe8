"""What a search looks for, and where."""

from __future__ import annotations

import re

PROGRAMS = ("grep", "egrep", "fgrep", "rg")
MAX_PATTERN_CHARS = 400

_VALUE_LETTERS = "ABCdDefgjmMtT"
_VALUE_OPTIONS = {
    *("--regexp", "--file", "--glob", "--iglob", "--type", "--type-not", "--max-count", "--sort"),
    *("--context", "--after-context", "--before-context", "--max-depth", "--max-columns"),
    *("--include", "--exclude", "--exclude-dir", "--replace"),
}
_KEYWORDS = "async|def|class|func|function|fn|fun|type|struct|interface|trait|enum|const|new"
_NAME = r"[^\W\d][\w$]*"


def of_command(arguments: list[str]) -> tuple[list[str], list[str]]:
    """The patterns and the paths among the arguments of `grep`, `git grep` or `rg`."""
    patterns: list[str] = []
    operands: list[str] = []
    words = iter(arguments)
    for word in words:
        option = value = ""
        if word == "--":
            operands += words
        elif word.startswith("--"):
            option, equals, value = word.partition("=")
            value = next(words, "") if option in _VALUE_OPTIONS and not equals else value
        elif not word.startswith("-"):
            operands.append(word)
        elif found := re.search(f"([{_VALUE_LETTERS}])(.*)", word):
            option, value = f"-{found[1]}", found[2] or next(words, "")
        if option in ("-e", "--regexp"):
            patterns.append(value)
        elif option in ("-f", "--file", "--files"):
            return [], []
    return (patterns, operands) if patterns else (operands[:1], operands[1:])


def names_in(pattern: str) -> list[str]:
    """The names that a pattern looks for as such: `\\bsave\\(`, `def save`, `load|save`."""
    if len(pattern) > MAX_PATTERN_CHARS:
        return []
    pattern = re.sub(r"\\[b<>]", "", re.sub(r"\\s[+*]?", " ", pattern))
    pattern = pattern.replace("\\", "").replace("(?:", "(")
    pattern = re.sub(r"\bfunc \((?:\w+ )?\*?(\w+)\) *", r"\1.", pattern)  # Go's receiver
    pattern = re.sub(r"\bfunc ?(?:\(.*\)|\.\*) *", "func ", pattern)
    shape = rf"[\^( ]*(?:(?:{_KEYWORDS}) +\(?)*[.<]?({_NAME}(?:(?:\.|::){_NAME})*)[ ()$:=]*"
    return [found[1] for part in pattern.split("|") if (found := re.fullmatch(shape, part))]
