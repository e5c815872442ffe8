import json
import shlex

import pytest

from support import Repo

PROJECT = {
    "shop/__init__.py": "from shop.store import Store\n",
    "shop/store.py": """
        from typing import overload


        class Store:
            def __init__(self):
                self.items = {}

            def save(self, item):
                return check(item)


        class Disk(Store):
            def save(self, item):
                return item


        @overload
        def check(item: int) -> int: ...
        @overload
        def check(item: str) -> str: ...
        def check(item):
            return item
    """,
    "shop/cart.py": """
        from shop import Store
        from shop.store import Disk


        def order(store: Store):
            store.save(1)


        def save():
            Disk().save(2)
            order(Store())


        def dynamic(thing):
            thing.anything.order()
    """,
    "tests/test_cart.py": "from shop.cart import order\n\ndef test_order():\n    order(None)\n",
    "notes.txt": "Not code.\n",
}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    repo = Repo(tmp_path_factory.mktemp("queries") / "project")
    repo.commit(PROJECT)
    return repo


def reasons(report):
    return [(test["file"], test["reason"]) for test in report["tests"]]


def ask(repo, *args, **options):
    return json.loads(repo.run(*args, "--json", **options).stdout)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Store.save", "Store.save"),
        ("shop.store.Store.save()", "Store.save"),
        ("shop.Store", "Store"),
        ("cart.save", "save"),
        ("shop/store.py::Disk::save", "Disk.save"),
        ("store.py:9", "Store.save"),
        ("check", "check"),
    ],
)
def test_ways_to_name_a_symbol(shop, text, name):
    assert ask(shop, "callers", text)["symbol"]["name"] == name


def test_candidates_of_an_ambiguous_name_can_be_pasted_back(shop):
    listed = shop.run("callers", "save", status=1).stderr.splitlines()[1:]
    found = [ask(shop, "callers", *shlex.split(line))["symbol"]["name"] for line in listed]
    assert found == ["save", "Store.save", "Disk.save"]
    assert ask(shop, "callers", "save", status=1)["error"] == "ambiguous"


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["callers", "ordr"], "Did you mean:\n  shop/cart.py:order"),
        (["callees", "shop/cart.py:1"], "Line 1 of shop/cart.py is in no function"),
        (["callers", ""], "Name a symbol"),
        (["show", "shop/kart.py"], "Did you mean:\n  shop/cart.py"),
        (["show", "shop"], "is a folder"),
        (["show", "../other.py"], "is outside"),
        (["impact", "notes.txt"], "not source code of a supported language"),
    ],
)
def test_a_miss_says_why(shop, args, message):
    assert message in shop.run(*args, status=1).stderr


def test_a_skipped_file_says_why(repo):
    repo.commit({"a.py": "", "b.py": "", ".trimmrog.toml": 'exclude = ["b.py"]'})
    assert "`exclude` setting" in repo.run("show", "b.py", status=1).stderr


def test_callers_follow_interfaces_both_ways(shop):
    assert shop.run("callers", "Disk.save").stdout.splitlines() == [
        "method Disk.save (shop/store.py:13)",
        "[callers]",
        "← save (shop/cart.py:10)  Disk().save(2)",
        "← order (shop/cart.py:6) [via Store.save]  store.save(1)",
    ]
    assert shop.run("callers", "Store.save").stdout.splitlines()[1:] == [
        "[callers]",
        "← order (shop/cart.py:6)  store.save(1)",
        "← save (shop/cart.py:10) [of implementation Disk.save]  Disk().save(2)",
        "[implementations]",
        "Disk.save (shop/store.py:13)",
    ]


def test_a_constructor_is_called_by_its_class_and_plain_subclasses(shop):
    callers = ask(shop, "callers", "Store.__init__")["callers"]
    assert sorted(call["line"] for call in callers) == [10, 11]


def test_unresolved_namesakes_are_shown(shop):
    assert "? dynamic (shop/cart.py:15) calls some order" in shop.run("callers", "order").stdout
    assert "? order (line 15)" in shop.run("callees", "dynamic").stdout
    assert ask(shop, "impact", "order")["unresolved"] == [{"name": "order", "calls": 1}]


def test_callees_name_the_implementations(shop):
    assert shop.run("callees", "order").stdout.splitlines()[1:] == [
        "[callees]",
        "→ Store.save (shop/store.py:8)",
        "  → Disk.save (shop/store.py:13) [implementation]",
        "→ Store (shop/store.py:4) [reference]",
    ]


