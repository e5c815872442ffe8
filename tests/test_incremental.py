"""An incremental update gives byte for byte what a cold build gives.

To cover a language, add a sample project to `samples/`. To search further, set INCREMENTAL_SEEDS
to a range such as `100:200`.
"""

import inspect
import os
import re
import shutil
import sys
from collections import Counter
from contextlib import suppress
from random import Random
from unittest.mock import patch

import pytest

from random_edits import SAMPLES, Project, templates
from support import Repo
from trimmrog.graph import languages
from trimmrog.graph.index import Index, database, recording, update
from trimmrog.repo import STATE_FOLDER
from trimmrog.repo.settings import Settings
from trimmrog.repo.sources import WorkTree
from trimmrog.repo.state import state_folder
from trimmrog.shards import briefs, disk, ledger, placing, writer
from trimmrog.shards.writer import refresh_shards
from trimmrog.system import files as careful_files
from trimmrog.system import workers

SEEDS = range(*map(int, os.environ.get("INCREMENTAL_SEEDS", "0:1").split(":")))
ROUNDS = 12
MAX_EDITS_PER_ROUND = 4
STORING_MODULES = {
    module.__name__
    for module in (
        update,
        recording,
        database,
        writer,
        placing,
        disk,
        ledger,
        briefs,
        careful_files,
    )
}
"""Each call of a function in these is a step at which an update may be cut off."""
KILLED = 9


class Interrupted(BaseException):
    pass


def interrupt():
    raise Interrupted


class Watched:
    """A repository whose shards are kept up to date by one index, or by a new one each time."""

    def __init__(self, root, long_lived):
        self.root = Repo(root).root
        self.long_lived = long_lived
        self.files = {}
        self.modules_seen = set()
        self.saved = None
        """The files that changed since the last refresh, or None if the index may not know all."""
        self.index = Index(state_folder(self.root))

    def save(self, files):
        if self.saved is not None and files.keys() == self.files.keys():
            self.saved |= {path for path, _ in files.items() - self.files.items()}
        else:
            self.saved = None
        for path in self.files.keys() - files.keys():
            (self.root / path).unlink()
        for path, text in files.items() - self.files.items():
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            (self.root / path).write_text(text, "utf-8")
        self.files = dict(files)

    def refresh(self):
        only, self.saved = self.saved if self.long_lived else None, None
        try:
            with self.index.locked():
                refresh_shards(self.root, self.index, Settings(), only=only)
            self.saved = set()
        finally:
            if not self.long_lived:
                self.index.close()

    def refresh_until(self, step):
        """Cut a refresh off: by an exception if the index lives on, or else as `kill -9` does."""
        if self.long_lived:
            with suppress(Interrupted):
                self._refresh_until(step, interrupt)
        elif child := os.fork():
            assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) in (0, KILLED)
        else:
            try:
                self._refresh_until(step, lambda: os._exit(KILLED))
                os._exit(0)
            finally:
                os._exit(1)

    def refresh_while(self, switches):
        """Refresh, and give the tree other files just before a read, as `switches` says."""
        read, reads, before = WorkTree.read, 0, self.files

        def switch_and_read(tree, path):
            nonlocal reads
            if files := switches(reads := reads + 1, path):
                self.save(files)
            return read(tree, path)

        # A worker's switch would change the tree, and not this process's record of it.
        alone = patch.object(workers, "cores", lambda: 1)
        with alone, patch.object(WorkTree, "read", switch_and_read):
            self.refresh()
        self.save(before)
        self.saved = None

    def _refresh_until(self, step, stop):
        def count(frame, *_):
            nonlocal step
            module = frame.f_globals.get("__name__")
            is_generator = frame.f_code.co_flags & inspect.CO_GENERATOR
            if module in STORING_MODULES and not is_generator:
                self.modules_seen.add(module)
                step -= 1
                if step == 0:
                    stop()

        tracer = sys.gettrace()
        sys.settrace(count)
        try:
            self.refresh()
        finally:
            sys.settrace(tracer)

    def shards(self):
        found = {}
        for folder, folders, names in os.walk(self.root):
            folders[:] = set(folders) - {".git", STATE_FOLDER}
            for path in (self.root / folder / name for name in names):
                found[path.relative_to(self.root).as_posix()] = path.read_bytes()
        with self.index.locked():
            graph = self.index.graph
            known = graph.all_entries(), graph.models(), graph.services(), graph.settings()
        if not self.long_lived:
            self.index.close()
        found["<application>"] = repr(known)
        return {path: data for path, data in found.items() if path not in self.files}


