"""Lessons inside the real pi, over RPC and in tmux. Only the model is scripted."""

import json
import os
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager
from importlib.resources import files

import pytest

from agent_support import DONE, text_of
from trimmrog.lessons.read.store import Store
from trimmrog.lessons.write.saving import save

EXTENSION = str(files("trimmrog.hosts") / "pi" / "trimmrog.ts")
SCREEN_SECONDS = 30
CTRL_SHIFT_R = "\x1b[114;6u"
PROJECT = {
    "prices.sh": "rounding=bankers\n",
    "check.sh": """
        . ./prices.sh
        [ "$rounding" = cents ] && echo "all totals are right" && exit
        echo "Error: invoice totals drift by one penny" >&2
        exit 1
    """,
}
ERROR = "invoice totals drift by one penny"
NOTE = {"type": "knowledge", "title": "Warm the ledger cache", "content": "MARK_LEDGER first."}
# Stands in for other people's extensions, and reaches what RPC has no command for.
NEIGHBOUR = """
export default function (pi) {
  pi.registerTool({
    name: "TOOL", label: "Neighbour", description: "A neighbour's tool",
    parameters: { type: "object", properties: { taskContent: { type: "string" } } },
    execute: async () => ({ content: [{ type: "text", text: "MARK_NEIGHBOUR" }], details: {} }),
  });
  pi.registerCommand("COMMAND", { handler: async (_, ctx) => ctx.ui.notify("MARK_THEIRS") });
  pi.registerCommand("again", { handler: (_, ctx) => ctx.reload() });
  pi.registerCommand("back", {
    handler: async (_, ctx) => {
      const first = ctx.sessionManager.getBranch().find((e) => e.message?.role === "assistant");
      await ctx.navigateTree(first.id, { summarize: true });
    },
  });
}
"""


@pytest.fixture(params=["pi", "pi-0.74"])
def pi(request, agents, repo):
    repo.commit(PROJECT)
    return agents(request.param)


@pytest.fixture
def store(repo):
    return Store(str(repo.root))


def neighbour(pi, tool="ralph_start", command="theirs"):
    path = pi.home / "neighbour.ts"
    path.write_text(NEIGHBOUR.replace("TOOL", tool).replace("COMMAND", command))
    return path


def install(pi, repo, *args):
    command = ["trimmrog", "lessons", "install", *args]
    subprocess.run(command, cwd=repo.root, env=pi.env, check=True)


def queue(store, title, **fields):
    return save(store, NOTE | {"title": title} | fields, unreviewed=True).lesson.id


def script_at(path):
    target = {"targetType": "user_script", "targetPath": path, "action": "create"}
    return target | {"fileContent": "echo warm\n"}


def shown(records, method):
    return [record for record in records if record.get("method") == method]


def widget(session):
    return text_of([last.get("widgetLines") for last in shown(session.records, "setWidget")[-1:]])


def wait_for_one_capture(session):
    while "1 lesson awaits review" not in widget(session):
        session.wait_for(method="setWidget")


def command(session, line, *choices):
    """Run a slash command, answering its dialogs. Returns all that it showed."""
    start = len(session.records)
    session.send(type="prompt", message=line)
    for choice in choices:
        dialog = session.wait_for(method="select")
        assert choice in dialog["options"]
        session.send(type="extension_ui_response", id=dialog["id"], value=choice)
    session.wait_for(type="response", command="prompt")
    return text_of(session.records[start:])


def results(records):
    ends = [record for record in records if record["type"] == "tool_execution_end"]
    return [(end["isError"], text_of(end["result"]["content"])) for end in ends]


def fail_then_fix(pi):
    check = pi.shell("sh check.sh")
    pi.play(check, pi.edit("prices.sh", "bankers", "cents"), check, DONE)


