"""Drive a real coding agent against the scripted model.

    def test_reading(agents, repo):
        agent = agents("claude")
        agent.play(agent.read(repo.root / "a.py"), DONE)
        agent.run(repo.root, "go")
        assert "def main" in agent.last_request()

An agent sees only `agent.env`: a throw-away home, a dummy key and the model's loopback address.
Give that environment to trimmrog to have it start the agent itself.
"""

import json
import os
import queue
import shlex
import shutil
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from agent_install import PACKAGES, installed
from scripted_model import DUMMY_KEY
from trimmrog.librarian.agents.codex import ANSWER_TOKENS
from trimmrog.librarian.agents.mailbox import CLIENT
from trimmrog.librarian.task import Caps, Task

RUN_SECONDS = 120
DONE = {"text": "Done."}


def text_of(value):
    """Every string inside a JSON value, so that tests need not know the wire format."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return "\n".join(map(text_of, value))
    return value if isinstance(value, str) else ""


def task_in(folder, dollars=5, tokens=1_000_000, seconds=RUN_SECONDS):
    """A librarian's task, with its folders and a watched one made below `folder`."""
    folders = [folder / name for name in ("draft (1) [é]", "snapshot", "scratch", "watched")]
    for path in folders:
        path.mkdir()
    draft, snapshot, scratch, watched = folders
    caps = Caps(dollars, tokens, seconds)
    return Task(draft, snapshot, scratch, (watched,), 'MARK_ROLE "a"\n\\ 🐸', "MARK_PROMPT", caps)


def conversing(folder, **caps):
    """A task whose runs go on with one conversation."""
    (folder / "conversation").mkdir()
    return replace(task_in(folder, **caps), conversation=folder / "conversation")


def trimmrog(agent, repo, *args):
    """Run trimmrog as the agent's user would: with the same PATH and home."""
    done = subprocess.run(
        ["trimmrog", *args], cwd=repo.root, env=agent.env, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def json_lines(output):
    # Not `splitlines`, which also splits at separators that JSON allows inside strings.
    return [json.loads(line) for line in output.split("\n") if line.strip()]


class Agent:
    """What the agents share. A subclass knows one agent's flags and tools."""

    def __init__(self, key, model, home, scratch):
        self.key = key
        self.host = PACKAGES[key].program
        self.model = model
        self.home = home
        self.program = installed(key)
        tools, temporary = scratch / "bin", scratch / "tmp"
        tools.mkdir()
        temporary.mkdir()
        for program in (
            self.program,
            installed("node"),
            Path(shutil.which("git")),
            Path(sys.executable).with_name("trimmrog"),
        ):
            (tools / program.name).symlink_to(program)
        self.env = {
            "PATH": f"{tools}{os.pathsep}{os.defpath}",
            "TMPDIR": str(temporary),
            "GIT_CONFIG_NOSYSTEM": "1",
            **self.configure(),
        }

    def play(self, *steps):
        """Add steps to the model's script."""
        self.model.remaining.extend(steps)

    def requests(self):
        """The text of each request for a turn. Requests that offer no tools are left out."""
        return [text_of(record["body"]) for record in self.model.requests if not record["side"]]

    def last_request(self):
        return self.requests()[-1]

    def run(self, cwd, prompt, *args, status=0):
        """Run headless until the script is used up. Returns the JSON records that were printed."""
        with self.process(cwd, *self.headless(*map(str, args))) as process:
            output, errors = process.communicate(prompt, timeout=RUN_SECONDS)
        assert process.returncode == status, output + errors
        assert status or not self.model.remaining, f"steps were left over:\n{output}{errors}"
        return json_lines(output)

    @contextmanager
    def process(self, cwd, *args, stderr=subprocess.PIPE):
        """The agent, in a process group that is ended afterwards: launchers leave children."""
        with subprocess.Popen(
            [self.program, *args],
            cwd=cwd,
            env=self.env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=stderr,
            encoding="utf-8",
            start_new_session=True,
        ) as process:
            try:
                yield process
            finally:
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)


