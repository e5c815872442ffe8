"""Running trimmrog under limits, and telling that nothing was lost."""

import ctypes
import os
import resource
import subprocess
import sys

from hook_support import PROJECT

PATIENCE_SECONDS = 120
PR_CAPBSET_DROP = 24
CAP_DAC_OVERRIDE = 1
CAP_DAC_READ_SEARCH = 2


def run(root, *args, before=None, prelude=""):
    """Run a command as users do, after calling `before` and running `prelude` in its process."""
    program = f"{prelude}\nfrom trimmrog.cli.entry import main\nmain()"
    done = subprocess.run(
        [sys.executable, "-P", "-c", program, *args],
        cwd=root,
        # Empty, faults reach us as they reach users. A size limit would tear cached bytecode.
        env={**os.environ, "TRIMMROG_DEBUG": "", "PYTHONDONTWRITEBYTECODE": "1"},
        preexec_fn=before,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=PATIENCE_SECONDS,
    )
    assert "Traceback" not in done.stderr, done.stderr
    return done


def works(root, *args, **how):
    done = run(root, *args, **how)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def refused(root, *args, **how):
    done = run(root, *args, **how)
    assert done.returncode == 1, done.stdout + done.stderr
    return done.stderr


def killed_at_rename(root, ending, *args):
    """Kill a command just before it puts a file with that ending in place."""
    is_due = f"event == 'os.rename' and str(args[1]).endswith({ending!r})"
    hook = f"lambda event, args: {is_due} and os.kill(os.getpid(), 9)"
    assert run(root, *args, prelude=f"import os, sys; sys.addaudithook({hook})").returncode == -9


def limit(kind, amount):
    return lambda: resource.setrlimit(kind, (amount, amount))


def obey_modes():
    """Root reads and writes anywhere, unless it gives that up before it starts a program."""
    if os.geteuid() == 0:
        for right in (CAP_DAC_OVERRIDE, CAP_DAC_READ_SEARCH):
            assert ctypes.CDLL(None).prctl(PR_CAPBSET_DROP, right, 0, 0, 0) == 0


def contents(folder):
    """Every file's bytes, but for git's own and trimmrog's caches."""
    return {
        str(path.relative_to(folder)): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file() and not {".git", ".trimmrog"} & {*path.relative_to(folder).parts}
    }


def add_caller(repo, name="late"):
    repo.commit({f"src/{name}.py": PROJECT["src/app.py"].replace("main", name)})


def has_caller(root, name="late"):
    return f"← {name} (src/{name}.py:5)" in (root / "src/auth.py.calls").read_text()
