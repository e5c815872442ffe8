"""Makes source readable to a grammar that knows no macros. Every byte keeps its position."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from trimmrog.graph.languages.c.conditions import holds

_TEXT = (
    rb"""/\*.*?(?:\*/|\Z)|//[^\n]*|R"(?P<mark>\w*)\(.*?(?:\)(?P=mark)"|\Z)"""
    rb"""|"(?:\\.|[^"\\\n])*"|(?<![0-9a-fA-F])'(?:\\.|[^'\\\n])*'"""
)
_LINE = rb"""(?:\\\n|/\*.*?(?:\*/|\Z)|//[^\n]*|"(?:\\.|[^"\\\n])*"|[^\n])*"""
_PIECE = re.compile(
    rb"^[ \t]*#[ \t]*(?P<word>\w*)(?P<rest>" + _LINE + rb")|" + _TEXT, re.DOTALL | re.MULTILINE
)
_NOT_CODE = re.compile(_TEXT, re.DOTALL)
_TOKEN = re.compile(rb"\w+|::|\S")
_MACRO = re.compile(rb"_*[A-Z][A-Z0-9_]{2,}|__[a-z_]+")
_NEVER = re.compile(rb"\s*(?:0|false)\s*(?:$|/[/*])")
_DEFINED = re.compile(rb"\s*(\w+)\b(?![ \t]+0\b)")
_SPACES = bytes(10 if byte == 10 else 32 for byte in range(256))
_STARTS = frozenset(b"; { } : static extern inline virtual explicit friend".split())
_QUALIFIERS = frozenset(b"const volatile override final noexcept".split())
_STATEMENTS = frozenset(b"if for while switch return else do case new delete throw goto".split())
_SPECIFIERS = _STARTS | _QUALIFIERS | _STATEMENTS | {b"struct", b"enum", b"typedef", b"constexpr"}
_OPENERS = frozenset(b"public private protected namespace template typedef using }".split())
_TYPE_WRAPPER = re.compile(rb"(?:^|\n)(?:extern |static )?\w+\([\w *]+\) +$")
_PRIMITIVES = frozenset(b"int char long short void bool float double".split())
_AFTER_TYPE = (b"*", b"&", b"<")
_BRACKET = re.compile(rb"(?:^|_)(?:BEGIN|END|START|OPEN|CLOSE|NAMESPACE|NS)(?:_|$)")
_ENDS_LINE = re.compile(rb"[ \t]*(?:\n(?!\s*(?:[,=]|\}\s*[\w;]*;))|\Z)")
_PADDING = 4
"""Tokens that a rule may look at before the first token, and after the last."""


class Directive(NamedTuple):
    """A directive with names in it. A macro that was blanked has the word "macro" or "alone"."""

    word: str
    rest: bytes
    start: int
    line: int


class Source(NamedTuple):
    code: bytes
    directives: list[Directive]
    untaken: list[tuple[int, int]]
    """The spans of the branches that a plain build leaves out."""


def _blank(data: bytearray, start: int, end: int) -> None:
    data[start:end] = data[start:end].translate(_SPACES)


def without_text(data: bytes) -> bytes:
    """Code with spaces for its comments and strings."""
    return _NOT_CODE.sub(lambda match: match[0].translate(_SPACES), data)


def preprocess(data: bytes) -> Source:
    """Take out the directives, the branches that cannot be read together, and annotations."""
    code, bare = bytearray(data), bytearray(data)
    directives: list[Directive] = []
    groups: list[list[re.Match[bytes]]] = []
    untaken: list[tuple[int, int]] = []
    defined: dict[str, int] = {}
    line, counted = 1, 0
    for match in _PIECE.finditer(data):
        start, word = match.start(), match["word"]
        _blank(bare, *match.span())
        if word is None:
            if data[start] != ord("/"):
                bare[start] = ord('"')
            continue
        _blank(code, *match.span())
        if word.startswith((b"include", b"import", b"define", b"undef", b"if", b"elif")):
            line, counted = line + data.count(b"\n", counted, start), start
            directives.append(Directive(word.decode(), match["rest"], start, line))
            if word == b"define" and (name := _DEFINED.match(match["rest"])):
                defined.setdefault(name[1].decode(), start)
        if word.startswith(b"if"):
            groups.append([match])
        elif groups and word.startswith((b"el", b"endif")):
            groups[-1].append(match)
            if word != b"endif":
                continue
            untaken += _untaken(groups[-1], defined)
            for begin, end, dead in _left_out(bare, groups.pop()):
                _blank(code, begin, end)
                _blank(bare, begin, end)
                if dead:
                    directives = [d for d in directives if not begin <= d.start < end]
    line, counted = 1, 0
    for kind, start, end in _drop_annotations(code, bytes(bare)):
        line, counted = line + data.count(b"\n", counted, start), start
        directives.append(Directive(kind, data[start:end], start, line))
    return Source(bytes(code), directives, untaken)


