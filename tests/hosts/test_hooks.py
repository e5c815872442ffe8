import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from daemon_support import daemon, eventually
from hook_support import AUTH, PROJECT, Chat, recorded, send
from support import Repo
from trimmrog.hosts import conversations, refreshing
from trimmrog.repo import daemon_client
from trimmrog.system import locks

BRIEF = """\
trimmrog brief of src/auth.py
risk: low  direct: 2  transitive: 2
most used from other files:
  login ← main (src/app.py:5), test_login (src/test_auth.py:5)
nearest tests: src/test_auth.py
all callers, and unresolved calls: trimmrog show src/auth.py"""
BROKEN = """\
trimmrog: your edit has left code broken. Check these sites:
login (src/auth.py) needs token
  now: def login(user, token)
  ← src/app.py:5
  ← src/test_auth.py:5"""
WITH_TOKEN = AUTH.replace("(user)", "(user, token)")


@pytest.fixture
def chat(repo):
    """A mapped project in which hooks start no refresh, since one seems to be waiting."""
    repo.commit(PROJECT, "Add login")
    repo.run("analyze")
    with locks.locked(repo.root / ".trimmrog" / refreshing.WAITING):
        yield Chat(repo)


def log(repo):
    return daemon_client.read(str(repo.root), daemon_client.LOG)


@pytest.mark.parametrize("host", ["claude", "codex", "pi"])
def test_a_recorded_conversation_gets_one_brief(chat, repo, host):
    common = {"cwd": str(repo.root), "session_id": "pi"}
    events = [e for e in recorded(host, repo.root) if e.get("type") != "agent_settled"]
    said = [send(repo, {**common, **event}, "hook", "--host", host) for event in events]
    if host == "pi":
        said.append(send(repo, {**common, "type": "before_agent_start"}))
    brief, *snapshots = filter(None, said)
    assert brief == BRIEF
    if host == "claude":  # That recording has a search.
        assert "login (src/auth.py:1): 2 calls and 2 references" in snapshots.pop(0)
    assert len(snapshots) == (host != "codex")  # That recording has no compaction.
    assert all("- src/auth.py: " in text for text in snapshots)


def test_a_brief_returns_when_the_file_changes_or_the_context_is_compacted(chat, repo):
    assert [chat.read("src/auth.py"), chat.read("src/auth.py")] == [BRIEF, ""]
    assert Chat(repo, "two").read("src/auth.py") == BRIEF
    chat.fire("SessionStart", source="compact")
    assert chat.read("src/auth.py") == BRIEF
    repo.write({"src/auth.py": f"{AUTH}# More\n"})
    assert "\nstale: " in chat.read("src/auth.py")
    repo.run("analyze")
    assert [chat.read("src/auth.py"), chat.read("src/auth.py")] == [BRIEF, ""]


def test_a_subagent_has_a_context_of_its_own(chat):
    chat.read("src/auth.py")
    read = {"tool_name": "Read", "tool_input": {"file_path": "src/auth.py"}}
    assert chat.fire("PostToolUse", agent_id="a1", **read) == BRIEF


def test_parallel_hooks_give_a_brief_once(chat):
    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(chat.read, ["src/auth.py"] * 4)) == ["", "", "", BRIEF]


def test_a_breakage_is_told_once_to_the_conversation_that_caused_it(chat, repo):
    other = Chat(repo, "two")
    other.edited("src/auth.py")
    repo.write({"src/auth.py": WITH_TOKEN})
    assert chat.edited("src/auth.py") == ""
    repo.run("analyze")
    assert [other.prompt(), chat.prompt(), chat.prompt()] == ["", BROKEN, ""]


@pytest.mark.parametrize("command", ["rm src/auth.py", "cd src && git rm -q auth.py"])
def test_a_removal_through_the_shell_is_told_before_the_agent_stops(chat, repo, command):
    repo.write({"src/auth.py": None})
    chat.tool("Bash", command=command)
    repo.run("analyze")
    assert chat.fire("Stop", stop_hook_active=True) == ""
    assert "login is gone with src/auth.py\n  ← src/app.py:1\n  ← src/app.py:5" in chat.fire("Stop")
    assert chat.fire("Stop") == ""


