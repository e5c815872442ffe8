"""What the wiki takes from manifests, guides, Dockerfiles and CI."""

import pytest

from project_samples import PROJECT_FILES
from trimmrog.knowledge.wiki.about import read_metadata
from trimmrog.knowledge.wiki.project_files import ProjectFiles
from trimmrog.knowledge.wiki.requirements import declared
from trimmrog.knowledge.wiki.running import running_page
from trimmrog.knowledge.wiki.shell import main_commands, shell_lines
from trimmrog.knowledge.wiki.variables import variables
from trimmrog.librarian.builtin import run_cycle
from trimmrog.repo.settings import Settings
from trimmrog.repo.sources import WorkTree


@pytest.fixture(params=[("", "\n"), ("\ufeff", " \r\n")], ids=["clean", "windows"])
def files(repo, request):
    mark, newline = request.param
    repo.write({p: (mark + t.replace("\n", newline)).encode() for p, t in PROJECT_FILES.items()})
    repo.write({".env": "REAL=hunter2\n"})
    return ProjectFiles(WorkTree(repo.root))


def sections(page):
    return dict(part.split("\n", 1) for part in page.split("\n## ")[1:])


def test_commands_are_sorted_by_what_they_do(files):
    page = sections(running_page(files))
    assert "| `uv run poe check` | `uv run poe unit` |" in page["Test"]
    assert "| `uv run poe all` |" in page["Test"]
    assert "| Hacking | `uv run poe check` | `CONTRIBUTING.rst:6` |" in page["Test"]
    assert "| `uv run poe fmt` | `ruff format` |" in page["Check and format"]
    assert "`make tasks`" in page["Set up and run"]
    assert "`dnf install shop`" in page["Set up and run"]
    assert "| `just ship` | `just build`; `scp a b` |" in page["Other commands"]
    assert not any(word in running_page(files) for word in ("brew", "--fast", "standard", "hunter"))


def test_toolchain(files):
    rows = [
        row.split(" | ")[:2]
        for row in sections(running_page(files))["Toolchain"].strip().split("\n")[2:]
    ]
    assert " ".join(f"{need[2:]} {which}" for need, which in rows) == (
        ".NET target `net8.0` Go, at least `1.22` Java `17` Java `21` Node `>=20` Node, pinned `22`"
        " PHP `^8` Python `>=3.10` Ruby `3.3` Rust, at least `1.80`"
    )


def test_images_inherit_and_name_their_script(files):
    text = sections(running_page(files))["Images"]
    assert '| `app` | `debian` | `80` | `CMD ["/run-it"]` |' in text
    assert '| `plus` | `debian` | `80`, `81` | `CMD ["/run-it"]` |' in text
    assert '| `tool` | `debian` | `80` | `ENTRYPOINT ["tool"]` |' in text
    assert "| `shop migrate $OWN`; `shop work` (in a branch, loop or function) |" in text
    assert "assets" not in text


def test_a_job_with_its_conditions(files):
    text = sections(running_page(files))["Continuous integration"]
    assert "on push (tags `v*`)" in text
    assert (
        "| ship | after `unit`; if `github.ref_type == 'tag'` | os: `a`, `b`, `c` |"
        " Prepare: a script; uses `docker/build-push-action` with `push: false` |"
    ) in text


def test_how_much_a_package_is_needed(files):
    needs = {}
    for each in declared(files):
        needs.setdefault(each.need, set()).add(each.name)
    assert needs == {
        "Required": {"a/b", "PyYAML", "a.io/b", "rails", "b", "A.B", "libc"},
        "Peer": {"react"},
        "Optional": {"serde", "uvloop"},
        "Development": {"a/c", "trio", "pytest", "mypy", "rspec", "rake", "junit", "c"},
    }


