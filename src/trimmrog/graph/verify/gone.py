"""Uses and imports of what is gone."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from trimmrog.graph.facts import (
    TOP,
    Binding,
    Binds,
    Call,
    Expr,
    FirstOf,
    How,
    Imported,
    ImportStatement,
    Kind,
    Member,
    Name,
    Site,
    This,
    TypeOf,
    last_name,
)
from trimmrog.graph.facts.choices import Extensions, Scoping
from trimmrog.graph.facts.language import PRELUDE, Module, Outside
from trimmrog.graph.model import display_name
from trimmrog.graph.resolve import modules, names, outside
from trimmrog.graph.resolve.classes import bound_of, view_as
from trimmrog.graph.resolve.evaluator import Evaluator
from trimmrog.graph.resolve.functions import callee_role, perform
from trimmrog.graph.resolve.mentions import is_symbol
from trimmrog.graph.resolve.values import (
    Bases,
    Class,
    Func,
    Instance,
    Named,
    Role,
    Scope,
    TypeParam,
    Value,
    is_known,
    options,
)
from trimmrog.graph.resolve.workspace import library_names
from trimmrog.graph.verify import owners
from trimmrog.graph.verify.change import Change
from trimmrog.graph.verify.findings import Finding
from trimmrog.graph.verify.spelling import unwrapped, word_of

MAX_FORWARDS = 8
"""Imports and exports that a name is followed through."""
SURE = ""

Doubt = str | None
"""Why a name that leads nowhere may work all the same. None: there is nothing to tell."""

_SETS_MEMBERS = re.compile(
    r"\bsetattr\(|__dict__(?:\.update|\.setdefault|(?:\[.*\])? *\|?=(?!=))"
    r"|define_method|Object\.assign\("
)
_SETS_OWN_NAMES = re.compile(
    r"\bglobals\(\)|\b(?:locals|vars)\(\)[.\[]|\bmodules\[|\bsetattr\((?:builtins|\w*mod)"
    r"|define_method|Object\.assign\(\s*(?:module|exports|global|window|this)"
)
"""What may add to a file's top level, as most uses of `setattr` do not."""


@lru_cache(maxsize=16)  # Every use of a lost name asks about the same file.
def _lines_with(sign: re.Pattern[str], text: str) -> list[int]:
    return [text.count("\n", 0, found.start()) + 1 for found in sign.finditer(text)]


class Target(NamedTuple):
    """What a use led to. A file, or a package, has no key."""

    path: str
    key: str = ""


def target_of(
    r: Evaluator, expr: Expr | None, scope: Scope, roles: Sequence[Role]
) -> Target | None:
    for value in (each for role in roles for each in options(r.evaluate(expr, scope, role))):
        if type(value) is Named and not value.scope.file.builtin:
            return Target(value.scope.file.path, value.key)
        if type(value) is Module and value.path != PRELUDE:
            return Target(value.path or value.space)
        made = value.of if type(value) is Class else value
        found = (
            made.scopes if type(made) is Func else [made.scope] if type(made) is Instance else []
        )
        for each in filter(is_symbol, found):
            if type(value) is not Instance or each.kind is Kind.NAMESPACE:
                return Target(each.file.path, each.key)
    return None


def overrode(change: Change, gone: Target) -> bool:
    """Did the method that is gone say that it stood in for another?"""
    symbol = change.symbols(change.before, gone.path).get(gone.key)
    if symbol is None:
        return False
    body = change.text(change.before, gone.path).split("\n")[symbol.start - 1 : symbol.end]
    return bool(re.search(r"(?i)\b(?:override|super|parent::)", "\n".join(body)))


def _all_of(doubts: Iterable[Doubt]) -> Doubt:
    """A name is only as surely gone as it is from each place where it may be."""
    found = list(doubts)
    return None if not found or None in found else max(filter(None, found), default=SURE)


