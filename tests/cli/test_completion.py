import os
import shlex
import shutil
import subprocess
import sys

import pytest

from trimmrog.cli.main import COMPLETE_VARIABLE

# `compopt` works only while readline is completing, so a function reports its arguments.
BASH = """
((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 404)) || exit 77
eval "$(trimmrog completion bash)"
compopt() { echo "compopt $1 $2"; }
COMP_WORDS=(trimmrog "$@")
COMP_CWORD=$#
[[ $(complete -p trimmrog) =~ -F\\ ([^ ]+) ]]
"${BASH_REMATCH[1]}" trimmrog
printf '%s\\n' "${COMPREPLY[@]}"
"""


@pytest.fixture
def shell(tmp_path, monkeypatch):
    """Runs a real shell that has trimmrog on its PATH, and returns the lines that it prints."""
    program = tmp_path / "trimmrog"
    program.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -P -m trimmrog "$@"\n')
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)

    def run(name, *args):
        if not shutil.which(name):
            pytest.skip(f"{name} is not installed")
        done = subprocess.run([name, "-c", *args], cwd=tmp_path, capture_output=True, text=True)
        if done.returncode == 77:
            pytest.skip("completion needs bash 4.4")
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout.strip().splitlines()

    return run


@pytest.mark.parametrize(
    ("words", "offered"),
    [
        (["call"], ["callers", "callees"]),
        (["lessons", "re"], ["recent", "review", "reject"]),
        (["init", "--lay"], ["--layout"]),
        (["init", "--layout", "m"], ["mirror"]),
        (["hook", "--he"], ["--help"]),
        (["show", "sr"], ["compopt -o default"]),
        (["show", "--nothing"], []),
    ],
)
def test_bash(shell, words, offered):
    assert shell("bash", BASH, "bash", *words) == offered


def test_fish(shell):
    lines = shell("fish", "trimmrog completion fish | source; complete -C 'trimmrog call'")
    assert sorted(line.split("\t")[0] for line in lines) == ["callees", "callers"]


def test_zsh_loads_the_script(shell):
    script = 'autoload compinit; compinit -u -D; eval "$(trimmrog completion zsh)"'
    assert shell("zsh", script + "; echo $_comps[trimmrog]") == ["_trimmrog_completion"]


@pytest.mark.parametrize("value", ["csh_complete", "bash_complete"])
def test_a_stray_variable_is_explained(repo, monkeypatch, value):
    monkeypatch.setenv(COMPLETE_VARIABLE, value)
    assert "Unset it" in repo.run("doctor", status=1).stderr
