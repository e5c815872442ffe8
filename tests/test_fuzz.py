"""Seeded mutation of what our own readers read. Set FUZZ_SEED to try other inputs."""

import json
import math
import os
import random
from pathlib import Path

import pytest

from agent_support import task_in
from hook_support import PROJECT, recorded
from project_samples import PROJECT_FILES, report
from trimmrog.hosts import answers, payloads, refreshing
from trimmrog.knowledge.markdown import pages
from trimmrog.lessons.read.index import Index
from trimmrog.lessons.read.lesson import IMPORTANCES, Lesson
from trimmrog.librarian.agents.run import PROGRAMS
from trimmrog.repo import daemon_client
from trimmrog.repo.sources import WorkTree
from trimmrog.system import locks

TESTS = Path(__file__).parent
ODD_VALUES = [None, True, 0, -1, 1.5, 10**400, math.inf, math.nan, "", "x", "\0", "\ud800", "'"]
ODD_VALUES += [[], [None], ["x"], {}, {"a": {}}]
ODD_BYTES = [b"\0", b"\xff", b"\r", b"\n", b"\xef\xbb\xbf", b"\\", b'"', b"`", b":", b"-", b"|"]
ODD_BYTES += [b"9" * 30, b"_", b"> ", b"\x0c", "\u2028".encode(), b"!!int ", b"*a"]
PAGE = """---
title: "Orders"
---
# Saving `src/a.py:1`

`save` (`src/orders.py:12-20`) (⚠ stale) calls _src/db_x.py:3_, see [it](../db/#top).

| `A.b` in ./src/a.py:4 | `Makefile:3` |
|---|---|
> - `é` at `src/é.py:7:2` and https://example.invalid:80/a.py:1
""".encode()


@pytest.fixture
def dice():
    return random.Random(os.environ.get("FUZZ_SEED", "1"))


def mangled(dice, data):
    for _ in range(dice.randint(1, 4)):
        at, other = dice.randint(0, len(data)), dice.randint(0, len(data))
        piece = dice.choice([b"", dice.choice(ODD_BYTES), data[other : other + 20]])
        data = data[:at] + piece + data[at + dice.choice([0, 0, 1, 9]) :]
    return data


def reshaped(dice, value):
    """A copy of a JSON value in which one part, at any depth, is something else."""
    if not value or not isinstance(value, dict | list) or dice.random() < 0.1:
        return dice.choice(ODD_VALUES)
    copy = value.copy()
    key = dice.choice(list(copy) if isinstance(copy, dict) else range(len(copy)))
    copy[key] = reshaped(dice, copy[key])
    return copy


def mutant(dice, line):
    if (throw := dice.random()) < 0.01:
        return b"[" * 100_000
    if throw < 0.25:
        return mangled(dice, line)
    return json.dumps(reshaped(dice, json.loads(line))).encode()


def test_hook_input(dice, repo, monkeypatch):
    repo.commit(PROJECT)
    repo.run("analyze")
    monkeypatch.chdir(repo.root)
    # Capture and refresh run detached, and would outlive the test.
    monkeypatch.setitem(answers.LESSON_HANDLERS, "stop", ())
    monkeypatch.setitem(answers.LESSON_HANDLERS, "compacting", ())
    monkeypatch.setitem(answers.LESSON_HANDLERS, "cleared", ())
    events = [event for host in ("claude", "codex", "pi") for event in recorded(host, repo.root)]
    briefs = 0
    with locks.locked(repo.root / ".trimmrog" / refreshing.WAITING):
        for number in range(400):
            fields = {"cwd": str(repo.root), **dice.choice(events), "session_id": str(number)}
            try:
                event = payloads.parse(mutant(dice, json.dumps(fields).encode()), "hook")
            except ValueError:
                continue
            assert all(map(os.path.isabs, (event.cwd, *event.reads, *event.edits)))
            if os.path.commonpath([event.cwd, repo.root]) == str(repo.root):
                text = answers.answer(event)
                assert len(text.encode()) <= 10_000
                assert not text or json.loads(payloads.reply(event, text))
                briefs += "trimmrog brief of src/" in text
    assert briefs > 5
    assert "Error" not in daemon_client.read(str(repo.root), daemon_client.LOG)
    assert not repo.git("diff")


@pytest.mark.parametrize("name", PROGRAMS)
def test_agent_streams(dice, name, tmp_path):
    task = task_in(tmp_path)
    files = sorted(TESTS.glob(f"librarian/streams/{name}-*"))
    streams = [file.read_bytes().strip().split(b"\n") for file in files]
    for _ in range(400):
        reader = PROGRAMS[name].reader(task)
        for line in dice.choice(streams):
            reader.feed(mutant(dice, line) if dice.random() < 0.5 else line)
            # The caps and the ledger add and compare these.
            dollars, tokens = reader.spend.dollars, reader.spend.tokens
            assert type(tokens) is int and 0 <= tokens < 2**63
            assert dollars is None or 0 <= dollars < 2**63
        assert {type(text) for text in (reader.reply, reader.error, *reader.written)} == {str}


def test_the_lessons_index(dice):
    files = sorted(TESTS.glob("samples/reflect/*/index.jsonl"))
    lines = files[-1].read_bytes().splitlines()
    for _ in range(500):
        intact = dice.choice(lines)
        # A second row with its id would be joined with it, as after a merge.
        data = b"\n".join([intact, *(mutant(dice, line) for line in lines if line != intact)])
        held = [line.removeprefix(b"\xef\xbb\xbf").strip() for line in data.splitlines()]
        held = list(filter(None, held))
        index = Index(data)
        assert len(index.rows) + len(index.damaged) == len(held)
        assert index.rows[json.loads(intact)["id"]] == json.loads(intact)
        index.put({"id": "new"})
        assert index.dump().splitlines() == [*held, b'{"id":"new"}']
        for row in list(index.rows.values()):
            shown = Lesson(row).as_json()
            assert shown["importance"] in IMPORTANCES
            assert {type(text) for text in (shown["title"], shown["body"], *shown["tags"])} == {str}
            index.put(row)
        assert json.dumps(Index(index.dump()).rows) == json.dumps(index.rows)


def test_citations(dice):
    total = 0
    for _ in range(800):
        data = mangled(dice, PAGE)
        page = pages.read_page("a", data, {"Makefile"})
        assert pages.encode(page.text) == data
        done = page.body_start
        for cited in page.citations:
            # Fixes edit the page by these offsets, so a wrong one would eat a person's words.
            assert done <= cited.start < cited.end <= cited.after <= cited.mark_end
            written = page.text[cited.start : cited.end]
            written = written if cited.in_code else written.replace("\\_", "_")
            path, first, last = pages.parse_place(written)
            assert (first, last) == (cited.first, cited.last) and cited.path.endswith(path)
            assert cited.line == len(pages.line_starts(page.text[: cited.start])) or cited.in_code
            done = cited.mark_end
        total += len(page.citations)
    assert total > 2500


def test_project_files(dice, repo):
    repo.write(PROJECT_FILES)
    source, whole = WorkTree(repo.root), 0
    for _ in range(60):
        for path, text in PROJECT_FILES.items():
            change = mutant if path.endswith(".json") else mangled
            (repo.root / path).write_bytes(change(dice, text.encode()))
        page = report(source)
        # Whatever was read stays on its row, and can be written.
        assert page.replace("\n", "").isprintable()
        assert all(row.endswith(" |") for row in page.split("\n") if row.startswith("| "))
        whole += "Required" in page and "## Images" in page
    assert whole > 20
