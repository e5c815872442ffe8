"""Handing a conversation over to capture, which no hook has time for."""

from __future__ import annotations

import json
import os

from trimmrog.hosts.event import Event
from trimmrog.repo import daemon_client
from trimmrog.system import processes

_PROMPT_HOSTS = ("copilot", "cursor", "gemini", "opencode")
"""Their transcripts are not read, so only what the user types can be captured."""
_SENDERS = {"BeforeAgent": "gemini", "chat.message": "opencode", "beforeSubmitPrompt": "cursor"}
_CUES = """
always never ever dont don not no nobody nothing only must every each all any anything whenever we
our here remember future forward now rule stop avoid prefer instead
"""
"""Most rules have one of these words, and most other prompts have none."""
_SPACES = str.maketrans(dict.fromkeys(".,:;!?()*'\u2019", " "))
_ATTACHED = "--- Content from referenced files ---"
"""In Gemini CLI, what follows is the text of the files that a prompt names with `@`."""
MAX_PROMPT_CHARS = 20_000


def capture(event: Event, root: str) -> None:
    """Have lessons captured: by a detached process, unless the payload says `"wait": true`."""
    if not (material := _material(event)):
        return
    job = {"root": root, "cwd": event.cwd, "compacting": event.kind == "compacting", **material}
    if event.fields.get("wait") is True:
        _run(job)
        return
    # The job is not yet redacted, so its file loses its name before anything is written to it.
    path = os.path.join(os.environ.get("TMPDIR") or "/tmp", f"trimmrog-{os.urandom(8).hex()}")
    with open(os.open(path, os.O_RDWR | os.O_CREAT | os.O_EXCL, 0o600), "r+b") as file:
        os.unlink(path)
        file.write(json.dumps(job).encode())
        file.flush()
        os.set_inheritable(file.fileno(), True)
        processes.detach(processes.command("hook", "--capture", str(file.fileno())))


def take_over(descriptor: int) -> None:
    """Be the detached process, whose job is in an open file that it inherited."""
    with open(descriptor, "rb") as file:
        file.seek(0)
        job = json.load(file)
    _run(job)


def _material(event: Event) -> dict[str, object]:
    fields = event.fields
    if event.kind == "prompt":
        text = event.prompt[:MAX_PROMPT_CHARS].partition(_ATTACHED)[0]
        host = event.host or _SENDERS.get(event.name)
        is_users = host in _PROMPT_HOSTS and not fields.get("agent_id")
        words = {*text.lower().translate(_SPACES).split()} if is_users else set()
        may_hold_rule = not words.isdisjoint(_CUES.split())
        return {"entries": [{"role": "user", "content": text}]} if may_hold_rule else {}
    if event.name == "session_tree":
        entry = fields.get("summaryEntry")
        summary = fields.get("summary") or (isinstance(entry, dict) and entry.get("summary"))
        return {"summary": summary} if summary and isinstance(summary, str) else {}
    if event.name in ("agent_end", "session_before_compact"):
        entries = fields.get("branchEntries") or fields.get("messages")
        return {"entries": entries} if entries else {}
    return {"transcript": event.transcript} if os.path.isfile(event.transcript) else {}


def _run(job: dict[str, object]) -> None:
    from trimmrog.lessons.capture.keeping import capture_job

    try:
        capture_job(job)
    except Exception as error:
        daemon_client.log(str(job["root"]), f"capture: {type(error).__name__}: {error}")
