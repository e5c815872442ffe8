"""The project's own functions, classes, objects and modules, as terms."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property

from trimmrog.graph.application import Place
from trimmrog.graph.facts import NULL, Binding, Binds, Expr, Flag, Inline, Kind, TypeOf
from trimmrog.graph.facts.language import Module
from trimmrog.graph.frameworks.reading.terms import ABSENT, At, Frame, Term, Thing, Written
from trimmrog.graph.resolve import modules
from trimmrog.graph.resolve.classes import lineage
from trimmrog.graph.resolve.functions import constructor
from trimmrog.graph.resolve.overloads import choose
from trimmrog.graph.resolve.reads import RESULTS, name_key, name_keys
from trimmrog.graph.resolve.values import Class, Func, Instance, Scope, Value

MAX_FRAMES = 6
"""Calls within calls that are followed into their functions."""


class Own(Term):
    """A function, a class or an instance of it, an object literal, or a file."""

    def __init__(self, scope: Scope, at: At, *, is_instance: bool = False) -> None:
        self.scope, self.at = scope, at.inside(scope)
        self.is_instance = is_instance
        self.word, self.id = scope.name, f"{scope.file.path}\0{scope.key}"
        self.bound_to: Term | None = None
        """For a method, what it was taken from."""
        at.ask.r.reads.append(scope.header)

    @property
    def is_function(self) -> bool:
        return self.scope.kind is Kind.FUNCTION

    @property
    def is_class(self) -> bool:
        """Or an instance of one."""
        return self.scope.kind is Kind.CLASS

    @property
    def is_code(self) -> bool:
        return self.is_function or self.is_class

    @property
    def is_record(self) -> bool:
        return self.scope.kind is Kind.OBJECT

    @property
    def is_shape(self) -> bool:
        """It may be a type that any object literal with its members is of."""
        return self.is_record or bool(self.scope.facts.flags & Flag.ERASED)

    @property
    def is_symbol(self) -> bool:
        return bool(self.scope.facts.flags & Flag.SYMBOL)

    @property
    def kind(self) -> str:
        return next((base.kind for base in self.bases), "")

    @property
    def place(self) -> Place:
        return self.at.ask.places.of_scope(self.scope)

    @property
    def header(self) -> Place:
        """The line of its name, for a claim that needs a line."""
        return self.at.ask.places.with_line(self.place)

    @property
    def modifiers(self) -> set[str]:
        return self.at.ask.places.modifiers(self.place) if self.is_symbol else set()

    @property
    def outer(self) -> Own | None:
        """The class, function or file that it is defined in."""
        return Own(self.scope.parent, self.at) if self.scope.parent else None

    @property
    def decorators(self) -> list[Term]:
        home = self.at.inside(self.scope.parent or self.scope)
        return [home.ask.uncalled(each, home) for each in self.scope.facts.decorators]

    def decorator(self, pattern: str) -> Term:
        """Its first decorator or annotation that fits."""
        return next((each for each in self.decorators if each.fits(pattern)), ABSENT)

    # Functions

    @property
    def params(self) -> list[Slot]:
        return [
            Slot(p.name, self, [Binding(Binds.PARAMETER, None, p.type, decorators=p.decorators)])
            for p in self.scope.facts.params
        ]

    @property
    def returns(self) -> Term:
        """The type that it declares for its result."""
        return self.at.type(self.scope.facts.returns) if self.scope.facts.returns else ABSENT

    def called(self, call: Written | None = None) -> Term:
        """What it returns, to one call or to any."""
        ask, scope, depth = self.at.ask, self.scope, 0
        outer = call.at.frame if call else None
        while outer:
            outer, depth = outer.call.at.frame, depth + 1
        ask.r.reads.append(name_key(scope.header, RESULTS))
        results = [each for each in scope.facts.results if each != NULL]
        found = Term()
        if results and depth < MAX_FRAMES:
            at = self.at
            if call:
                at = at._replace(frame=Frame(scope, call, self.bound_to, at.frame), via=call.at.via)
            found = at.value(ask.choices.pick((scope, RESULTS), results))
        if type(found) is Term:
            found = ask.instance(self.returns)
            if type(found) is Thing:
                found.given = Term  # It is a value of that type, from nobody knows where.
        return found

    # Classes

    @cached_property
    def lineage(self) -> list[Own]:
        """Itself and the project's classes that it inherits from, nearest first."""
        found = lineage(self.at.ask.r, self.scope).classes if self.is_class else ()
        return [Own(each.scope, self.at) for each in found if not each.scope.file.builtin]

    @property
    def bases(self) -> list[Term]:
        """The libraries' classes that it inherits from, at any remove, nearest first."""
        with self.at.ask.deeper() as may:
            named = [(cls, base) for cls in self.lineage if may for base in cls.scope.facts.bases]
            found = [cls.at.type(base) for cls, base in named]
        for file, key in [(cls.scope.file, cls.scope.key) for cls in self.lineage[1:]]:
            if name := file.language.reopened(file.path, key):
                found.append(Thing(name, name.rpartition(".")[2], self.at.ask))
        return [base for base in found if type(base) is Thing]

    def base(self, pattern: str) -> Term:
        return next((base for base in self.bases if base.fits(pattern)), ABSENT)

    @property
    def slots(self) -> list[Slot]:
        """What it binds itself, in the order of the code."""
        names, reads = self.scope.facts.names, self.at.ask.r.reads
        reads += [self.scope.name_set, *name_keys(self.scope.header, names)]
        return [Slot(name, self, bindings) for name, bindings in names.items()]

    @property
    def all_slots(self) -> list[Slot]:
        """With those that it inherits, which come first."""
        return [*{s.name: s for cls in reversed(self.lineage) for s in cls.slots}.values()]

    def slot(self, name: str) -> Slot | None:
        """What it binds or inherits under a name, leaving aside what a library may give it."""
        for holder in self.lineage or [self]:
            self.at.ask.r.reads.append(name_key(holder.scope.header, name))
            if bindings := holder.scope.facts.names.get(name):
                return Slot(name, holder, bindings)
        return None

    def own(self, name: str) -> Term:
        """The value of that slot."""
        return slot.value if (slot := self.slot(name)) else ABSENT

    # Members

    @property
    def pairs(self) -> dict[str, Term]:
        if not self.is_record:
            return super().pairs
        spread = {key: value for base in self._spread() for key, value in base.pairs.items()}
        return spread | {slot.name: slot.value for slot in self.slots}

    def _spread(self) -> Iterator[Term]:
        for base in self.scope.facts.bases:
            yield self.at.value(base.value if type(base) is TypeOf else base)

    def get(self, name: str) -> Term:
        ask = self.at.ask
        if self.made and self.made.call.callee is None:  # A composite literal.
            given = self.arg(None, name)
            if given and type(given) is not Term and not given.is_fresh:
                return given
        if self.is_record:
            if slot := self.slot(name):
                found = slot.value
            else:
                with ask.deeper() as may:
                    spread = (base.get(name) for base in self._spread() if may)
                    found = next(filter(None, spread), ABSENT)
        else:
            found = ask.found(ask.declared(self._value(), name, self.scope), self._within())
        if type(found) is Own and found.is_function:
            found.bound_to = self
        if not found and self.is_function:  # A library's decorator gives it members.
            with ask.deeper() as may:
                makers = [each for each in self.decorators if type(each) is Thing] if may else []
            return ask.member(makers[0].kind, self, name) if makers else found
        if found or not self.is_class:
            return found
        bases = self.bases
        return ask.member(ask.choices.pick(self.id, bases).kind if bases else "", self, name)

    def _value(self) -> Value:
        if self.scope.parent is None:
            return Module(self.scope.file.path)
        if self.is_function:
            return Func((self.scope,))
        instance = Instance(self.scope)
        return Class(instance) if self.is_class and not self.is_instance else instance

    def _within(self) -> At:
        """Its fields are read as its constructor was called."""
        r = self.at.ask.r
        new = constructor(r, Instance(self.scope), self.scope) if self.made else None
        if not self.made or not new:
            return self.at
        chosen = choose(r, new, self.made.call, self.made.at.scope)
        return self.at._replace(frame=Frame(chosen, self.made, self, self.at.frame))


