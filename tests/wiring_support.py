"""Projects as `init` may find them, and ways to see what it changed."""

import json
import os
import shutil

import pytest
from click.testing import CliRunner

from trimmrog.cli.main import cli
from trimmrog.hosts.install import HOSTS

PROJECT = {"auth.py": "def check(): ...\n", "pkg/app.py": "import auth\nauth.check()\n"}
ALL = ("--host", "claude", "--host", "pi", "--host", "codex")
EVERY = tuple(word for name in HOSTS for word in ("--host", name))
CLAUDE, CODEX = ".claude/settings.local.json", ".codex/hooks.json"
GEMINI, CURSOR = ".gemini/settings.json", ".cursor/hooks.json"
COPILOT, OPENCODE = ".github/hooks/trimmrog.json", ".opencode/plugins/trimmrog.ts"
PI, RULE = ".pi/extensions/trimmrog.ts", ".claude/rules/trimmrog.md"
THEIRS = {"hooks": [{"type": "command", "command": "trimmrog snapshot"}]}
SETTINGS = {"z": "é, ]", "hooks": {"Stop": [THEIRS], "PreCompact": [], "Other": [THEIRS]}, "a": 1.0}


class Link(str):
    """A symlink's target."""


FOLDER = object()


@pytest.fixture(autouse=True)
def programs(tmp_path, monkeypatch):
    """A PATH with git alone: no host, and no trimmrog."""
    folder = tmp_path / "bin"
    folder.mkdir()
    (folder / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(folder))
    for host in HOSTS.values():
        monkeypatch.delenv(host.folder_variable, raising=False)
    return folder


def run(repo, command, *args, status=0):
    done = CliRunner().invoke(cli, [command, str(repo.root), *args], catch_exceptions=False)
    assert done.exit_code == status, done.output
    return done


def init(repo, *args):
    return run(repo, "init", "--skip-analyze", "--no-daemon", *args)


def lay_out(repo, state):
    for name, content in state.items():
        path = repo.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if content is FOLDER:
            path.mkdir()
        elif isinstance(content, Link):
            path.symlink_to(content)
        elif content is None:
            path.unlink()
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())


def tree(root):
    """Every name, mode and byte of the working tree, and git's exclude file."""
    paths = [p for p in root.rglob("*") if ".git" not in p.relative_to(root).parts]
    return {
        path: (
            path.lstat().st_mode,
            os.readlink(path) if path.is_symlink() else path.is_file() and path.read_bytes(),
        )
        for path in [*paths, *root.glob(".git/info/exclude")]
    }


def everywhere(text):
    return dict.fromkeys((CLAUDE, CODEX, GEMINI, CURSOR, COPILOT), text)


STATES = {
    "bare": {},
    "empty folders": {".claude": FOLDER, ".codex": FOLDER, ".pi/extensions": FOLDER},
    "empty files": {**everywhere(""), "AGENTS.md": "", ".gitignore": "", ".git/info/exclude": ""},
    "blank": everywhere("\ufeff\r\n"),
    "empty object": everywhere("{}"),
    "spaced object": everywhere(" {\n\n}\n\n"),
    "empty hooks": everywhere('{"hooks": { }}'),
    "empty event": everywhere('{\n  "hooks": {\n    "Stop": [\n    ]\n  }\n}'),
    "equal keys": everywhere('{"hooks": 1, "hooks": {"Stop": [1, {"hooks": null}]}}'),
    "one line": everywhere(json.dumps(SETTINGS, separators=(",", ":"))),
    "tabs": everywhere(json.dumps(SETTINGS, indent="\t", ensure_ascii=False)),
    "windows": {
        **everywhere("\ufeff" + json.dumps(SETTINGS, indent=4).replace("\n", "\r\n")),
        "AGENTS.md": "\ufeff# Mine\r\nText",
        ".gitignore": "a\r\nb",
    },
    "comments": {GEMINI: '// a\r\n{ /* "b" */\r\n\t"url": "c://d" // e, }\r\n}\r\n// f'},
    "only comments inside": {GEMINI: '{"hooks": { // a\n"AfterTool": [ /* b */ ] // c\n}}'},
    "commented out": {GEMINI: '{\n  // "hooks": {}\n}\n'},
    "version alone": {CURSOR: '{"version": 1}'},
    "flat hooks": {CURSOR: '{"version": 1, "hooks": {"stop": [{"command": "mine"}]}}'},
    "unparsed": {CLAUDE: '{"a": 1, // why\n}', CODEX: "{}".encode("utf-16"), PI: "// mine\n"},
    "wrong shape": {CLAUDE: "[]", CODEX: '{"hooks": {"Stop": {}}}'},
    "files for folders": {".claude": "", ".codex": "", ".pi": "", "AGENTS.md": FOLDER},
    "no exclude file": {".git/info/exclude": None},
    "unended lines": {".git/info/exclude": "x", "AGENTS.md": "a\nb\r"},
    "claude file": {"CLAUDE.md": "Mine"},
    "claude links": {"AGENTS.md": "Mine\n", "CLAUDE.md": Link("AGENTS.md")},
    "agents links": {"CLAUDE.md": "Mine\n", "AGENTS.md": Link("CLAUDE.md")},
    "dangling": {"CLAUDE.md": Link("AGENTS.md"), CODEX: Link("gone")},
    "loop": {"CLAUDE.md": Link("AGENTS.md"), "AGENTS.md": Link("CLAUDE.md")},
    "linked folder": {"config/x": "", ".claude": Link("config")},
    "linked file": {".claude/settings.json": "{}", CLAUDE: Link("settings.json")},
    "unignored": {".gitignore": "!*.json\n!*.ts\n"},
    "original tool": {".claude/settings.json": json.dumps(SETTINGS)},
}