def _untaken(marks: list[re.Match[bytes]], defined: dict[str, int]) -> list[tuple[int, int]]:
    """The branches that are not taken. What they define is taken out of `defined`."""
    spans, taken = [], False
    for mark, following in pairwise(marks):
        condition = without_text(mark["rest"]).decode(errors="replace")
        words = re.findall(r"\w+", condition)
        known = [word for word in words if defined.get(word, mark.start()) < marks[0].start()]
        if not taken and holds(mark["word"].decode(), condition, known):
            taken = True
            continue
        spans.append((mark.end(), following.start()))
        for name in re.findall(rb"define\s+(\w+)", mark.string[mark.end() : following.start()]):
            if mark.end() <= defined.get(name.decode(), 0) < following.start():
                del defined[name.decode()]
    return spans


def _left_out(bare: bytearray, marks: list[re.Match[bytes]]) -> list[tuple[int, int, bool]]:
    """The branches under `#if 0`, and all but the first of those that are not whole statements."""
    spans = [(a.end(), b.start(), bool(_NEVER.match(a["rest"]))) for a, b in pairwise(marks)]
    live = [span for span in spans if not span[2]]
    whole = len(live) < 2 or all(_is_whole(bare[start:end]) for start, end, _ in live)
    return [span for span in spans if span[2]] + ([] if whole else live[1:])


def _is_whole(code: bytearray) -> bool:
    balanced = code.count(b"{") == code.count(b"}") and code.count(b"(") == code.count(b")")
    return balanced and bytes(code.rstrip()[-1:]) in (b"", b";", b"}", b",")


def _is_word(token: bytes) -> bool:
    return token[:1].isalpha() or token[:1] == b"_"


def _drop_annotations(code: bytearray, bare: bytes) -> Iterator[tuple[str, int, int]]:
    """Blank macros that stand where no name can, as in `class API A` or `int n GUARDED_BY(m)`."""
    matches = list(_TOKEN.finditer(bare))
    tokens = [match[0] for match in matches] + [b"}"] * _PADDING
    closers, opened = {}, []
    for at, token in enumerate(tokens):
        if token == b"(":
            opened.append(at)
        elif token == b")" and opened:
            closers[opened.pop()] = at
    header_ends = {
        end
        for at, end in closers.items()
        if _is_word(name := tokens[at - 1]) and name not in _STATEMENTS and not name.isupper()
    }
    before = [b";"] * _PADDING
    after_header, skip_to = False, 0
    for at, token in enumerate(tokens[:-_PADDING]):
        if at < skip_to:
            continue
        if _MACRO.fullmatch(token):
            end = closers.get(at + 1, at)
            after = tokens[end + 1 : end + 1 + _PADDING]
            if end > at and _wraps_type(bare, matches, before[-1], end):
                _blank(code, matches[at].start(), matches[at + 1].end())
                _blank(code, *matches[end].span())
                yield "macro", *matches[at].span()
            elif (
                alone := before[-1] in (b";", b"{", b"}") and _is_bracket(bare, matches[at])
            ) or _is_annotation(before, after, end > at, after_header):
                yield "alone" if alone else "macro", matches[at].start(), matches[end].end()
                _blank(code, matches[at].start(), matches[end].end())
                skip_to = end + 1
                continue
        after_header = at in header_ends or (after_header and token in _QUALIFIERS)
        before.append(token)


def _is_bracket(bare: bytes, name: re.Match[bytes]) -> bool:
    """Does a macro stand alone on its line, with a name like `LIB_BEGIN` or `END_NAMESPACE`?"""
    return bool(_BRACKET.search(name[0]) and _ENDS_LINE.match(bare, name.end()))


def _wraps_type(bare: bytes, matches: list[re.Match[bytes]], before: bytes, end: int) -> bool:
    """Is this the end of `API(int)` in `API(int) f(void)`?"""
    if before not in _STARTS or end + 2 >= len(matches):
        return False
    name, opener = matches[end + 1], matches[end + 2][0]
    same_line = b"\n" not in bare[matches[end].end() : name.start()]
    starts_line = _TYPE_WRAPPER.search(bare[max(0, name.start() - 120) : name.start()])
    return bool(same_line and starts_line and opener == b"(" and name[0] not in _STATEMENTS)


def _is_annotation(before: list[bytes], after: list[bytes], called: bool, in_header: bool) -> bool:
    last, following = before[-1], after[0]
    if in_header:
        return following in (b";", b"{", b"=", b":") or _is_word(following)
    if last in (b"class", b"struct"):
        named = _is_word(following) and following != b"final"
        return named and (last == b"class" or after[1] in (b"{", b":", b"final"))
    is_name = _is_word(last) and last not in _SPECIFIERS
    if called:
        if last == b"]" or before[-3:-1] == [b"*", b"const"]:
            return following in (b";", b"=")
        typed = before[-2] in (b"*", b"&", b">") or _is_word(before[-2])
        field = is_name and typed and before[-2] not in _SPECIFIERS and last not in _PRIMITIVES
        return field and following in (b";", b"=")
    if last in _STARTS:
        if following in _OPENERS:
            return last != b":" and following != b"}"
        kind, then, *_ = [token for token in after if token not in _QUALIFIERS] + [b"", b""]
        if then == b"::":  # `DWORD A::f()` begins as `API a::B f()` does.
            return _is_word(after[3]) or after[3] in (b"*", b"&", b"<")
        return _is_word(kind) and kind != b"operator" and (_is_word(then) or then in _AFTER_TYPE)
    declares = is_name or (last == b"*" and _is_word(before[-2]))
    return declares and _is_word(following) and following != b"operator" and after[1] == b"("
