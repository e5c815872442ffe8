"""A lesson's Markdown file, when its writer is killed or a person saves it."""

from pathlib import Path

import pytest

from fault_support import killed_at_rename
from trimmrog.lessons.read.store import Store
from trimmrog.lessons.write import saving


def save(repo, content, title="Dates"):
    return saving.save(
        Store(repo.root), {"type": "pattern", "title": title, "content": content}
    ).lesson


@pytest.mark.parametrize(
    ("place", "texts"),
    [
        ("coming/{}", ["Old"]),
        ("index.jsonl", ["Old"]),
        ("reflections/{}", ["New", "Old"]),
        ("patterns.md", ["New", "Old"]),
    ],
)
def test_a_killed_rewording_happens_whole_or_not_at_all(repo, place, texts):
    old = save(repo, "Old")
    page = Path(old.page_path)
    words = ("lessons", "capture", "--type", "pattern", "--title", "Dates", "--content", "New")
    killed_at_rename(repo.root, place.format(page.name), *words)
    for _ in range(2):
        lesson = Store(repo.root).get(old.id)
        assert [lesson.text, *(version["body"] for version in lesson.replaced)] == texts
        save(repo, "Other", "Another")
    assert page.read_text().endswith(f"\n{texts[0]}\n")
    page.write_text(page.read_text().replace(texts[0], "Edited"))
    assert Store(repo.root).get(old.id).text == "Edited"


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (lambda text: text.encode("cp1252"), "is not UTF-8"),
        (lambda text: text.encode("utf-16"), "is not UTF-8"),
        (lambda text: text.replace("## Learning", "## Notes").encode(), "## Learning"),
        (lambda text: text.replace("**Created:** 2", "**Created:** 1").encode(), "Created"),
    ],
)
def test_an_edit_that_cannot_count_is_named_until_it_is_mended(repo, saved, cause):
    page = Path(save(repo, "Old").page_path)
    text = page.read_text().replace("Old", "Café")
    page.write_bytes(saved(text))
    save(repo, "Other", "Another")
    for said in (repo.run("lessons", "recent").stderr, repo.run("doctor", status=1).stdout):
        assert page.name in said and cause in said
    page.write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    done = repo.run("lessons", "recent")
    assert "Café" in done.stdout and not done.stderr
