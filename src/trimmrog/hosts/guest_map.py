"""Refreshing a guest's map, which is too slow for the hook that asks for it."""

from __future__ import annotations

from pathlib import Path

from trimmrog.graph.index import Index
from trimmrog.graph.queries.impact import Impacts
from trimmrog.lessons.ties.following import follow
from trimmrog.repo import STATE_FOLDER, worktrees
from trimmrog.repo.settings import load_settings
from trimmrog.repo.sources import WorkTree
from trimmrog.repo.state import state_folder
from trimmrog.shards.brief_store import DATABASE, is_ours
from trimmrog.shards.briefs import brief_row, update_briefs
from trimmrog.shards.ledger import has_ledger
from trimmrog.system.workers import heavy_work


@heavy_work()
def refresh(folder: str, main: str) -> bool:
    """Bring the graph and the briefs up to date. Declines if someone has asked for shards here.

    Shards written while `git worktree remove` runs would make it fail halfway, so there are none.
    """
    root = Path(folder)
    settings = load_settings(root)
    with Index(state_folder(root)) as index:
        if not is_ours(folder):  # A query made the state folder, so no hook could vouch for it.
            worktrees.set_mark(folder, worktrees.GUEST)
        if not (has_ledger(root) or (root / STATE_FOLDER / DATABASE).exists()):
            with index.locked():  # So only what differs from the main checkout is worked out.
                index.start_from(Path(main, STATE_FOLDER))
        with index.locked():
            if has_ledger(root):
                return False
            index.update(WorkTree(root), settings.exclude)
            graph, stale = index.graph, index.stale()
            due = graph.files if stale.rebuilt else stale.calls | stale.deps | stale.impact
            rows = [brief_row(graph, path, graph.derived(Impacts).of(path)) for path in due]
            update_briefs(root, settings, graph, rows, thorough=True)
            index.mark_fresh()
            follow(root, graph)
    return True
