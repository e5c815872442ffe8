"""What reaches the code from outside it: manifests, and libraries that call overrides."""

import json

import pytest

from graph_support import check

CLI = {
    "src/shop/__init__.py": "from .cli import main\n",
    "src/shop/cli.py": "def main(): ...\nclass Tool:\n    def run(self): ...\ndef other(): ...\n",
}
MANIFESTS = {
    "pyproject.toml": '[project.scripts]\n# old = "shop.cli:other"\nshop = "shop:main"\n',
    "setup.cfg": "[options.entry_points]\nconsole_scripts =\n    shop = shop.cli:main\n",
    "setup.py": "setup(\n    entry_points={\n        'console_scripts': ['shop=shop.cli:main']})\n",
}


def entries(repo, symbol):
    return json.loads(repo.run("callers", symbol, "--json").stdout)["entries"]


def from_manifests(repo):
    rows = map(json.loads, repo.run("export", "--all").stdout.splitlines())
    fields = "file", "line", "caller", "target_file", "callee"
    return [tuple(map(row.get, fields)) for row in rows if row["kind"] == "framework"]


@pytest.mark.parametrize("name", MANIFESTS)
@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_a_python_manifest_names_a_function(repo, name, saved):
    repo.commit({**CLI, name: saved(MANIFESTS[name])})
    assert entries(repo, "main") == [{"kind": "manifest", "name": "shop", "file": name, "line": 3}]
    assert entries(repo, "other") == []
    assert from_manifests(repo) == [(name, 3, "shop", "src/shop/cli.py", "main")]
    assert "shop" not in repo.run("export").stdout


def test_a_shard_follows_the_manifest(repo):
    repo.commit({**CLI, "pyproject.toml": MANIFESTS["pyproject.toml"]})
    repo.run("analyze")
    assert "[entries]\nmain ← shop (pyproject.toml:3)\n" in repo.read("src/shop/cli.py.calls")
    repo.write({"pyproject.toml": '[project.entry-points.tools]\nt = "shop.cli:Tool.run"\n'})
    repo.run("analyze")
    assert "[entries]\nTool.run ← t (pyproject.toml:2)\n" in repo.read("src/shop/cli.py.calls")
    repo.write({"pyproject.toml": None})
    repo.run("analyze")
    assert "[entries]" not in repo.read("src/shop/cli.py.calls")


@pytest.mark.parametrize("commands", ['"bin/shop.js"', '{"shop": "./bin/shop.js", "odd": 1}'])
def test_a_package_names_its_commands(repo, commands):
    package = f'{{\n"name": "@us/shop",\n"bin": {commands}\n}}'
    repo.commit({"package.json": package, "bin/shop.js": "console.log(1);\n"})
    assert from_manifests(repo) == [("package.json", 3, "shop", "bin/shop.js", "<module>")]


def test_a_library_method_leads_to_the_overrides_that_it_calls(repo):
    files = {
        "m.py": """
            import threading
            from html.parser import HTMLParser
            class Worker(threading.Thread):
                def run(self): ...
                def rest(self): ...
            class Links(HTMLParser):
                def handle_starttag(self, tag, attrs): ...
                def read(self, text):
                    self.feed(text)  # -> @Links.handle_starttag, @Links.handle_data
                def handle_data(self, data): ...
            Worker().start()  # -> @Worker.run
            Worker().join()
            threading.Thread().start()
        """,
    }
    check(repo, files, ("framework",))


def test_callers_names_the_library_that_may_call_a_method(repo):
    source = """
        from views import generic
        class Base(generic.ListView): ...
        class Orders(Base):
            def get_queryset(self): ...
        class Plain(object):
            def total(self): ...
    """
    repo.commit({"m.py": source})
    said = repo.run("callers", "get_queryset").stdout
    assert "? its class extends views.generic.ListView, which may call it" in said
    assert entries(repo, "total") == []


def test_a_test_is_asked_for_by_its_title(repo):
    source = 'function f() {}\nit("adds a::b (twice)", () => {\n  f();\n});\n'
    repo.commit({"a.test.js": source})
    assert "→ f" in repo.run("callees", 'a.test.js:"adds a::b (twice)"').stdout
