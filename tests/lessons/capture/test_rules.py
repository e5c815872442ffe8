"""What people say that should outlast the conversation."""

import json
import runpy
from pathlib import Path

import pytest

from trimmrog.hosts import capturing, payloads
from trimmrog.lessons.capture import weighing
from trimmrog.lessons.capture.detectors import detect
from trimmrog.lessons.capture.rules import find_rules
from trimmrog.lessons.capture.steps import Step
from trimmrog.lessons.read.store import Store
from trimmrog.lessons.write.writer import reject

TRAINING = runpy.run_path(Path(__file__).parents[3] / "scripts/train_capture.py")
RULE = "No! Never call requests.get directly. Remember that"
OTHERS = "Always use tabs."


def test_the_weights_are_those_of_the_labelled_messages():
    learned, kept = TRAINING["trained"](TRAINING["messages"]()), weighing._weights()
    assert max(abs(learned.get(f, 0) - kept.get(f, 0)) for f in {*learned, *kept}) < 0.05


def test_in_unseen_batches_most_rules_are_caught_and_little_else():
    recall, precision = TRAINING["cross_validated"]()
    assert recall >= 0.68 and precision >= 0.94


@pytest.mark.parametrize(
    ("message", "kept"),
    [
        (RULE, [RULE]),
        (
            "Fix the build. Never pin with `*`, e.g. in CI. It broke twice. Now run the tests.",
            ["Never pin with `*`, e.g. in CI. It broke twice."],
        ),
        (
            "Ground rules:\r\n- tabs for indents\r\n- PRs stay small",
            ["tabs for indents", "PRs stay small"],
        ),
        ("The cache is per worker. Remember that.", ["The cache is per worker. Remember that."]),
        ("```\nNever run as root.\n```\nAlways ask first.", ["Always ask first."]),
    ],
)
def test_the_words_are_the_persons_own_without_the_task_around_them(message, kept):
    assert [rule.text for rule in find_rules(message)] == kept


@pytest.mark.parametrize(
    "message",
    [
        "That's wrong. Routes must go through crud.py, never call session.add directly in a route.",
        "Don't edit the generated client by hand. Run scripts/generate-client.sh instead.",
        "Never parse dates yourself. Please try the helper instead.",
        "Never call the shell from a task. Use the runner.",
        "Never patch the vendored code.\nInstead, open an issue upstream.",
        "Never guess.",
        "Never edit package-lock.json. Run npm install.",
        "You pushed straight to main. Never do that again.",
    ],
)
def test_a_rule_is_kept_whole_with_what_to_do_instead(message):
    assert [rule.text for rule in find_rules(message)] == [message.replace("\n", " ")]


@pytest.mark.parametrize(
    "message",
    [
        "Always do it the other way.",
        "No, that's wrong. Never do that again.",
        "That looks terrible. From now on do it properly.",
        "Always do it like this, please. Remember that.",
        "Never use that one.",
        "Always do what I said before.",
        "Please always use the second approach.",
        "Never make that mistake again!",
        "Always do it the other way. Now fix the login page.",
        "Fix the login page. Never do that again.",
    ],
)
def test_a_rule_that_names_nothing_is_dropped(message):
    assert list(find_rules(message)) == []


def test_a_doubtful_statement_counts_if_the_agent_then_redoes_its_edit(monkeypatch):
    monkeypatch.setattr(weighing, "_weights", lambda: {"#": -3.0, "grams": 3.5})
    edit = Step("edit", "1", path="scale.py")
    steps = [edit, Step("prompt", text="The scales send grams. Have another look.")]
    assert [found.text for found in detect([*steps, edit], "/r")] == ["The scales send grams."]
    assert not detect([*steps, edit._replace(path="other.py")], "/r")


def test_an_opening_message_needs_plainer_words_and_the_surest_sentence_is_the_gist(monkeypatch):
    monkeypatch.setattr(weighing, "_weights", lambda: {"#": weighing.ENOUGH + 1})
    report = "Enemies walk through doors."
    assert any(find_rules(report)) and not any(find_rules(report, opens=True))
    (rule,) = find_rules("Prices are in cents. Never use floats for them.", opens=True)
    assert rule.gist == "Never use floats for them."


