"""What the modules for PHP ask of its code."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.facts import Call, Member, last_name
from trimmrog.graph.frameworks.reading.own import Own
from trimmrog.graph.frameworks.reading.terms import ABSENT, Listing, Term
from trimmrog.graph.frameworks.use import Use
from trimmrog.graph.languages.php.variables import REQUIRE


def class_of(use: Use, named: Term) -> Own | None:
    """The project's class that is meant by `Order::class`, `new Order` or `'App\\Order'`."""
    if name := named.literal.strip("\\"):
        named = use.imported(name, name.rpartition("\\")[2]) if "." not in name else ABSENT
    return named if type(named) is Own and named.is_class else None


def method_in(cls: Own | None, *names: str) -> Own | None:
    """The first of these that it has or inherits."""
    slots = [slot for name in names if cls and (slot := cls.slot(name.lower()))]
    return next((function for slot in slots for function in slot.functions), None)


def is_abstract(cls: Own) -> bool:
    symbol = cls.at.ask.places.lines(cls.place.path).credits.symbols.get(cls.place.key)
    return symbol is None or not {"abstract", "trait", "interface"}.isdisjoint(
        symbol.signature.split()[:2]
    )


def calls_of(holder: Own, *words: str) -> Iterator[Use]:
    """The calls by these names directly in a function or file. An include is called `require`."""
    ask = holder.at.ask
    for site in ask.places.sites(holder.scope):
        call = site.use
        if type(call) is Call:
            word = "require" if call.callee == REQUIRE else last_name(call.callee)
            if word in words or not words:
                at = holder.at._replace(line=site.line)
                place = ask.places.at_line(holder.scope, site.line, site.holder)
                yield Use(ask.uncalled(call, at), place, at, holder)


def parts_of(file: Own) -> list[Own]:
    """Its top level, and each of its functions that uses anything."""
    scopes = file.at.ask.places.lines(file.scope.file.path).sites
    return [Own(file.scope.file.scope(key), file.at) for key in scopes]


def steps_of(use: Use) -> list[Term]:
    """All calls of the chain that a call is part of: `Route::prefix(a)->get(b)->name(c)`."""
    steps, step = list[Term](), use.call
    while step.made:
        steps.insert(0, step)
        step = step.receiver
    last, where = use.call.made and use.call.made.call, use.where
    for site in where.ask.places.sites(where.scope):
        callee = site.use.callee if type(site.use) is Call else None
        if site.line >= where.line and type(callee) is Member and callee.owner == last:
            assert type(site.use) is Call
            last = site.use
            steps.append(where.ask.uncalled(last, where._replace(line=site.line)))
    return steps


def texts(*terms: Term) -> list[str]:
    return [item.text for term in terms for item in term.items]


def entries_of(array: Term) -> list[tuple[Term, Term]]:
    """Its keys and values, where a key may be a class."""
    rows = array.rows if type(array) is Listing and array.is_record else []
    return [(row.rows[0], row.rows[-1]) for row in rows if type(row) is Listing and row.rows]