def test_a_breakage_that_was_undone_is_not_told(chat, repo):
    repo.write({"src/auth.py": WITH_TOKEN})
    chat.edited("src/auth.py")
    repo.run("analyze")
    repo.write({"src/auth.py": AUTH})
    repo.run("analyze")
    assert chat.prompt() + chat.fire("Stop") == ""


def save(chat, files):
    """Edit files as an agent, and let the map catch up."""
    chat.repo.write(files)
    said = "".join(map(chat.edited, files))
    chat.repo.run("analyze")
    return said


def test_stop_repeats_what_is_still_broken_once(chat):
    save(chat, {"src/auth.py": WITH_TOKEN})
    assert chat.prompt() == BROKEN
    save(chat, {"src/app.py": PROJECT["src/app.py"].replace("'a'", "'a', 1")})
    assert chat.fire("Stop").split("\n")[3:] == ["  ← src/test_auth.py:5"]
    assert chat.fire("Stop") + chat.prompt() == ""


def test_stop_does_not_block_for_a_mend_that_the_map_has_not_seen(chat, repo):
    save(chat, {"src/auth.py": WITH_TOKEN})
    repo.write({"src/auth.py": WITH_TOKEN.replace("token", "token=None")})
    assert chat.edited("src/auth.py") + chat.fire("Stop") == ""


def test_a_note_is_told_but_never_blocks(chat, repo):
    order = "class Order:\n    def send_invoice(self): ...\n"
    repo.commit({"order.py": order, "use.py": "def f(x):\n    x.send_invoice()\n"})
    repo.run("analyze")
    save(chat, {"order.py": order.replace("send_invoice", "bill")})
    assert chat.fire("Stop") == ""
    assert chat.prompt().endswith("its receiver is not known\n  ← use.py:2")


@pytest.mark.parametrize("is_seen_between", [True, False])
def test_a_second_save_loses_nothing(chat, repo, is_seen_between):
    repo.write({"src/auth.py": WITH_TOKEN})
    chat.edited("src/auth.py")
    if is_seen_between:
        repo.run("analyze")
    repo.write({"src/auth.py": f"{WITH_TOKEN}\n"})
    repo.run("analyze")
    assert chat.prompt() == BROKEN


@pytest.mark.parametrize("is_seen_before", [True, False])
def test_a_commit_hides_nothing(chat, repo, is_seen_before):
    repo.write({"src/auth.py": WITH_TOKEN})
    chat.edited("src/auth.py")
    if is_seen_before:
        repo.run("analyze")
    repo.commit()
    for name in ("one.py", "two.py"):
        save(Chat(repo, "two"), {name: "x = 1\n"})
        repo.commit()
    assert "src/app.py:5" in chat.fire("Stop")


def test_code_that_was_never_committed_is_checked_across_a_half_written_save(chat):
    save(chat, {"new.py": "def f(): ...\n", "use.py": "import new\nnew.f()\n"})
    save(chat, {"new.py": "def g(:\n"})
    assert chat.fire("Stop") == ""
    save(chat, {"new.py": "def g(): ...\n"})
    assert chat.prompt().endswith("f is gone from new.py\n  ← use.py:2")


def test_working_out_what_is_broken_leaves_gits_index_alone(chat, repo):
    os.utime(repo.root / "src/app.py", (1, 1))  # `git diff` would note that there.
    index = (repo.root / ".git/index").read_bytes()
    save(chat, {"src/auth.py": WITH_TOKEN})
    assert chat.prompt() == BROKEN
    assert (repo.root / ".git/index").read_bytes() == index


