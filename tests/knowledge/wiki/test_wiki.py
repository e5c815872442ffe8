"""The reading order, the call flows and the hot spots, from a commit to their text."""

import random
import re

import pytest

from trimmrog.graph.index import Index
from trimmrog.graph.queries.loops import knots, shortest_loop
from trimmrog.knowledge.components import find_components
from trimmrog.knowledge.components.survey import survey
from trimmrog.knowledge.wiki.about import read_metadata
from trimmrog.knowledge.wiki.generate import write_pages
from trimmrog.knowledge.wiki.hot_spots import often_changed, settled
from trimmrog.knowledge.wiki.profiles import Profiles
from trimmrog.repo.sources import Commit
from trimmrog.repo.state import state_folder

LIBRARY = {
    "shop/__init__.py": "",
    "shop/web/views.py": (
        "from shop.store.orders import save\nfrom shop.web.forms import validate\n"
        "def buy():\n    validate()\n    save()\n"
    ),
    "shop/web/forms.py": "def validate(): pass\n",
    "shop/store/orders.py": (
        'from shop.store.stock import take\ndef save():\n    """Keeps <b>it</b>."""\n'
        "    take()\n    save()\n"
    ),
    "shop/store/stock.py": "def take(): pass\n",
    "tests/test_buy.py": "from shop.web.views import buy\ndef test_buy(): buy()\n",
}
BUY = r"""
- `buy` `shop/web/views.py:3` in [web](../web/)
  - `validate` `shop/web/forms.py:1`
  - `save` `shop/store/orders.py:2` in [store](../store/): Keeps \<b\>it\</b\>.
    - `take` `shop/store/stock.py:1`
"""


def wiki(repo, files):
    tip = repo.commit(files)
    with (
        Commit(repo.root, tip) as source,
        Index(state_folder(repo.root), "commit") as index,
        index.locked(),
    ):
        index.update(source, ())
        found = survey(index.graph)
        profiles = Profiles(index.graph, source, found, find_components(found))
        often = often_changed(repo.root, tip, profiles)
        return write_pages(profiles, "Shop", read_metadata(source), (), often)


def padded(path, lines):
    return {path: LIBRARY[path] + "\n" * lines}


def test_a_library_is_followed_from_its_api(repo):
    pages = wiki(repo, LIBRARY)
    assert pages["flows"].endswith(f"## `buy`\n{BUY}")
    assert "1. [store](./store/), starting at `save` `shop/store/orders.py:2`" in pages["index"]
    assert "3. [Call flows](./flows/), from `buy`\n4. [Hot spots](./hot-spots/)" in pages["index"]
    assert "That leaves out tests (1 file)." in pages["index"]


def test_a_command_is_followed_from_its_target(repo):
    toml = '[project]\nname = "shop"\n[project.scripts]\nshop = "shop.web.views:buy"\n'
    flows = wiki(repo, LIBRARY | {"pyproject.toml": toml})["flows"]
    assert flows.endswith(f"The command `shop` `pyproject.toml:4` starts here.\n{BUY}")


def test_a_launcher_starts_a_flow_and_is_no_component(repo):
    pages = wiki(repo, LIBRARY | {"shop/__main__.py": "from shop.web.views import buy\nbuy()\n"})
    assert "- `shop/__main__.py` in [web](../web/)\n  - `buy` " in pages["flows"]
    assert set(pages) == {"index", "flows", "hot-spots", "store", "web"}


def test_without_calls_no_link_leads_to_flows(repo):
    pages = wiki(repo, {"shop.py": "def buy(): pass\n"})
    assert set(re.findall(r"\]\(\./([\w-]+)/\)", pages["index"])) == pages.keys() - {"index"}
    assert "flows" not in pages
    assert "[shop.py](./shop/)" in pages["index"]


def test_cycles_are_named_with_what_closes_them(repo):
    assert "## Dependency cycles\n\nNone was found." in wiki(repo, LIBRARY)["hot-spots"]
    stock = "from shop.web.views import buy\ndef take(): buy()\n"
    page = wiki(repo, {"shop/store/stock.py": stock})["hot-spots"]
    loop = ("store/orders", "store/stock", "web/views", "store/orders")
    assert " → ".join(f"`shop/{name}.py`" for name in loop) in page
    assert "| [web](../web/) | [store](../store/) | `buy` `shop/web/views.py:3` |" in page


def test_history_shows_only_along_with_another_change(repo):
    first = wiki(repo, LIBRARY)
    for lines in (1, 2, 3):
        repo.commit(padded("shop/web/forms.py", lines))
    repo.commit(padded("shop/store/stock.py", 1) | padded("shop/web/views.py", 1))
    later = wiki(repo, padded("shop/store/stock.py", 2))
    often = later["hot-spots"].partition("## Widely")[0]
    assert re.findall(r"`(.+?)`", often) == ["shop/web/forms.py", "shop/store/stock.py"]
    assert settled(later, first) == first != later
    changed = wiki(repo, {"README.md": "Shop sells things to people.\n"})
    assert settled(changed, first) == changed


@pytest.mark.parametrize("seed", range(20))
def test_knots_are_the_nodes_that_reach_each_other(seed):
    chance, nodes = random.Random(seed), "abcdefghij"
    edges = {a: [b for b in nodes if b != a and chance.random() < 0.17] for a in nodes}
    reach = {a: {a, *edges[a]} for a in nodes}
    for _ in nodes:
        reach = {a: {c for b in reach[a] for c in reach[b]} for a in nodes}
    groups = {tuple(sorted(b for b in reach[a] if a in reach[b])) for a in nodes}
    assert set(map(tuple, knots(edges))) == {group for group in groups if group[1:]}
    for knot in knots(edges):
        loop = shortest_loop(edges, knot[0])
        assert all(b in edges[a] for a, b in zip(loop, [*loop[1:], knot[0]], strict=True))


