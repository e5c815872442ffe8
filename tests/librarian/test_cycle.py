"""The built-in librarian, from a commit to the files that a person reads."""

import os
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from trimmrog.errors import TrimmrogError
from trimmrog.knowledge.folder import generated_files, history
from trimmrog.librarian.builtin import run_cycle
from trimmrog.repo.settings import Settings

SHOP = {
    "README.md": "# Shop\n\nShop sells things to <script>people</script> online.\n",
    "shop/__init__.py": "",
    "shop/store/__init__.py": '"""Keeps the orders."""\n',
    "shop/store/orders.py": 'def save(order):\n    """Write an order down."""\n',
    "shop/store/stock.py": "def count(): pass\n",
    "shop/web/__init__.py": "",
    "shop/web/views.py": "from shop.store.orders import save\n\ndef buy():\n    save(1)\n",
    "shop/web/forms.py": "class Form: pass\n",
    "tests/test_orders.py": "from shop.store.orders import save\ndef test_save(): save(2)\n",
    "examples/demo.py": "from shop.web.views import buy\nbuy()\n",
}
MAIL = {"shop/mail/send.py": "def send(): pass\n", "shop/mail/read.py": "def read(): pass\n"}


@pytest.fixture
def settings(tmp_path, repo):
    repo.commit(SHOP)
    return Settings(knowledge_root=tmp_path / "knowledge")


@pytest.fixture
def folder(repo, settings):
    return run_cycle(repo.root, settings).folder


def git(folder, *args):
    return subprocess.run(["git", *args], cwd=folder, capture_output=True, text=True).stdout


def pages(folder):
    return {path.stem: path.read_text() for path in (folder / "wiki").iterdir()}


def reword(repo, words):
    repo.commit({"shop/store/__init__.py": f'"""{words}"""\n'})


def test_the_first_edition(repo, settings):
    result = run_cycle(repo.root, settings)
    folder, wiki = result.folder, pages(result.folder)
    assert set(wiki) == {"index", "store", "web", "hot-spots"}
    assert (result.pages, result.components, result.warnings) == (4, 2, [])
    assert "Shop sells things to" in wiki["index"] and "<script>" not in wiki["index"]
    assert "| Examples | 1 | `examples/demo.py` |" in wiki["index"]
    assert "> Keeps the orders.\n>\n> — `shop/store/__init__.py:1`" in wiki["store"]
    save = "`save` `shop/store/orders.py:1`"
    assert f"| {save} | 1 file, 1 test file | Write an order down. |" in wiki["store"]
    assert f"## Used by\n\n- [web](../web/), for {save}" in wiki["store"]
    assert f"## Uses\n\n- [store](../store/), for {save}" in wiki["web"]
    assert "## Tests\n\n- `tests/test_orders.py`" in wiki["store"]
    for name, path, line in re.findall(r"`(\w+)` `([^`]+):(\d+)`", "".join(wiki.values())):
        assert name in repo.read(path).splitlines()[int(line) - 1]

    assert result.pictures == [folder / "canvas/overview.png"]
    assert result.pictures[0].read_bytes().startswith(b"\x89PNG")
    assert git(folder, "log", "--format=%H %s").startswith(f"{result.commit} pi-reflect: map 2 ")
    assert git(folder, "status", "--short") == repo.git("status", "--short") == ""
    assert (folder / "last_processed_commit").read_text() == repo.git("rev-parse", "HEAD")


def test_no_commit_without_a_change_to_the_map(repo, settings, folder):
    tip = repo.commit({"shop/store/stock.py": "def count():\n    pass\n\n"})
    repo.write(MAIL)
    assert run_cycle(repo.root, settings).commit is None
    assert (folder / "last_processed_commit").read_text().strip() == tip


def test_pages_come_and_go_with_components(repo, settings, folder):
    repo.commit(MAIL)
    run_cycle(repo.root, settings)
    assert "mail" in pages(folder)
    repo.commit(dict.fromkeys(MAIL))
    run_cycle(repo.root, settings)
    assert "mail" not in pages(folder)
    subjects = git(folder, "log", "-2", "--format=%s")
    assert re.sub(r" at \w+", "", subjects).splitlines() == [
        "pi-reflect: remove component mail; remove read, send",
        "pi-reflect: add component mail; add read, send",
    ]
    assert git(folder, "status", "--short") == ""


def test_the_knowledge_follows_one_branch(repo, settings, folder):
    repo.git("switch", "-qc", "side")
    repo.commit(MAIL)
    assert run_cycle(repo.root, settings).commit is None
    repo.git("branch", "-D", "main")
    with pytest.raises(TrimmrogError, match=r"'main'.*config branch"):
        run_cycle(repo.root, settings)
    assert run_cycle(repo.root, replace(settings, branch="side")).components == 3


