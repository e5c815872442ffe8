"""The front page, and the pages on running, on what is outside and on the project's docs."""

import pytest

from trimmrog.knowledge.check.run import open_findings
from trimmrog.knowledge.folder import find
from trimmrog.knowledge.wiki.about import read_metadata, readme
from trimmrog.knowledge.wiki.project_files import ProjectFiles
from trimmrog.knowledge.wiki.requirements import declared
from trimmrog.knowledge.wiki.running import running_page
from trimmrog.librarian.builtin import run_cycle
from trimmrog.repo.settings import Settings
from trimmrog.repo.sources import WorkTree

SENTENCE = "Shop is a tiny store for the web."
COMPOSE = """\
x-base: &base
  depends_on: {cache: {condition: service_started}}
services:
  api:
    <<: *base
    build: ./api
    ports: ["80:8000", {published: 9, target: 90}]
  cache:
    image: redis:7
"""
APP = {
    "README.md": f"# Shop\n\n{SENTENCE}\n",
    "compose.yml": COMPOSE,
    "docs/orders.md": "---\ntitle: Orders\n---\n\nHow an order is placed. See api/routes.py.\n",
    "api/pyproject.toml": '[project]\nname = "a"\ndependencies = [\n"fastapi>=1", "psycopg"]\n',
    "api/main.py": (
        "import json\nfrom fastapi import FastAPI\nfrom routes import router\n"
        "app = FastAPI()\napp.include_router(router)\n"
    ),
    "api/routes.py": (
        "import requests\nfrom fastapi import APIRouter\nfrom models import Order\n"
        'router = APIRouter()\n@router.post("/orders")\ndef buy():\n'
        '    requests.post("https://pay.acme.io/charges")\n    return Order()\n'
    ),
    "api/models.py": (
        "from sqlmodel import SQLModel\nclass Order(SQLModel, table=True):\n    id: int\n"
    ),
    "web/package.json": '{"name": "web"}',
    "web/main.ts": 'import { buy } from "./cart";\nimport { cn } from "./cn";\nbuy(cn());\n',
    "web/cart.ts": (
        'import { cn } from "./cn";\n'
        'export function buy(a) { cn(); fetch("/orders", { method: "POST" }); }\n'
    ),
    "web/cn.ts": "export function cn() {}\n",
}


def files_of(repo, files):
    repo.write({path: text.encode() for path, text in files.items()})
    return ProjectFiles(WorkTree(repo.root))


def cycle(repo, files):
    repo.commit(files)
    done = run_cycle(repo.root, Settings())
    return done, {path.stem: path.read_text() for path in done.folder.glob("wiki/*.md")}


def test_an_application_from_its_front_page(repo):
    done, pages = cycle(repo, APP)
    index = pages["index"]
    assert (
        "| Servers | 1 route, 1 model | Database `api/models.py:2`; Redis `compose.yml:4`;"
        " pay.acme.io `api/routes.py:7` |"
    ) in index
    assert "| Clients | 3 files | api (python) (HTTP" in index
    order = index.partition("## Reading order")[2].partition("\n## ")[0]
    assert order.index("api/main.py") < order.index("POST /orders") < order.index("web/main.ts")
    assert "`cn`" not in order
    assert all(f"](./{page}/)" in index for page in pages.keys() - {"index"})
    assert (done.folder / "canvas/what-runs.png").exists()

    outside = pages["outside-packages"]
    assert "| `pay.acme.io` | `POST /charges` | `api/routes.py:7` |" in outside
    assert (
        "| `fastapi` | Required | `>=1`, `api/pyproject.toml:4` | 2 files in [api](../api/) |"
        in outside
    )
    assert "- `api/pyproject.toml`, required: `psycopg`" in outside
    assert "`json`" not in outside
    assert "| Orders `docs/orders.md:2` | How an order is placed." in pages["project-docs"]
    assert "## Docs\n\n- Orders `docs/orders.md:2`" in pages["api"]
    assert open_findings(repo.root, Settings(), find(repo.root, Settings()), done.tip) == []

    spaced = {path: APP[path].replace("\n", " \n") + "\n" for path in ("compose.yml", "README.md")}
    assert cycle(repo, spaced)[0].commit is None


