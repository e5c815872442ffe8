"""Speaks pi's JSON stream, and acts out a plan: its first step, or in a repair its last."""

import json
import os
import re
import sys
import time
from pathlib import Path

plan = json.loads(Path(os.environ["STAND_IN_PLAN"]).read_text())
prompt = sys.stdin.read()
step = plan[-1] if prompt.startswith("# Repair\n") else plan[0]
snapshot = Path.cwd().with_name("snapshot")
if asked := re.findall(r"^   - `(wiki/\S+)`, ", prompt, re.M):
    step = step.get("pages", {})
    step = {**step, "write": {n: t for n, t in step.get("write", {}).items() if n in asked}}

session = "00000000-0000-4000-8000-000000000000"
record = Path(os.environ["PI_CODING_AGENT_DIR"], "sessions", f"{session}.jsonl")
assert record.exists() == ("--session" in sys.argv) == prompt.startswith("# Repair\n")
record.parent.mkdir(exist_ok=True)
record.write_text(json.dumps({"prompt": prompt}))
print(json.dumps({"type": "session", "id": session}), flush=True)


def answer(reason, content):
    usage = {"totalTokens": step.get("tokens", 100), "cost": {"total": step.get("cost", 0.25)}}
    message = {"role": "assistant", "stopReason": reason, "usage": usage, "content": content}
    if reason == "error":
        message["errorMessage"] = "400 no such model"
    print(json.dumps({"type": "message_end", "message": message}), flush=True)


for name, text in step.get("write", {}).items():
    try:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        if text is None:
            Path(name).unlink(missing_ok=True)
        else:
            Path(name).write_text(text)
    except OSError:
        call = {"type": "toolCall", "name": "write", "arguments": {"path": name}}
        answer("toolUse", [call])
for name, target in step.get("link", {}).items():
    Path(name).symlink_to(target)
if step.get("tell"):
    seen = {
        "prompt": prompt,
        "snapshot": sorted(str(path.relative_to(snapshot)) for path in snapshot.rglob("*")),
        "draft": sorted(os.listdir()),
        "cwd": os.getcwd(),
    }
    Path("agents/pi-reflect/seen.md").write_text(json.dumps(seen))
if "wait" in step:
    answer("toolUse", [])
    deadline = time.monotonic() + 60
    while not Path(step["wait"]).exists() and time.monotonic() < deadline:
        time.sleep(0.02)
while step.get("loop"):
    answer("toolUse", [])
    time.sleep(0.01)
reply = f"Subject: explain paying\nApplied: {step.get('applied', 'none')}"
read = {"type": "toolCall", "name": "read", "arguments": {"path": str(snapshot / "shop/pay.py")}}
answer(step.get("end", "stop"), [{"type": "text", "text": reply}] + [read] * step.get("read", 1))
