"""Entries and models, as the commands report them."""

from __future__ import annotations

from trimmrog.cli.asking import Json, symbol_json
from trimmrog.graph.application import Entry, Model, Place
from trimmrog.graph.index.graph import Graph
from trimmrog.graph.model import display_name
from trimmrog.graph.queries.ways import title


def place_json(graph: Graph, place: Place | None) -> Json | None:
    """The symbol that a place is. A function with no name is none."""
    return symbol_json(graph, place.path, place.key) if place and not place.line else None


def way_json(graph: Graph, entry: Entry) -> Json:
    method, _, path = entry.name.partition(" ") if entry.kind == "http" else (None, "", None)
    callers = [
        {
            "caller": display_name(each.at.key),
            "file": each.at.path,
            "line": each.at.line,
            "confidence": "likely" if each.likely else "exact",
            "test": graph.files[each.at.path].test,
        }
        for each in entry.callers
    ]
    inline = entry.handler if entry.handler and entry.handler.line else None
    return {
        "kind": entry.kind,
        "name": title(entry),
        "method": method,
        "path": path,
        "file": entry.file,
        "line": entry.line,
        "handler": place_json(graph, entry.handler),
        "inline": inline and {"file": inline.path, "line": inline.line},
        "guards": [{"name": g.name, "symbol": place_json(graph, g.place)} for g in entry.guards],
        "callers": callers,
        "alias": entry.alias or None,
        "note": entry.note or None,
    }


def model_json(graph: Graph, model: Model) -> Json:
    relations = [{"to": r.to, "field": r.field or None, "many": r.many} for r in model.relations]
    return {
        "name": model.name,
        "table": model.table or None,
        "file": model.at.path,
        "line": graph.line_of(model.at),
        "fields": [{"name": each.name, "type": each.type or None} for each in model.fields],
        "relations": relations,
    }


def model_line(model: Json) -> str:
    table = f", table {model['table']}" if model["table"] not in (None, model["name"]) else ""
    return f"{model['name']} ({model['file']}:{model['line']}){table}"