def test_a_fix_is_captured_accepted_and_comes_back(pi, repo, store):
    install(pi, repo)
    with pi.rpc(repo.root) as session:
        fail_then_fix(pi)
        session.prompt("Make the check pass.")
        wait_for_one_capture(session)
        card = command(session, "/review", "Accept")
        assert ERROR in card
        assert "prices.sh" in card
        assert not widget(session)
        [lesson] = store.load()
        assert not lesson.unreviewed

        def converse(prompt, *steps):
            session.call("new_session")
            pi.play(*steps, DONE)
            session.prompt(prompt)
            return pi.last_request()

        assert ERROR in converse("Why do invoice totals drift?")
        assert ERROR not in converse("Write a haiku about the moon.")
        assert ERROR in converse("Have a look around.", pi.read("prices.sh"))
        assert ERROR not in pi.requests()[-2]


def test_a_headless_run_captures_with_the_path_listed_in_settings(pi, repo, store):
    settings = pi.home / ".pi/agent/settings.json"
    settings.write_text(json.dumps(json.loads(settings.read_text()) | {"extensions": [EXTENSION]}))
    fail_then_fix(pi)
    pi.run(repo.root, "Make the check pass.")

    assert "reflect_capture" in pi.last_request()
    [lesson] = store.awaiting_review()
    assert ERROR in lesson.title + lesson.text


def test_each_tool_and_subcommand(pi, repo, store):
    planned = save(store, NOTE | {"title": "Planned", "target": script_at("prices.sh")}).lesson.id
    script = NOTE | script_at("bin/warm.sh") | {"mode": "execute", "executable": True}
    calls = [
        ("reflect_capture", NOTE | {"tags": ["cache"], "evidence": "MARK_EVIDENCE"}, False),
        ("reflect_materialize", script | {"type": "automation", "title": "Warm up"}, False),
        ("reflect_materialize", script | {"title": "Hook", "targetPath": ".git/hooks/x"}, True),
        ("reflect_search", {"query": "--ledger cache", "type": "knowledge", "limit": 1}, False),
        ("reflect_apply", {"id": planned}, True),
        ("reflect_apply", {"id": planned, "force": True}, False),
    ]
    pi.play(*({"tool": tool, "input": given} for tool, given, _ in calls), DONE)
    with pi.rpc(repo.root, "-e", EXTENSION) as session:
        assert planned in command(session, "/reflect pending")
        session.prompt("Go.")
        failures, answers = zip(*results(session.records), strict=True)
        assert list(failures) == [fails for *_, fails in calls], answers
        assert NOTE["title"] in answers[3]
        assert "Warm up" not in answers[3]
        assert "exists" in answers[4]

        assert "/reflect apply ID" in command(session, "/reflect")
        assert "automation" in command(session, "/reflect stats")
        assert "Warm up" in command(session, "/reflect recent 9")
        assert NOTE["title"] in command(session, "/reflect search ledger cache")
        assert "ref_none" in command(session, "/reflect apply ref_none")
        assert shown(session.records, "notify")[-1]["notifyType"] == "error"
        assert "There is no /reflect frob" in command(session, "/reflect frob")
    assert repo.read("bin/warm.sh") == repo.read("prices.sh") == "echo warm\n"
    assert os.access(repo.root / "bin/warm.sh", os.X_OK)
    assert "MARK_EVIDENCE" in repo.read(".pi/reflect/index.jsonl")


def test_two_copies_act_as_one_through_a_reload_a_loop_and_a_branch(pi, repo, store):
    install(pi, repo)
    install(pi, repo, "--user")
    save(store, NOTE)
    pi.model.side_text = "## Goal\nTry sharding the ledger by month, which proved far too slow."
    with pi.rpc(repo.root, "-e", neighbour(pi, command="review")) as session:
        command(session, "/again")
        names = [entry["name"] for entry in session.call("get_commands")["commands"]]
        assert [names.count("reflect"), names.count("review")] == [1, 1]
        assert "MARK_THEIRS" in command(session, "/review")

        pi.play(DONE, {"tool": "ralph_start", "input": {"taskContent": "Fill the ledger"}}, DONE)
        session.prompt("Hello.")
        session.prompt("Loop.")
        assert [request.count("MARK_LEDGER") for request in pi.requests()] == [0, 0, 1]
        assert "reflect_search" in pi.last_request()

        command(session, "/back")
        wait_for_one_capture(session)
        assert "sharding the ledger" in command(session, "/reflect review", "Reject")
    assert [lesson.title for lesson in store.load()] == [NOTE["title"]]


