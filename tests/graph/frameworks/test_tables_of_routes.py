"""Routes that come from literal lists and maps, and routes with parts that are not known."""

import pytest

from framework_support import check_requests, entries
from trimmrog.graph.facts import MAX_ELEMENTS
from trimmrog.graph.facts.builder import MAX_APPENDED

LARAVEL = "<?php use Illuminate\\Support\\Facades\\Route;\n"
FLASK = "from flask import Flask\napp = Flask(__name__)\n"
EXPRESS = 'import express from "express";\nconst app = express();\n'
LOOPS = {
    # The start of the file, a handler, an entry of the map, and the loop.
    "routes/web.php": (
        LARAVEL,
        "class h# { function __invoke() {} }\n",
        "'/p#' => h#::class",
        "$all = [#];\nRoute::group([], function () use ($all) {\n"
        "foreach ($all as $path => $handler) { Route::get($path, $handler); } });",
    ),
    "app.py": (
        FLASK,
        "def h#(): pass\n",
        "'/p#': h#",
        "ALL = {#}\nfor path, view in ALL.items():\n    app.add_url_rule(path, view_func=view)",
    ),
    "app.js": (
        EXPRESS,
        "function h#() {}\n",
        "'/p#': h#",
        "const all = {#};\n"
        "for (const [path, handler] of Object.entries(all)) app.get(path, handler);",
    ),
}


def looped(path, count):
    start, handler, entry, loop = LOOPS[path]
    handlers = "".join(handler.replace("#", str(n)) for n in range(count))
    listed = ", ".join(entry.replace("#", str(n)) for n in range(count))
    return {path: start + handlers + loop.replace("#", listed)}


@pytest.mark.parametrize("count", [2, 120])
@pytest.mark.parametrize("path", LOOPS)
def test_a_map_of_routes_is_kept_whole_with_its_keys(repo, path, count):
    found = {each.removesuffix(".__invoke") for each in entries(repo, looped(path, count))}
    assert found == {f"GET /p{n} -> h{n}" for n in range(count)}


@pytest.mark.parametrize("path", ["routes/web.php", "app.py"])
def test_an_entry_with_a_gap_stands_for_the_rest_of_a_map_that_is_too_long(repo, path):
    found = entries(repo, looped(path, MAX_ELEMENTS + 1))
    assert [each.partition(" -> ")[2] for each in found if "{?}" in each] == ["?"]


def test_a_request_through_a_gap_is_only_likely_and_leads_to_few_handlers(repo):
    many = "".join(f"app.get(`/many/${{secret()}}`, function h{n}() {{}});\n" for n in range(4))
    code = """
    app.get(`/few/${secret()}.json`, function few() {});
    app.get(`/both/${secret()}`, function unknown() {});
    app.get("/both/:id", function known() {});
    fetch("/few/a.json"); // => GET /few/{?}.json?
    fetch("/both/1"); // => GET /both/{id}
    fetch("/many/a");
    """
    check_requests(repo, {"app.js": EXPRESS + many + code.replace("\n    ", "\n")})


def test_the_longest_word_before_an_optional_ending_wins(repo):
    web = "foreach (['album', 'albums'] as $name) { Route::get(\"{$name}{format?}\", fn () => 1); }"
    client = """
    fetch("/albums.view"); // => GET /albums{format}
    fetch("/albums"); // => GET /albums{format}
    fetch("/album"); // => GET /album{format}
    """
    check_requests(repo, {"routes/web.php": LARAVEL + web, "client.js": client})


def _added(line, count):
    start = "from django.urls import path\ndef view(request): pass\nurlpatterns = []\n"
    lines = [f"{line}urlpatterns += [path('p{n}', view)]\n" for n in range(count)]
    return {"settings.py": "ROOT_URLCONF = 'urls'", "urls.py": start + "".join(lines)}


@pytest.mark.parametrize("line", ["", "if wanted():\n    "])
def test_a_list_keeps_all_that_is_added_to_it(repo, line):
    count = MAX_APPENDED - 1
    assert entries(repo, _added(line, count)) == {f"ANY /p{n} -> view" for n in range(count)}