class Gone:
    """Judges the sites and imports of one file."""

    def __init__(self, change: Change, path: str, columns: Container[Target] = ()) -> None:
        """What is written to one of the `columns` that are gone is no longer stored."""
        self._change, self._path, self._columns = change, path, columns
        self._r, self._restored = change.now.resolver, change.restored.resolver
        top = self._r.workspace.scope(path, TOP)
        assert top
        self._top, self._language = top, top.file.language

    def imports(self, statement: ImportStatement) -> Iterator[Finding]:
        change, top = self._change, self._in_restored(self._top)
        was = modules.find(self._restored, top.file, statement.module)
        if type(was) is not Module or was.path == PRELUDE:
            return
        files = self._language.imported_files(self._restored.workspace, was, statement)
        module = modules.find(self._r, self._top.file, statement.module)
        if not files or not all(path in change.deleted for path in files):
            if type(module) is not Module:
                return
            for name in statement.names:  # One of them may be a module that is gone.
                site = Site(statement.line, Imported(statement.module, name))
                yield from (f for f in self.site(site, self._top) if f.symbol in change.deleted)
        elif type(module) is not Module or any(
            self._of_module(module, name, (Role.VALUE,), 0) is not None for name in statement.names
        ):
            doubt = self._of_package(statement.module)
            yield from self._finding(statement.line, Target(files[0]), doubt)

    def site(self, site: Site, scope: Scope) -> Iterator[Finding]:
        r = self._r
        use: Expr | None = site.use
        roles: tuple[Role, ...] = (Role.SYMBOL, Role.TYPE)
        if type(use) is Call:
            use, roles = use.callee, (callee_role(scope), Role.SYMBOL)
            roles = roles[:1] if roles[0] is Role.CALLEE else roles[::-1]
            if type(use) is TypeOf:
                use, roles = unwrapped(use), (Role.TYPE,)
        elif type(use) is Imported:
            roles = (*roles, Role.CALLEE)
        if site.how == How.IMPLICIT or not isinstance(use, Name | Member | Imported | FirstOf):
            return
        if site.how == How.FIELD_OR_KEY and type(use) is Member:
            element = perform(r, "index", r.evaluate(use.owner, scope), scope)
            use = use if element is None or type(element) is Outside else Name(use.name)
        if target_of(r, use, scope, roles):
            return
        target = target_of(self._restored, use, self._in_restored(scope), roles)
        if target is None:
            yield from self._on_unknown(site, use, scope)
            return
        doubt = self._missing(use, scope, roles, target, 0)
        if doubt is not None and type(use) is Member and type(site.use) is not Call:
            if site.how == How.KEYWORD and not doubt:
                return  # The call tells of it, if the class refuses it.
            doubt = doubt or self._of_data(site, use, scope)
        yield from self._finding(site.line, target, doubt)

    def _in_restored(self, scope: Scope) -> Scope:
        found = self._restored.workspace.scope(scope.file.path, scope.key)
        assert found
        return found

    def _finding(self, line: int, target: Target, doubt: Doubt) -> Iterator[Finding]:
        change, (path, key) = self._change, target
        if doubt is None:
            return
        name = display_name(key) if key else path.rstrip("/")
        word = word_of(name)
        causes = [path] if path in change.paths else [p for p in change.deleted if p in path]
        if key and not change.now.has_code(path):
            reason = f"{name} is gone with {path}"
        elif key and key not in change.symbols(change.now, path):
            reason = f"{name} is gone from {path}"
        elif key or change.now.has_code(path):
            reason = f"{name} ({path}) is not imported, exported or inherited here any more"
            causes = [each for each in change.edited if self._has_lost(each, word)]
        else:
            reason = f"{name} is gone"
            causes = causes or [each for each in change.deleted if each.startswith(path)]
        if key and (moved := change.gained.get(word)):
            reason += f"; {moved[0][0]} has a new {display_name(moved[0][1])}"
            if self._language.extensions > Extensions.OWN_TYPES and "." in name:
                doubt = doubt or "that may extend the type"
        doubt = doubt or self._of_files(path, word if key else "")
        yield Finding(self._path, line, "gone", name, reason, tuple(causes or change.paths), doubt)

    def _has_lost(self, path: str, word: str) -> bool:
        old, new = self._change.edited[path]
        return any(
            key not in new
            or (scope.bases, scope.stars) != (new[key].bases, new[key].stars)
            or word in map(word_of, scope.names.keys() - new[key].names.keys())
            for key, scope in old.items()
            if scope.kind is not Kind.FUNCTION
        )

    def _of_files(self, path: str, word: str) -> str:
        """It may still be there, where it cannot be read."""
        change = self._change
        if change.before.outline(path).generated and path in change.deleted:
            return f"{path} was generated, and a build may make it again"
        for each in change.old_paths if word else ():
            row = change.now.rows.get(each)
            if row and change.graph.family(each) == self._top.file.family:
                is_unread = row.skipped or change.graph.outline(each).partial
                if is_unread and re.search(rf"(?i)\b{word}\b", change.text(change.now, each)):
                    return f"{each} has the name, and is not read in full"
        return SURE

    def _of_package(self, module: str) -> Doubt:
        """An import that has left the repository may mean a library."""
        change, found = self._change, modules.find(self._r, self._top.file, module)
        if type(found) is Module and found.path == PRELUDE:
            name = module
        elif type(found) is Outside:
            name = found.package or module
            if found.package and self._language.is_standard(name) and "/" not in module:
                return None
        else:
            return SURE
        pattern = re.sub(r"\\?[-_]", "[-_]", re.escape(name))
        for path in change.requirements:
            texts = (change.text(state, path) for state in (change.before, change.now))
            before, now = (len(re.findall(rf"(?i)\b{pattern}\b", text)) for text in texts)
            if now > before:
                return f"{path} names a package {name}"
        return SURE

    def _missing(
        self, use: Expr | None, scope: Scope, roles: Sequence[Role], target: Target, depth: int
    ) -> Doubt:
        if depth > MAX_FORWARDS:
            return None
        if type(use) is FirstOf:
            return _all_of(self._missing(o, scope, roles, target, depth) for o in use.options)
        self._target = target
        if type(use) is Name:
            return self._of_name(use, scope, roles, depth)
        if type(use) is Imported:
            module = modules.find(self._r, scope.file, use.module)
            if type(module) is not Module or module.path == PRELUDE:
                return Gone(self._change, scope.file.path)._of_package(use.module)
            return self._of_module(module, use.name, roles, depth) if use.name else None
        if type(use) is not Member:
            return None
        owner = self._r.evaluate(use.owner, scope)
        if type(self._restored.evaluate(use.owner, self._in_restored(scope))) is Module:
            if type(owner) is not Module:
                return self._missing(use.owner, scope, (Role.VALUE,), target, depth + 1)
        elif not is_known(owner):
            owner = self._r.evaluate(use.owner, scope, Role.TYPE)
        return _all_of(self._of_value(o, use.name, scope, roles, depth) for o in options(owner))

    def _forwarded(
        self, bindings: Sequence[Binding], scope: Scope, roles: Sequence[Role], depth: int
    ) -> Doubt:
        """A name that only imports or exports another is as gone as that one."""
        binding, *others = bindings
        if others or (binding.symbol and binding.kind is not Binds.IMPORT) or binding.type:
            return None
        if binding.kind is not Binds.IMPORT and scope.kind is Kind.FUNCTION:
            return None
        home = scope if binding.home is None else scope.file.scope(binding.home)
        return self._missing(binding.value, home, roles, self._target, depth + 1)

    def _of_name(self, use: Name, origin: Scope, roles: Sequence[Role], depth: int) -> Doubt:
        r, language = self._r, origin.file.language
        doubts: list[Doubt] = [SURE]
        scope: Scope | None = origin
        while scope:
            is_class = scope.kind in (Kind.CLASS, Kind.EXTENSION, Kind.OBJECT)
            if use.id in scope.facts.names and not is_class:
                return self._forwarded(scope.facts.names[use.id], scope, roles, depth)
            if is_class and language.scoping >= Scoping.MEMBERS and self._was_member():
                for this in options(r.evaluate(This(), scope)):
                    doubts.append(self._of_value(this, use.id, origin, roles, depth))
            doubts.append(self._of_stars(scope))
            scope = scope.parent
        found = (names.lookup(r, use, origin, role) for role in roles)
        if use.id in language.leeway.predeclared or any(
            v and type(v) is not Outside for v in found
        ):
            return None
        if language.scoping is Scoping.RECEIVERS and names.has_outside_receiver(r, origin):
            doubts.append("the receiver of the lambda around it may have it")
        return _all_of([*doubts, self._of_dynamic(origin.file.path, _SETS_OWN_NAMES)])

    def _was_member(self) -> bool:
        return "." in display_name(self._target.key)

    def _of_stars(self, scope: Scope) -> Doubt:
        """Where most files take in whole libraries, only new star imports count."""
        old = self._change.edited.get(scope.file.path, (scope.file.facts,))[0].get(scope.key)
        is_usual = scope.file.language.scoping >= Scoping.MEMBERS
        for star in scope.facts.stars:
            source = self._r.evaluate(star, scope)
            is_ours = type(source) is Class or (type(source) is Module and source.path != PRELUDE)
            if not is_ours and not (is_usual and (old is None or star in old.stars)):
                return "a star import from outside may bring it in"
        return SURE

    def _of_dynamic(self, path: str, sign: re.Pattern[str], cls: str = "") -> str:
        """For a class, the code of the file's other classes does not count."""
        change = self._change
        text = change.text(change.now, path)
        if not (self._language.leeway.open_objects or self._language.is_lenient(path, text)):
            return SURE
        symbols = change.symbols(change.now, path).values() if cls else ()
        others = [s for s in symbols if s.kind == "class" and not f"{cls}.".startswith(f"{s.key}.")]
        for line in _lines_with(sign, text):
            if not any(other.start <= line <= other.end for other in others):
                return f"{path} sets names at run time"
        return SURE

    def _of_module(self, module: Module, name: str, roles: Sequence[Role], depth: int) -> Doubt:
        r, scope = self._r, modules.exports(self._r, module)
        if scope and name in scope.facts.names:
            return self._forwarded(scope.facts.names[name], scope, roles, depth)
        if scope and (whole := modules.whole(r, module)):
            return _all_of(self._of_value(o, name, scope, roles, depth + 1) for o in options(whole))
        if any(modules.member(r, module, name, role, self._top) for role in roles):
            return None
        if scope is None:
            return SURE
        if not scope.facts.names.keys().isdisjoint(scope.file.language.leeway.catch_alls):
            return None
        return self._of_stars(scope) or self._of_dynamic(module.path, _SETS_OWN_NAMES)

    def _of_value(
        self, owner: Value, name: str, viewer: Scope, roles: Sequence[Role], depth: int
    ) -> Doubt:
        r = self._r
        if type(owner) is Module:
            return self._of_module(owner, name, roles, depth) if depth <= MAX_FORWARDS else None
        if any(
            v and type(v) is not Outside for v in [r.member(owner, name, o, viewer) for o in roles]
        ):
            return None
        if type(owner) is Outside and outside.is_ours(owner.given):
            doubt = self._of_class(owner.given.scope, name)
            return None if doubt is None else doubt or "the type of its receiver is a guess"
        made = r.instance_of(owner) if type(owner) is Class else owner
        made = bound_of(r, made) if type(made) is TypeParam else made
        classes = (o.scope if isinstance(o, Instance | Bases) else None for o in options(made))
        return _all_of(self._of_class(cls, name) if cls else None for cls in classes)

    def _of_class(self, cls: Scope, name: str) -> Doubt:
        r, change, language = self._r, self._change, cls.file.language
        family = owners.family_of(r, cls)
        if cls.file.builtin or name in language.leeway.universal or name.startswith("__"):
            return None
        if owners.answers_to_all(r, family):
            return None
        symbol = change.symbols(change.before, self._target.path).get(self._target.key)
        if symbol and symbol.kind == "enum-member":
            return SURE
        base, is_common = owners.outside_base(r, family, name), name in library_names(language)
        if is_common and any(each.file.builtin for each in family):
            return None
        if base:
            return (
                None
                if is_common or overrode(change, self._target)
                else f"its base {base} may have it"
            )
        if owners.outside_base(r, family) and (path := self._newly_spelling(name)):
            return f"{path} may have a library add it"
        if any(map(owners.is_rewritten, family)):
            return "a decorator of its class may add it"
        if language.leeway.open_objects:
            for path, other in change.graph.named(name):
                home = r.workspace.scope(path, other.name.rpartition(".")[0])
                if home and home.kind is Kind.CLASS and view_as(r, Instance(home), cls):
                    return f"its subclass {home.name} has it"
        return max(
            self._of_dynamic(c.file.path, _SETS_MEMBERS, c.key)
            for c in family
            if not c.file.builtin
        )

    def _newly_spelling(self, name: str) -> str:
        """A file that gives the name as a keyword or a string more often than it did."""
        change = self._change
        spelled = re.compile(rf"""["']{re.escape(name)}["']|\b{re.escape(name)}=""")
        states = change.before, change.now
        for path in change.edited:
            before, now = (len(spelled.findall(change.text(state, path))) for state in states)
            if now > before and "migrations/" not in path:
                return path
        return ""

    def _of_data(self, site: Site, use: Member, scope: Scope) -> Doubt:
        if type(self._r.evaluate(use.owner, scope)) is Module:
            return SURE
        if self._language.is_lenient(self._path, self._change.text(self._change.now, self._path)):
            return None if site.how in (How.WRITE, How.KEY) else "reading it gives no error"
        if site.how == How.WRITE and self._language.leeway.open_objects:
            return SURE if self._target in self._columns else "writing it gives no error"
        return "the object may have more than its type" if site.how == How.KEY else SURE

    def _on_unknown(self, site: Site, use: Expr, scope: Scope) -> Iterator[Finding]:
        """A member of a value whose type is not known, of a name that nothing bears any more."""
        change, name = self._change, last_name(use)
        if type(use) is not Member or word_of(name) not in change.lost or site.how > How.WRITE:
            return
        if name in library_names(self._language) or change.graph.named(name):
            return
        owner = self._r.evaluate(use.owner, scope)
        if is_known(owner) and not isinstance(owner, Outside | TypeParam):
            return
        is_telling = bool(re.search(r"[a-z](?:_\w|[A-Z])", name))
        if not is_telling and (type(owner) is Outside or type(site.use) is not Call):
            return
        for path in filter(change.before.has_code, change.paths):
            symbols = change.symbols(change.before, path).values()
            # Any object may have the property of a literal or an interface by chance.
            classes = {symbol.name for symbol in symbols if symbol.kind == "class"}
            for symbol in () if self._language.is_test(path) else symbols:
                holder, _, own = symbol.name.rpartition(".")
                if own == name and holder and (holder in classes or symbol.kind == "method"):
                    doubt = "the type of its receiver is not known"
                    yield from self._finding(site.line, Target(path, symbol.key), doubt)
                    return
