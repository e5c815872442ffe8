"""What the wiki says of a Django application, where it is easily said wrongly."""

import pytest

from graph_support import graph_of
from trimmrog.knowledge.check.run import open_findings
from trimmrog.knowledge.folder import find
from trimmrog.knowledge.wiki.conditions import condition_above
from trimmrog.librarian.builtin import run_cycle
from trimmrog.repo.settings import Settings

APP = {
    "shop/__init__.py": "",
    "shop/settings.py": 'ROOT_URLCONF = "shop.urls"\n',
    "shop/models.py": """from django.db import models
class Tag(models.Model):
    title = models.CharField()
    @property
    def label(self):
        return self.title
    def save(self):
        if not Tag.objects.exists():
            super().save()
""",
    "shop/jobs.py": """from huey.contrib.djhuey import task
from shop.models import Tag
@task()
def count():
    return Tag.objects.count()
""",
    "shop/urls.py": """from rest_framework import decorators, routers, viewsets
from shop.jobs import count
from shop.models import Tag
class Tags(viewsets.ModelViewSet):
    def get_permissions(self): ...
    def get_queryset(self): ...
    def perform_create(self): ...
    def perform_destroy(self): ...
    def create(self, request):
        return super().create(request)
    def destroy(self, request): ...
    @decorators.action(detail=False)
    def check(self, request):
        count()
    @decorators.action(detail=True)
    def touch(self, request):
        self.get_object()
def edit(form):
    form.instance = Tag.objects.get()
    form.save()
router = routers.SimpleRouter()
router.register("tags", Tags, "tag")
urlpatterns = router.urls
if router.debug:
    router.register("hidden", Tags, "hidden")
""",
    "shop/templates/list.html": '{% load static %}<a href="/tags/">All</a>\n',
    "tests/test_tags.py": """from django.test import Client
def test_one():
    Client().get("/tags/1/")
""",
}


def test_an_action_runs_only_the_hooks_that_it_asks_for(repo):
    with graph_of(repo, APP) as graph:
        runs = {each.name: [at.key for at in each.runs] for _, each in graph.all_entries()}
    assert runs["GET /tags/"] == runs["GET /tags/{pk}/touch/"] == ["Tags.get_queryset"]
    assert runs["POST /tags/"] == ["Tags.perform_create"]
    assert runs["GET /tags/check/"] == runs["DELETE /tags/{pk}/"] == []


def test_the_pages_claim_no_more_than_the_code_says(repo):
    repo.commit(APP)
    done = run_cycle(repo.root, Settings())
    pages = {path.stem: path.read_text() for path in done.folder.glob("wiki/*.md")}
    models = pages["data-model"]
    assert "`title`" in models
    assert "`label`" not in models
    assert "- Written by: `Tag.save` `shop/models.py:7`\n" in models
    assert "- Queried by: `count` `shop/jobs.py:4`\n" in models
    assert "- Also used by: `edit` `shop/urls.py:18`" in models

    entries = pages["entry-points"]
    assert "guards decided in `get_permissions`" in entries
    assert "| `GET /hidden/` (under a condition, at `shop/urls.py:24`) |" in entries
    assert "| `GET /tags/` |" in entries
    tested = [row.split("`")[1] for row in entries.split("\n") if "test_tags.py" in row]
    assert tested == ["GET /tags/{pk}/"]

    assert "Workers of shop (python) (jobs) `shop/urls.py:14`" in pages["index"]
    assert "| Workers and tools | 1 job | Database `shop/jobs.py:5` |" in pages["index"]
    assert "HTTP" not in pages["index"]
    assert open_findings(repo.root, Settings(), find(repo.root, Settings()), done.tip) == []


@pytest.mark.parametrize(
    ("code", "line"),
    [
        ("if a:\r\n\r\n# why\r\n    urls += [\r\n        route", 1),
        ("if (\n  a\n) {\n  route", 1),
        ("if a {\n\tother\n} else {\n\troute", 3),
        ("if a:\n    other\nurls = [\n    route", 0),
        ("def make():\n    if a:\n        other\n    route", 0),
        ("iffy(\n    route", 0),
    ],
)
def test_a_condition_is_told_by_indentation(code, line):
    lines = code.split("\n")
    assert condition_above(lines, len(lines)) == line
