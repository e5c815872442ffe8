from graph_support import check


def test_pytest_fixtures_type_a_tests_parameters(repo):
    files = {
        "app.py": "class Site:\n  def run(self): ...\nclass Db:\n  def run(self): ...\n",
        "tests/conftest.py": """
            import pytest, app as code
            @pytest.fixture
            def app():
                return code.Site()  # -> Site
            @pytest.fixture(name="db")
            def make_db(app):
                app.run()  # -> Site.run
                yield code.Db()  # -> Db
        """,
        "tests/unit/test_it.py": """
            import pytest
            def test_both(app, db, tmp_path):
                app.run()  # -> Site.run
                db.run()  # -> Db.run
                tmp_path.run()
            @pytest.mark.parametrize("app", [1])
            def test_given(app):
                app.run()
            def helper(app):
                app.run()
            class TestIt:
                @pytest.fixture
                def app(self, db):
                    return db
                def test_own(self, app):
                    app.run()  # -> Db.run
        """,
        "other/test_far.py": "def test_far(app):\n    app.run()\n",
    }
    check(repo, files)


def test_a_test_depends_on_the_nearest_fixture_of_each_name(repo):
    files = {
        "shared.py": "import pytest\n@pytest.fixture\ndef clock(): ...\n",
        "conftest.py": """
            import pytest, mocks
            from shared import *
            @pytest.fixture
            def db(): ...
            @mocks.fixture
            def other(): ...
            def plain(): ...
        """,
        "unit/test_it.py": """
            from pytest import fixture, mark
            @fixture
            def db(db): ...  # -> conftest.py:@db
            def test_typed(db: int, clock): ...  # -> unit/test_it.py:@db, @clock
            @mark.usefixtures("clock")
            def test_marked(): ...  # -> @clock
            @mark.parametrize(["db", "size"], [(1, 2)])
            def test_none(db, size, other, plain, clock=None): ...
            class Base:
                @fixture
                def user(self): ...
            class TestIt(Base):
                def test_inherited(self, user): ...  # -> @Base.user
        """,
    }
    check(repo, files, ("framework",))
