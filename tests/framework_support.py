"""A small application in, what is known of it out."""

from graph_support import graph_of
from trimmrog.graph.application import WAY_KINDS
from trimmrog.graph.model import display_name


def _ways(graph):
    return [entry for _, entry in graph.all_entries() if entry.kind in WAY_KINDS]


def entries(repo, files):
    """Each as "GET /a/{id} -> handler [guard, guard]", with its kind first unless that is HTTP."""
    with graph_of(repo, files) as graph:
        return {
            ("" if entry.kind == "http" else f"{entry.kind} ")
            + f"{entry.name} -> {_handler(entry.handler)}"
            + (f" [{', '.join(guard.name for guard in entry.guards)}]" if entry.guards else "")
            for entry in _ways(graph)
        }


def _handler(place):
    return "?" if place is None else "<inline>" if place.line else display_name(place.key)


def check_requests(repo, files):
    """Hold each line against the `=> GET /a, POST /b?` in its comment. Others request nothing."""
    with graph_of(repo, files) as graph:
        found = {
            (caller.at.path, caller.at.line, entry.name + "?" * caller.likely)
            for entry in _ways(graph)
            for caller in entry.callers
        }
    wanted = set()
    for path in files:
        for number, line in enumerate(repo.read(path).split("\n"), 1):
            _, mark, names = line.replace("// => ", "# => ").partition("# => ")
            wanted |= {(path, number, name) for name in names.strip().split(", ") if mark}
    assert found == wanted, (sorted(found - wanted), sorted(wanted - found))


def models(repo, files):
    """Each as "Order orders (id, total) -> User, Item"."""
    with graph_of(repo, files) as graph:
        return {
            " ".join(filter(None, [model.name, model.table]))
            + f" ({', '.join(field.name for field in model.fields)})"
            + (" -> " if model.relations else "")
            + ", ".join(dict.fromkeys(each.to for each in model.relations))
            for model in graph.models()
        }


def settings(repo, files):
    """Each as "PORT=8000", with "config " first unless it is of the environment."""
    with graph_of(repo, files) as graph:
        return {
            ("" if each.kind == "environment" else "config ")
            + each.name
            + ("" if each.default is None else f"={each.default}")
            for each in graph.settings()
        }


def services(repo, files):
    """The requests that lead to no entry, as "api.example.com GET /a"."""
    with graph_of(repo, files) as graph:
        return {f"{each.host} {each.name}".strip() for each in graph.services()}


def go(imports, code, **more):
    """A Go module whose main file imports some packages."""
    listed = "".join(f'import "{each}"\n' for each in imports.split())
    files = {"go.mod": "module example.com/shop\n", "main.go": f"package main\n{listed}{code}"}
    return files | {f"{name}.go": text for name, text in more.items()}
