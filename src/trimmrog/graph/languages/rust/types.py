"""Reading paths and types."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from tree_sitter import Language, Node

from trimmrog.graph.facts import (
    TOP,
    WITHIN,
    Binding,
    Binds,
    Builtin,
    Either,
    Expr,
    How,
    Imported,
    Index,
    Inline,
    Items,
    Kind,
    Member,
    Name,
    Param,
    Scope,
    This,
    Typed,
)
from trimmrog.graph.facts.walker import Walker
from trimmrog.graph.languages import handlers
from trimmrog.graph.languages.names import dotted
from trimmrog.graph.languages.rust.crates import STANDARD
from trimmrog.graph.languages.syntax import child, children

MAX_PATH_SEGMENTS = 32
SCOPED = ("scoped_identifier", "scoped_type_identifier")
POINTERS = ("Box", "Arc", "Rc")
_NOT_CODE = ("line_comment", "block_comment", "attribute_item", "lifetime", "mutable_specifier")
_STD_MODULES = """borrow boxed btree_map cell clone cmp collections convert default fmt fs future
    hash_map io iter mem mpsc ops option pin prelude rc result slice string sync task thread
    vec"""
_MODELLED = frozenset(_STD_MODULES.split())
"""The prelude holds the members of all of these side by side."""
_MAP_ITERATORS = ("Iter", "IterMut", "IntoIter", "Drain")
_PRIMITIVES = "bool char str f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize"
_PRIMITIVE = frozenset(_PRIMITIVES.split())
_MARKERS = frozenset(["Send", "Sync", "Sized", "?Sized", "Unpin", "Copy"])
_EVERYDAY = frozenset(["Option", "Vec", "String", "Box", "Self", "Some", "None", "Ok", "Err", "_"])
STD = Imported("std")
FIELDS = "()"
"""The function that stands for building a struct from its fields."""
_LOOK_ALIKES = {
    "Result": "Result",
    "_Lock": "Mutex RwLock ReentrantMutex",
    "_Pointer": "MutexGuard RwLockReadGuard RwLockWriteGuard Lazy Data Extension Form Json State",
    "Arc": "Arc",
    "OnceLock": "OnceCell",
    "HashMap": "HashMap AHashMap FnvHashMap FxHashMap FxIndexMap IndexMap DashMap",
    "HashSet": "HashSet AHashSet FnvHashSet FxHashSet FxIndexSet IndexSet",
    "Vec": "ArrayVec ThinVec",
}
LOOK_ALIKES = {name: like for like, names in _LOOK_ALIKES.items() for name in names.split()}


def code_in(node: Node | None) -> list[Node]:
    """A node's children, without punctuation, comments, attributes and lifetimes."""
    return [each for each in node.named_children if each.type not in _NOT_CODE] if node else []


def is_type(name: str) -> bool:
    """Rust warns of a type or variant in lower case, and of a module or variable in upper."""
    return name.lstrip("_")[:1].isupper()


class Level(NamedTuple):
    """The file, or a module written inside it."""

    key: str
    folder: str
    modules: dict[str, Expr]


