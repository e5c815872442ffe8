"""The statements of SQL that shape tables, in the common dialects. Notes tell each step."""

from __future__ import annotations

import re
from collections.abc import Iterator

from trimmrog.graph.facts import TOP, Facts
from trimmrog.graph.languages.plain import Plain, Sketch
from trimmrog.graph.languages.schemas.blocks import blanked

STEP, KEY = "<step>", "<key>"
"""The words of a step are an action, a table, and a column with its type or new name. Those of a
foreign key are its table, its column and the other table."""

_WORD = r'(?:"[^"\n]+"|`[^`\n]+`|\[[^\[\]\n]+\]|[^\x00-#%-/:-@\[-^`{-\x7f\s]+)'
"""Unquoted: letters, digits, `_`, `$` and all beyond ASCII, such as accents and vowel signs."""
_NAME = rf"(?:{_WORD}\s*\.\s*)*({_WORD})"
_IF = r"(?:if\s+(?:not\s+)?exists\s+)?"


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text.replace(" ", r"\s+"), re.IGNORECASE)


_SHAPES = re.compile(r"table\s")
_DOWN = re.compile(
    r"^[ \t]*--+[ \t]*(?:(?:\+goose |\+migrate |migrate:|!)downs?\b|down(?: migration)?[ \t]*$"
    r"|create above / drop below|//\s*@undo)",
    re.IGNORECASE | re.MULTILINE,
)
_SILENT = re.compile(
    r"""("[^"\n]*"|`[^`\n]*`)|'[^'\\]*(?:\\(?!'[\s,);])(?s:.)[^'\\]*)*\\?'"""
    r"|--.*|/\*(?s:.*?)(?:\*/|\Z)|^[ \t]*#.*| # .*|(?i:\bas)\s+(\$\w*\$)(?s:.*?)\2",
    re.MULTILINE,
)
"""Strings, comments, and the bodies of functions."""
_STATEMENT = _pattern(
    r"\b(?:(create) (?:or replace )?(?:(?:unlogged|virtual|cached|memory|foreign) )?"
    r"|(alter|drop|rename) )table (if not exists )?(?:if exists )?(?:only )?" + _NAME
)
_END = _pattern(r";|\n[^\S\n]*(?:go\s|(?:create|insert) )|\b(?:create|alter|drop) table |\Z")
_MARK = re.compile(rf"{_WORD}|[(),]")
_CONSTRAINT = _pattern(
    r"(?:constraint|primary key|foreign key|unique|check|like|fulltext|spatial|period for)\b"
    r"|exclude\s*(?:using|\()"
    rf"|(?:key|index)\b\s*(?:{_WORD}\s*)?(?:using \w+\s*)?\(\s*(?!\d|max\))"
)
_COLUMN = _pattern(
    rf"({_WORD})\s*(?!(?:not|null|primary|references|default|unique|unindexed)\b)"
    rf"((?:{_WORD}\.)?{_WORD}(?: (?:precision|varying))?(?:\s*\([\d\s,]+\))?(?:\[\])?)?"
    rf"|({_WORD})"
)
_FOREIGN_KEY = _pattern(rf"foreign key\s*(?:{_WORD}\s*)?\(\s*({_WORD})")
_REFERENCES = _pattern(rf"\breferences {_NAME}")
_OPENING = _pattern(r"\s*(?:using \w+\s*)?\(")
_ADD = _pattern(rf"(?:with (?:no)?check )?add(?: column)?(?:\s*(\()|\s+){_IF}")
_NO_COLUMN = r"(?!(?:constraint|index|key|primary|foreign|check|partition|to|as)\b)"
_ALTERATIONS = {
    "rename table": _pattern(rf"rename (?:(?:to|as) )?{_NAME}\s*$"),
    "rename": _pattern(rf"(?:rename|change) (?:column |{_NO_COLUMN})({_WORD}) (?:to )?({_WORD})"),
    "drop": _pattern(rf"drop (?:column |{_NO_COLUMN}){_IF}({_WORD})"),
}
_NAMED = _pattern(_NAME)
_RENAMED = _pattern(rf"{_NAME} to {_NAME}")