def test_most_used_tables_leave_out_what_nothing_uses(repo):
    pages = wiki(repo, LIBRARY | {"shop/store/spare.py": "def idle(): pass\n"})
    rows = [row for page in pages.values() for row in page.splitlines() if row.startswith("| `")]
    assert any(row.startswith("| `save`") for row in rows)
    assert not any(row.startswith("| `idle`") for row in rows)


RETRYING = {
    "again/__init__.py": (
        "from .waits import Wait, Fixed, Growing, never\nfrom .loop import Loop, retry, helper\n"
        "__all__ = [\n    'Wait', 'Fixed', 'Growing', 'never', 'Loop', 'retry',\n]\n"
    ),
    "again/waits.py": (
        "class Wait:\n    def seconds(self): ...\n"
        'class Fixed(Wait):\n    """Waits the same each time."""\n    def seconds(self): return 1\n'
        "class Growing(Wait):\n    def seconds(self): return grow()\n"
        "def grow(): pass\nnever = Fixed()\n"
    ),
    "again/loop.py": (
        "from .waits import Wait\ndef helper(): pass\n"
        "class Loop:\n    def run(self, wait: Wait):\n"
        "        self.pause()\n        wait.seconds()\n"
        "    def pause(self): helper()\n"
        "class AsyncLoop(Loop):\n    def pause(self):\n        helper()\n        retry(0)\n"
        "def retry(wait):\n    Loop().run(wait)\n"
    ),
    "again/tests_e2e/e2e_retry.py": "from again import retry\ndef one(): retry(1)\n",
}


def test_the_public_api_is_what_the_package_lists(repo):
    pages = wiki(repo, RETRYING)
    names = re.findall(r"^\| `(\w+)`", pages["entry-points"], re.MULTILINE)
    assert names[0] == "retry"
    assert set(names) == {"Wait", "Fixed", "Growing", "never", "Loop", "retry"}
    assert "That leaves out tests (1 file)." in pages["index"]


def test_a_flow_enters_an_implementation_only_of_a_method_that_does_nothing(repo):
    flows = wiki(repo, RETRYING)["flows"].partition("## `retry`")[2].partition("\n## ")[0]
    assert re.search(r"`Growing.seconds` .*through Wait.seconds \(one of 2 impl", flows)
    assert "`Loop.pause`" in flows
    assert "AsyncLoop" not in flows


def test_a_flow_names_the_calls_that_it_leaves_out(repo):
    steps = "abcdefgh"
    code = "".join(f"def {name}(): pass\n" for name in steps) + "def run():\n"
    flows = wiki(repo, {"job.py": code + "".join(f"    {name}()\n" for name in steps)})["flows"]
    assert flows.endswith("  - and, not followed here: `g` `job.py:7`, `h` `job.py:8`\n")


def test_one_member_does_not_describe_its_file(repo):
    pages = wiki(repo, RETRYING)
    assert "> Waits the same" not in pages["waits"]
    assert "- `Wait` `again/waits.py:1`: `Fixed` `again/waits.py:3`, `Growing`" in pages["waits"]


def test_a_program_has_no_public_api_and_its_inline_tests_count(repo):
    parts = "".join(f"pub fn part{n}() {{}}\n" for n in range(12))
    crate = {
        "Cargo.toml": '[package]\nname = "tool"\n',
        "build.rs": "fn main() {}\n",
        "src/main.rs": "mod util;\nfn main() { util::units::part1() }\n",
        "src/util/mod.rs": "pub mod units;\n",
        "src/util/units.rs": parts + "#[cfg(test)]\nmod tests {\n#[test]\nfn works() {}\n}\n",
    }
    pages = wiki(repo, crate)
    assert "entry-points" not in pages
    assert "| Tooling and docs | 1 | `build.rs` |" in pages["index"]
    assert "Files that hold their own tests: `src/util/units.rs`." in "".join(pages.values())


def test_the_projects_own_guides_lead_and_an_empty_fallback_is_no_default(repo):
    files = {
        "CONTRIBUTING.md": "# Helping out\n",
        "docs/Configuration.md": "These are all of the settings that the shop has.\n\n## Ports\n",
        "shop/home.py": 'import os\ndef home(): return os.getenv("SHOP_HOME", "") or "~"\n',
    }
    pages = wiki(repo, LIBRARY | files)
    assert "1. What the project tells its developers: Helping out `CONTRIB" in pages["index"]
    assert "own account: `docs/Configuration.md:1`." in pages["settings-reference"]
    assert "| `SHOP_HOME` | `shop/home.py:2` |" in pages["settings-reference"]


def test_what_a_front_file_only_imports_is_not_offered(repo):
    def functions(names):
        return "".join(f"export function {name}() {{}}\n" for name in names)

    front = "import {x} from './inner'\nexport {a} from './some'\nexport * from './all'\n"
    files = {
        "README.md": "# Q\n\n**Check out our latest [news](n)**\n\nQ runs one task at a time.\n",
        "src/index.ts": front + "export default class Queue { run() { x() } }\n",
        "src/inner.ts": functions("x"),
        "src/some.ts": functions("ab"),
        "src/all.ts": functions("cdef"),
    }
    pages = wiki(repo, files)
    assert set(re.findall(r"(?m)^\| `(\w+)`", pages["entry-points"])) == {"Queue", *"acdef"}
    assert "> Q runs one task at a time." in pages["index"]
