"""Imports that only a build's settings, `sys.path` or a call explain."""

import json

import pytest

from graph_support import check, edges, graph_of

WORK = "def work(): ...\n"


def targets(repo, files):
    found = (edge.partition(" -> ")[2] for edge in edges(repo, files))
    return {target.removesuffix(":work") for target in found}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("pyproject.toml", "[tool.setuptools.packages.find]\nwhere = ['py']"),
        ("pyproject.toml", "[tool.setuptools.package-dir]\n'' = './py/'"),
        ("pyproject.toml", "[tool.poetry]\npackages = [{include = 'mill', from = 'py'}]"),
        ("pyproject.toml", "[tool.hatch.build]\npackages = ['py/mill/']"),
        ("pyproject.toml", "[tool.hatch.build.targets.wheel.sources]\npy = ''"),
        ("pyproject.toml", "[tool.maturin]\npython-source = 'py'"),
        ("pyproject.toml", "[tool.pytest.ini_options]\npythonpath = '. py'"),
        ("pytest.toml", "[pytest]\npythonpath = ['py']"),
        ("pytest.ini", "\ufeff[pytest]\r\nPythonPath =\r\n  x ; not old\r\n  py\r\n"),
        ("tox.ini", "[testenv]\npythonpath = old\n[pytest]\npythonpath: py"),
        ("setup.cfg", "[options]\npackage_dir =\n    = py\n"),
        ("setup.py", "# package_dir={'': 'old'}\nsetup(package_dir={\n'': \"py\"})"),
    ],
)
def test_settings_name_the_folder_of_a_namespace_package(repo, name, text):
    use = "from mill.wheel import work\nwork()\n"
    files = {"py/mill/wheel.py": WORK, "old/mill/wheel.py": WORK, "qa/use.py": use}
    assert targets(repo, {**files, name: text}) == {"py/mill/wheel.py"}
    assert targets(repo, {name: ""}) == set()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("pyproject.toml", "[tool.setuptools.package-dir]\n'org.mill' = 'code'"),
        ("pyproject.toml", "[tool.hatch.build.sources]\ncode = 'org/mill'"),
        ("setup.cfg", "[options]\npackage_dir =\n  other = x\n  org.mill = code"),
        ("setup.py", "setup(package_dir={'org.mill': 'code'})"),
    ],
)
def test_a_package_may_lie_in_a_folder_of_another_name(repo, name, text):
    use = "from org.mill import wheel\nimport org.millet\nwheel.work()\n"
    files = {f"kit/{name}": text, "kit/code/wheel.py": WORK, "app/use.py": use}
    assert targets(repo, files) == {"kit/code/wheel.py"}


def test_doctor_names_a_broken_ini_file(repo):
    repo.commit({"pytest.ini": "pythonpath = app\n", "a.py": ""})
    repo.run("analyze")
    assert "pytest.ini does not parse" in repo.run("doctor", status=1).stdout


def test_a_name_that_is_standard_only_in_some_versions_may_be_the_projects(repo):
    use = "import pipes, compression.fast, cgi, json\npipes.work()\ncompression.fast.work()\n"
    files = {
        "src/app/__init__.py": use + "json.work()\n",
        "src/pipes.py": WORK,
        "src/compression/__init__.py": "",
        "src/compression/fast.py": WORK,
        "src/json.py": WORK,
        "cgi/form.py": "",
    }
    assert targets(repo, files) == {"src/pipes.py", "src/compression/fast.py"}
    with graph_of(repo) as graph:
        assert {each.package for each in graph.imports("src/app/__init__.py")} == {
            "",
            "cgi",
            "json",
        }


@pytest.mark.parametrize(
    ("change", "found"),
    [
        ("sys.path.insert(0, str(Path(__file__).resolve().parents[2] / 'shared'))", "shared"),
        ("sys.path.insert(1, Path(__file__).parent.parent.joinpath('..', 'shared'))", "shared"),
        ("up = dirname(abspath(__file__))\nup = dirname(up)\nsys.path.insert(0, up)", "ops"),
        ("ROOT: str = dirname(__file__) + '/../..'\nsys.path[:0] = [f'{ROOT}/shared']", "shared"),
        ("sys.path = [os.path.join(os.getcwd(), os.pardir)] + sys.path", "ops"),
        ("sys.path.insert(0, '..')\nsys.path.insert(0, 'shared')", "shared"),
        ("sys.path.insert(1, os.path.join(sys.path[0], '..'))", "ops"),
        ("sys.path.append('../../shared')", "ops/nightly"),
        ("sys.path.insert(0, os.environ['X'] + '/shared')", "ops/nightly"),
        ("sys.path.insert(0, '/shared')", "ops/nightly"),
        ("# sys.path.insert(0, '..')\n'sys.path.insert(0, \"..\")'", "ops/nightly"),
    ],
)
def test_a_folder_that_a_file_puts_on_the_path(repo, change, found):
    files = {f"{folder}/conf.py": WORK for folder in ("shared", "ops", "ops/nightly")}
    files["ops/nightly/run.py"] = f"{change}\nimport conf\nconf.work()\n"
    assert targets(repo, files) == {f"{found}/conf.py"}


def test_what_a_conftest_adds_holds_below_it_and_follows_an_edit(repo):
    use = "import conf\nconf.work()\n"
    files = {"a/conf.py": WORK, "b/conf.py": WORK, "qa/unit/test_it.py": use, "other/x.py": use}
    for folder in "ab":
        files["qa/conftest.py"] = f"sys.path += [dirname(__file__) + '/../{folder}']\n"
        assert edges(repo, files) == {f"qa/unit/test_it.py:<module> -> {folder}/conf.py:work"}
    assert not edges(repo, {"qa/conftest.py": None})


def test_a_notebook_adds_to_the_path(repo):
    source = ["sys.path.append('../kit')\n", "import conf\n", "conf.work()"]
    cells = json.dumps({"cells": [{"cell_type": "code", "source": source}]})
    assert targets(repo, {"kit/conf.py": WORK, "nb/a.ipynb": cells}) == {"kit/conf.py"}


def test_a_call_imports_a_module_whose_name_is_written_out(repo):
    files = {
        "shop/cards/visa.py": "def pay(): ...\n",
        "shop/__init__.py": "def start(): ...\n",
        "shop/cards/__init__.py": """
            import importlib as lib, pytest
            from importlib import import_module
            def load(name):
                import_module(".visa", __package__).pay()  # -> pay
                import_module(".visa", package=__name__).pay()  # -> pay
                import_module("..cards.visa", "shop.other").pay()  # -> pay
                lib.import_module(f"{__name__}.visa").pay()  # -> pay
                pytest.importorskip("shop.cards.visa", reason="x").pay()  # -> pay
                __import__("shop.cards.visa").start()  # -> start
                __import__("shop.cards.visa", fromlist=["pay"]).pay()  # -> pay
                import_module("shop.cards." + name).pay()
                import_module(".visa", name).pay()
            """,
        "own.py": """
            def import_module(name): return []
            import_module("shop").start()  # -> import_module
            """,
    }
    check(repo, files)
    with graph_of(repo) as graph:
        assert graph.importers("shop/cards/visa.py") == ["shop/cards/__init__.py"]
        assert not graph.imports("own.py")