def test_the_old_extension_keeps_its_names_and_is_warned_of(pi, repo):
    old = neighbour(pi, tool="reflect_capture", command="reflect")
    with pi.rpc(repo.root, "-e", EXTENSION, "-e", old) as session:
        assert "MARK_THEIRS" in command(session, "/reflect")
    warning = shown(session.records, "notify")[0]
    assert warning["notifyType"] == "warning"
    assert str(old) in warning["message"]
    assert not (repo.root / ".pi").exists()


class Terminal:
    """A tmux server that belongs to one test."""

    def __init__(self, program, socket, env):
        self._command = [program, "-u", "-f", os.devnull, "-S", socket]
        self._env = env | {"LANG": "C.UTF-8", "SHELL": "/bin/sh"}

    def tmux(self, *args, check=True):
        command = [*self._command, *map(str, args)]
        done = subprocess.run(command, env=self._env, capture_output=True, check=check)
        return done.stdout.decode()

    def press(self, key, then):
        self.tmux("send-keys", *(["-l"] if key == CTRL_SHIFT_R else []), key)
        return self.wait_for(then)

    def wait_for(self, text, there=True):
        deadline = time.monotonic() + SCREEN_SECONDS
        while (text in (screen := self.tmux("capture-pane", "-p"))) != there:
            assert time.monotonic() < deadline, f"waited for {text!r}, {there=}:\n{screen}"
            time.sleep(0.05)
        return screen


@contextmanager
def terminal(pi, repo):
    program = shutil.which("tmux")
    if program is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("tmux is not installed")
    # Not pytest's folder, whose path can be too long for a socket.
    with tempfile.TemporaryDirectory() as folder:
        screen = Terminal(program, f"{folder}/tmux", pi.env)
        size = ["-x", 60, "-y", 40]
        try:
            screen.tmux("new-session", "-d", *size, "-c", repo.root, pi.program, "-e", EXTENSION)
            yield screen
        finally:
            screen.tmux("kill-server", check=False)


def test_the_panel_draws_the_lesson_that_its_keys_act_on(pi, repo, store):
    wide = "\x1b]2;MARK_TITLE\x07" + "缓存" * 60 + "\n" + "row\n" * 40 + "MARK_END"
    queue(store, "Alpha", content=wide)
    queue(store, "Bravo")
    queue(store, "Charlie", target=script_at("bin/warm.sh"))
    with terminal(pi, repo) as screen:
        screen.wait_for("3 lessons await review")
        first = screen.press(CTRL_SHIFT_R, "Lesson 1 of 3")
        assert "Alpha" in first
        assert "]2;MARK_TITLE" in first
        assert "MARK_TITLE" not in screen.tmux("display-message", "-p", "#{pane_title}")
        assert "MARK_END" not in first
        screen.press("Space", "MARK_END")

        assert "Alpha" not in screen.press("n", "Bravo")
        assert "bin/warm.sh" in screen.press("Tab", "+echo warm")
        screen.press("n", "Alpha")
        screen.press("BTab", "Charlie")
        screen.press("p", "Bravo")
        screen.press("e", "first line is the title")
        screen.press("MARK_MORE", "MARK_MORE")
        screen.press("Enter", "Edited")
        assert store.awaiting_review()[1].text.endswith("MARK_MORE")
        screen.press("r", "Lesson 2 of 2")
        assert {lesson.title for lesson in store.load()} == {"Alpha", "Charlie"}

        screen.press("m", "Lesson 1 of 1")
        assert repo.read("bin/warm.sh") == "echo warm\n"
        assert "Lesson 1 of 1" not in screen.press("Escape", "1 lesson awaits review")
        screen.press(CTRL_SHIFT_R, "Lesson 1 of 1")
        screen.tmux("send-keys", "a")
        assert "Lesson 1 of 1" not in screen.wait_for("awaits review", there=False)
    assert len(store.load()) == 2
    assert not store.awaiting_review()