def test_a_conversation_is_not_blamed_for_another_one(chat, repo):
    other = Chat(repo, "two")
    save(chat, {"src/auth.py": WITH_TOKEN})
    assert chat.prompt() == BROKEN
    save(other, {"src/auth.py": f"{WITH_TOKEN}# More\n"})
    assert other.prompt() + other.fire("Stop") == ""
    save(other, {"src/new.py": "from auth import login\nlogin(1)\n"})
    assert other.prompt().split("\n")[3:] == ["  ← src/new.py:2"]
    assert chat.prompt() == ""


def test_removing_a_folder_is_told_though_its_shards_keep_it_there(chat, repo):
    repo.write({"lib/a.py": "def gone(): ...\n", "use.py": "from lib.a import gone\ngone()\n"})
    repo.run("analyze")
    repo.write({"lib/a.py": None})
    repo.run("analyze")
    assert "use.py:2" in chat.edited("lib") + chat.prompt()


def test_an_edit_reaches_the_daemon_and_its_breakage_comes_back(chat, repo):
    with daemon(repo):
        repo.write({"src/auth.py": WITH_TOKEN})
        said = [chat.edited("src/auth.py")]
        eventually(lambda: said.append(chat.prompt()) or any(said), repo)
        eventually(lambda: "hint: src/auth.py" in log(repo), repo)
    assert "".join(said) == BROKEN


def test_other_tools_report_edits(chat, repo):
    cursor = {"hook_event_name": "afterFileEdit", "workspace_roots": [str(repo.root)]}
    gemini = {"hook_event_name": "AfterTool", "tool_name": "replace"}
    with daemon(repo):
        send(repo, {**cursor, "file_path": str(repo.root / "src/app.py")})
        send(repo, {**gemini, "tool_input": {"file_path": "src/auth.py"}})
        repo.run("hook", "--edited", "test_auth.py", cwd="src")
        eventually(lambda: all(f"hint: {path}" in log(repo) for path in PROJECT), repo)


def test_without_a_daemon_an_edit_is_refreshed_in_the_background(repo):
    repo.commit(PROJECT)
    repo.run("analyze")
    repo.write({"src/auth.py": f"{AUTH}\n\ndef again():\n    login(1)\n"})
    Chat(repo).edited("src/auth.py")
    eventually(lambda: "again → login" in repo.read("src/auth.py.calls"), repo)
    with locks.locked(repo.root / ".trimmrog" / refreshing.RUNNING):
        assert "failed" not in log(repo)


def test_each_conversation_gets_its_own_snapshot_once(chat, repo):
    other = Chat(repo, "two")
    chat.read("src/app.py")
    chat.edited("src/auth.py")
    other.read("src/test_auth.py")
    for speaker, command in ((chat, "hook"), (chat, "snapshot"), (other, "snapshot")):
        assert speaker.fire("PreCompact", command) == ""
    assert chat.fire("SessionStart", "restore", source="startup") == ""
    text = chat.fire("SessionStart", "restore", source="compact")
    assert text.split("\n")[1:-2] == [
        "Branch: main",
        "",
        "## Recent commits",
        f"- {repo.git('log', '--format=%h').strip()} Add login",
        "",
        "## Files in hand",
        "- src/auth.py: edited, risk low (reached by 2 files)",
        "- src/app.py: read, risk low (reached by 0 files)",
        "",
        "## Project map",
        "- src/ (3 files; most depended on: auth.py)",
    ]
    assert chat.fire("SessionStart", "hook", source="compact") == ""
    theirs = other.fire("SessionStart", source="compact")
    assert "test_auth.py: read" in theirs
    assert "app.py" not in theirs
    assert repo.read(".trimmrog/snapshot.md") == f"{theirs}\n"


def test_a_snapshot_of_much_work_fits_the_host(chat, repo):
    names = [f"{'long' * 30}/{'name' * 30}{number}.txt" for number in range(60)]
    repo.commit(dict.fromkeys(names, "x"), "Subject " * 2000)
    chat.tool("apply_patch", command="\n".join(f"*** Add File: {name}" for name in names))
    text = chat.fire("SessionStart", source="compact")
    assert len(text) < 5000
    assert "- … and 51 more\n\n## Project map" in text


