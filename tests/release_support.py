"""A user's machine in a folder, and its form as text. Shared with `scripts/keep-release`."""

import base64
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
from textwrap import dedent

PROJECT, KNOWLEDGE = "shop", "home/knowledge/shop"
COMMIT_DATE = "2020-01-01T00:00:00Z"
"""With one author and one date, the project's commits have the same ids on every machine."""
_NOT_KEPT = re.compile(
    r"^bin/|/\.trimmrog/|/\.git/(?!trimmrog|info/exclude)|lock$|__pycache__|^home/\.cache/"
)
"""Caches, locks, and what git makes again from the history."""
_SEAL = re.compile(r"^(.*Checksum: )\w{12}(.*\n)", re.MULTILINE)


class Machine:
    """A home folder and a project, and a PATH with no coding agent on it."""

    def __init__(self, top, program=(sys.executable, "-m", "trimmrog")):
        self.top, self.program = top.resolve(), program
        self.project, self.knowledge = self.top / PROJECT, self.top / KNOWLEDGE
        for folder in ("bin", "home", PROJECT):
            (self.top / folder).mkdir(parents=True)
        (self.top / "bin/git").symlink_to(shutil.which("git"))
        self.env = {
            "PATH": f"{self.top}/bin",
            "HOME": f"{self.top}/home",
            "XDG_CONFIG_HOME": f"{self.top}/home/.config",
            "GIT_CONFIG_NOSYSTEM": "1",
            "PYTHONUTF8": "1",
        }

    def call(self, *command, stdin="", cwd=PROJECT, **env):
        options = {"cwd": self.top / cwd, "env": self.env | env, "capture_output": True}
        return subprocess.run(command, input=stdin.encode(), **options)

    def git(self, *args, cwd=PROJECT):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
        dates = {"GIT_AUTHOR_DATE": COMMIT_DATE, "GIT_COMMITTER_DATE": COMMIT_DATE}
        done = self.call("git", *identity, *args, cwd=cwd, **dates)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def run(self, *args, status=0, stdin=""):
        done = self.call(*self.program, *args, stdin=stdin)
        assert done.returncode == status, (args, (done.stdout + done.stderr).decode())
        return done.stdout.decode()

    def ask(self, *args, status=0):
        return json.loads(self.run(*args, "--json", status=status))

    def write(self, files, cwd=PROJECT):
        """Write text (dedented, without a first blank line) or bytes; None deletes."""
        for name, content in files.items():
            path = self.top / cwd / name
            if content is None:
                path.unlink()
                continue
            if isinstance(content, str):
                content = dedent(content).removeprefix("\n").encode()
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
            if content.startswith(b"#!"):
                path.chmod(0o755)

    def commit(self, files, message="Change", cwd=PROJECT):
        self.write(files, cwd)
        self.git("add", "--force", "--", *files, cwd=cwd)
        self.git("commit", "-q", "-m", message, cwd=cwd)

    def play(self, step):
        """Take one step of a tour. A command gives its exit status and the fields of its JSON."""
        self.write(step.get("write", {}))
        if "commit" in step:
            self.commit(step["commit"])
        done = self.call(*self.program, *step["run"], stdin=step.get("stdin", ""))
        text = done.stdout.decode()
        documents = text.splitlines() if step["run"][0] == "export" else filter(None, [text])
        found = {}
        for document in documents:
            _add_fields(json.loads(document), "$", found)
        fields = {name: " ".join(sorted(types)) for name, types in found.items()}
        return {"status": done.returncode, "fields": fields}

    def usage(self, *command):
        """What `--help` lists: the subcommands, and each flag with the form of its value."""
        text = self.run(*command, "--help")
        options, _, commands = text.partition("\nOptions:\n")[2].partition("\nCommands:\n")
        flags = {}
        for names, value in re.findall(r"^  ((?:-[\w-]+(?:, | / )?)+) ?(\S*)", options, re.M):
            choices = re.fullmatch(r"\[([\w|-]+\|[\w-]+)\]", value)
            form = "optional" if value.startswith("[") else "value" if value else "switch"
            for name in re.findall(r"-[\w-]+", names):
                flags[name] = choices[1].split("|") if choices else form
        return flags, re.findall(r"^  (\w[\w-]*)", commands, re.M)

    def pack(self, python):
        """Return all that is stored here, with placeholders for what names this machine."""

        def packed(data):
            try:
                text = data.decode()
            except UnicodeDecodeError:
                return base64.b64encode(data).decode()
            text = text.replace(str(self.top), "<<top>>").replace(python, "<<python>>")
            return re.sub(r"\Afolder \d+\n", "folder <<inode>>\n", text).split("\n")

        histories = {}
        for cwd in (PROJECT, KNOWLEDGE):
            histories[cwd] = []
            for commit in self.git("rev-list", "--reverse", "HEAD", cwd=cwd).decode().split():
                show = ("show", "--no-renames", "--format=", "--name-only", commit)
                names = self.git(*show, cwd=cwd).decode().split()
                files = {n: packed(self.git("show", f"{commit}:{n}", cwd=cwd)) for n in names}
                message = self.git("show", "-s", "--format=%B", commit, cwd=cwd).decode().strip()
                histories[cwd].append({"message": message, "files": files})
        latest = {
            f"{cwd}/{name}": content
            for cwd, history in histories.items()
            for commit in history
            for name, content in commit["files"].items()
        }
        names = sorted(str(p.relative_to(self.top)) for p in self.top.rglob("*") if p.is_file())
        files = {n: packed((self.top / n).read_bytes()) for n in names if not _NOT_KEPT.search(n)}
        uncommitted = {name: new for name, new in files.items() if new != latest.get(name)}
        return {"histories": histories, "files": uncommitted}

    def unpack(self, stored, python=sys.executable):
        def unpacked(files, cwd):
            return {name: content(self.top / cwd / name, kept) for name, kept in files.items()}

        def content(path, kept):
            if isinstance(kept, str):
                return base64.b64decode(kept)
            path.parent.mkdir(parents=True, exist_ok=True)
            kept = "\n".join(kept)
            text = kept.replace("<<top>>", str(self.top)).replace("<<python>>", python)
            if text != kept:  # A sealed file's checksum covers the paths in it.
                checksum = hashlib.sha256(_SEAL.sub("", text, 1).encode()).hexdigest()[:12]
                text = _SEAL.sub(rf"\g<1>{checksum}\2", text, 1)
            return text.replace("<<inode>>", str(os.stat(path.parent).st_ino)).encode()

        for cwd, history in stored["histories"].items():
            self.git("init", "-q", "-b", "main", cwd, cwd=".")
            for commit in history:
                self.commit(unpacked(commit["files"], cwd), commit["message"], cwd)
        self.write(unpacked(stored["files"], "."), ".")
        return self


def _add_fields(value, name, found):
    found.setdefault(name, set()).add("null" if value is None else type(value).__name__)
    if isinstance(value, list):
        for item in value:
            _add_fields(item, f"{name}[]", found)
    elif isinstance(value, dict):
        for key, item in value.items():  # Other keys, such as paths, are data and not fields.
            _add_fields(item, f"{name}.{key if key.isidentifier() else '*'}", found)