def test_peoples_pages_are_linked_and_keep_a_name_that_we_want(repo):
    done, _ = cycle(repo, {"shop.py": "def buy(): pass\n"})
    (done.folder / "wiki/team").mkdir()
    for name, title in (("team/On Call", "On [call]"), ("run-test-deploy", "Ours")):
        (done.folder / f"wiki/{name}.md").write_text(f'---\ntitle: "{title}"\n---\nMine.\n')
    _, pages = cycle(repo, {"Makefile": "test:\n\tpytest\n"})
    assert "- [On \\[call\\]](./team/on-call/)" in pages["index"]
    assert "- [Ours](./run-test-deploy/)" in pages["index"]
    assert pages["run-test-deploy"].endswith("Mine.\n")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (f"> Featured Sponsor: Acme cuts your bugs in half.\n\n# Shop\n\n{SENTENCE}", SENTENCE),
        (f"# Shop\n## Sponsors\nAcme cuts your bugs in half.\n## About\n{SENTENCE}", SENTENCE),
        (f'<table><tr><td>\n<img alt="one two three four"\n\n# Shop\n{SENTENCE}', SENTENCE),
        (
            "# Shop\n## Features\n- ⚡ **Fast**.\n  - Very\n- Small\n## Use\nClick on the button.",
            "Fast. Small.",
        ),
        (f"# Shop\n> ### {SENTENCE} 👩\u200d🔬", SENTENCE),
        ("# Shop\n## Install\nClick on the green button.", None),
        (f"# Shop\n**Please refer to the docs for more.**\n\n{SENTENCE}", SENTENCE),
    ],
)
def test_a_readme_is_quoted_only_where_it_says_what_the_project_is(repo, text, said):
    quote = readme(files_of(repo, {"README.md": text}), "")
    assert (quote and quote.text) == said


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("Cargo.toml", '[package]\nname = "shop"\ndescription = "Sells"\n'),
        ("composer.json", '{\n"name": "acme/shop",\n"description": "Sells"}'),
    ],
)
def test_more_manifests_describe_a_project(repo, path, text):
    repo.write({path: text})
    assert read_metadata(WorkTree(repo.root))[:2] == ("shop", ("Sells", path, 3, ""))


COMMANDS = [
    (
        "package.json",
        '{"test": 1, "packageManager": "pnpm@9",\n"scripts": {\n"test": "a | b"}}',
        "## Test\n\n| Type | Which is | Where |\n| --- | --- | --- |\n"
        "| `pnpm run test` | `a \\| b` | `package.json:3` |",
    ),
    ("composer.json", '{"scripts": {"dev": ["a", "b"]}}', "`composer run-script dev` | `a`; `b` |"),
    ("pyproject.toml", '[tool.poe.tasks]\nlint = {cmd = "ruff"}', "`ruff` | `pyproject.toml:2`"),
    ("pyproject.toml", "\n[tool.pytest.ini_options]\n", "| `pytest` | `pyproject.toml:2` |"),
    (
        "Makefile",
        "A := b\n.PHONY: build\nbuild: x # Why\n\t@go build \\\n\t  ./...\n",
        "| --- |\n| `make build` | `go build ./...` | `Makefile:3` |\n",
    ),
    (
        "justfile",
        "a := 'b'\ntest x='1':\n  cargo test\n",
        "`just test` | `cargo test` | `justfile:2`",
    ),
    ("Procfile", "web: puma\n", "| `web` | `puma` | `Procfile:1` |"),
    (
        "Dockerfile",
        "FROM node\nCMD a\nfrom alpine\nHEALTHCHECK \\\n CMD b\nENV A=b\nCMD c \\\n d\n",
        "| --- |\n| The last stage | `alpine` | `CMD c d` | `Dockerfile:3` |\n",
    ),
    (
        "compose.yml",
        COMPOSE,
        "| `api` | Built from `api/Dockerfile` | `80:8000`, `9:90` | `cache` |",
    ),
    (
        ".github/workflows/ci.yml",
        "on: [push]\njobs:\n  unit:\n    steps:\n"
        "    - uses: a\n    - run: |\n        echo a\n        tox\n",
        "on push:\n\n| Job | Steps | Where |\n| --- | --- | --- |\n"
        "| unit | uses `a`; `tox` | `.github/workflows/ci.yml:3` |",
    ),
    (".gitlab-ci.yml", "unit:\n  script:\n  - tox\n", "| unit | `tox` | `.gitlab-ci.yml:1` |"),
    (
        "README.md",
        "## Install\n```console\n$ pip install a\nDone\n```\n",
        "| `pip install a` | `README.md:3`",
    ),
]


