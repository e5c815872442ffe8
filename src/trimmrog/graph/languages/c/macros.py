"""Includes, macros and conditions. The grammar never sees them, so they are read as words."""

from __future__ import annotations

import re
from bisect import bisect
from collections.abc import Collection

from msgspec.structs import replace

from trimmrog.graph.facts import (
    TOP,
    Binds,
    Call,
    Expr,
    Flag,
    How,
    ImportStatement,
    Inline,
    Kind,
    Member,
    Name,
    Param,
    Site,
)
from trimmrog.graph.facts.builder import MAX_SIGNATURE_CHARS
from trimmrog.graph.languages.c.linkage import INCLUDE, LOCAL, OPENS, STANDS
from trimmrog.graph.languages.c.preprocessor import Directive, without_text
from trimmrog.graph.languages.c.scopes import ScopeReader
from trimmrog.graph.model import DATA_MARK, Symbol

_INCLUDED = re.compile(r'\s*(?:"([^"]+)"|(<[^>]+>))')
_DEFINED = re.compile(r"\s*(\w+)(?:\(([^)]*)\))?")
_WORD = re.compile(r"(?:(\.|->|::|#)[ \t]*)?\b([A-Za-z_]\w*)(\s*\(|[ \t]*##)?|\n")
_DECLARED = re.compile(r"\b(?!return|else|case|goto)\w+[ \t]+\**(\w+)[ \t]*[=;\[]")
_KEYWORD = re.compile(
    r"if|else|do|for|while|switch|case|break|return|goto|sizeof|defined|struct|const|static"
    r"|void|int|char|long|unsigned|__\w+"
)
_OPENED = re.compile(r"(inline\s+)?\bnamespace\s+([\w:]+)\s*\{")


class MacroReader(ScopeReader):
    def read_directives(self) -> None:
        directives = self.source.directives
        guard = _guard(directives)
        spaces = [scope for scope in self.scopes.values() if scope.kind is Kind.NAMESPACE]
        self._namespaces = tuple(dict.fromkeys(star for each in spaces for star in each.stars))
        """A macro's body means what it does where it is used, which is most often in these."""
        for directive in (each for each in directives if each not in guard):
            text = without_text(directive.rest).decode(errors="replace")
            if directive.word == "define":
                self._macro(directive, text)
            elif directive.word not in ("include", "import"):
                with self.in_scope(self._region(directive.start)):
                    self._words(text, directive.line, calls=False)
                if directive.word == "alone" and STANDS + text not in self.scope.names:
                    self.bind(STANDS + text, Binds.IMPORT)
            elif match := _INCLUDED.match(directive.rest.decode(errors="replace")):
                module = match[1] or match[2]
                self.imports.append(ImportStatement(module, directive.line))
                self.bind(INCLUDE + module, Binds.IMPORT)

    def _region(self, start: int) -> str:
        """The key of the innermost namespace or class around a position."""
        last = bisect(self.regions, start, key=lambda region: region[0].start_byte)
        around = (self.regions[at] for at in reversed(range(last)))
        return next((key for node, key in around if start < node.end_byte), TOP)

    def _macro(self, directive: Directive, text: str) -> None:
        """A macro with parameters is a function. Any other is a constant, and may be an alias."""
        match = _DEFINED.match(text)
        if match is None:
            return
        name, body, line = match[1], text[match.end() :], directive.line
        header = " ".join(f"#define {match[0]}".replace("\\", "").split())[:MAX_SIGNATURE_CHARS]
        lines, first = (line, line, line + text.count("\n")), line + match[0].count("\n")
        if match[2] is not None:
            key = self.open(Kind.FUNCTION, name, Flag.SYMBOL)
            self.scope.stars = self._namespaces
            self.scope.params = (Param("...", rest=True),)
            self.symbols.append(Symbol(key, "function", *lines, header, "", True))
            self._words(body, first, (name, *re.findall(r"\w+", match[2])))
            self.close()
            self.define_callable(name, Inline(key), directive.start, LOCAL)
        elif (alias := body.strip()) != name:
            self._words(body, first, (name,))
            value = Name(alias) if alias.isidentifier() else None
            if self.define_callable(name, value, directive.start, LOCAL):
                self._constant(Symbol(name + DATA_MARK, "constant", *lines, header, "", True), name)
            opened = [part for inline, part in _OPENED.findall(body) if not inline]
            if opened and "}" not in body:
                self.bind(f"{OPENS}{name} {'.'.join(opened).replace('::', '.')}.", Binds.IMPORT)

    def _constant(self, symbol: Symbol, name: str) -> None:
        """Of several definitions, the first is the symbol and the others write it."""
        bindings = self.scopes[TOP + LOCAL].names[name]
        if any(binding.symbol for binding in bindings):
            self.sites.append(Site(symbol.line, Name(name), How.WRITE))
        else:
            bindings[-1] = replace(bindings[-1], symbol=symbol.key)
            self.symbols.append(symbol)

    def _words(self, text: str, line: int, own: Collection[str] = (), calls: bool = True) -> None:
        """Record the names in code that has no tree, apart from its own and pasted ones."""
        own = {*own, *_DECLARED.findall(text)}
        for match in _WORD.finditer(text):
            before, word, after = match[1], match[2], match[3] or ""
            if word and not (word in own or "#" in after or _KEYWORD.fullmatch(word)):
                use: Expr | None = None
                if before is None:
                    use = Call(Name(word), spread=True) if after and calls else Name(word)
                elif before in (".", "->") and not after:
                    use = Member(None, word)
                if use:
                    self.sites.append(Site(line, use))
            line += match[0].count("\n")


def _guard(directives: list[Directive]) -> list[Directive]:
    """`#ifndef NAME` and `#define NAME`, if a header begins so. They are no constant."""
    first = directives[:2]
    words = [without_text(each.rest).split()[:2] for each in first]
    guards = [each.word for each in first] == ["ifndef", "define"]
    return first if guards and words[1] in (words[0], [*words[0], b"1"]) else []