class Package(Term):
    """A module of the project, which may span files."""

    def __init__(self, module: Module, at: At) -> None:
        self.module, self._at = module, at
        self.id = f"{module.path or module.space}\0"

    @property
    def file(self) -> Own | None:
        """What it offers to importers."""
        scope = modules.exports(self._at.ask.r, self.module)
        return Own(scope, self._at) if scope else None

    def get(self, name: str) -> Term:
        ask = self._at.ask
        return ask.found(ask.declared(self.module, name, self._at.scope), self._at)


class Slot:
    """A field, method, variable or parameter, as it is declared."""

    def __init__(self, name: str, owner: Own, bindings: Sequence[Binding]) -> None:
        self.name, self.owner, self.bindings = name.partition("'")[0], owner, bindings
        self._bound_as = name

    @property
    def value(self) -> Term:
        return self.owner.at.ask.bound(self._bound_as, self.bindings, self.owner.at)

    @property
    def type(self) -> Term:
        """The type that it declares."""
        return next((self._home(b).type(b.type) for b in self.bindings if b.type), ABSENT)

    @property
    def functions(self) -> list[Own]:
        """For a method, its overloads."""
        values = [self._home(b).value(b.value) for b in self.bindings if _is_function(b)]
        return [value for value in values if type(value) is Own]

    @property
    def decorators(self) -> list[Term]:
        at = self.owner.at
        own = [at.ask.uncalled(each, at) for b in self.bindings for each in b.decorators]
        return own + [each for function in self.functions for each in function.decorators]

    def decorator(self, pattern: str) -> Term:
        return next((each for each in self.decorators if each.fits(pattern)), ABSENT)

    @property
    def place(self) -> Place:
        """Its symbol, or else that of its owner."""
        key = next((binding.symbol for binding in self.bindings if binding.symbol), "")
        if key:
            return Place(self.owner.scope.file.path, key)
        return next(iter(self.functions), self.owner).place

    @property
    def header(self) -> Place:
        return self.owner.at.ask.places.with_line(self.place)

    @property
    def modifiers(self) -> set[str]:
        return self.owner.at.ask.places.modifiers(self.place)

    def _home(self, binding: Binding) -> At:
        return self.owner.at.ask.home(binding, self.owner.at)


def _is_function(binding: Binding) -> bool:
    value: Expr | None = binding.value
    return binding.kind is Binds.FUNCTION and type(value) is Inline