def test_variables_are_names_from_no_real_env_file(files):
    assert {(name, path) for _, name, path, _ in variables(files)} == {
        *(("MODE", "Dockerfile"), ("LEVEL", "Dockerfile"), ("time_out", "uwsgi.ini")),
        *(("PORT", "bin/start"), ("JOBS", "bin/start")),
        *(("KEY", ".env.example"), ("HOST", ".env.example")),
    }


@pytest.mark.parametrize(("path", "line"), [("pom.xml", 3), ("shop.csproj", 3), ("a.gemspec", 2)])
def test_a_description(repo, path, line):
    repo.write({path: PROJECT_FILES[path]})
    assert read_metadata(WorkTree(repo.root)).description == ("Sells", path, line, "")


def test_a_docs_site_is_apart_and_standard_commands_are_labelled(repo):
    repo.write(
        {
            "docs/README.md": "# Starter kit\n```sh\nnpm create astro\n```\n",
            "docs/package.json": '{"scripts": {"test": "astro check"}}',
            "docs/source/index.md": "# Shop\n## Setup\n```sh\n./prepare\n```\n",
            **dict.fromkeys(("pom.xml", "mvnw", "core/pom.xml"), ""),
        }
    )
    (repo.root / "README.md").symlink_to("docs/source/index.md")
    repo.commit({"shop.py": "def buy(): pass\n"})
    text = (run_cycle(repo.root, Settings()).folder / "wiki/run-test-deploy.md").read_text()
    page = sections(text)
    assert page["Set up and run"].endswith(
        "- |\n| Setup | `./prepare` | `docs/source/index.md:4` |\n"
    )
    assert "standard command, not the repository's" in page["Test"]
    assert page["Test"].endswith("- |\n| `./mvnw test` | `pom.xml` |\n")
    assert "| `npm run test` | `docs/` |" in page["Commands of the docs' and tools' own folders"]


@pytest.mark.parametrize(
    ("text", "commands"),
    [
        ("a | jq '\n.b\n'\nc # it's\nd#e", ["a | jq ' .b '", "c", "d#e"]),
        ("a &&\n b\ncat <<EOF >x\nrm y\nEOF\nc", ["a && b", "cat <<EOF >x …", "c"]),
        ("mkdir a && make\necho 'a | b'\nA=$(b | c)\nset -e", ["mkdir a && make"]),
    ],
)
def test_whole_commands(text, commands):
    assert [command for command, _ in main_commands(shell_lines(text))] == commands


def test_packages_tests_and_notes_in_the_pages(repo):
    test = "from tests.helpers import cart\ndef test_it(): cart()\n"
    repo.commit(
        {
            "pyproject.toml": PROJECT_FILES["pyproject.toml"],
            "package.json": '{"dependencies": {"redis": "1"}}',
            ".env.example": PROJECT_FILES[".env.example"],
            "shop.py": "import yaml, trio, uvloop, redis\ndef buy(): pass\n",
            "tests/helpers.py": "def cart(): pass\n",
            "tests/test_a.py": test,
            "tests/unit/test_b.py": test,
            "releasenotes/notes/a.yaml": "a: b\n",
            "man/shop.1": ".TH SHOP 1\n",
            "lib.so.1": "x",
        }
    )
    pages = {p.stem: p.read_text() for p in run_cycle(repo.root, Settings()).folder.glob("wiki/*")}
    rows = ("`PyYAML` | Required", "`trio` | Development (`dev`)", "`uvloop` | Optional (`fast`)")
    for row in (*rows, "`redis` | Not found by this name"):
        assert f"| {row} |" in pages["outside-packages"]
    assert "3 files, in `tests/` (3)" in pages["run-test-deploy"]
    assert "| `cart` `tests/helpers.py:1` | 2 test files |" in pages["run-test-deploy"]
    assert (
        "- `releasenotes/`, 1 file\n\n## Man pages\n\n- `man/shop.1:1`\n" in pages["project-docs"]
    )
    assert "| `HOST` | `.env.example`, line 4 |" in pages["settings-reference"]
    assert "hunter2" not in "".join(pages.values())
