import os
import subprocess

import pytest

from trimmrog.hosts import shell
from trimmrog.hosts.event import Event

PATCH = "*** Begin Patch\n*** Update File: a.py\n*** Move to: c.py\n+cat 'src/b.py\n*** End Patch"


def effects(repo, command, seconds=60):
    event = Event("tool", "context", str(repo.root))
    shell.add_effects(event, command, event.cwd, seconds)
    return event


@pytest.mark.parametrize(
    ("command", "reads", "edits"),
    [
        ("cat a.py src/b.py", ["a.py", "src/b.py"], []),
        ("sed -n '1,20p' a.py 2>/dev/null", ["a.py"], []),
        ("nl -ba a.py | sed -n 5,9p", ["a.py"], []),
        ("# it's short\nhead -n 5 a.py", ["a.py"], []),
        ("cd src && tail -5 b.py 2>&1\ncat ../a.py", ["src/b.py", "a.py"], []),
        ("bash -lc 'cat \"my file.py\"'", ["my file.py"], []),
        ("LC_ALL=C /bin/cat src/*.py missing.py", ["src/b.py"], []),
        ("cat < a.py", ["a.py"], []),
        ("grep -n x a.py; wc a.py; git diff a.py; echo cat a.py", [], []),
        ("cat a.py; echo 'open", ["a.py"], []),
        ("cat a.py > src/b.py", [], ["src/b.py"]),
        ("cat >> a.py <<'EOF'\nrm src/b.py\nEOF\ncat src/b.py", ["src/b.py"], ["a.py"]),
        ("sed -i.bak s/a/b/ a.py && perl -pi -e 1 src/b.py", [], ["a.py", "src/b.py"]),
        ("git mv gone.py a.py; rm -rf old", [], ["gone.py", "a.py", "old"]),
        ("python - <<EOF\nopen('src/b.py', 'w')\nEOF", [], ["src/b.py"]),
        (f"apply_patch <<'EOF'\n{PATCH}\nEOF", [], ["a.py", "c.py"]),
    ],
)
def test_files_touched(repo, command, reads, edits):
    repo.write({"a.py": "", "src/b.py": "", "my file.py": ""})
    event = effects(repo, command)
    found = event.reads, event.edits
    assert [[os.path.relpath(p, repo.root) for p in paths] for paths in found] == [reads, edits]


def test_naming_a_file_that_did_not_change_is_no_edit(repo, monkeypatch):
    repo.write({"a.py": ""})
    monkeypatch.setattr(shell, "JUST_CHANGED_SECONDS", -60)
    event = effects(repo, "python a.py", 0)
    assert (event.reads, event.edits) == ([], [])


@pytest.mark.parametrize(
    "command",
    [
        "cat a.py",
        "head a.py",
        "head -5 a.py",
        "head -n5 a.py",
        "head -n 0 a.py",
        "head -n 500 a.py",
        "tail a.py",
        "tail -n 3 a.py",
        "tail -n 0 a.py",
        "tail -n +28 a.py",
        "sed -n '5,9p' a.py",
        "sed -n 7p a.py",
        "sed -n '9,5p' a.py",
        "sed -n '25,$p' a.py",
        "sed -n '2,3p;20,22p' a.py",
        "sed -n -e 2,3p -e 20,22p a.py",
        "sed -n 1,2p a.py && sed -n 8,9p a.py",
        "sed s/x/y/ a.py",
        "cat a.py | sed -n 5,9p",
        "head -20 a.py | tail -n 4",
        "tail -n +10 a.py 2>&1 | head -3",
        "cat a.py | head -4 > b.txt",
        "cat a.py | grep nothing",
        "awk 'NR>=4 && NR<9' a.py",
        "awk 'NR==4,NR==6' a.py",
        "awk 'NR>27' a.py",
    ],
)
def test_the_lines_that_were_read_are_those_that_the_command_prints(repo, command):
    repo.write({"a.py": "".join(f"{number}\n" for number in range(1, 31))})
    spans = effects(repo, command).lines.get(str(repo.root / "a.py"), [])
    done = subprocess.run(["sh", "-c", command], cwd=repo.root, capture_output=True, check=False)
    assert [line for span in spans for line in span] == list(map(int, done.stdout.split()))


@pytest.mark.parametrize(
    ("command", "searches"),
    [
        ("rg -n save", ["save ."]),
        (r"grep -rn -A 3 --include '*.py' '\bsave\(' src a.py", ["save src a.py"]),
        ("cd src; git grep -nw -e load -e save -- b.py", ["load src/b.py", "save src/b.py"]),
        (r"rg -tpy -g '!x' 'def load|class\s+Cart\b' | head", ["load .", "Cart ."]),
        (r"grep -r 'load\|\.save(' .", ["load .", "save ."]),
        (r"rg 'func \(s \*Store\) Save'", ["Store.Save ."]),
        ("cat a.py | grep save", ["save a.py"]),
        ("ps | grep save; git log | rg save", []),
        ("rg --files src; grep -f words a.py", []),
        ("rg 'could not save'; rg 'sa.*ve'; rg 'save_[a-z]+'; rg; grep -e", []),
    ],
)
def test_searches(repo, command, searches):
    repo.write({"a.py": "", "src/b.py": ""})
    assert [
        " ".join((name, *(os.path.relpath(path, repo.root) for path in paths)))
        for name, paths in effects(repo, command).searches
    ] == searches