def test_what_a_person_wrote_is_neither_changed_nor_committed(repo, settings, folder):
    mine = {"store": "Edited\n", "web": "Edited, then obsolete\n", "mail": "Here first\n"}
    for page, text in mine.items():
        (folder / f"wiki/{page}.md").write_text(text)
    git(folder, "add", "wiki/mail.md")
    repo.commit(MAIL | dict.fromkeys(path for path in SHOP if "/web/" in path))
    result = run_cycle(repo.root, settings)
    assert mine.items() <= pages(folder).items()
    assert [re.search(r"(\w+)\.md was edited", w)[1] for w in result.warnings] == ["mail", "store"]
    assert git(folder, "status", "--short") == "A  wiki/mail.md\n M wiki/store.md\n M wiki/web.md\n"

    (folder / "wiki/store.md").unlink()
    run_cycle(repo.root, settings)
    assert "Keeps the orders." in pages(folder)["store"]


def test_pictures_follow_an_edited_script_and_outlast_a_broken_one(repo, settings, folder):
    script, picture = folder / "canvas/scripts/diag_overview.py", folder / "canvas/overview.svg"
    script.write_text(script.read_text().replace("project", "Mine"))
    run_cycle(repo.root, settings)
    assert "Mine" in picture.read_text()
    script.write_text("print(")
    assert "diag_overview.py" in run_cycle(repo.root, settings).warnings[0]
    assert "Mine" in picture.read_text()


def test_the_users_git_settings_do_not_matter(repo, settings, home, monkeypatch):
    hook = home / "template/hooks/pre-commit"
    hook.parent.mkdir(parents=True)
    hook.write_text("#!/bin/sh\nexit 1\n")
    hook.chmod(0o755)
    (home / "ignore").write_text("*.png\n")
    (home / ".gitconfig").write_text(
        f"[user]\nuseConfigOnly = true\n[commit]\ngpgSign = true\n[gpg]\nprogram = false\n"
        f"[init]\ntemplateDir = {home}/template\n"
        f"[core]\nhooksPath = {hook.parent}\nexcludesFile = {home}/ignore\n"
    )
    monkeypatch.setenv("GIT_AUTHOR_NAME", "Somebody")
    folder = run_cycle(repo.root, settings).folder
    assert git(folder, "log", "--format=%an") == "pi-reflect\n"
    assert "canvas/overview.png" in git(folder, "ls-files")


def test_two_cycles_at_once_make_one_folder_and_one_commit(repo, settings):
    with ThreadPoolExecutor(2) as pool:
        results = list(pool.map(lambda _: run_cycle(repo.root, settings), range(2)))
    assert results[0].folder == results[1].folder
    assert [result.commit for result in results].count(None) == 1


def test_a_kill_after_any_step_is_healed(repo, settings, folder):
    def cycle_killed_at(step):
        steps = iter(range(step, -1, -1))

        def then_die(action):
            def act(*args, **options):
                result = action(*args, **options)
                if next(steps) == 0:
                    os._exit(9)
                return result

            return act

        if (child := os.fork()) == 0:
            try:
                generated_files.write_if_changed = then_die(generated_files.write_if_changed)
                history._git = then_die(history._git)
                run_cycle(repo.root, settings)
                os._exit(0)
            finally:
                os._exit(1)
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])

    for step in range(30):
        reword(repo, f"Lost {step}.")
        if (status := cycle_killed_at(step)) != 9:
            break
        if (folder / ".git/trimmrog-committing").exists():
            (folder / ".git/index.lock").touch()
        reword(repo, f"Found {step}.")
        assert run_cycle(repo.root, settings).warnings == []
        assert f"Found {step}." in pages(folder)["store"]
        assert git(folder, "status", "--short") == ""
    assert status == 0 and step > 8


def test_a_persons_git_lock_is_respected(repo, settings, folder):
    lock = folder / ".git/index.lock"
    lock.touch()
    reword(repo, "Other words.")
    for _ in range(2):
        with pytest.raises(TrimmrogError, match=r"index\.lock"):
            run_cycle(repo.root, settings)
    lock.unlink()
    assert run_cycle(repo.root, settings).commit


def test_a_repository_without_source_says_so(repo, settings, folder):
    repo.commit(dict.fromkeys(path for path in SHOP if path.endswith(".py")))
    assert run_cycle(repo.root, settings).components == 0
    assert list(pages(folder)) == ["index"]
    assert "no source file" in pages(folder)["index"]


def test_only_a_symbol_that_stands_for_a_component_speaks_for_it(repo, settings):
    reword(repo, "")
    repo.commit({"shop/web/forms.py": 'class Web:\n    """Serves the pages."""\n'})
    wiki = pages(run_cycle(repo.root, settings).folder)
    assert "> Serves the pages.\n>\n> — `Web` `shop/web/forms.py:1`" in wiki["web"]
    assert "> Write an order down." not in wiki["store"]
