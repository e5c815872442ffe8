"""What the modules of web frameworks share: routers with their groups, and handlers."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from trimmrog.graph.application import Guard, Place, WayKind
from trimmrog.graph.facts import Call
from trimmrog.graph.frameworks.claims import Layer, Layers, Middleware, Mount, Route
from trimmrog.graph.frameworks.reading.own import Own
from trimmrog.graph.frameworks.reading.terms import ABSENT, Term
from trimmrog.graph.frameworks.use import Use

METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")
VERBS = "|".join(METHODS).lower()
"""For patterns."""
MAX_WRAPPERS = 6


@dataclass(frozen=True)
class Routers:
    """How a framework's routers are made. Any other method of one gives that very router."""

    kind: str
    """A pattern for the kind of all its routers and groups."""
    apps: str
    """A pattern for what makes one that is served as it is."""
    prefixes: Mapping[str, int | str] = field(default_factory=dict)
    """By the word of a method or constructor, the position or name of its prefix."""
    guards: Mapping[str, int | str] = field(default_factory=dict)
    """Likewise, the name of its list of guards, or the position from which arguments are such."""

    def layers(self, router: Term) -> Layers:
        steps = router.chain()
        objects = [at for at, step in enumerate(steps) if step.id != step.name]
        first = next((at for at in objects if steps[at].fits(self.kind)), len(steps) - 1)
        return tuple(
            self._layer(step, is_first=step is steps[first])
            for step in steps[first:]
            if step is steps[first] or step.word in self.prefixes or step.word in self.guards
        ) or (Layer(""),)

    def _layer(self, step: Term, *, is_first: bool) -> Layer:
        where, given = self.prefixes.get(step.word), self.guards.get(step.word)
        prefix = step.arg(where) if type(where) is int else step.option(str(where))
        guards = step.args[given:] if type(given) is int else [step.option(str(given))]
        bases = step.bases if type(step) is Own else []
        is_app = is_first and any(each.fits(self.apps) for each in (step, *bases))
        return Layer(
            step.id, prefix.text, guards_of(guards), is_app, None if is_first else step.place
        )

    def mount(
        self, use: Use, child: Term, parent: Term, prefix: str, guards: Iterable[Term] = ()
    ) -> Mount:
        on, id = self.layers(parent), self.layers(child)[0].id
        return Mount(id, on, prefix, use.at, guards_of(guards), trail=use.trail)

    def middleware(
        self,
        use: Use,
        router: Term,
        guards: Iterable[Term],
        prefix: str = "",
        in_order: bool = True,
    ) -> Iterator[Middleware]:
        layer = self.layers(router)[-1].id
        return (Middleware(layer, each, use.at, prefix, in_order) for each in guards_of(guards))


def guards_of(terms: Iterable[Term]) -> tuple[Guard, ...]:
    return tuple([item.guard for term in terms for item in term.items])


def first_parameter(function: Term) -> Term:
    """As its body sees it: the router that a library will hand to a function."""
    names = [param.name for param in function.params[:1]] if type(function) is Own else []
    slots = function.slots if type(function) is Own else []
    return next((slot.value for slot in slots if slot.name in names), ABSENT)


def method_of(word: str) -> str:
    """`GET` of `get`, `Get` or `getJson`. Any other word, such as `all`, names none."""
    return next((method for method in METHODS if word.upper().startswith(method)), "ANY")


def handler_of(term: Term) -> tuple[Place | None, tuple[Guard, ...]]:
    """The function or class that is meant, and the wrappers around it: `signed_in(orders)`."""
    wrappers: list[Guard] = []
    while term.source and type(term.source[0]) is Call and len(wrappers) < MAX_WRAPPERS:
        expr, at = term.source
        inner = [arg for arg in at.ask.uncalled(expr, at).args if _may_handle(arg)]
        if not inner:
            break
        wrappers.append(term.guard)
        term = inner[-1]
    is_named = type(term) is Own and term.is_code and term.is_symbol
    is_made = term.source is not None and type(term.source[0]) is Call
    place = term.place if is_named and not is_made else term.named
    return place or (term.place if term.is_code else None), tuple(wrappers)


def _may_handle(term: Term) -> bool:
    if type(term) is Own:
        return term.is_function
    return any(map(_may_handle, term.args))


def routes(
    use: Use,
    on: Layers,
    methods: Iterable[str],
    path: Term | str,
    handler: Term,
    guards: Iterable[Guard] = (),
    names: Iterable[str] = (),
    kind: WayKind = "http",
) -> Iterator[Route]:
    """One for each method, and each path of a list. It lies where its path is written."""
    place, wrappers = handler_of(handler)
    before, known_as = (*guards, *wrappers), tuple(filter(None, names))
    spelled = (
        [(path, None)]
        if isinstance(path, str)
        else [each.spelled(as_url=False) for each in path.items]
    )
    for method in methods:
        for text, via in spelled or [("", None)]:
            at = via or use.at
            yield Route(kind, on, method, text, at, place, before, known_as, trail=use.trail)
