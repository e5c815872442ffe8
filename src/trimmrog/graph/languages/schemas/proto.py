"""Protocol Buffers. Notes tell the package, and the HTTP rules of each RPC."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping

from trimmrog.graph.facts import TOP, Facts, Kind, Scope
from trimmrog.graph.languages.plain import Plain, Sketch
from trimmrog.graph.languages.schemas.blocks import closers, without_comments
from trimmrog.graph.model import SymbolKind

RPCS = "<rpcs>"
"""The key under which all RPCs are published."""
PACKAGE, HTTP = "<package>", "<http>"
_STATEMENT = re.compile(
    r"""(?=[^\s;{}])((?:"(?:[^"\\\n]|\\.)*"?|'[^'\n]*'|\[[^\[\]]*(?:\[[^\[\]]*\][^\[\]]*)*\]|[^;{}])+)"""
    r"([;{]?)"
)
_BLOCK = re.compile(r"(message|enum|service|oneof|rpc)\s+(\w+)\s*(?:\(|$)")
_FIELD = re.compile(r"(?!option\b)[\w\s.<>,]*?\b(\w+)\s*=\s*-?\d\w*")
_PACKAGE = re.compile(r"package\s+([\w.]+)")
_HTTP_RULE = re.compile(
    r"""\b(get|put|post|delete|patch|kind(?=\s*:\s*"(\w+)"[\s,]*path\s*:\s*"([^"]*)"))"""
    r"""\s*[:=]\s*["']([^"']*)["']"""
)
_KINDS: dict[str, SymbolKind] = {
    "message": "class",
    "enum": "type",
    "service": "interface",
    "rpc": "method",
}


class Proto(Plain):
    def read(self, sketch: Sketch) -> Facts:
        text = without_comments(sketch.text)
        ends = closers(text)
        pending = [(TOP, "", 0, len(text))]
        for parent, inside, at, last in pending:
            while found := _STATEMENT.search(text, at, last):
                start, head = found.start(), found[1].strip()
                at = ends.get(found.end(), last) + 1 if found[2] == "{" else found.end()
                if block := _BLOCK.match(head):
                    word, key = block[1], parent
                    if word in _KINDS:
                        key = sketch.symbol(_KINDS[word], block[2], (start, at), head, parent)
                    if word == "rpc":
                        _http_rules(sketch, text[found.end() : at], found.end(), key)
                    else:
                        pending.append((key, word, found.end(), at - 1))
                elif not parent and (package := _PACKAGE.match(head)):
                    sketch.note(start, PACKAGE, package[1])
                elif parent and (field := _FIELD.match(head)):
                    kind: SymbolKind = "enum-member" if inside == "enum" else "field"
                    sketch.symbol(kind, field[1], (start, at), field[0], parent)
        return sketch.finish(partial=len(text) in ends.values())

    def publishes(self, path: str, scopes: Mapping[str, Scope]) -> Iterable[tuple[str, str]]:
        return [(RPCS, key) for key, scope in scopes.items() if scope.kind is Kind.FUNCTION]


def _http_rules(sketch: Sketch, options: str, at: int, rpc: str) -> None:
    for option in re.split(r"\b(?=option\b)", options):
        for rule in _HTTP_RULE.finditer(option) if "google.api.http" in option else ():
            method, path = (rule[2], rule[3]) if rule[2] else (rule[1], rule[4])
            sketch.note(at + rule.start(), HTTP, method.upper(), path, holder=rpc)
        at += len(option)


LANGUAGE = Proto()
