import os

import pytest

from support import Repo


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """A throw-away home folder, with no git identity and no trimmrog settings."""
    folder = tmp_path_factory.mktemp("home")
    for name in list(os.environ):
        if name.startswith(("TRIMMROG_", "XDG_", "GIT_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("TRIMMROG_DEBUG", "1")
    return folder


@pytest.fixture
def repo(tmp_path):
    """An empty git repository on the branch `main`."""
    return Repo(tmp_path / "project")
