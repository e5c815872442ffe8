"""What the generators of gRPC and Connect call a service's parts, in each language."""

from __future__ import annotations

import re
from collections import defaultdict
from functools import cache
from typing import Literal, NamedTuple

from trimmrog.graph.application import Place
from trimmrog.graph.facts.language import nearest
from trimmrog.graph.frameworks.reading.own import Own
from trimmrog.graph.frameworks.reading.terms import Term
from trimmrog.graph.frameworks.use import Use
from trimmrog.graph.languages.schemas.proto import HTTP, PACKAGE, RPCS

Part = Literal["client", "base", "register", "gateway", "service"]


class Naming(NamedTuple):
    """Regular expressions for dotted names, in which `@` is the service's."""

    files: str
    """The ends of the paths of generated files."""
    client: str
    base: str = ""
    """What a server's class inherits from."""
    register: str = ""
    """The functions that are given a server."""
    gateway: str = ""
    service: str = ""
    """The value that describes it to a library."""
    suffix: str = ""
    """What a client may add to an RPC's name."""


NAMINGS = {
    "go": Naming(
        r"\.(?:pb|pb\.gw|connect)\.go",
        client="(?:New)?@Client",
        base="Unimplemented@(?:Server|Handler)",
        register="Register@Server|New@Handler",
        gateway="Register@Handler(?:Server|Client|FromEndpoint)?",
    ),
    "python": Naming(
        r"_pb2(?:_grpc)?\.pyi?",
        client="@(?:Async)?Stub",
        base="@Servicer",
        register="add_@Servicer_to_server",
    ),
    "jvm": Naming(
        r"Grpc(?:Kt)?\.(?:java|kt)",
        client=r"@Grpc\.new\w*Stub|@(?:Blocking(?:V2)?|Future|Coroutine)?Stub",
        base=r"@(?:Coroutine)?ImplBase|@Grpc\.AsyncService",
    ),
    "c#": Naming(r"Grpc\.cs", client="@Client", base="@Base", suffix="async"),
    "javascript": Naming(
        r"(?:_pb|_connect|_connectweb|\.pb|\.client|ServiceClientPb)(?:\.d)?\.[cm]?[jt]s"
        r"|(?:^|/)(?:gen|generated|protos?|pb)/.*",
        client="@(?:Promise)?Client(?:Impl)?",
        service="@(?:Service|Definition)?",
    ),
}


class Rpc(NamedTuple):
    service: str
    method: str
    at: Place

    def name(self, use: Use) -> str:
        """As it goes over the wire: `shop.v1.Orders/Place`."""
        packages = [note.words[0] for _, note in use.notes(PACKAGE, of=self.at.path)]
        return f"{'.'.join([*packages[:1], self.service])}/{self.method}"

    def http_rules(self, use: Use) -> list[tuple[Place, tuple[str, ...]]]:
        found = use.notes(HTTP, of=self.at.path)
        return [(at, note.words) for at, note in found if at.key == self.at.key]


def plain(name: str) -> str:
    return name.replace("_", "").lower()


class Declared:
    """The RPCs of all `.proto` files, as one file sees them."""

    def __init__(self, use: Use) -> None:
        self._use = use
        self.naming = NAMINGS[use.where.scope.file.family]
        self._by_service, self.methods = use.project.remember(RPCS, self._listed)

    def _listed(self) -> tuple[dict[str, list[Rpc]], set[str]]:
        found = defaultdict(list)
        for path, key in self._use.project.published(RPCS):
            service, _, method = key.rpartition(".")
            found[plain(service)].append(Rpc(service, method, Place(path, key)))
        return dict(found), {plain(rpc.method) for rpcs in found.values() for rpc in rpcs}

    def is_generated(self, path: str) -> bool:
        return bool(re.search(f"(?:{self.naming.files})$", path))

    def may_be(self, part: Part, word: str) -> bool:
        """Told from the last word of a name alone."""
        return bool(self._service_in(part, word))

    def rpcs(self, part: Part, term: Term) -> list[Rpc]:
        """Those of the service that a term is this part of, whether or not its code is here."""
        if type(term) is not Own:
            return self.named(self._service_in(part, term.name), term.name)
        path = term.scope.file.path
        service = self._service_in(part, term.scope.key) if self.is_generated(path) else ""
        return self.named(service, path)

    def _service_in(self, part: Part, name: str) -> str:
        patterns = _patterns(getattr(self.naming, part))
        found = (match[1] for pattern in patterns for match in pattern.finditer(name))
        return next((word for word in found if plain(word) in self._by_service), "")

    def named(self, service: str, origin: str) -> list[Rpc]:
        """Of namesakes, as versions are, the one with the most words of where it is taken from."""
        rpcs = self._by_service.get(plain(service), [])
        by_file = {rpc.at.path: rpc for rpc in rpcs}
        if len(by_file) < 2:
            return rpcs
        names = {path: rpc.name(self._use).partition("/")[0] for path, rpc in by_file.items()}
        for hint in (origin, self._use.path):
            scores = {p: len(_words(f"{p} {name}") & _words(hint)) for p, name in names.items()}
            names = {p: name for p, name in names.items() if scores[p] == max(scores.values())}
            if len({*names.values()}) == 1:
                # Copies of one file declare the same service.
                same = [
                    p
                    for p, r in by_file.items()
                    if r.name(self._use).startswith(f"{min(names.values())}/")
                ]
                chosen = nearest(self._use.path, same)[0]
                return [rpc for rpc in rpcs if rpc.at.path == chosen]
        return []

    def described(self, term: Term) -> list[Rpc]:
        """Those of the service whose descriptor a library is given."""
        if term.name.startswith("@bufbuild/") or (type(term) is Own and not term.is_code):
            name, origin = term.written, term.named.path if term.named else ""
        else:
            name = origin = term.name or term.written
        last = name.removesuffix(".service").rpartition(".")[2]
        return self.named(self._service_in("service", last), origin)


@cache
def _patterns(choices: str) -> list[re.Pattern[str]]:
    """Each choice fits whole parts of a name. The longest name of a service is tried first."""
    return [
        re.compile(rf"(?<![^./])(?={choice.replace('@', word)}(?![^.#]))")
        for choice in re.split(r"\|(?![^()]*\))", choices)
        for word in (r"(\w+)", r"(\w+?)")
        if choice
    ]


def _words(text: str) -> set[str]:
    return set(re.findall(r"[a-z\d]+", text.lower()))
