"""The daemon's scheduler with real cycles, on a scripted clock."""

from contextlib import closing

from library_support import TRUE
from trimmrog.daemon.scheduler import Scheduler
from trimmrog.knowledge.markdown import outline
from trimmrog.librarian import log
from trimmrog.repo.settings import load_settings

NAMES = ("zero", "one", "two", "three")
HOUR = 3600


def test_a_daemon_finishes_the_outline_and_then_starts_no_run(library, repo, monkeypatch):
    monkeypatch.setenv("TRIMMROG_CONTINUE_OUTLINE", "true")
    monkeypatch.setenv("TRIMMROG_CYCLE_DOLLARS", "0.6")  # Two conversations of the three.
    plan = "\n".join(outline.section(n, n, "Why?", ["charge"], "planned") for n in NAMES)
    pages = {f"wiki/{name}.md": TRUE for name in NAMES}
    library.reflect({"write": {outline.OUTLINE: plan}, "pages": {"write": pages}})
    assert not (library.path / "wiki/three.md").exists()
    settings, now = load_settings(repo.root), 0

    def cycles_in_an_hour(scheduler):
        nonlocal now
        cycles = 0
        for _ in range(HOUR // 5):
            now += 5
            scheduler.tick(settings)
            if scheduler._cycle:
                scheduler._cycle[0].wait()
                cycles += 1
        return cycles

    with closing(Scheduler(repo.root, print, lambda: now)) as scheduler:
        assert cycles_in_an_hour(scheduler) == 1
        assert (library.path / "wiki/three.md").exists()
        rows = log.recent(library.path, 9)
        assert cycles_in_an_hour(scheduler) == 0
    # A daemon that starts anew looks once, and finds nothing to do.
    with closing(Scheduler(repo.root, print, lambda: now)) as scheduler:
        assert cycles_in_an_hour(scheduler) == 1
    assert log.recent(library.path, 9) == rows
