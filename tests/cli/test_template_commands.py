"""Templates, as the commands show them."""

import json

import pytest

SHOP = {
    "app.py": """\
        from flask import Flask, render_template
        from admin import wipe
        import filters
        app = Flask(__name__)
        @app.get("/")
        def home():
            return render_template("home.html")
        app.add_url_rule("/wipe", view_func=wipe, methods=["POST"])
        app.add_template_filter(filters.money)
    """,
    "admin.py": "def wipe(): ...\n",
    "filters.py": "def money(n): ...\n",
    "templates/home.html": '{% include "menu.html" %}\n{{ 1|money }}\n',
    "templates/menu.html": "<form method=post action=\"{{ url_for('wipe') }}\">\n",
}


@pytest.fixture
def shop(repo):
    repo.commit(SHOP)
    return repo


def test_a_link_is_listed_but_does_not_run(shop):
    assert "(templates/menu.html:1) [link]" in shop.run("callers", "wipe").stdout
    assert "(templates/menu.html:1) [link]" in shop.run("callers", "POST /wipe").stdout
    from_route = shop.run("trace", "GET /", "--all").stdout
    assert "money" in from_route
    assert "wipe" not in from_route
    assert "POST /wipe" in shop.run("trace", "templates/menu.html", "--all").stdout
    for target in ("admin.py", "wipe"):
        assert "templates/" not in shop.run("impact", target).stdout


def test_a_helper_reaches_the_routes_whose_pages_use_it(shop):
    assert "GET /" in shop.run("impact", "money").stdout
    shop.write({"templates/menu.html": "{{ title }}\n"})
    report = shop.run("impact", "--diff").stdout
    assert "templates/home.html" in report
    assert "GET /" in report


def test_no_shard_lies_among_templates(shop):
    shop.write({"views/a.blade.php": "{{ $a }}\n", "views/b.erb": "<%= b %>\n"})
    assert json.loads(shop.run("show", "templates/menu.html", "--json").stdout)["callers"]
    shop.run("analyze")
    beside = {
        path.name for folder in ("templates", "views") for path in (shop.root / folder).iterdir()
    }
    assert beside == {"home.html", "menu.html", "a.blade.php", "b.erb"}
    assert (shop.root / ".trimmrog/shards/views/a.blade.php.calls").exists()
