"""Python."""

from __future__ import annotations

import builtins
import io
import re
import tokenize
from collections.abc import Iterable, Mapping, Sequence

from tree_sitter import Tree

from trimmrog.graph.facts import TOP, Facts, ImportStatement, Scope, keyword_name
from trimmrog.graph.facts.choices import Inheritance, Typing
from trimmrog.graph.facts.language import (
    SUITE_FOLDER,
    Leeway,
    Malformed,
    Module,
    Outside,
    Project,
)
from trimmrog.graph.facts.node_types import NodeTypes
from trimmrog.graph.languages.one_grammar import OneGrammar
from trimmrog.graph.languages.python import builds, imports, notebooks, search_path
from trimmrog.graph.languages.python.callbacks import CALLBACKS
from trimmrog.graph.languages.python.declarations import FileReader
from trimmrog.graph.languages.python.syntax import GRAMMAR, OPERATIONS
from trimmrog.graph.languages.sniffing import NOTEBOOK
from trimmrog.graph.model import definition_key

_TEST_FILE = re.compile(r"(?:^|/)(?:test_[^/]*|[^/]*_test|tests|conftest)\.py$")
_TEST_FOLDER = re.compile(rf"(?i)^(?:test|testing)/|(?:^|/)(?:tests|testdata|{SUITE_FOLDER})/")


class Python(OneGrammar):
    prelude = "python.prelude"
    grammar = GRAMMAR
    reader = FileReader
    node_types = NodeTypes(
        bodies=("module", "block"),
        texts=("string_content",),
        wrappers=("decorated_definition",),
        skipped=("line_continuation",),
        quotes=("string_start", "string_end"),
        tuples=("tuple", "subscript"),
        loose=("import_from_statement",),
    )
    operations = OPERATIONS
    adders = frozenset({"add", "append", "appendleft", "insert", "put", "setdefault"})
    callbacks = CALLBACKS
    constructor = "__init__"
    tuple_class = "tuple"
    typing = Typing.HINTED
    inheritance = Inheritance.C3
    leeway = Leeway(
        predeclared=frozenset(vars(builtins)),
        catch_alls=("__getattr__", "__getattribute__", keyword_name("metaclass")),
        open_objects=True,
        receiver_as_argument=True,
        harmless_decorators=frozenset(
            """
            abstractmethod asynccontextmanager atomic cache classmethod contextmanager deprecated
            final lru_cache overload override staticmethod total_ordering
            """.split()  # noqa: SIM905
        ),
        records={
            **dict.fromkeys(("dataclass", "define", "frozen", "NamedTuple", "Struct"), True),
            "BaseModel": False,
        },
    )
    library_methods = frozenset(
        """
        accept acquire add_argument add_done_callback add_parser add_subparsers all assert_called
        assert_called_once assert_called_once_with assert_called_with assert_not_called astimezone
        bind call cancel close command commit communicate compile connect cursor date debug delete
        digest done dump dumps end error exception execute executemany exists fetchall fetchmany
        fetchone fileno filter findall finditer first flush fullmatch get_nowait getvalue glob group
        groupdict groups head hexdigest info invoke is_alive is_dir is_file is_set isatty isoformat
        iterdir json kill listen load loads log map match mkdir now open options parse parse_args
        patch poll post put put_nowait query raise_for_status read read_bytes read_text readline
        readlines recv relative_to release render request resolve result rollback run save search
        seek send sendall set set_defaults set_exception set_result shutdown span start stat stop
        strftime sub submit tell terminate time timestamp to_dict total_seconds touch truncate
        unlink wait warning with_suffix write write_bytes write_text writelines
        """.split()  # noqa: SIM905
    )

    submodule = staticmethod(imports.submodule)
    entry_points = staticmethod(builds.entry_points)

    def as_utf8(self, data: bytes) -> bytes:
        try:
            encoding, _ = tokenize.detect_encoding(io.BytesIO(data).readline)
            return data if encoding == "utf-8" else data.decode(encoding).encode()
        except (SyntaxError, LookupError, UnicodeError):  # Python would refuse the file too.
            return data

    def parse(self, data: bytes, suffix: str) -> Tree:
        if suffix != NOTEBOOK:
            return super().parse(data, suffix)
        try:
            return notebooks.parse(data)[1]
        except Malformed:
            return super().parse(b"", suffix)

    def extract(self, data: bytes, suffix: str) -> Facts:
        code, tree = (
            notebooks.parse(data) if suffix == NOTEBOOK else (data, self.parse(data, suffix))
        )
        facts = FileReader(code, GRAMMAR).read(tree.root_node)
        search_path.record(facts, code, tree.root_node)
        return facts

    def find_module(self, project: Project, importer: str, module: str) -> Module | Outside | None:
        return imports.find_module(project, importer, module, self.is_test)

    def imported_files(
        self, project: Project, module: Module, statement: ImportStatement
    ) -> Sequence[str]:
        inner = [imports.submodule(project, module, name) for name in statement.names]
        used = [found or module for found in inner] or [module]
        return sorted({found.path for found in used if found.path})

    def outside_package(self, module: str) -> str:
        return module.partition(".")[0]

    def publishes(self, path: str, scopes: Mapping[str, Scope]) -> Iterable[tuple[str, str]]:
        yield from search_path.keys_of(path, scopes)
        folder, _, name = path.rpartition("/")
        if name == "__init__.py":
            yield imports.package_key(folder.rpartition("/")[2]), TOP

    def is_standard(self, package: str) -> bool:
        return re.split("[./]", package)[0] in imports.STANDARD

    def named_like(self, project: Project, variable: str) -> Sequence[tuple[str, str]]:
        name = "".join(map(str.capitalize, variable.split("_")))
        return project.published(definition_key("python", name)) if variable.islower() else ()

    def star_offers(self, module: Scope, name: str) -> bool:
        return not name.startswith("_") if module.offers is None else name in module.offers

    def is_test(self, path: str) -> bool:
        # A folder called `test` inside a package is more often its public testing helpers.
        return bool(_TEST_FILE.search(path) or _TEST_FOLDER.search(path))


LANGUAGE = Python()