class TypeReader(Walker):
    code_in = staticmethod(code_in)

    on_unit_type = handlers.constant(Items(()))
    on_reference_type = on_pointer_type = on_type_binding = handlers.inside("type")
    on_higher_ranked_trait_bound = handlers.inside("type")

    def __init__(self, data: bytes, grammar: Language) -> None:
        super().__init__(data, grammar)
        self.levels = [Level(TOP, "", {})]
        self.used: dict[str, str] = {}
        """The names that `use` has brought in, each with the first segment of its path."""
        self.has_globs = False
        self.has_variants = False
        """An enum's variants have been imported, so a bare name may be one."""
        self.own_types: Collection[str] = ()
        """The associated types that the `impl` being read defines."""

    def word(self, node: Node | None) -> str:
        text = self.text(node).removeprefix("r#") if node else ""
        return "crate" if text == "$crate" else text

    def segments(self, node: Node | None) -> list[Node]:
        found: list[Node] = []
        while node and node.type in SCOPED and len(found) < MAX_PATH_SEGMENTS:
            found.append(node.children[-1])
            node = node.child_by_field_name("path")
        return [*([node] if node else []), *reversed(found)]

    def last_word(self, node: Node | None) -> str:
        """The name of a type, without its path, its arguments and any `&` or `dyn`."""
        while node:
            inner = node.child_by_field_name("type") or node.child_by_field_name("trait")
            if inner is None:
                name = self.word(self.segments(node)[-1])
                return (
                    "_Slice" if node.type == "array_type" else name if name.isidentifier() else "_"
                )
            node = inner
        return "_"

    def level(self, up: int) -> Expr:
        """The module that is so many `super`s away."""
        at = len(self.levels) - 1 - up
        if at > 0:
            return Inline(self.levels[at].key)
        return Imported("::".join(["super"] * -at) or "self")

    def root(self, word: str) -> Expr:
        """The first segment of a longer path."""
        if word == "Self":
            return This()
        if word in self.levels[-1].modules:
            return self.levels[-1].modules[word]
        if word.startswith("$"):  # Whatever a macro is given.
            return Typed(None)
        if is_type(word):
            return Typed(Index(Name(word)) if word in LOOK_ALIKES else Name(word))
        if self.used.get(word, word) != word:
            return Name(word)
        if word in _PRIMITIVE:
            return Builtin(word)
        if self.has_globs and word != "crate":
            return Either((Name(word), Imported(word)))
        return Imported(word)

    def path(self, words: Sequence[str]) -> Expr:
        """What a path of plain names means."""
        first, *rest = words
        found: Expr
        if first in STANDARD:
            while rest and rest[0] in _MODELLED:
                if rest.pop(0).endswith("_map") and rest and rest[0] in _MAP_ITERATORS:
                    rest[0] = "_Pairs"
            found = STD
        elif first in ("self", "super"):
            rest = [word for word in words if word not in ("self", "super")]
            found = self.level(words.count("super"))
        else:
            found = self.root(first)
        return dotted(found, rest)

    def named(self, node: Node) -> Expr:
        """What a path means. The type that it goes through is mentioned."""
        parts = self.segments(node)
        words = [self.word(part) for part in parts]
        if len(parts) == 1:
            return This() if words[0] == "Self" else Name(words[0])
        if parts[0].type.startswith(("generic_type", "bracketed_type")):
            for qualified in children(parts[0], "qualified_type"):  # `<Circle as Shape>::area`
                if not is_type(words[1]):
                    trait = self.last_word(qualified.child_by_field_name("alias"))
                    words[1] = trait + WITHIN + words[1]
            return dotted(Typed(self.visit(parts[0])), words[1:])
        if words[2:] and (words[0] == "Self" or self._generic(Name(words[0]))):  # `T::Item::new`
            inner = self._associated(Member(self.root(words[0]), WITHIN + words[1]))
            return dotted(Typed(inner), words[2:])
        found = self.path(words)
        if is_type(words[-2]) and type(found) is Member:
            self.mention(parts[-2], self.path(words[:-1]) if words[2:] else Name(words[0]))
            if words[2:]:  # It may be an alias.
                owner = Index(found.owner) if words[-2] in LOOK_ALIKES else found.owner
                return Member(Typed(owner), found.name)
        return found

    def mention(self, node: Node, value: Expr, how: int = How.PLAIN) -> Expr:
        is_global = type(value) is Name and value.id not in _EVERYDAY and not self._generic(value)
        return self.refer(node, value, how) if is_global or type(value) is Member else value

    def _generic(self, name: Expr | None) -> Scope | None:
        """The item around here that has this type parameter."""
        key: str | None = self.key
        while type(name) is Name and key is not None:
            scope = self.scopes[key]
            if name in scope.type_params:
                return scope
            key = scope.parent
        return None

    def on_type_identifier(self, node: Node) -> Expr | None:
        return None if self.text(node) == "_" else self.mention(node, self.named(node), How.TYPE)

    def on_scoped_type_identifier(self, node: Node) -> Expr:
        found = self.named(node)
        if type(found) is Member and type(found.owner) in (This, Typed):
            return self._associated(Member(found.owner, WITHIN + found.name))
        return self.mention(node.children[-1], found)

    def _associated(self, type_: Member) -> Expr:
        """That of a type parameter is a parameter too, which the resolver fills in from it."""
        if type(type_.owner) is This and type_.name.removeprefix(WITHIN) in self.own_types:
            return Name(type_.name)  # Another `impl` for the type may have a namesake.
        param = type_.owner.type if type(type_.owner) is Typed else None
        if type(param) is Name and (scope := self._generic(param)):
            binding = Binding(Binds.TYPE_PARAMETER, type=type_)
            scope.names.setdefault(param.id + type_.name, [binding])
            return Name(param.id + type_.name)
        return type_

    def on_primitive_type(self, node: Node) -> Expr:
        return Builtin(self.text(node))

    def on_qualified_type(self, node: Node) -> Expr | None:
        self.visit_field(node, "alias")
        return self.visit_field(node, "type")

    def on_trait_bounds(self, node: Node) -> Expr | None:
        parts = [part for part in code_in(node) if self.text(part) not in _MARKERS]
        return self.any_of([self.visit(part) for part in parts])

    on_bounded_type = on_dynamic_type = on_abstract_type = on_bracketed_type = on_trait_bounds

    def any_of(self, values: Sequence[Expr | None]) -> Expr | None:
        known = [value for value in values if value is not None]
        return Either(tuple(known)) if known[1:] else known[0] if known else None

    def is_function(self, type_: Expr | None) -> bool:
        return type(type_) is Inline and self.scopes[type_.scope].kind is Kind.FUNCTION

    def on_generic_type(self, node: Node) -> Expr | None:
        name = node.child_by_field_name("type")
        owner = self.mention(self.segments(name)[-1], self.named(name)) if name else None
        arguments = self.type_arguments(node)
        if arguments and self.is_function(arguments[0]) and self.word(name) in POINTERS:
            return arguments[0]
        return Index(owner, arguments) if arguments else owner

    on_generic_type_with_turbofish = on_generic_type

    def on_tuple_type(self, node: Node) -> Expr | None:
        items = self.visit_all(node)
        return items[0] if len(items) == 1 and node.child_count == 3 else Items(items)

    def on_array_type(self, node: Node) -> Expr:
        self.visit_field(node, "length")
        return Index(Builtin("_Slice"), (self.visit_field(node, "element"),))

    def on_function_type(self, node: Node) -> Expr:
        with self.new_scope(Kind.FUNCTION) as function:
            params = code_in(node.child_by_field_name("parameters"))
            types = [p.child_by_field_name("type") if p.type == "parameter" else p for p in params]
            self.scope.params = tuple([Param("", self.visit(type_)) for type_ in types])
            self.scope.returns = self.visit_field(node, "return_type")
        return function

    def generics(self, node: Node) -> None:
        """Give the current scope an item's type parameters, bounded inline or by `where`."""
        bounds: dict[str, list[Node | None]] = {}
        defaults: dict[str, Expr | None] = {}
        listed = node.child_by_field_name("type_parameters")
        for param in children(listed, "type_parameter", "const_parameter"):
            name = self.word(param.child_by_field_name("name"))
            bounds[name] = [param.child_by_field_name("bounds")]
            defaults[name] = self.visit_field(param, "default_type")
            self.visit_field(param, "type")
        self.scope.type_params = tuple(map(Name, bounds))  # A bound may mention any of them.
        others = []
        for predicate in code_in(child(node, "where_clause")):
            left = predicate.child_by_field_name("left")
            if (name := self.word(left).rpartition("> ")[2]) in bounds:
                bounds[name].append(predicate.child_by_field_name("bounds"))
            else:
                others.append((self.visit(left), self.visit_field(predicate, "bounds")))
        found = {name: self.any_of(list(map(self.visit, each))) for name, each in bounds.items()}
        self.scope.type_params = ()
        is_alias = self.scope.kind is Kind.ALIAS
        for name, bound in found.items():
            options = bound.options if type(bound) is Either else (bound,)
            function = next(filter(self.is_function, options), None)
            if function and self.scope.kind is Kind.FUNCTION:
                # As an alias, `F: Fn(T)` passes on what a call has learned of `T`.
                self.bind(name, Binds.TYPE, function)
            else:
                self.type_parameter(name, bound or (defaults[name] if is_alias else None))
        for bounded, bound in others:  # `where G::Edge: Weighted`
            if type(bounded) is Name and WITHIN in bounded.id and bounded.id in self.scope.names:
                both = self.any_of([self.scope.names[bounded.id][0].type, bound])
                self.scope.names[bounded.id] = [Binding(Binds.TYPE_PARAMETER, type=both)]