class Claude(Agent):
    def configure(self):
        return {**self.model.claude_env(self.home), "CLAUDE_CODE_MAX_RETRIES": "0"}

    def headless(self, *args):
        output = ["--output-format", "stream-json", "--verbose"]
        return ["-p", *output, *args, "--allowedTools", "Read,Edit,Write,Bash"]

    def read(self, path):
        return {"tool": "Read", "input": {"file_path": str(path)}}

    def edit(self, path, old, new):
        change = {"file_path": str(path), "old_string": old, "new_string": new}
        return {"tool": "Edit", "input": change}

    def write(self, path, text):
        return {"tool": "Write", "input": {"file_path": str(path), "content": text}}

    def shell(self, command):
        return {"tool": "Bash", "input": {"command": command}}

    def ask(self, *questions):
        return {"tool": "mcp__trimmrog__ask", "input": {"questions": "\n".join(questions)}}


class Codex(Agent):
    def configure(self):
        return self.model.codex_env(self.home)

    def headless(self, *args):
        # A user approves hooks with /hooks. These flags are Codex's stand-in for that in tests.
        approval = ["--trust", "--dangerously-bypass-hook-trust"]
        return ["exec", "--json", "-s", "workspace-write", *approval, *args, "-"]

    def read(self, path):
        return self.shell(f"cat {shlex.quote(str(path))}")

    def edit(self, path, old, new):
        """`old` must be whole lines."""
        lines = ["*** Begin Patch", f"*** Update File: {path}", "@@"]
        lines += [f"-{line}" for line in old.splitlines()]
        lines += [f"+{line}" for line in new.splitlines()]
        return self.patch(lines)

    def write(self, path, text):
        added = [f"+{line}" for line in text.splitlines()]
        return self.patch(["*** Begin Patch", f"*** Add File: {path}", *added])

    def patch(self, lines):
        return self.shell("\n".join(["apply_patch <<'EOF'", *lines, "*** End Patch", "EOF"]))

    def shell(self, command):
        return {"tool": "exec_command", "input": {"cmd": command, "login": False}}

    def ask(self, *questions):
        step = self.shell(shlex.join([*CLIENT, *questions]))
        step["input"] |= {"max_output_tokens": ANSWER_TOKENS, "yield_time_ms": 30_000}
        return step


class Copilot(Agent):
    def configure(self):
        return {
            "HOME": str(self.home),
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_ALLOW_ALL": "true",
            "COPILOT_MODEL": "scripted",
            "COPILOT_PROVIDER_BASE_URL": f"{self.model.url}/v1",
            "COPILOT_PROVIDER_API_KEY": DUMMY_KEY,
        }

    def headless(self, *args):
        return ["--output-format", "json", *args]

    def read(self, path):
        return {"tool": "view", "input": {"path": str(path)}}

    def edit(self, path, old, new):
        return {"tool": "edit", "input": {"path": str(path), "old_str": old, "new_str": new}}

    def shell(self, command):
        return {"tool": "bash", "input": {"command": command, "description": "Run it"}}


class Gemini(Agent):
    def configure(self):
        settings = {
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
        }
        (self.home / ".gemini").mkdir()
        (self.home / ".gemini/settings.json").write_text(json.dumps(settings))
        return {
            "HOME": str(self.home),
            "GEMINI_API_KEY": DUMMY_KEY,
            "GOOGLE_GEMINI_BASE_URL": self.model.url,
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            "GEMINI_CLI_NO_RELAUNCH": "true",
        }

    def headless(self, *args):
        return ["--output-format", "stream-json", "--model", "scripted", "--yolo", *args]

    def read(self, path):
        return {"tool": "read_file", "input": {"file_path": str(path)}}

    def edit(self, path, old, new):
        change = {"file_path": str(path), "old_string": old, "new_string": new}
        return {"tool": "replace", "input": {**change, "instruction": "Change it"}}

    def shell(self, command):
        return {"tool": "run_shell_command", "input": {"command": command}}


class OpenCode(Agent):
    def configure(self):
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{self.model.url}/v1", "apiKey": DUMMY_KEY},
            "models": {"scripted": {"limit": {"context": 100_000, "output": 8192}}},
        }
        config = {
            "provider": {"scripted": provider},
            "enabled_providers": ["scripted"],
            "model": "scripted/scripted",
            "share": "disabled",
            "permission": "allow",
        }
        unwanted = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")
        return {
            "HOME": str(self.home),
            "OPENCODE_CONFIG_CONTENT": json.dumps(config),
            **{f"OPENCODE_DISABLE_{name}": "true" for name in unwanted},
            "npm_config_offline": "true",  # It would fetch its plug-in API into each config folder.
        }

    def headless(self, *args):
        return ["run", "--format", "json", *args]

    def read(self, path):
        return {"tool": "read", "input": {"filePath": str(path)}}

    def edit(self, path, old, new):
        change = {"filePath": str(path), "oldString": old, "newString": new}
        return {"tool": "edit", "input": change}

    shell = Copilot.shell