@pytest.mark.parametrize(("path", "text", "row"), COMMANDS, ids=[each[0] for each in COMMANDS])
@pytest.mark.parametrize(("mark", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_commands_are_cited(repo, path, text, row, mark, newline):
    assert row in running_page(files_of(repo, {path: mark + text.replace("\n", newline)}))


def test_no_secret_is_shown_or_cited(repo):
    files = {
        ".env": "PORT=hunter2\n",
        "Makefile": "deploy:\n\tAPI_TOKEN=hunter2 ./deploy postgres://me:hunter2@db/x\n",
        "compose.yml": "services:\n db:\n  image: pg\n  environment:\n   DB_PASSWORD: hunter2\n",
    }
    page = running_page(files_of(repo, files))
    assert "hunter2" not in page
    assert "`compose.yml`, line 2" in page
    assert "`Makefile`, line 1" in page


@pytest.mark.parametrize(
    "text", ["services: [", "services: 3", "- a", "services: &a {b: {<<: *a}}", "\0"]
)
def test_a_useless_compose_file_gives_no_page(repo, text):
    files = files_of(repo, {"compose.yml": text, "tests/Makefile": "a:\n\tb\n"})
    assert running_page(files) == ""
    assert bool(files.problems) == (text in ("services: [", "\0"))


@pytest.mark.parametrize(
    ("path", "text", "found"),
    [
        (
            "requirements.txt",
            "# a\n-r b.txt\ngit+https://c\nDjango[x]==5 # d\n",
            ("Django", "==5", 4),
        ),
        ("go.mod", "require (\n\ta.io/b v1.2\n\ta.io/c v1 // indirect\n)\n", ("a.io/b", "v1.2", 2)),
        ("Gemfile", "gem 'rails', '~> 7'\n", ("rails", "~> 7", 1)),
        ("Cargo.toml", '[dependencies]\nserde = {version = "1"}\n', ("serde", "1", 2)),
        ("package.json", '{"dependencies": {"a": "workspace:*",\n"b": "1"}}', ("b", "1", 2)),
        ("a.csproj", '<PackageReference Include="A.B" Version="2" />', ("A.B", "2", 1)),
        ("build.gradle", "implementation 'a.b:c:3'\n", ("c", "3", 1)),
    ],
)
def test_required_packages(repo, path, text, found):
    assert [(d.name, d.version, d.line) for d in declared(files_of(repo, {path: text}))] == [found]


def test_go_methods_count_for_their_type_and_test_helpers_are_set_apart(repo):
    files = {
        "go.mod": "module shop\n",
        "store/store.go": "package store\ntype Store struct{}\nfunc Open() *Store { return nil }\n",
        "store/user.go": "package store\nfunc (s *Store) User() {}\n",
        "store/test/db.go": "package test\nfunc NewDB() {}\n",
        "main.go": 'package main\nimport "shop/store"\nfunc main() { store.Open().User() }\n',
    }
    _, pages = cycle(repo, files)
    assert "| Tests | 1 | `store/test/db.go` |" in pages["index"]
    assert "1. `main` `main.go:3`" in pages["index"]
    symbols, _, methods = pages["store"].partition("## Most-used methods")
    assert "| `Store` `store/store.go:2` | 2 files" in symbols
    assert "Store.User" in methods
    assert "Store.User" not in symbols


def test_a_library_is_read_from_its_exports_and_no_member_speaks_for_a_folder(repo):
    files = {
        "shop/__init__.py": "from shop.cart.cart import Cart\n",
        "shop/cart/cart.py": 'class Cart:\n    """One cart."""\n',
        "shop/cart/tax.py": "def rate(): pass\ndef due(): pass\n",
        "shop/pay/pay.py": 'class Pay:\n    """Takes money."""\n    def a(): pass\n',
        "shop/pay/card.py": "def read(): pass\n",
    }
    _, pages = cycle(repo, files)
    assert "1. `shop/__init__.py`, the package's own file, which draws on 1 other" in pages["index"]
    assert "> Takes money." in pages["pay"]
    assert "> One cart." not in pages["cart"]


def test_a_server_with_no_known_models_has_flows_from_its_entries(repo):
    app = """
        const app = require("express")();
        const { save } = require("./store");
        function add() { save(); }
        function health() {}
        app.post("/links", add);
        app.post("/inline", () => { save(); });
        app.get("/health", health);
    """
    store = "function clean() {}\nfunction save() { clean(); }\nmodule.exports = { save };\n"
    files = {"app.js": app, "store.js": store, "views/a.hbs": "a", "views/b.hbs": "b"}
    done, pages = cycle(repo, files | {"package.json": "{}", "package-lock.json": "{}"})
    flows = pages["flows"].split("\n## ")[1:]
    assert {flow.partition("\n")[0] for flow in flows} == {"`POST /links`", "`POST /inline`"}
    assert all("`clean` `store.js:1`" in flow for flow in flows)
    assert "| Not read: templates | 2 | `views/` |" in pages["index"]
    assert "| `npm install` | `package-lock.json` |" in pages["run-test-deploy"]
    assert "No test files were found" in pages["run-test-deploy"]
    assert open_findings(repo.root, Settings(), find(repo.root, Settings()), done.tip) == []


def test_flows_of_one_name_are_told_apart(repo):
    code = "def update():\n    _a(); _b(); _c()\ndef _a(): pass\ndef _b(): pass\ndef _c(): pass\n"
    flows = cycle(repo, {"users.py": code, "links.py": code})[1]["flows"]
    assert "## `update` in `users.py`\n" in flows
    assert "## `update` in `links.py`\n" in flows


def test_a_flow_goes_on_into_a_bubble_tea_model(repo):
    code = """package main
import tea "github.com/charmbracelet/bubbletea"
type model struct{}
func (m model) Update(msg tea.Msg) (tea.Model, tea.Cmd) { scroll(); return m, nil }
func scroll() {}
func main() { tea.NewProgram(model{}).Run() }
"""
    flows = cycle(repo, {"go.mod": "module a\n", "main.go": code})[1]["flows"]
    assert "  - `model.Update` `main.go:4`\n    - `scroll` `main.go:5`" in flows


def test_public_modules_and_tests_that_reach_private_ones(repo):
    def module(*names):
        return f"__all__ = {names}\n" + "".join(f"def {name}(): pass\n" for name in names)

    front = module("a", "b", "c", "d", "e", "f") + (
        "from ._inner import h0\ndef g():\n    def inner(): h0()\n    return inner\n"
    )
    _, pages = cycle(
        repo,
        {
            "lib/__init__.py": front + "".join(f"def _p{n}(): pass\n" for n in range(30)),
            "lib/keys.py": module("hashkey", "typedkey"),
            "lib/plain.py": "def unlisted(): pass\n",
            "lib/_inner/__init__.py": module(*(f"h{n}" for n in range(30))),
            "tests/test_g.py": "from lib import g\ndef test_g(): g()\n",
        },
    )
    api = pages["entry-points"]
    assert "names of their own: `lib/keys.py`." in api
    assert "`hashkey`" in api
    assert "`unlisted`" not in api
    assert "`h1`" not in api
    assert any("- `tests/test_g.py`, through `g` " in page for page in pages.values())


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_tasks_environments_numbered_steps_and_checks_that_cannot_fail(repo, ending):
    files = {
        "Taskfile.yml": "tasks:\n  test:\n    deps: [gen]\n    cmds:\n      - go test\n"
        "      - task: lint\n  lint: vet all\n  gen: {internal: true, cmd: make}\n",
        "tox.ini": "[tox]\n[testenv]\ncommands = pytest -q\n\n[testenv:docs]\ncommands =\n"
        "    sphinx-build a\n    sphinx-build b\ndeps = sphinx\n",
        "README.md": "# A\n## Setup\n1. Install: `yarn install`\n2. Never use `npm ci` here\n",
        "yarn.lock": "",
        ".github/workflows/a.yml": "jobs:\n  a:\n    steps:\n      - uses: a/lint@v1\n"
        "        with: {args: --key=abc --issues-exit-code=0}\n"
        "      - {run: mypy, continue-on-error: true}\n",
    }
    page = running_page(files_of(repo, {p: t.replace("\n", ending) for p, t in files.items()}))
    assert "| `task test` | `task gen`; `go test`; `task lint` | `Taskfile.yml:2` |" in page
    assert "| `task lint` | `vet all` |" in page
    assert "| `task gen` |" not in page
    assert "| `tox` | `pytest -q` |" in page
    assert "| `tox run -e docs` | `sphinx-build a`; `sphinx-build b` | `tox.ini:5` |" in page
    assert "| Setup | `yarn install` | `README.md:3` |" in page
    assert "npm ci" not in page
    assert "standard command" not in page
    assert "with `args: --issues-exit-code=0`; `mypy` (may fail)" in page
