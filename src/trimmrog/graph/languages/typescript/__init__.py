"""TypeScript and JavaScript, with JSX, as ES modules, CommonJS modules or plain scripts."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from importlib import resources
from typing import ClassVar

from tree_sitter import Tree

from trimmrog.graph.facts import EXPORTS, TOP, Facts, ImportStatement, Kind, Scope
from trimmrog.graph.facts.choices import Namesakes, Scoping, Typing
from trimmrog.graph.facts.language import (
    PRELUDE,
    Language,
    Leeway,
    Module,
    Outside,
    Project,
    folder_of,
    member_key,
)
from trimmrog.graph.facts.node_types import NodeTypes
from trimmrog.graph.languages import suffix_of
from trimmrog.graph.languages.typescript import (
    bundlers,
    components,
    globs,
    loaded_files,
    manifests,
    nuxt,
    repairs,
    specifiers,
    templates,
)
from trimmrog.graph.languages.typescript.declarations import GLOBALS, FileReader
from trimmrog.graph.languages.typescript.reader import ANY_MEMBER, CALL, ELEMENT, WINDOW, parser

FLOW_MARK_WITHIN_BYTES = 1000
_NODE_MODULES = """
    assert async_hooks buffer child_process cluster console constants crypto dgram
    diagnostics_channel dns domain events fs http http2 https inspector module net os path
    perf_hooks process punycode querystring readline repl stream string_decoder timers tls
    trace_events tty url util v8 vm wasi worker_threads zlib