def cold_shards(root, files):
    cold = Watched(root, long_lived=False)
    cold.save(files)
    cold.refresh()
    shards = cold.shards()
    shutil.rmtree(root)
    return shards


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("long_lived", [True, False], ids=["long-lived", "reopened"])
@pytest.mark.parametrize("sample", [*SAMPLES, "mixed"])
def test_random_edits_give_the_shards_of_a_cold_build(tmp_path, sample, long_lived, seed):
    random = Random(f"{sample} {long_lived} {seed}")
    project = Project([sample] if sample in SAMPLES else SAMPLES, random)
    watched = Watched(tmp_path / "watched", long_lived)
    seen = set()
    with watched.index:
        for number in range(ROUNDS):
            for _ in range(random.randint(1, MAX_EDITS_PER_ROUND)):
                project.edit()
                if random.random() < 0.2:  # Further edits may come before the next refresh.
                    watched.save(project.files)
                    watched.refresh_until(int(2 ** random.uniform(3, 10)))
            watched.save(project.files)
            if random.random() < 0.3:  # As in a rebase, or a quick switch and back.
                watched.refresh_while(project.detour())
            watched.save(project.files)
            watched.refresh()
            shards, cold = watched.shards(), cold_shards(tmp_path / "cold", project.files)
            for path in sorted(shards.keys() | cold.keys()):
                assert shards.get(path) == cold.get(path), f"{path} in round {number}"
            seen.add(frozenset(shards.items()))
    assert len(seen) > ROUNDS // 3


def test_an_update_can_be_cut_off_in_every_module_that_stores(tmp_path):
    watched = Watched(tmp_path / "watched", long_lived=True)
    with watched.index:
        watched.save(Project(["python"], Random(0)).files)
        watched.refresh_until(sys.maxsize)
    assert watched.modules_seen == STORING_MODULES


@pytest.mark.parametrize("sample", SAMPLES)
def test_a_manifest_that_changes_between_two_reads_leaves_no_wrong_edge(tmp_path, sample):
    project = Project([sample], Random(0))
    cold = cold_shards(tmp_path / "cold", project.files)
    for number, (manifest, other) in enumerate(project.other_manifests()):
        watched, reads = Watched(tmp_path / str(number), long_lived=True), Counter()

        def switches(_, path, manifest=manifest, other=other, reads=reads):
            reads[path] += 1  # The first read is for its hash, and the second for its meaning.
            return other if (path, reads[path]) == (manifest, 2) else project.files

        with watched.index:
            watched.save(project.files)
            watched.refresh_while(switches)
            watched.refresh()
        assert watched.shards() == cold, manifest


def test_every_kind_of_manifest_is_varied_by_a_sample():
    varied = {path for path, _ in Project(SAMPLES, Random(0)).other_manifests()}
    for name, row in languages.LANGUAGES.items():
        found = any(re.fullmatch(row.manifests, os.path.basename(path)) for path in varied)
        assert found or not row.manifests, name


@pytest.mark.parametrize("sample", SAMPLES)
def test_a_sample_has_calls_and_overrides_across_files(tmp_path, sample):
    watched = Watched(tmp_path / "watched", long_lived=True)
    watched.save(Project([sample], Random(0)).files)
    with watched.index:
        watched.refresh()
        graph = watched.index.graph
        assert not any(graph.outline(path).partial for path in graph.files)
        links = [(p, *pair) for p in graph.files for pair in graph.outgoing(p).items()]
    assert any(k.kind == "call" for path, to, found in links for k in found if path != to)
    assert any(k.kind == "overrides" for *_, found in links for k in found)


def test_every_language_has_a_sample():
    covered = {languages.language_name(path) for path in templates(SAMPLES)}
    assert covered >= set(languages.SUFFIXES.values())


@pytest.mark.parametrize("sample", SAMPLES)
def test_shards_that_are_only_given_new_line_numbers_equal_those_made_anew(tmp_path, sample):
    random = Random(f"{sample} {SEEDS}")
    project = Project([sample], random)
    watched = Watched(tmp_path / "watched", long_lived=True)
    with watched.index:
        watched.save(project.files)
        watched.refresh()
        for path in random.sample(sorted(project.files), min(len(project.files), ROUNDS)):
            project.files[path] = "\n" * random.randrange(10) + project.files[path]
            random.choice([project.move_lines, project.choose_again, project.swap_paragraphs])(path)
            watched.save(project.files)
            watched.refresh()
        assert watched.shards() == cold_shards(tmp_path / "cold", project.files)


@pytest.mark.parametrize("sample", SAMPLES)
def test_answers_that_are_only_given_new_line_numbers_equal_those_resolved(tmp_path, sample):
    def stored(watched):
        tables = ("edges", "answers", "open", "claims", "entries", "unresolved", "dependencies")
        with watched.index.locked():
            return [sorted(watched.index.graph.db.run(f"SELECT * FROM {t}")) for t in tables]

    project = Project([sample], Random(f"{sample} {SEEDS}"))
    watched, cold = (Watched(tmp_path / name, long_lived=True) for name in ("watched", "cold"))
    with watched.index, cold.index:
        for path in [None, *project.files]:
            if path:
                project.files[path] = "\n" + project.files[path]
                project.move_lines(path)
            watched.save(project.files)
            watched.refresh()
        cold.save(project.files)
        cold.refresh()
        assert stored(watched) == stored(cold)
        assert watched.shards() == cold.shards()
