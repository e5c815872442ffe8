"""Calls as `show`, `callers` and `callees` report them."""

from __future__ import annotations

from trimmrog.cli.asking import Json, handled, located, symbol_json
from trimmrog.graph.application import Entry
from trimmrog.graph.index.graph import Graph
from trimmrog.graph.model import CALLABLE_KINDS, Edge, Unresolved, display_name
from trimmrog.graph.queries.calls import Call
from trimmrog.graph.queries.lookup import Target
from trimmrog.graph.queries.ways import title
from trimmrog.text import listed

NO_CALLERS = "none found; uses by a library, by reflection or in a string are not seen"

_VIA_MARKS = {"interface": "via", "implementation": "of implementation", "subclass": "of subclass"}


def confidence(edge: Edge) -> str:
    return "likely" if edge.likely else "exact"


def target_json(graph: Graph, target: Target) -> Json:
    symbol = target.symbol
    doc = next((overload.doc for overload in target.overloads if overload.doc), "")
    details = {"signature": symbol.signature, "doc": doc, "inherited_by": target.heir}
    more = {"overload_lines": [s.line for s in target.overloads], "data_namesakes": target.data}
    found = symbol_json(graph, target.path, symbol.key) | details | more
    if target.lines:
        found |= {"name": "<function>", "kind": "function", "line": symbol.line}
    return found | {"entry": title(target.entry)} if target.entry else found


def passed_over(symbol: Json) -> list[str]:
    others = symbol["data_namesakes"]
    return [f"note: the name is also that of {listed(others)}"] if others else []


def call_json(graph: Graph, call: Call) -> Json:
    edge, via = call.edge, call.via
    # A call through an interface keeps the edge to the declared method, in that method's file.
    called = (via.path, via.key) if via else (call.target_path, edge.target)
    return {
        "caller": display_name(edge.source),
        "file": call.source_path,
        "line": edge.line,
        "target": symbol_json(graph, *called),
        "kind": edge.kind,
        "confidence": confidence(edge),
        "via": via.relation if via else None,
    }


def unresolved_json(path: str, call: Unresolved) -> Json:
    return {"caller": display_name(call.source), "file": path, "line": call.line, "name": call.name}


def entry_json(entry: Entry) -> Json:
    place = {"file": entry.file or None, "line": entry.line or None}
    return {"kind": entry.kind, "name": title(entry), **place}


def entry_line(entry: Json) -> str:
    if entry["kind"] == "base":
        return f"? its class extends {entry['name']}, which may call it"
    return f"← {located(entry)}"


def heading(symbol: Json) -> str:
    heir = symbol["inherited_by"]
    note = f", which {heir} inherits; this covers all its uses" if heir else ""
    if len(lines := symbol["overload_lines"]) > 1:
        what = "overloads" if symbol["kind"] in CALLABLE_KINDS else "declarations"
        note += f", covering {len(lines)} {what} at lines {', '.join(map(str, lines))}"
    if "entry" in symbol:
        return handled(symbol["entry"], symbol, symbol["kind"]) + note
    return f"{symbol['kind']} {located(symbol)}{note}"


def call_site(call: Json) -> str:
    return located(call | {"name": call["caller"]})


def marks(call: Json) -> str:
    found: str = call["kind"].mark
    if call["via"]:
        found += f" [{_VIA_MARKS[call['via']]} {call['target']['name']}]"
    return f"{found} [likely]" if call["confidence"] == "likely" else found