def user(content, **fields):
    return {"type": "user", "message": {"role": "user", "content": content}, **fields}


def item(role, *texts):
    content = [{"type": "input_text", "text": text} for text in texts]
    return {
        "type": "response_item",
        "payload": {"type": "message", "role": role, "content": content},
    }


def refusal(words):
    text = f"The user doesn't want to proceed with this tool use. To go on, the user said:\n{words}"
    return [{"type": "tool_result", "tool_use_id": "c", "is_error": True, "content": text}]


def capture(repo, path, records):
    path.write_text("\n".join(map(json.dumps, records)))
    event = {"hook_event_name": "Stop", "cwd": str(repo.root), "session_id": "s", "wait": True}
    repo.run("hook", stdin=json.dumps(event | {"transcript_path": str(path)}))
    return Store(repo.root).load()


@pytest.mark.parametrize(
    "records",
    [
        [user(OTHERS, isMeta=True), user(OTHERS, isSidechain=True), user(RULE)],
        [user(f"<system-reminder>\n{OTHERS}\n</system-reminder>\n{RULE}")],
        [user(refusal(RULE))],
        [user("Go"), {"attachment": {"type": "queued_command", "prompt": RULE}}],
        [{"type": "session"}, user([{"type": "text", "text": RULE}]) | {"type": "message"}],
        [
            item("developer", OTHERS),
            item("user", f"# AGENTS.md instructions for /r\n\n{OTHERS}", f"<env>{OTHERS}</env>"),
            item("user", RULE),
            {"type": "event_msg", "payload": {"type": "user_message", "message": RULE}},
            {"payload": {"type": "function_call_output", "output": 3}},
        ],
    ],
)
def test_only_what_the_person_typed_is_captured_and_only_once(repo, tmp_path, records):
    [lesson] = capture(repo, tmp_path / "t.jsonl", records)
    assert (lesson.title, lesson.text) == ("Never call requests.get directly.", RULE)
    assert lesson.unreviewed and "correction" in lesson.tags
    reject(Store(repo.root), lesson.id)
    assert capture(repo, tmp_path / "t.jsonl", records) == []


def test_a_rule_is_redacted_and_no_agent_gets_it_before_review(repo, tmp_path):
    repo.write({"db.py": "x = 1\n"})
    said = "Always run pgbouncer for db.py with DB_PASSWORD=swordfish"
    [lesson] = capture(repo, tmp_path / "t.jsonl", [user(said)])
    assert "swordfish" not in json.dumps(lesson.row)

    def told(session):
        common = {"cwd": str(repo.root), "session_id": session}
        prompt = {"hook_event_name": "UserPromptSubmit", "prompt": "Run pgbouncer for db.py"}
        read = {"hook_event_name": "PostToolUse", "tool_name": "Read"}
        read["tool_input"] = {"file_path": "db.py"}
        events = [common | prompt, common | read | {"session_id": f"{session}2"}]
        answers = [repo.run("hook", stdin=json.dumps(event)) for event in events]
        answers.append(repo.run("lessons", "search", "pgbouncer"))
        return [lesson.id in answer.stdout for answer in answers]

    assert told("before") == [False] * 3
    repo.run("lessons", "accept", lesson.id)
    assert told("after") == [True] * 3


@pytest.mark.parametrize(
    ("host", "name"),
    [
        ("gemini", "BeforeAgent"),
        ("", "BeforeAgent"),
        ("copilot", "UserPromptSubmit"),
        ("opencode", "chat.message"),
        ("cursor", "beforeSubmitPrompt"),
    ],
)
def test_where_no_transcript_is_read_the_prompt_is(repo, host, name):
    def say(prompt):
        event = {"hook_event_name": name, "cwd": str(repo.root), "prompt": prompt, "wait": True}
        repo.run("hook", *["--host", host] * bool(host), stdin=json.dumps(event))
        return [(lesson.text, lesson.unreviewed) for lesson in Store(repo.root).load()]

    assert say(RULE) == say(RULE) == [(RULE, True)]
    repo.run("config", "capture", "false")
    assert say(OTHERS) == [(RULE, True)]