def test_what_does_not_fit_an_answer_comes_whole_with_a_later_one(chat, repo):
    names = [f"{'界' * 60}{number}" for number in range(3)]
    symbols = [f"{'名' * 90}{number}" for number in range(6)]
    calls = "".join(f"import {name}\n{name}.{s}()\n" for name in names for s in symbols)
    defined = "".join(f"def {symbol}(): ...\n" for symbol in symbols)
    repo.commit({f"{name}.py": defined for name in names} | {f"{'用' * 70}.py": calls})
    for _ in range(5):
        repo.commit(message="題" * 300)
    repo.run("analyze")
    chat.fire("PostCompact")
    said = [chat.tool("Bash", command=f"cat {'界' * 60}*.py") for _ in range(3)]
    assert sum(len(text.encode()) for text in said) > 10_000
    assert all(len(text.encode()) <= 10_000 and "cut short" not in text for text in said)
    for ending in ("## Project map", *(f"trimmrog show '{name}.py'" for name in names)):
        assert "".join(said).count(ending) == 1


def test_the_instructions_come_by_hook_only_while_a_file_hides_them(chat, repo):
    def heard(session, event="SessionStart", **fields):
        return "## Code map" in Chat(repo, session).fire(event, "hook", "--host=codex", **fields)

    repo.run("init", "--no-daemon", "--host", "codex")
    assert not heard("plain")
    repo.write({"AGENTS.override.md": "Mine"})
    assert "only through its hooks" in " ".join(repo.run("doctor").stdout.split())
    assert [heard("hidden"), heard("hidden", "UserPromptSubmit")] == [True, False]
    assert heard("hidden", source="compact")
    repo.write({"AGENTS.md": "Without the block"})
    assert not heard("unwanted")


def test_snapshot_and_restore_typed_by_hand(chat, repo):
    repo.write({"src/auth.py": WITH_TOKEN})
    assert repo.run("snapshot", cwd="src").stdout == "Wrote .trimmrog/snapshot.md\n"
    shown = repo.run("restore", "--repo", repo.root, cwd="..").stdout
    assert shown == repo.read(".trimmrog/snapshot.md")
    assert "- src/auth.py: edited, risk low" in shown


def test_a_nested_worktree_answers_for_its_own_files_and_shares_the_wiki(chat, repo):
    repo.git("worktree", "add", "-q", "nested")
    repo.run("init", "--no-daemon")
    repo.write({"nested/src/test_auth.py": None})
    repo.run("analyze", "nested")
    text = chat.read("nested/src/auth.py")
    assert f"(paths start at {repo.root}/nested)\nrisk: low  direct: 1 " in text
    with open(text.rpartition("\nwiki: ")[2]) as page:
        assert "auth.py" in page.read()


@pytest.mark.parametrize(
    ("arguments", "stdin", "logged"),
    [
        (["hook"], "{", "JSONDecodeError"),
        (["hook"], "", "no event"),
        (["restore"], "[]", "not a JSON object"),
        (["hook"], '{"hook_event_name": "Novel"}', "unknown event 'Novel'"),
        (["hook", "--host"], "", "wrong arguments"),
        (["hook", "--host", "novel"], "", "wrong arguments"),
        (["snapshot", "--novel"], "", "wrong arguments"),
        (["hook", "--edited", "../elsewhere.py"], "", "is in no mapped repository"),
    ],
)
def test_a_fault_is_silent_but_logged(chat, repo, arguments, stdin, logged):
    done = repo.run(*arguments, stdin=stdin)
    assert done.stdout + done.stderr == ""
    assert logged in log(repo)


def test_help_and_cycles(chat, repo, monkeypatch):
    assert "--edited FILE" in repo.run("hook", "--help").stdout
    monkeypatch.setenv("TRIMMROG_IN_CYCLE", "1")
    assert chat.read("src/auth.py") == ""