def _bare(word: str) -> str:
    """A name without its quotes, and without what has a meaning in a symbol's key."""
    return re.sub(r'[.#<>"]', "_", word.strip('"`[]'))


class Sql(Plain):
    def read(self, sketch: Sketch) -> Facts:
        if _SHAPES.search(sketch.text.lower()):  # Else it is data or queries.
            _Reader(sketch).read()
        return sketch.finish()


class _Reader:
    def __init__(self, sketch: Sketch) -> None:
        self._sketch = sketch
        up = _DOWN.split(sketch.text, maxsplit=1)[0]
        self._text = _SILENT.sub(lambda found: found[1] or blanked(found[0]), up)

    def read(self) -> None:
        text, note = self._text, self._sketch.note
        for found in _STATEMENT.finditer(text):
            verb, table = (found[1] or found[2]).lower(), _bare(found[4])
            end = ending.start() if (ending := _END.search(text, found.end())) else len(text)
            if verb == "create":
                self._create(found, table, end)
            elif verb == "alter":
                for start, stop in self._items(found.end(), end):
                    self._alter(table, start, stop)
            elif verb == "rename":
                for each in _RENAMED.finditer(text, found.start(4), end):
                    note(each.start(), STEP, "rename table", _bare(each[1]), "", _bare(each[2]))
            else:
                for start, stop in self._items(found.start(4), end):
                    if named := _NAMED.match(text, start, stop):
                        note(start, STEP, "drop table", _bare(named[1]), "", "")

    def _items(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        """The spans between commas, up to a bracket that closes what they are in."""
        depth, cuts = 0, [start - 1]
        for mark in _MARK.finditer(self._text, start, end):
            depth += (mark[0] == "(") - (mark[0] == ")")
            if depth < 0:
                end = mark.start()
                break
            if mark[0] == "," and not depth:
                cuts.append(mark.start())
        for before, after in zip(cuts, [*cuts[1:], end], strict=True):
            item = self._text[before + 1 : after]
            if item.strip():
                yield after - len(item.lstrip()), before + 1 + len(item.rstrip())

    def _create(self, found: re.Match[str], table: str, end: int) -> None:
        if re.match(r"(?i)\s*partition\s+of\b", self._text[found.end() : end]):
            return
        start = found.start(4)
        key = self._sketch.symbol("class", table, (start, end), f"CREATE TABLE {table}")
        self._sketch.note(
            start, STEP, "ensure" if found[3] else "create", table, "", "", holder=key
        )
        if opening := _OPENING.match(self._text, found.end(), end):
            for item in self._items(opening.end(), end):
                self._add(table, *item, holder=key)

    def _alter(self, table: str, start: int, end: int) -> None:
        if adding := _ADD.match(self._text, start, end):
            for item in self._items(adding.end(), end):
                self._add(table, *item, holder=TOP)
            return
        for action, pattern in _ALTERATIONS.items():
            if found := pattern.match(self._text, start, end):
                first, second = [*map(_bare, found.groups()), ""][:2]
                words = ("", first) if action == "rename table" else (first, second)
                self._sketch.note(start, STEP, action, table, *words)
                return

    def _add(self, table: str, start: int, end: int, holder: str) -> None:
        """A column or a constraint."""
        text, sketch, column = self._text, self._sketch, ""
        if _CONSTRAINT.match(text, start, end):
            column = _bare(key[1]) if (key := _FOREIGN_KEY.search(text, start, end)) else ""
        elif (found := _COLUMN.match(text, start, end)) and not text.startswith("=", found.end()):
            column, type_ = _bare(found[1] or found[3]), " ".join((found[2] or "").split())
            if holder:
                holder = sketch.symbol("field", column, (start, end), f"{column} {type_}", holder)
            sketch.note(start, STEP, "add", table, column, type_, holder=holder)
        if other := _REFERENCES.search(text, start, end):
            sketch.note(start, KEY, table, column, _bare(other[1]), holder=holder)


LANGUAGE = Sql()
