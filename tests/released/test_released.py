"""The two promises: programs written against a release keep working, and what it stored opens.

Each folder here was made by `scripts/keep-release` from that release. Never edit one to pass a
test. Everything goes through the command line and the files that it writes.
"""

import inspect
import json
import re
import runpy
import sys
from pathlib import Path

import pytest

from daemon_support import eventually
from release_support import KNOWLEDGE, Machine

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/stored.json"))
HOOK_FILES = (".claude/settings.local.json", ".codex/hooks.json")
EXTENSIONS = ("shop/.pi/extensions/trimmrog.ts", "home/.pi/agent/extensions/trimmrog.ts")
OWN_PAGES = ("wiki/money.md", "canvas/scripts/diag_money.py")


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def kept(request):
    return {path.stem: json.loads(path.read_bytes()) for path in request.param.glob("*.json")}


@pytest.fixture
def machine(kept, tmp_path):
    machine = Machine(tmp_path).unpack(kept["stored"])
    yield machine
    machine.run("stop")


def hook_commands(path):
    hooks = json.loads(path.read_text())["hooks"]
    return {
        event: [hook["command"] for group in groups for hook in group["hooks"]]
        for event, groups in hooks.items()
    }


def findings(machine):
    return [(found["page"], found["kind"]) for found in machine.ask("check", status=1)["findings"]]


def fits(then, now):
    """Does a flag still take what it took?"""
    if isinstance(then, list):
        return now == "value" or (isinstance(now, list) and set(then) <= set(now))
    return now == then or now == "optional"


def test_every_command_and_flag_is_still_there(kept, tmp_path):
    machine, lost = Machine(tmp_path), []
    for command, flags in kept["flags"].items():
        now, _ = machine.usage(*command.split())
        lost += [(command, flag) for flag, form in flags.items() if not fits(form, now.get(flag))]
    assert lost == []


def test_every_report_keeps_its_exit_status_and_its_fields_with_their_types(kept, machine):
    broken, seen = [], {}
    for step in kept["tour"]:
        now, command = machine.play(step), " ".join(step["run"])
        if step["run"][0] == "start":  # Later steps report on a daemon that has caught up.
            eventually(lambda: machine.ask("tail")["repos"][0]["shards_updated"])
        if now["status"] != step["status"]:
            broken.append(f"{command}: exits with {now['status']}, not {step['status']}")
        # The items of a list that is empty now are judged where that command last gave any.
        fields = seen[step["run"][0]] = seen.get(step["run"][0], {}) | now["fields"]
        for name, types in step["fields"].items():
            holder, is_item, _ = name.partition("[]")
            is_empty = is_item and holder in now["fields"] and f"{holder}[]" not in now["fields"]
            found = (fields if is_empty else now["fields"]).get(name, "missing")
            is_filled_in = types == "null" and found != "missing"
            if not is_filled_in and not set(found.split()) <= set(types.split()):
                broken.append(f"{command}: {name} was {types}, and is {found}")
    assert not broken, "\n".join(broken)


def test_a_cycle_keeps_the_history_and_a_persons_page_and_diagram(machine):
    own = {name: (machine.knowledge / name).read_bytes() for name in OWN_PAGES}
    tip = machine.git("rev-parse", "HEAD", cwd=KNOWLEDGE).decode().strip()
    machine.commit({"store/stock.py": "def count_stock():\n    pass\n"})
    report = machine.ask("reflect")
    assert (report["folder"], report["warnings"]) == (str(machine.knowledge), [])
    assert "store/stock.py" in (machine.knowledge / "wiki/store.md").read_text()
    assert {name: (machine.knowledge / name).read_bytes() for name in OWN_PAGES} == own
    machine.git("merge-base", "--is-ancestor", tip, "HEAD", cwd=KNOWLEDGE)
    assert machine.git("status", "--porcelain", cwd=KNOWLEDGE) == b""
    assert findings(machine) == [("wiki/start.md", "stale")]
    assert "The cart" in (machine.knowledge / "canvas/money.svg").read_text()
    script = machine.call(sys.executable, machine.knowledge / OWN_PAGES[1])
    assert script.stdout.startswith(b"Money (boxes: 3, arrows: 2)"), script.stderr
    [view] = machine.ask("tail")["repos"]
    assert (len(view["knowledge"]["runs"]), view["knowledge"]["problems"]) == (4, [])


