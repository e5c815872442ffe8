"""Calling hooks as a host would, with events recorded from the real programs."""

import json
from pathlib import Path

SAMPLES = Path(__file__).parent / "samples" / "hooks"
AUTH = "def login(user):\n    return user\n"
PROJECT = {
    "src/auth.py": AUTH,
    "src/app.py": "from auth import login\n\n\ndef main():\n    login('a')\n",
    "src/test_auth.py": "from auth import login\n\n\ndef test_login():\n    login('b')\n",
}


def recorded(host, root):
    text = (SAMPLES / f"{host}.jsonl").read_text().replace('"/repo', f'"{root}')
    return [json.loads(line) for line in text.splitlines()]


def send(repo, event, *command):
    """Return the text that reaches the model."""
    done = repo.run(*(command or ["hook"]), stdin=json.dumps(event))
    assert not done.stderr
    if not done.stdout:
        return ""
    reply = json.loads(done.stdout)
    if event.get("hook_event_name") == "Stop":
        assert reply["decision"] == "block"
        return reply["reason"]
    context = reply["hookSpecificOutput"]
    assert context["hookEventName"] == event.get("hook_event_name", event.get("type"))
    return context["additionalContext"]


class Chat:
    """One conversation of Claude Code."""

    def __init__(self, repo, session="one"):
        self.repo = repo
        self.session = session

    def event(self, name, **fields):
        common = {"session_id": self.session, "cwd": str(self.repo.root)}
        return {**common, "hook_event_name": name, **fields}

    def fire(self, name, *command, **fields):
        return send(self.repo, self.event(name, **fields), *command)

    def tool(self, name, **arguments):
        return self.fire("PostToolUse", tool_name=name, tool_input=arguments)

    def read(self, path):
        return self.tool("Read", file_path=str(self.repo.root / path))

    def edited(self, path):
        return self.tool("Edit", file_path=str(self.repo.root / path))

    def prompt(self):
        return self.fire("UserPromptSubmit", prompt="Go on")