def test_state_that_came_with_a_clone_is_not_believed(chat, repo, tmp_path):
    clone = Repo(tmp_path / "clone")
    clone.commit(PROJECT)
    shutil.copytree(repo.root / ".trimmrog", clone.root / ".trimmrog")
    before = set(os.listdir(clone.root / ".trimmrog"))
    guest = Chat(clone)
    assert [guest.read("src/auth.py"), guest.edited("src/auth.py")] == ["", ""]
    assert guest.fire("PreCompact") == ""
    assert set(os.listdir(clone.root / ".trimmrog")) <= before | {"log"}
    assert "refreshing" not in log(clone)


def test_no_hook_writes_through_a_symlink(chat, repo, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    state = repo.root / ".trimmrog"
    (state / "conversations").symlink_to(outside)
    for name in ("log", "snapshot.md"):
        (state / name).symlink_to(outside / name)
    chat.read("src/auth.py")
    chat.fire("PreCompact")
    repo.run("snapshot")
    assert not list(outside.iterdir())


def test_damaged_state_heals(chat, repo):
    chat.read("src/auth.py")
    state = repo.root / ".trimmrog"
    for file in (state / "briefs.db", *state.glob("conversations/*")):
        file.write_text("torn" * 100)
    assert chat.read("src/auth.py") == ""
    repo.run("analyze")
    assert chat.read("src/auth.py") == BRIEF


def test_memories_are_bounded(tmp_path):
    for number in range(conversations.MAX_CONVERSATIONS + 5):
        with conversations.Conversation(str(tmp_path), str(number)):
            pass
    assert len(list(tmp_path.glob(".trimmrog/*/*"))) == conversations.MAX_CONVERSATIONS
    with conversations.Conversation(str(tmp_path), "long") as memory:
        memory.in_hand = {str(number): "read" for number in range(600)}
    with conversations.Conversation(str(tmp_path), "long") as memory:
        assert list(memory.in_hand) == [str(number) for number in range(100, 600)]


def test_a_hook_imports_nothing_heavy(chat, repo):
    script = (
        "import sys; before = set(sys.modules); sys.argv[1:] = ['hook']\n"
        "from trimmrog.cli.entry import main\n"
        "try: main()\n"
        "finally: print(*set(sys.modules) - before, file=sys.stderr)"
    )
    command = {"command": "cat src/auth.py; sed -i s/a/a/ src/app.py"}
    event = json.dumps(chat.event("PostToolUse", tool_name="Bash", tool_input=command))
    done = subprocess.run(
        [sys.executable, "-c", script], input=event, capture_output=True, text=True, check=True
    )
    assert "trimmrog brief" in done.stdout
    heavy = {"click", "msgspec", "pathlib", "typing", "dataclasses", "subprocess", "trimmrog.graph"}
    assert not heavy & set(done.stderr.split())


def test_the_project_map_names_the_file_with_the_most_direct_users(repo):
    users = {f"web/view{number}.py": "import lib.models\n" for number in range(3)}
    repo.commit({**users, "lib/models.py": "import lib.deep\n", "lib/deep.py": ""})
    repo.run("analyze")
    assert "- lib/ (2 files; most depended on: models.py)" in repo.run("restore").stdout


def test_the_project_map_opens_the_folder_that_carries_the_project(repo):
    tests = {f"tests/test_{number}.py": "import lib.db.a, lib.web.b\n" for number in range(4)}
    repo.commit({**tests, "lib/db/a.py": "", "lib/web/b.py": "import lib.db.a\n"})
    repo.run("analyze")
    assert repo.run("restore").stdout.split("## Project map\n")[1].split("\n")[:3] == [
        "- lib/db/ (1 file; most depended on: a.py)",
        "- lib/web/ (1 file; most depended on: b.py)",
        "- tests/ (4 files)",
    ]