def test_diagram_lib_takes_all_that_it_took(machine):
    """Its functions are the only Python that a release offers."""

    def offered():
        library = runpy.run_path(machine.knowledge / "canvas/scripts/diagram_lib.py")
        return {name: inspect.signature(library[name]) for name in library["__all__"]}

    before = offered()
    machine.commit({"canvas/scripts/diagram_lib.py": None}, cwd=KNOWLEDGE)
    machine.run("reflect", "now")
    now = offered()
    for name, signature in before.items():
        params = signature.parameters.values()
        placed = [p.name for p in params if p.kind is p.POSITIONAL_OR_KEYWORD]
        assert list(now[name].bind_partial(*placed).arguments) == placed
        now[name].bind(**{p.name: "" for p in params})
        now[name].bind(**{p.name: "" for p in params if p.default is p.empty})


def test_pins_tell_changed_code_from_moved_code(machine):
    code = (machine.project / "billing/pay.py").read_text()
    machine.commit({"billing/pay.py": "# Moved.\n" + code.replace("-cents", "cents * 2")})
    machine.ask("reflect")
    page = (machine.knowledge / "wiki/money.md").read_text()
    assert "`refund` `billing/pay.py:20` (⚠ stale)" in page
    assert "`charge` `billing/pay.py:16` talks" in page
    assert findings(machine) == [("wiki/money.md", "stale"), ("wiki/start.md", "stale")]


def test_a_stale_passage_is_sound_again_once_its_code_is_back(machine):
    page = machine.knowledge / "wiki/start.md"
    assert "stale" in page.read_text()
    machine.commit({"web/app.py": machine.git("show", "HEAD~1:web/app.py")})
    machine.ask("reflect")
    assert "stale" not in page.read_text()
    assert machine.ask("check")["findings"] == []


def test_lessons_open_with_all_their_text_and_a_pending_one_can_be_applied(machine):
    index = (machine.project / ".pi/reflect/index.jsonl").read_text()
    cents, lint, ship = (json.loads(line)["id"] for line in index.splitlines())
    # Any write may bring the store into a newer form.
    machine.run("lessons", "capture", "--type", "process", "--title", "New", "--content", "New.")
    shown = machine.run("lessons", "show", cents)
    texts = ("Round before charging.", "First wording.", "Export", "Logs", "Always", "pay.py")
    assert [text for text in texts if text not in shown] == []
    assert cents in machine.run("lessons", "search", "charging")
    pending = machine.run("lessons", "pending")
    assert ship in pending and lint not in pending and "elsewhere" not in pending
    machine.run("lessons", "apply", ship)
    assert (machine.project / "ship").read_text() == "#!/bin/sh"


def test_settings_apply_and_keep_their_comments(machine):
    machine.run("config", "hourly_dollars", "3")
    assert machine.run("config", "cycle_dollars").startswith("1.5")
    assert machine.run("config", "quiet_seconds").startswith("45")
    assert "# Mine." in (machine.top / "home/.config/trimmrog/config.toml").read_text()
    assert machine.ask("analyze")["files"] == 4  # Not the one that .trimmrog.toml excludes.


def test_shards_are_known_as_ours_and_renewed(machine):
    machine.write({"web/app.py": None, "job.py": "from store.cart import cancel\ncancel(1, 2)\n"})
    assert machine.ask("analyze")["shards"]["displaced"] == {}
    assert "job.py:2" in (machine.project / "store/cart.py.calls").read_text()
    assert list(machine.project.glob("web/*")) == []


