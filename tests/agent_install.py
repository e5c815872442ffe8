"""Pinned copies of the real coding agents, installed from npm once and kept.

Run as a script, it installs them all, so that no test has to wait for a download.
"""

import fcntl
import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

# Read at import: each test then loses TRIMMROG_* and HOME, where npm keeps its registry settings.
USER_ENV = dict(os.environ)
CACHE = Path(
    USER_ENV.get("TRIMMROG_TEST_AGENTS") or Path(__file__).parents[1] / ".agents_cache"
).resolve()
INSTALL_SECONDS = 600


@dataclass(frozen=True)
class Package:
    name: str
    version: str
    program: str


PACKAGES = {
    # The current pi needs Node 22.19, which is newer than many systems' own.
    "node": Package("node", "22.23.3", "node"),
    "pi": Package("@earendil-works/pi-coding-agent", "1.11.0", "pi"),
    # What npm picks for users of Node 20. Its events and flags differ.
    "pi-0.74": Package("@earendil-works/pi-coding-agent", "0.74.2", "pi"),
    "claude": Package("@anthropic-ai/claude-code", "2.1.358", "claude"),
    "codex": Package("@openai/codex", "0.177.3", "codex"),
    "copilot": Package("@github/copilot", "1.0.102", "copilot"),
    "gemini": Package("@google/gemini-cli", "0.72.0", "gemini"),
    "opencode": Package("opencode-ai", "1.19.5", "opencode"),
}


def require_npm():
    """Skip the test where npm cannot run. In CI a skip would go unnoticed, so there it fails."""
    missing = [tool for tool in ("node", "npm") if not shutil.which(tool, path=USER_ENV["PATH"])]
    if missing:
        give_up = pytest.fail if USER_ENV.get("CI") == "true" else pytest.skip
        give_up(f"the real agents are installed with npm; not on PATH: {', '.join(missing)}")


def installed(key):
    """The full path of a package's program, which is installed first if need be."""
    package = PACKAGES[key]
    folder = CACHE / f"{package.program}-{package.version}"
    program = folder / "node_modules/.bin" / package.program
    CACHE.mkdir(parents=True, exist_ok=True)
    # Tests run in several processes at once.
    with open(CACHE / f"{folder.name}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "installed").exists():
            require_npm()
            _install(package, folder)
            assert program.exists(), f"npm did not provide {program}"
            (folder / "installed").touch()
    return program


def _install(package, folder):
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    (folder / "package.json").write_text('{"private": true}\n')
    downloads = folder / "downloads"
    quiet = ["--no-audit", "--no-fund", "--no-package-lock", "--no-update-notifier"]
    done = subprocess.run(
        ["npm", "install", *quiet, f"{package.name}@{package.version}"],
        cwd=folder,
        env={**USER_ENV, "npm_config_cache": str(downloads)},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=INSTALL_SECONDS,
    )
    shutil.rmtree(downloads, ignore_errors=True)
    assert done.returncode == 0, f"npm could not install {package}:\n{done.stdout}{done.stderr}"


if __name__ == "__main__":
    for key in PACKAGES:
        print(installed(key), flush=True)