def test_show_finds_a_file_from_any_folder(shop):
    text = shop.run("show", "shop/cart.py").stdout
    assert "order ← test_order (tests/test_cart.py:4)" in text
    assert "risk: low  direct: 1  transitive: 1" in text
    assert shop.run("show", "../shop/cart.py", cwd="tests").stdout == text
    assert shop.run("show", "shop/cart.py", cwd="tests").stdout == text
    assert (
        shop.run("show", shop.root / "shop/cart.py", "--repo", shop.root, cwd="..").stdout == text
    )
    report = ask(shop, "show", "shop/cart.py")
    assert report["imported_by"] == ["tests/test_cart.py"]
    assert [symbol["name"] for symbol in report["symbols"]] == ["order", "save", "dynamic"]


def test_the_impact_of_a_symbol_follows_calls_not_imports(shop):
    report = ask(shop, "impact", "check")
    assert (report["direct"], report["transitive"]) == ([], 2)
    assert reasons(report) == [("tests/test_cart.py", "calls")]
    assert ask(shop, "impact", "shop/store.py")["transitive"] == 3


def test_export_lists_calls_by_the_lines_of_their_names(shop):
    edges = [json.loads(line) for line in shop.run("export").stdout.splitlines()]
    assert [edge for edge in edges if edge["file"] == "tests/test_cart.py"] == [
        {
            "file": "tests/test_cart.py",
            "line": 4,
            "target_file": "shop/cart.py",
            "target_line": 5,
            "confidence": "exact",
            "caller": "test_order",
            "callee": "order",
        }
    ]
    assert not [edge for edge in edges if edge["caller"] == "Disk"]


PARSER = """\
class Parser {
    static void parse(String text) {}
    static void parse(int a, int b) { one(); }
    static void one() { parse("a"); }
    static void two() { parse(1, 2); }
}
"""
CRATE = {
    "Cargo.toml": '[package]\nname = "calc"\n',
    "src/lib.rs": "pub mod sums;\n",
    "src/sums.rs": """
        pub fn add() -> u8 { 1 }
        pub fn other() {}
        #[cfg(test)]
        mod tests {
            #[test]
            fn adds() { super::add(); }
        }
    """,
    "tests/whole.rs": "#[test]\nfn runs() { calc::sums::other(); }\n",
}


def test_a_line_picks_one_overload_and_a_name_says_what_it_merges(repo):
    repo.commit({"Parser.java": PARSER})
    for line, caller in [(2, "Parser.one"), (3, "Parser.two")]:
        found = ask(repo, "callers", f"Parser.java:{line}")
        assert [call["caller"] for call in found["callers"]] == [caller]
    assert ask(repo, "callees", "Parser.java:2")["callees"] == []
    assert "covering 2 overloads at lines 2, 3" in repo.run("callers", "parse").stdout


def test_a_line_keeps_python_overload_stubs_together(shop):
    assert ask(shop, "callers", "store.py:18") == ask(shop, "callers", "check")


@pytest.mark.parametrize("text", ["Store#save", "Store.save(String)", "Store.save(a: f(b), c)"])
def test_pasted_spellings(shop, text):
    assert ask(shop, "callers", text)["symbol"]["name"] == "Store.save"


def test_inline_rust_tests_displace_an_integration_test_that_does_not_call(repo):
    repo.commit(CRATE)
    expected = [("src/sums.rs", "calls"), ("tests/whole.rs", "reaches")]
    assert reasons(ask(repo, "impact", "crate::sums::add")) == expected
    assert reasons(ask(repo, "impact", "other")) == [("tests/whole.rs", "calls")]
    repo.write({"src/sums.rs": CRATE["src/sums.rs"].replace("{ 1 }", "{ 2 }")})
    assert reasons(ask(repo, "impact", "--diff")) == expected


def test_empty_lists_say_so(shop):
    assert "none found; uses by a library" in shop.run("callers", "dynamic").stdout
    assert (
        "[affects]\nnone found in other files, but it is public"
        in shop.run("impact", "dynamic").stdout
    )


def test_the_closest_suggestion_comes_first_and_the_note_last(repo):
    classes = "class Apple:\n    def save(self): ...\nclass Store:\n    def save(self): ...\n"
    repo.commit({"a.py": classes, "vendor/v.py": ""})
    assert repo.run("callers", "Stor.save", status=1).stderr.splitlines()[1:] == [
        "  a.py:Store.save",
        "  a.py:Apple.save",
        "It may be in 1 file excluded or skipped: vendor/v.py.",
    ]