def test_installed_hooks_still_answer(machine):
    machine.run("analyze")
    machine.run("stop")
    file = str(machine.project / "billing/pay.py")
    reads = [("Read", {"file_path": file}), ("Bash", {"command": "cat billing/pay.py"})]
    for name, (tool, given) in zip(HOOK_FILES, reads, strict=True):
        commands = hook_commands(machine.project / name)

        def fire(event, commands=commands, session=name, **fields):
            fields |= {"hook_event_name": event, "session_id": session, "cwd": str(machine.project)}
            [command] = commands[event]
            return machine.call("/bin/sh", "-c", command, stdin=json.dumps(fields)).stdout.decode()

        answer = fire("PostToolUse", tool_name=tool, tool_input=given)
        assert "brief of billing/pay.py" in answer and "Whole cents" in answer
        assert "Ships." in fire("UserPromptSubmit", prompt="ship")
        fire("PreCompact")
        assert "billing/pay.py" in fire("SessionStart", source="compact")

    extension = (machine.top / EXTENSIONS[0]).read_text()
    program = json.loads(re.search(r"const PROGRAM: string\[\] = (.*);", extension)[1])
    event = {"hook_event_name": "tool_result", "session_id": "pi", "cwd": str(machine.project)}
    event |= {"toolName": "read", "input": {"path": "billing/pay.py"}}
    answer = machine.call(*program, "hook", "--host", "pi", stdin=json.dumps(event))
    assert b"brief of billing/pay.py" in answer.stdout


def test_doctor_names_each_released_extension_until_it_is_installed_again(machine):
    def named():
        report = machine.call(sys.executable, "-m", "trimmrog", "doctor", "--json").stdout.decode()
        return [name for name in EXTENSIONS if f"{machine.top / name} is from" in report]

    machine.run("analyze")
    assert named() == list(EXTENSIONS)
    machine.run("init", "--no-daemon")
    assert named() == [EXTENSIONS[1]]
    machine.run("lessons", "install", "--user")
    assert named() == []


def test_the_daemon_renews_the_projects_extension(machine):
    extension = machine.top / EXTENSIONS[0]
    [program] = re.findall(r"const PROGRAM.*", extension.read_text())
    machine.run("start")
    eventually(lambda: "parentToolCallId" in extension.read_text())
    assert program in extension.read_text()


@pytest.mark.parametrize("upgraded", [False, True], ids=["as released", "after init"])
def test_uninstall_takes_out_all_that_the_release_installed(machine, upgraded):
    if upgraded:
        report = machine.ask("init", "--no-daemon")
        assert report["problems"] == []
        assert {"claude", "pi", "codex"} <= {h["name"] for h in report["hosts"] if h["wired"]}
        for name in HOOK_FILES:
            assert all(
                len(c) == len(set(c)) for c in hook_commands(machine.project / name).values()
            )
        assert (machine.project / "AGENTS.md").read_text().count("trimmrog: begin") == 1
        machine.run("lessons", "install", "--user")
    machine.run("uninstall")
    machine.run("lessons", "install", "--user", "--remove")
    left = machine.git("status", "--porcelain", "--ignored", "-uall").decode().splitlines()
    left = [line[3:] for line in left if not line[3:].startswith(".pi/reflect/")]
    assert left == [HOOK_FILES[0], "lint"]
    own = json.loads((machine.project / HOOK_FILES[0]).read_text())
    assert own == {"permissions": {"allow": ["Bash(ls)"]}}
    assert "trimmrog" not in (machine.project / ".git/info/exclude").read_text()
    assert not (machine.top / EXTENSIONS[1]).exists()
    assert (machine.knowledge / OWN_PAGES[0]).exists()
    assert "Whole cents" in machine.run("lessons", "recent")
