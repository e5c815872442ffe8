"""Awkward settings, old versions, and clones that lack part of the repository."""

import json
import os
import shutil
import subprocess

import pytest

from fault_support import contents, refused, works
from hook_support import PROJECT
from support import Repo
from trimmrog.lessons.ties.tie_table import TieTable

AWKWARD = """
[color]
    ui = always
    diff = always
    grep = always
    status = always
    branch = always
[core]
    abbrev = 20
    quotePath = true
    pager = false
[diff]
    algorithm = patience
    autoRefreshIndex = false
    context = 9
    external = false
    interHunkContext = 50
    mnemonicPrefix = true
    noprefix = true
    relative = true
    renames = copies
    renameLimit = 1
    suppressBlankEmpty = true
[format]
    pretty = oneline
[grep]
    patternType = fixed
    lineNumber = true
    column = true
[i18n]
    logOutputEncoding = UTF-16
[log]
    abbrevCommit = true
    date = relative
    decorate = full
    follow = true
    showRoot = false
    showSignature = true
[status]
    branch = true
    short = true
    showUntrackedFiles = no
[submodule]
    recurse = true
"""
SIGNATURE = "gpgsig -----BEGIN PGP SIGNATURE-----\n \n AAAA\n -----END PGP SIGNATURE-----\n"
STORE = "".join(f"def step_{n}(value):\n    return value + {n}\n\n\n" for n in range(8))


def sign(repo):
    head, _, message = repo.git("cat-file", "commit", "HEAD").partition("\n\n")
    command = ["git", "hash-object", "-w", "-t", "commit", "--stdin"]
    text = f"{head}\n{SIGNATURE}\n{message}"
    signed = subprocess.check_output(command, cwd=repo.root, input=text, text=True)
    repo.git("update-ref", "HEAD", signed.strip())


def learn(root, path):
    lesson = ("--type", "knowledge", "--title", "Keep it pure", "--content", "No side effects.")
    works(root, "lessons", "capture", *lesson, "--file", path)


def a_day_of_work(repo):
    """All that trimmrog answers and writes."""
    repo.commit({**PROJECT, "src/größe.py": STORE, "src/idle.py": "def idle(): ...\n"})
    repo.write({".git/info/exclude": ".pi\n"})  # A lesson's id would vary the commits.
    sign(repo)
    repo.run("init", "--no-daemon")
    learn(repo.root, "src/größe.py")
    repo.commit({"src/größe.py": None, "lib/steps.py": STORE + "def last(): ...\n"})
    sign(repo)
    repo.run("reflect", "now")
    repo.write({"src/auth.py": "def logon(user):\n    return user\n", "src/new.py": "x = 1\n"})
    os.utime(repo.root / "src/idle.py", (1, 1))
    site = repo.root.parent / "site"
    repo.run("publish", site)
    answers = {
        " ".join(command): repo.run(*command, cwd="src").stdout
        for command in (
            ("impact", "--diff", "--json"),
            ("impact", "--diff", "HEAD~1", "--json"),
            ("changes", "HEAD~1", "--json"),
            ("check", "--json"),
            ("analyze",),
            ("export",),
        )
    }
    ties = TieTable(str(repo.root)).places
    wiki = repo.root.parent / "knowledge" / "project"
    pages = {path: data for path, data in contents(wiki).items() if path.endswith(".md")}
    return answers, ties, pages, contents(site)


def test_no_result_depends_on_the_users_git_settings(tmp_path, home, monkeypatch):
    for name in ("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"):
        monkeypatch.setenv(name, "2024-01-02T03:04:05Z")
    monkeypatch.setenv("TRIMMROG_KNOWLEDGE_ROOT", str(tmp_path / "work" / "knowledge"))
    plain = a_day_of_work(Repo(tmp_path / "work" / "project"))
    shutil.rmtree(tmp_path / "work")
    (home / ".gitconfig").write_text(AWKWARD)
    monkeypatch.setenv("GIT_DIFF_OPTS", "--unified=7")
    monkeypatch.setenv("GIT_ICASE_PATHSPECS", "1")
    assert a_day_of_work(Repo(tmp_path / "work" / "project")) == plain
    answers, ties, pages, _ = plain
    changed = [change["file"] for change in json.loads(answers["impact --diff --json"])["changes"]]
    assert changed == ["src/auth.py", "src/new.py"]
    assert ties == {"src/größe.py": "lib/steps.py"}
    assert pages