class Pi(Agent):
    def configure(self):
        env = self.model.pi_env(self.home)
        path = self.home / ".pi/agent/settings.json"
        # Without this, a conversation of a few turns is too short to compact.
        short = {"compaction": {"keepRecentTokens": 1}}
        path.write_text(json.dumps(json.loads(path.read_text()) | short))
        return env

    @property
    def is_old(self):
        """0.74 has no project trust, and no `agent_settled` event."""
        return self.key == "pi-0.74"

    def trust(self):
        return [] if self.is_old else ["--approve"]

    def headless(self, *args):
        return ["--print", "--mode", "json", *self.trust(), *args]

    def read(self, path):
        return {"tool": "read", "input": {"path": str(path)}}

    def edit(self, path, old, new):
        edits = [{"oldText": old, "newText": new}]
        return {"tool": "edit", "input": {"path": str(path), "edits": edits}}

    def write(self, path, text):
        return {"tool": "write", "input": {"path": str(path), "content": text}}

    def shell(self, command):
        return {"tool": "bash", "input": {"command": command}}

    def ask(self, *questions):
        return {"tool": "ask", "input": {"questions": "\n".join(questions)}}

    @contextmanager
    def rpc(self, cwd, *args):
        """A conversation that stays open. What pi prints on stderr goes to pytest's capture."""
        flags = ["--mode", "rpc", *self.trust(), *map(str, args)]
        with self.process(cwd, *flags, stderr=None) as process:
            yield PiSession(process, "agent_end" if self.is_old else "agent_settled")
            process.stdin.close()
            process.wait(RUN_SECONDS)


class PiSession:
    """pi over RPC. `records` holds all that was read from it so far."""

    def __init__(self, process, last_event):
        self.records = []
        self._process = process
        self._last_event = last_event
        self._lines = queue.Queue()
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self):
        with suppress(ValueError):  # The pipe is closed when the test is over.
            for line in self._process.stdout:
                self._lines.put(line)
        self._lines.put(None)

    def send(self, **record):
        print(json.dumps(record), file=self._process.stdin, flush=True)

    def wait_for(self, **fields):
        """The next record that has these fields."""
        with suppress(queue.Empty):
            while line := self._lines.get(timeout=RUN_SECONDS):
                record = json.loads(line)
                self.records.append(record)
                assert record.get("type") != "extension_error", record
                assert record.get("success", True), record
                if fields.items() <= record.items():
                    return record
        raise AssertionError(f"pi did not send {fields}; its last records: {self.records[-5:]}")

    def call(self, command, **arguments):
        """Send a command, such as "compact", and return the data of its response."""
        self.send(type=command, **arguments)
        return self.wait_for(type="response", command=command).get("data")

    def prompt(self, message):
        """Send a prompt, and wait until the agent has finished with it."""
        self.send(type="prompt", message=message)
        self.wait_for(type=self._last_event)


class Api(Agent):
    """trimmrog's own loop, which is no program and so needs nothing from npm."""

    def __init__(self, key, model, home, scratch):
        self.key = self.host = key
        self.model = model
        self.home = home
        self.env = {
            "PATH": f"{Path(shutil.which('git')).parent}{os.pathsep}{os.defpath}",
            "HOME": str(home),
            "GIT_CONFIG_NOSYSTEM": "1",
            "TRIMMROG_MODEL": "scripted",
            "TRIMMROG_API_URL": f"{model.url}/v1",
        }

    read = Pi.read
    write = Pi.write
    ask = Pi.ask

    def edit(self, path, old, new):
        return {"tool": "edit", "input": {"path": str(path), "old": old, "new": new}}


class Kinds(dict):
    """Lists the programs that most tests run. The others are had by name only."""

    def __missing__(self, key):
        return {"api": Api, "copilot": Copilot, "gemini": Gemini, "opencode": OpenCode}[key]


AGENTS = Kinds({"claude": Claude, "codex": Codex, "pi": Pi, "pi-0.74": Pi})