"""
_GLOBALS = Module(space="javascript globals")
_NAMED = "javascript named "
_HAVE_METHODS = (Kind.CLASS, Kind.OBJECT)


def _dialect(data: bytes, suffix: str) -> str:
    if suffix in (".ts", ".mts", ".cts"):
        return "typescript"
    # Flow's annotations are near enough to TypeScript's for most of such a file to parse.
    return "tsx" if suffix == ".tsx" or b"@flow" in data[:FLOW_MARK_WITHIN_BYTES] else "javascript"


class TypeScript(Language):
    prelude = "prelude.d.ts"
    node_types = NodeTypes(
        bodies=(
            "program",
            "module",
            "statement_block",
            "class_body",
            "interface_body",
            "enum_body",
        ),
        texts=("string_fragment",),
        wrappers=("export_statement", "lexical_declaration", "variable_declaration"),
        statements=("method_definition",),
        loose_in=(("formal_parameters", "arrow_function"),),
    )
    operations: ClassVar[Mapping[str, tuple[str, ...]]] = {
        "index": (ELEMENT,),
        "member": (ANY_MEMBER,),
        "iterate": ("[iterator]", "[yields]"),
        "await": ("[awaited]",),
        "call": (CALL,),
        "dispose": ("[dispose]",),
    }
    constructor = "constructor"
    tuple_class = "Array"
    promise_class = "Promise"
    scoping = Scoping.GLOBAL_TYPES
    typing = Typing.NARROWED
    namesakes = Namesakes.STATIC_AND_INSTANCE
    leeway = Leeway(
        frozenset(
            """
            AbortController AbortSignal AggregateError Awaited Blob Buffer Comment CustomEvent
            DOMException Document Element Event EventTarget File FormData Headers Image Location
            Node NonNullable Notification Omit Option Range ReadableStream Request RequestInit
            Response Storage Text TextDecoder TextEncoder TransformStream URL URLSearchParams
            WebSocket Worker WritableStream afterAll afterEach atob beforeAll beforeEach btoa crypto
            describe document expect fetch global globalThis it location navigator performance
            process queueMicrotask self setImmediate structuredClone test window
            """.split()  # noqa: SIM905
        ),
        frozenset({"constructor", "hasOwnProperty", "toLocaleString", "toString", "valueOf"}),
        elements_as_calls=True,
    )
    test_files = re.compile(
        r"[._-](?:test|spec|test-d|cy|e2e)\.[cm]?[jt]sx?$|(?:^|/)(?:__mocks__/|spec/|test\.[cm]?[jt]s$)",
        re.IGNORECASE,
    )
    adders = frozenset({"add", "push", "set", "unshift"})
    library_methods = frozenset(
        """
        on once off emit addListener removeListener addEventListener removeEventListener
        dispatchEvent preventDefault stopPropagation appendChild removeChild querySelector
        querySelectorAll getAttribute setAttribute removeAttribute focus blur click pipe write end
        read close open send json text status log warn error info debug use listen destroy abort
        toBe toEqual expect render setState subscribe unsubscribe dispatch getState setHeader
        getHeader removeHeader writeHead start stop update remove create init run load save parse
        postMessage toBlob getItem setItem removeItem getContext getBoundingClientRect closest
        contains matches append observe disconnect cancel reset play pause restore terminate
        removeAllListeners setMaxListeners setEncoding isFile isDirectory isSymbolicLink
        all assign freeze from isArray of race resolve seal
        """.split()  # noqa: SIM905
    )

    entry_points = staticmethod(manifests.entry_points)

    def is_lenient(self, path: str, text: str) -> bool:
        if path.endswith((".vue", ".svelte")):
            return not re.search(r"""<script[^>]*lang=["']?ts""", text)
        return not path.lower().endswith((".ts", ".tsx", ".mts", ".cts")) or "@ts-nocheck" in text

    def parse(self, data: bytes, suffix: str) -> Tree:
        data, suffix = components.scripts_of(data, suffix)
        parse = parser(_dialect(data, suffix)).parse
        tree = parse(data)
        if tree.root_node.has_error and (simpler := repairs.repaired(data)) != data:
            return parse(simpler)
        return tree

    def extract(self, data: bytes, suffix: str) -> Facts:
        markup = templates.code_of(data, suffix)
        data, suffix = components.scripts_of(data, suffix)
        root = self.parse(data, suffix).root_node
        facts = FileReader(data, _dialect(data, suffix)).read(root, markup)
        facts.uses.imports.extend(loaded_files.statements(data, root))
        return facts

    def find_module(self, project: Project, importer: str, module: str) -> Module | Outside | None:
        if module == WINDOW:
            return Module(PRELUDE, _GLOBALS.space)
        folder = folder_of(importer)
        if globs.is_glob(module):
            return Module(space=globs.SPACE + folder)
        return project.remember(
            ("javascript module", folder, module), lambda: specifiers.find(project, folder, module)
        )

    def submodule(self, project: Project, module: Module, name: str) -> Module | None:
        is_nuxt = module.space.startswith(nuxt.SPACE)
        return nuxt.auto_imported(project, module, name) if is_nuxt else None

    def imported_files(
        self, project: Project, module: Module, statement: ImportStatement
    ) -> Sequence[str]:
        if module.space.startswith(globs.SPACE):
            folder = module.space.removeprefix(globs.SPACE)
            return globs.files(project, folder, statement.module, statement.names)
        return specifiers.variants(project, module.path, statement.module) if module.path else []

    def is_standard(self, package: str) -> bool:
        return package.startswith("node:") or package.partition("/")[0] in _NODE_MODULES.split()

    def ambient(self, project: Project, path: str, top: Scope) -> Sequence[Module]:
        folder = folder_of(path)
        if unasked := nuxt.auto_imports(project, folder):
            return (unasked, _GLOBALS, *nuxt.barrels(project, folder))
        return (_GLOBALS,)

    def publishes(self, path: str, scopes: Mapping[str, Scope]) -> Iterable[tuple[str, str]]:
        yield from nuxt.keys_of(path, scopes)
        if key := bundlers.key_of(path):
            yield key, TOP
        if not suffix_of(path):
            yield specifiers.SCRIPT + path, TOP
        yield from self._global_keys(path, scopes)

    def _global_keys(self, path: str, scopes: Mapping[str, Scope]) -> Iterable[tuple[str, str]]:
        """Global are a script's top-level names, `declare global`, and what is put on `window`."""
        if self.is_test(path) or path.lower().endswith(components.SUFFIXES):
            return ()
        return [
            (member_key(_GLOBALS.space, name), key)
            for key in (GLOBALS if EXPORTS in scopes else TOP, WINDOW)
            if key in scopes
            for name in sorted(scopes[key].names.keys() - self._built_in)
        ] + [
            (_NAMED + key.lower(), key)
            for key, scope in scopes.items()
            if scope.parent == TOP
            and (scope.kind is Kind.ALIAS or (scope.kind in _HAVE_METHODS and scope.names))
            and "<" not in key
        ]

    def named_like(self, project: Project, variable: str) -> Sequence[tuple[str, str]]:
        return project.published(_NAMED + variable.lstrip("_#$").lower())

    @cached_property
    def _built_in(self) -> frozenset[str]:
        source = resources.files(__name__).joinpath(self.prelude).read_bytes()
        return frozenset(self.extract(source, ".ts").scopes[TOP].names)

    def choose_files(self, project: Project, viewer: str, paths: Sequence[str]) -> Sequence[str]:
        """Which scripts share a page is not known, so of several only a lone neighbour counts."""
        beside = [path for path in paths if folder_of(path) == folder_of(viewer)]
        return beside if len(beside) == 1 else ()

    def star_offers(self, module: Scope, name: str) -> bool:
        return name != "default"


LANGUAGE = TypeScript()
