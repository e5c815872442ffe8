"""The paths that a regular expression of a URLconf stands for."""

from __future__ import annotations

import re

MAX_VARIANTS = 8
_TOKEN = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]])*\]|\((?:\?P<\w+>|\?<?[:=!]|\?\w+:?)?|\{[\d,]+\}|.")
_OPTIONAL = re.compile(r"[?*]|\{0?,\d*\}")
_REPEATS = re.compile(r"[?*+]|\{[\d,]+\}")
_HOLE = "{value}"


def paths_of(regex: str) -> list[str]:
    """With `{name}` for a group. An optional part or a choice gives one path for each way."""
    tokens = _TOKEN.findall(regex.replace("\\\\", "\\"))[::-1]
    found = [re.sub(r"(?:\{value\})+", _HOLE, path) for path in _choice(tokens)]
    return list(dict.fromkeys(found))


def _choice(tokens: list[str]) -> list[str]:
    """Takes tokens from the end of the list, up to the one that closes the group."""
    done, paths = list[str](), [""]
    while tokens and (token := tokens.pop()) != ")":
        if token == "|":
            done, paths = done + paths, [""]
            continue
        parts, repeats = _atom(token, tokens), ""
        while tokens and _REPEATS.fullmatch(tokens[-1]):
            repeats += tokens.pop()
        if token == "." and repeats:
            parts = ["{*path}"]
        elif _OPTIONAL.match(repeats) and parts != [_HOLE]:
            parts = ["", *parts] if token.startswith("(") else [""]
        paths = [path + part for path in paths for part in parts][:MAX_VARIANTS]
    return (done + paths)[:MAX_VARIANTS]


def _atom(token: str, tokens: list[str]) -> list[str]:
    if token.startswith("("):
        inner = _choice(tokens)
        if token.startswith("(?") and not token.startswith("(?P"):
            return inner if token.endswith(":") else [""]
        if token == "(" and any("/" in each for each in inner):
            return inner
        return [f"{{{'*' * (inner == ['{*path}'])}{token[4:-1] or 'value'}}}"]
    if token in ("^", "$", r"\A", r"\Z", r"\b"):
        return [""]
    return [_HOLE] if re.fullmatch(r"\[.+|\\[dwsDWS]", token) else [token[-1]]