def test_a_git_that_is_too_old_is_named(repo, tmp_path, monkeypatch):
    repo.commit(PROJECT)
    old = tmp_path / "bin" / "git"
    old.parent.mkdir()
    old.write_text(
        f'#!/bin/sh\n[ "$1" = version ] && exec echo git version 2.31.8\n'
        f'exec {shutil.which("git")} "$@"\n'
    )
    old.chmod(0o755)
    monkeypatch.setenv("PATH", f"{old.parent}{os.pathsep}{os.environ['PATH']}")
    assert "needs git 2.32 or newer, not 2.31. Upgrade git." in refused(repo.root, "init")
    assert not (repo.root / ".trimmrog").exists()


def test_a_repository_with_sha256_ids_is_mapped(repo):
    shutil.rmtree(repo.root / ".git")
    repo.git("init", "-q", "-b", "main", "--object-format=sha256")
    repo.commit({**PROJECT, "pyproject.toml": "[project]\nname = 'shop'\n"})
    repo.run("init", "--no-daemon")
    repo.write({"src/auth.py": "def logon(user): ...\n"})
    assert "uses of login are left broken" in repo.run("impact").stdout
    repo.run("check")


def objects(root):
    return sorted(path.name for path in (root / ".git/objects").rglob("*") if path.is_file())


@pytest.fixture
def clone(repo, tmp_path):
    """Makes a clone without blobs, whose origin would gladly send them."""
    repo.commit({**PROJECT, "far/away.py": "from src.auth import login\nlogin('c')\n"})
    repo.commit({"src/auth.py": PROJECT["src/auth.py"] + "\n\ndef logout(): ...\n"})
    repo.git("config", "uploadpack.allowFilter", "true")

    def make(*options):
        root = tmp_path / "clone"
        repo.git("clone", "-q", "--filter=blob:none", *options, repo.root.as_uri(), str(root))
        return root

    return make


def test_a_sparse_clone_downloads_nothing_and_says_what_it_left_out(repo, clone):
    repo.commit({"far/more/unseen.py": "x = 1\n"})
    root = clone("--sparse")
    repo.git("-C", str(root), "sparse-checkout", "set", "--no-cone", "/src", "/far/away.py")
    learn(root, "far/away.py")
    repo.git("-C", str(root), "sparse-checkout", "set", "--no-cone", "/src")
    before = objects(root)
    assert "sparse: far/away.py" in works(root, "init", "--no-daemon")
    answer = works(root, "callers", "login")
    assert "← main (src/app.py:5)" in answer
    assert "note: uses in 2 sparse files are not seen: far/away.py" in answer
    assert "sparse-checkout add" in refused(root, "show", "far/away.py")
    assert TieTable(str(root)).places == {"far/away.py": "far/away.py"}
    works(root, "check")
    works(root, "publish", str(root.parent / "site"))
    assert objects(root) == before


@pytest.mark.parametrize("command", [("impact", "--diff", "HEAD~1"), ("changes", "HEAD~1")])
def test_a_question_about_what_a_partial_clone_lacks_says_how_to_fetch_it(repo, clone, command):
    root = clone()
    before = objects(root)
    message = refused(root, *command)
    assert "This partial clone lacks" in message
    assert objects(root) == before
    advice = message.split("`git archive ")[1].split()[0]
    repo.git("-C", str(root), "archive", "-o", os.devnull, advice)
    assert "logout" in works(root, *command)
