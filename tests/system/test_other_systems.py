"""What trimmrog does on Windows and macOS, tried here under those systems' names."""

import os
import sys
from contextlib import closing
from unicodedata import normalize

import pytest

from fault_support import run, works
from hook_support import PROJECT
from trimmrog.daemon.inbox import Inbox

WINDOWS = "import sys; sys.platform = 'win32'; sys.modules['fcntl'] = None"


@pytest.mark.parametrize(("command", "status"), [("init", 1), ("--help", 1), ("hook", 0)])
def test_native_windows_is_told_in_one_line_to_use_wsl(repo, command, status):
    done = run(repo.root, command, prelude=WINDOWS)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (status, "", 1)
    assert "WSL" in done.stderr


def test_a_question_on_macos_does_not_fork(repo):
    repo.commit(PROJECT)
    prelude = "import os, sys; sys.platform = 'darwin'; os.fork = lambda: os._exit(7)"
    assert "← main" in works(repo.root, "callers", "login", prelude=prelude)


def test_an_event_on_macos_names_a_file_as_git_does(tmp_path, monkeypatch):
    root = os.fspath(tmp_path / "café")
    with closing(Inbox(root)) as inbox:
        monkeypatch.setattr(sys, "platform", "darwin")
        assert inbox.relative(normalize("NFD", f"{root}/é.py")) == "é.py"
