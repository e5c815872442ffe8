import os

import pytest

from trimmrog.hosts import shell

PATCH = "*** Begin Patch\n*** Update File: a.py\n*** Move to: c.py\n+cat 'src/b.py\n*** End Patch"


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
    found = shell.files_touched(command, str(repo.root), 60)
    assert [[os.path.relpath(p, repo.root) for p in paths] for paths in found] == [reads, edits]


def test_naming_a_file_that_did_not_change_is_no_edit(repo, monkeypatch):
    repo.write({"a.py": ""})
    monkeypatch.setattr(shell, "JUST_CHANGED_SECONDS", -60)
    assert shell.files_touched("python a.py", str(repo.root), 0) == ([], [])
