import os
from contextlib import ExitStack

import pytest

from agent_support import AGENTS
from scripted_model import ScriptedModel
from support import Repo

# For fixtures that outlive a test, and so are made before `home` is.
os.environ["TRIMMROG_CACHE_MEGABYTES"] = "0"


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="also drive real agents and a browser")


def pytest_collection_modifyitems(config, items):
    """Leave out what needs a download from npm or a browser, unless `--all` is given."""
    heavy = [i for i in items if "agents" in i.fixturenames or i.get_closest_marker("browser")]
    if not config.getoption("--all"):
        config.hook.pytest_deselected(items=heavy)
        items[:] = [item for item in items if item not in heavy]


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """A throw-away home folder, with no git identity and no trimmrog settings."""
    folder = tmp_path_factory.mktemp("home")
    for name in list(os.environ):
        if name.startswith(("TRIMMROG_", "XDG_", "GIT_", "PI_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("TRIMMROG_DEBUG", "1")
    return folder


@pytest.fixture
def repo(tmp_path):
    """An empty git repository on the branch `main`."""
    return Repo(tmp_path / "project")


@pytest.fixture
def agents(home, tmp_path_factory):
    """Makes a real agent, by its key in `AGENTS`, with a scripted model of its own."""
    with ExitStack() as stack:

        def make(key):
            model = stack.enter_context(ScriptedModel([]))
            return AGENTS[key](key, model, home, tmp_path_factory.mktemp("agent"))

        yield make
