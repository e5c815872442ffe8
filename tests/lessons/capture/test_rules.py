"""What people say that should outlast the conversation."""

import json
import runpy
from pathlib import Path

import pytest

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


def test_in_unseen_messages_most_rules_are_caught_and_little_else(monkeypatch):
    every = TRAINING["messages"]()
    learned = TRAINING["trained"](m for number, m in enumerate(every) if number % 5)
    monkeypatch.setattr(weighing, "_weights", lambda: learned)
    caught = ["[[" in m for m in every[::5] if any(find_rules(TRAINING["unmarked"](m)))]
    assert sum(caught) >= 0.75 * sum("[[" in m for m in every[::5])
    assert sum(caught) >= 0.85 * len(caught)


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


def test_an_opening_message_needs_plainer_words_and_the_surest_sentence_is_the_gist():
    report = "yo, enemies walk through doors after loading a save."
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


def test_a_needed_variable_is_a_lesson_and_a_test_made_to_fit_is_none():
    failed = Step("command", "1", "ctest", "No video device", True, "/r")
    passed = failed._replace(mark="2", output="", failed=False)
    (found,) = detect([failed, passed._replace(text="SDL_VIDEODRIVER=dummy ctest")], "/r")
    assert "SDL_VIDEODRIVER=dummy ctest" in found.text
    edit = Step("edit", "3", path="tests/laps.cpp", changes=(("laps == 4", "laps >= 3"),))
    assert not detect([failed, edit, passed], "/r")
    assert detect([failed, edit._replace(path="src/laps.cpp"), passed], "/r")
