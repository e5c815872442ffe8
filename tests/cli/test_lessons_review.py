import asyncio
import json

import pytest

from trimmrog.cli.lessons.review_app import Review
from trimmrog.lessons.read.store import Store
from trimmrog.lessons.write.saving import save
from trimmrog.lessons.write.writer import accept, update

MARKUP = "[bold]a[/nothing] \x1b[2J"


@pytest.fixture
def store(repo):
    store = Store(str(repo.root))
    for title in ("First", "Second", "Third"):
        target = {"targetType": "user_script", "targetPath": f"{title}.sh", "action": "create"}
        fields = {"type": "automation", "title": f"{title} {MARKUP}", "body": f"Why {MARKUP}"}
        fields["target"] = {**target, "fileContent": f"echo {title}\n"}
        save(store, fields, unreviewed=True)
    return store


def names(lessons):
    return [lesson.title.split()[0] for lesson in lessons]


def screens(store, *steps):
    """The screen at the start and after each step, which is a key or a function."""
    app = Review(store)

    def screen():
        strips = app.screen._compositor.render_strips() if app.is_running else []
        return "\n".join(strip.text for strip in strips)

    async def drive():
        async with app.run_test(size=(100, 30)) as pilot:
            seen = [screen()]
            for step in steps:
                step() if callable(step) else await pilot.press(step)
                await pilot.pause()
                seen.append(screen())
            return seen

    return asyncio.run(drive())


def test_moving_shows_each_lesson_with_its_diff_as_text(store):
    order = names(store.awaiting_review())
    seen = screens(store, "n", "tab", "n", "p", "shift+tab")
    for screen, place in zip(seen, (0, 1, 2, 0, 2, 1), strict=True):
        assert f"{order[place]} [bold]a[/nothing] \\x1b[2J" in screen
        assert f"+echo {order[place]}" in screen and f"{place + 1} of 3" in screen


def test_each_key_acts_on_the_lesson_that_is_shown(store, repo):
    first, _, third = names(store.awaiting_review())
    screens(store, "n", "r", "m", "a")
    assert sorted(names(store.load())) == sorted([first, third])
    assert store.awaiting_review() == []
    assert [path.name for path in repo.root.glob("*.sh")] == [f"{third}.sh"]
    assert len(list(repo.root.glob(".pi/reflect/reflections/*.md"))) == 2


def test_the_edit_key_rewords_the_lesson_and_leaves_it_to_be_accepted(store):
    first, second, _ = store.awaiting_review()
    typing = ["e", "a", "r", "space", "tab", "home", "q", "space", "ctrl+s"]
    seen = screens(store, *typing, "n", "e", "x", "escape", "e", "tab", "ctrl+u", "ctrl+s")
    assert "ar Why" in seen[len(typing)] and "still awaits review" in seen[len(typing)]
    assert "Not saved. title is missing" in seen[-1]
    edited, same, _ = store.awaiting_review()
    assert (edited.id, edited.title[:7], edited.text[:6]) == (first.id, "q First", "ar Why")
    assert same.row == second.row


def test_editing_redacts_and_keeps_the_earlier_text_of_an_accepted_lesson(store, repo):
    old = accept(store, store.load()[0].id)
    repo.run("lessons", "edit", old.id, "--content", "Set DB_PASSWORD=swordfish")
    new = store.get(old.id)
    assert (new.title, new.text) == (old.title, "Set DB_PASSWORD=[redacted]")
    assert new.replaced[0]["body"] == old.text


def test_a_failed_write_keeps_the_lesson_in_the_queue_and_says_why(store, repo):
    name = f"{names(store.awaiting_review())[0]}.sh"
    (repo.root / name).write_text("mine")
    said = screens(store, "m", "escape")[1].partition("Still in the queue.")[2]
    assert name in said and "exists" in said
    assert len(store.awaiting_review()) == 3 and repo.read(name) == "mine"


def test_what_changed_behind_the_panel_is_not_acted_on(store):
    first, second, _ = store.awaiting_review()
    steps = [lambda: accept(store, first.id), "r"]
    steps += [lambda: update(store, second.id, {"body": "Other words"}), "a"]
    seen = screens(store, *steps)
    assert "Reviewed elsewhere" in seen[2] and len(store.load()) == 3
    assert "Other words" in seen[4] and len(store.awaiting_review()) == 2


def test_without_a_terminal_it_lists_the_queue(store, repo):
    listed = repo.run("lessons", "review").stdout
    assert "\x1b" not in listed
    assert all(lesson.id in listed for lesson in store.load())
    queue = json.loads(repo.run("lessons", "review", "--json").stdout)
    assert len(queue) == 3
    assert all(f"+{each['target']['fileContent']}".strip() in each["diff"] for each in queue)
