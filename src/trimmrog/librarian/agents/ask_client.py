"""The agent's end of the mailbox. It runs inside the sandbox, on the standard library alone.

The questions are its arguments, or else its input. With `--serve` it is an MCP server on stdio.
"""

from __future__ import annotations

import json
import os
import sys
import time
from pathlib import Path
from typing import Any

VARIABLE = "TRIMMROG_MAILBOX"
POLL_SECONDS = 0.05
ANSWER_CHARACTERS = 500_000
"""Claude Code would otherwise put a long answer in a file, which costs a request to read."""
TOOL = {
    "name": "ask",
    "description": "Ask about the code, one question on each line: show NAME, callers NAME,"
    " trace NAME, find WORDS, why WORDS, entries, check.",
    "inputSchema": {
        "type": "object",
        "properties": {"questions": {"type": "string"}},
        "required": ["questions"],
    },
    "_meta": {"anthropic/maxResultSizeChars": ANSWER_CHARACTERS},
}


def ask(questions: str) -> str:
    """Waits as long as it takes: the run's cap on time ends this process too."""
    letter = Path(os.environ[VARIABLE], os.urandom(8).hex())
    letter.write_bytes(questions.encode(errors="replace"))
    letter.rename(letter.with_suffix(".ask"))
    answer = letter.with_suffix(".answer")
    while not answer.exists():
        letter.parent.stat()  # Fails once the run is over.
        time.sleep(POLL_SECONDS)
    text = answer.read_bytes().decode()
    answer.unlink()
    return text


def _reply(request: dict[str, Any]) -> dict[str, Any]:
    match request:
        case {"method": "initialize", "params": {"protocolVersion": version}}:
            server = {"name": "trimmrog", "version": "1"}
            offer = {"capabilities": {"tools": {}}, "serverInfo": server}
            return {"result": {"protocolVersion": version, **offer}}
        case {"method": "ping"}:
            return {"result": {}}
        case {"method": "tools/list"}:
            return {"result": {"tools": [TOOL]}}
        case {"method": "tools/call", "params": {"arguments": {"questions": str(questions)}}}:
            return {"result": {"content": [{"type": "text", "text": ask(questions)}]}}
        case {"method": "tools/call"}:
            return {"error": {"code": -32602, "message": "Give `questions`, as one text."}}
    return {"error": {"code": -32601, "message": "No such method."}}


def main(arguments: list[str]) -> None:
    if arguments != ["--serve"]:
        questions = "\n".join(arguments) or sys.stdin.buffer.read().decode(errors="replace")
        sys.stdout.buffer.write(f"{ask(questions)}\n".encode())
        return
    for request in map(json.loads, sys.stdin.buffer):
        if "id" in request:
            print(
                json.dumps({"jsonrpc": "2.0", "id": request["id"], **_reply(request)}), flush=True
            )


if __name__ == "__main__":
    main(sys.argv[1:])