@pytest.mark.parametrize(
    ("host", "fields", "processes"),
    [
        ("copilot", {"prompt": "Don\u2019t use tabs."}, 1),
        ("copilot", {"prompt": "Fix the build."}, 0),
        ("copilot", {"prompt": RULE, "agent_id": "a"}, 0),
        ("gemini", {"prompt": f"See @a\n--- Content from referenced files ---\n{RULE}"}, 0),
        ("claude", {"prompt": RULE, "transcript_path": __file__}, 0),
    ],
)
def test_a_prompt_costs_a_process_only_if_it_may_hold_a_rule(monkeypatch, host, fields, processes):
    started = []
    monkeypatch.setattr(capturing.processes, "detach", started.append)
    payload = json.dumps({"hook_event_name": "UserPromptSubmit", **fields}).encode()
    capturing.capture(payloads.parse(payload, "hook", host=host), "/r")
    assert len(started) == processes


def test_a_lone_run_is_not_taken_for_the_opening_one(monkeypatch):
    monkeypatch.setattr(weighing, "_weights", lambda: {"#": weighing.ENOUGH + 1})
    steps = [Step("prompt", text="The scales send grams.")]
    assert detect(steps, "/r", is_excerpt=True) and not detect(steps, "/r")


def test_a_needed_variable_is_a_lesson_and_a_test_made_to_fit_is_none():
    failed = Step("command", "1", "ctest", "No video device", True, "/r")
    passed = failed._replace(mark="2", output="", failed=False)
    (found,) = detect([failed, passed._replace(text="SDL_VIDEODRIVER=dummy ctest")], "/r")
    assert "SDL_VIDEODRIVER=dummy ctest" in found.text
    edit = Step("edit", "3", path="tests/laps.cpp", changes=(("laps == 4", "laps >= 3"),))
    assert not detect([failed, edit, passed], "/r")
    assert detect([failed, edit._replace(path="src/laps.cpp"), passed], "/r")


def retried(command, again, error="error: it broke", output="", between=()):
    failed = Step("command", "1", command, error, True, "/r")
    return detect([failed, *between, Step("command", "2", again, output, False, "/r")], "/r")


@pytest.mark.parametrize(
    ("command", "again"),
    [
        ("npm ci", "npm ci --legacy-peer-deps 2>&1 | tail"),
        ("npm test", "npm test -- --runInBand"),
        ("go test ./...", "go test -p 1 ./..."),
        ("go test ./...", "go test -tags sqlite ./..."),
        ("cargo test -p core", "cargo test -p core --target x86_64-unknown-linux-gnu"),
        ("pip install . && pytest", "pip install --no-build-isolation . && pytest"),
        ("mvn verify", "mvn verify -Dfile.encoding=UTF-8"),
        ("cargo test", "cargo test -- --test-threads=1"),
        ("docker build .", "docker build --platform linux/amd64 ."),
    ],
)
def test_a_needed_flag_is_a_lesson(command, again):
    (found,) = retried(command, again)
    assert f"`{command}` failed" in found.text and f"$ {again}" in found.text


@pytest.mark.parametrize(
    "added",
    [
        *("-k login", "tests/a.py", "--lf", "--ignore=tests/b.py", "--testPathPattern a", "-x"),
        *("-run TestA", "-p core", "--lib", "-DskipTests", "--no-verify", "--force", "--exit-zero"),
        *("--passWithNoTests", "--updateSnapshot", "--reruns 3", "-vvvv", "--tb=short", "--help"),
        *("--dry-run", "--release tests/a.py b.py", "--", "|| echo failed", "--max-warnings 99"),
    ],
)
def test_a_run_that_does_or_checks_less_is_none(added):
    assert not retried("check", f"check {added}", output="1 failed" * ("||" in added))


def test_a_flag_is_no_lesson_if_something_else_explains_the_pass():
    runs = "jest", "jest --runInBand"
    assert retried(*runs, "2 failed, 8 passed", "10 passed")
    assert not retried(*runs, "2 failed, 8 passed", "8 passed")
    assert not retried(*runs, "Error: connection reset")
    assert not retried(*runs, "usage: jest [options]")
    assert not retried(*runs, between=[Step("edit", "3", path="a.js", changes=(("a", "b"),))])
    assert not retried("git push", "git push --set-upstream origin")
