import asyncio
import json
import shutil
import time

import pytest

from support import Repo
from trimmrog.cli.checks import examine
from trimmrog.cli.dashboard.app import Dashboard
from trimmrog.cli.dashboard.survey import Survey
from trimmrog.knowledge.folder import find_or_create, history
from trimmrog.librarian import confinement, log
from trimmrog.librarian.breakers import Breakers
from trimmrog.librarian.running import Running
from trimmrog.librarian.task import Spend
from trimmrog.repo import git
from trimmrog.repo.settings import Settings, set_setting
from trimmrog.repo.state import state_folder

MARKUP = "[bold]x[/nope]\x1b"
SHOWN = r"[bold]x[/nope]\x1b"


def known(repo):
    tip = repo.commit({"a.py": ""}, message=repo.root.name)
    state_folder(repo.root)
    set_setting(repo.root, "agent", "pi")
    folder = find_or_create(repo.root, Settings())
    history.commit(folder.path, ["manifest.json"], MARKUP, {})
    folder.mark_mapped(tip)
    folder.mark_processed(tip)
    return folder.path


@pytest.fixture
def folder(repo):
    return known(repo)


def cycle(folder, stop="done", dollars=1.0, detail=""):
    breakers = Breakers(folder, Settings())
    breakers.begin(automatic=True)
    breakers.spending(Spend(dollars, 5000))
    breakers.end("b", stop == "done", False)
    row = log.Row(time.time(), "commit", "a..b", "pi", dollars, 5000, 61, stop, detail=detail)
    log.append(folder, row)


def screen(app):
    return "\n".join(strip.text for strip in app.screen._compositor.render_strips())


def test_without_a_terminal_it_prints_text(repo, folder):
    cycle(folder, "error", 6, MARKUP)
    repo.commit()
    text = repo.run("tail").stdout
    for part in ("1 commit behind main", "$6.00 of $5.00", "over the cap", "5k      1m01s  error"):
        assert part in text
    assert f"last run   {SHOWN}" in text
    assert f"pi-reflect: {SHOWN}" in text


def test_all_works_outside_a_repository_and_names_one_that_is_gone(repo, folder, tmp_path):
    known(Repo(tmp_path / "lost"))
    shutil.rmtree(tmp_path / "lost")
    assert "gone from" in repo.run("tail", "--all", "--once", cwd="..").stdout
    report = json.loads(repo.run("tail", "--all", "--json", cwd="..").stdout)
    assert {r["name"]: r["gone"] for r in report["repos"]} == {"lost": True, "project": False}
    assert "tail --all" in repo.run("tail", cwd="..", status=1).stderr
    assert "either" in repo.run("tail", "--all", "--repo", ".", status=2).stderr


def test_a_repository_without_knowledge_is_told_to_init(repo, home):
    assert "trimmrog init" in repo.run("tail").stdout
    assert "trimmrog init" in repo.run("tail", "--all").stdout
    assert not list(home.iterdir())


def test_looking_again_starts_no_process(repo, folder, monkeypatch):
    monkeypatch.setattr(time, "monotonic", lambda: 0)
    survey = Survey(repo.root)
    first = survey.look(0)
    monkeypatch.setattr(git, "_start", None)
    assert survey.look(1) == first


@pytest.mark.parametrize("size", [(80, 24), (180, 45)])
def test_the_dashboard_follows_a_cycle_and_the_keys(repo, folder, tmp_path, size):
    known(Repo(tmp_path / "z[red]"))

    async def watch():
        app = Dashboard(Survey(None))
        async with app.run_test(size=size) as pilot:

            async def seen():
                app.look()
                await pilot.pause()
                return screen(app)

            assert f"pi-reflect: {SHOWN}" in await seen()
            with Running(folder, "commit", "a..b", "pi") as running:
                running.stage("repair")
                running.spend(Spend(0.5, 2000))
                assert "pi on a..b (repair)" in await seen()
                cycle(folder)
            assert "1m01s done" in await seen()
            assert "$1.00 of $5.00" in screen(app)
            await pilot.press("down")
            assert "─ z[red] ─" in await seen()
            assert "1m01s" not in screen(app)
            await pilot.press("q")
        assert app.return_code == 0

    asyncio.run(watch())


def levels(repo, area):
    return [(f.level, f"{f.message} {f.fix}") for name, f in examine(repo.root) if name == area]


def test_doctor_follows_cycles_and_breakers(repo, folder):
    cycle(folder, "error", detail="No such model.")
    [(level, text)] = levels(repo, "cycles")
    assert (level, "No such model." in text) == ("failure", True)
    assert levels(repo, "breakers")[0][0] == "ok"
    cycle(folder, dollars=5)
    assert [levels(repo, area)[0][0] for area in ("cycles", "breakers")] == ["note", "note"]
    (folder / "breaker.json").write_text("{")
    [(level, text)] = levels(repo, "breakers")
    assert (level, "reflect resume" in text) == ("failure", True)
    assert "reflect resume" in repo.run("tail").stdout


def test_doctor_names_refused_writes_and_the_built_in_librarians_failure(repo, folder):
    log.append(folder, log.Row(0, "now", "a", "pi", 0, 0, 0, "done", ("boundary",)))
    log.append(folder, log.Row(0, "now", "a", "built-in", 0, 0, 0, "error"))
    failed, strayed = levels(repo, "cycles")
    assert failed[0] == "failure"
    assert "outside its draft in 1 of them" in strayed[1]


def test_doctor_says_why_an_agent_cannot_run(repo, folder, tmp_path, monkeypatch):
    set_setting(repo.root, "agent_path", str(tmp_path / "absent"))
    assert levels(repo, "agent")[0][0] == "failure"
    monkeypatch.setattr(confinement, "describe", lambda agent: (None, "No sandbox."))
    assert levels(repo, "confinement")[0][0] == "failure"
    set_setting(repo.root, "allow_unconfined", True)
    assert levels(repo, "confinement")[0][0] == "note"
