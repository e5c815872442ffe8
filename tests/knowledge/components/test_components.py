"""Grouping, on graphs that are written out by hand or made at random."""

import random
from collections import Counter

import pytest

from graph_support import graph_of
from trimmrog.knowledge.components import find_components
from trimmrog.knowledge.components.naming import label
from trimmrog.knowledge.components.survey import Survey, survey
from trimmrog.knowledge.folder.manifest import Component


def group(uses, previous=(), sizes=None):
    """Group the files in `uses`, which gives for each the files that it uses."""
    sizes = dict.fromkeys(uses, 10) | (sizes or {})
    ties = {path: Counter(targets) for path, targets in uses.items()}
    return find_components(Survey(dict.fromkeys(uses, "code"), sizes, ties, {}, {}), previous)


def clique(*paths):
    return {path: [other for other in paths if other != path] for path in paths}


def shape(components):
    return {part.name: shape(part.parts) or set(part.files) for part in components}


FLAT = {
    **clique("lib/lexer.py", "lib/parser.py", "lib/tokens.py"),
    **clique("lib/sql_read.py", "lib/sql_write.py", "lib/sql_pool.py"),
    **clique("lib/html.py", "lib/css.py", "lib/fonts.py"),
    **clique("lib/mail.py", "lib/smtp.py", "lib/inbox.py"),
    **clique("lib/cron.py", "lib/jobs.py", "lib/queue.py"),
    **clique("lib/login.py", "lib/roles.py", "lib/users.py"),
    **clique("lib/tax.py", "lib/price.py", "lib/cart.py"),
}


def test_a_flat_package_splits_along_its_ties():
    found = shape(group(FLAT))
    assert found["sql"] == {"lib/sql_read.py", "lib/sql_write.py", "lib/sql_pool.py"}
    assert found["lexer & parser"] == {"lib/lexer.py", "lib/parser.py", "lib/tokens.py"}


def test_a_dominant_folder_is_shown_by_its_contents():
    paths = [f"src/app/{folder}/{name}.py" for folder in ("db", "web") for name in "abcd"]
    found = shape(group({path: [] for path in [*paths, "extras/x.py", "extras/y.py"]}))
    assert set(found) == {"db", "web", "extras"}


def test_a_large_folder_gets_a_level_of_its_own():
    folders = ["db/models", "db/backends", "web", "forms"]
    found = group({f"app/{folder}/m{n}.py": [] for folder in folders for n in range(12)})
    assert [part.page for part in found[0].walk()] == ["db", "db-backends", "db-models"]


def test_names_and_groups_outlast_new_files_new_weights_and_moves():
    before = group(FLAT)
    uses = FLAT | {"lib/grammar.py": ["lib/parser.py"], "lib/html.py": ["lib/sql_read.py"] * 9}
    after = group(uses, before, sizes={"lib/grammar.py": 90})
    expected = shape(before)
    expected["lexer & parser"].add("lib/grammar.py")
    assert shape(after) == expected != shape(group(uses, sizes={"lib/grammar.py": 90}))

    moved = {f"src/{path}": [f"src/{t}" for t in targets] for path, targets in uses.items()}
    assert {part.page for part in group(moved, after)} == {part.page for part in before}


def test_a_name_goes_with_the_file_that_gave_it():
    rest = {
        p: [t for t in used if "lexer" not in t] for p, used in FLAT.items() if "lexer" not in p
    }
    assert "parser & tokens" in shape(group(rest, group(FLAT)))


def test_awkward_names_get_pages_of_their_own():
    folders = ["index", "Db.Models", "db_models", "数据", "404"]
    found = group({f"{folder}/{name}.py": [] for folder in folders for name in "ab"})
    pages = {part.name: part.page for part in found}
    assert pages.pop("数据").startswith("part-")
    assert set(pages.values()) == {"index-2", "db-models", "db-models-2", "404-2"}


@pytest.mark.parametrize("seed", range(60))
def test_any_history_gives_a_partition_that_is_settled(seed):
    chance = random.Random(seed)
    tops = [f"d{n}/" for n in range(chance.choice([1, 3, 30]))]
    folders = ["", *tops, *(f"{chance.choice(tops)}e{n}/" for n in range(chance.randrange(6)))]
    sizes, found = {}, ()
    for _ in range(4):
        sizes = {path: size for path, size in sizes.items() if chance.random() < 0.8}
        for _ in range(chance.choice([1, 8, 90])):
            path = f"{chance.choice(folders)}f{chance.randrange(500)}.py"
            sizes[path] = chance.choice([0, 1, 5, 40])
        paths = sorted(sizes)
        uses = {p: [t for t in chance.choices(paths, k=seed % 4) if t != p] for p in paths}
        found = group(uses, found, sizes)
        placed = [path for top in found for path in top.all_files()]
        assert len(set(placed)) == len(placed)
        assert {path for path in paths if sizes[path] or uses[path]} <= set(placed) <= set(paths)
        pages = [part.page for top in found for part in top.walk()]
        assert len(set(pages)) == len(pages)
        assert group(uses, found, sizes) == found


def test_a_file_that_only_exports_joins_its_twin_and_does_not_keep_it_whole():
    uses = {f"src/inner/{folder}/m{n}.ts": [] for folder in ("io", "ui") for n in range(12)}
    for path, targets in FLAT.items():
        uses[path.replace("lib/", "src/inner/ops/")] = [f"src/inner/ops/{t[4:]}" for t in targets]
    ops = group(uses | {"src/ops/index.ts": []}, sizes={"src/ops/index.ts": 0})[0]
    assert ops.name == "ops" and "src/ops/index.ts" in ops.all_files()
    assert len(ops.parts) > 1


def test_a_slight_group_gets_no_box():
    slight = clique("lib/first.py", "lib/last.py")
    found = group(FLAT | slight, sizes=dict.fromkeys(slight, 1))
    assert all(set(part.files) - set(slight) for part in found)


def test_a_file_that_a_folder_needs_is_not_hidden_in_a_lesser_group():
    uses = FLAT | {"lib/conf.py": [], "lib/mail.py": [*FLAT["lib/mail.py"], "lib/conf.py"]}
    sizes = {"lib/lexer.py": 90, "lib/conf.py": 2}

    def company(needs):
        found = group(uses | {f"lib/core/{name}.py": needs for name in "ab"}, sizes=sizes)
        return next(part.files for part in found if "lib/conf.py" in part.files)

    assert "lib/mail.py" in company([])
    assert "lib/mail.py" not in company(["lib/conf.py"])


@pytest.mark.parametrize("user", ["lib/cron.py", "lib/core/a.py"])
def test_a_new_file_joins_the_group_where_it_adds_no_dependency(user):
    uses = FLAT | {"lib/core/a.py": [], "lib/core/b.py": []}
    for path in (user, "lib/mail.py"):
        uses[path] = [*uses[path], "lib/lexer.py"]
    before = group(uses)
    for path in (user, "lib/mail.py", "lib/smtp.py"):
        uses[path] = [*uses[path], "lib/flags.py"]
    after = group(uses | {"lib/flags.py": []}, before)
    assert "lib/lexer.py" in next(part.files for part in after if "lib/flags.py" in part.files)


def test_a_type_that_only_fits_an_interface_does_not_depend_on_it(repo):
    files = {
        "go.mod": "module shop\n",
        "api/api.go": "package api\ntype Saver interface { SaveAll() }\n",
        "store/store.go": "package store\ntype Disk struct{}\nfunc (Disk) SaveAll() {}\n",
    }
    with graph_of(repo, files) as graph:
        assert graph.outgoing("store/store.go")["api/api.go"]
        assert not survey(graph).ties["store/store.go"]


def test_a_monorepo_is_shown_by_its_packages_unless_it_was_shown_otherwise():
    folders = ["apps/web/ui", "apps/web/db", "packages/mail", "packages/log"]
    uses = {f"{folder}/m{n}.ts": [] for folder in folders for n in range(3)}
    sizes = {path: 100 for path in uses if path.startswith("apps/")}
    assert {part.folder for part in group(uses, sizes=sizes)} == {"apps/web", *folders[2:]}
    before = [
        Component(name, name, name, files=(*(p for p in uses if name in p),))
        for name in ("apps", "packages")
    ]
    assert {part.page for part in group(uses, before)} == {"apps", "packages"}


def test_scattered_files_are_not_named_after_the_one_that_defines_something():
    plain = [*(f"config/c{n}.php" for n in range(5)), "boot/a.php", "boot/b.php", "artisan"]
    uses = {path: [] for path in [*plain, "public/sw.js", *clique("app/a.php", "app/b.php")]}
    found = shape(group(uses, sizes=dict.fromkeys(plain, 0) | {"public/sw.js": 3, "artisan": 1}))
    assert set(found) == {"app", "config", "boot & more"}


def test_a_group_says_when_it_holds_others_than_its_namesake():
    def shown(*others):
        return label(Component("mail", namesakes=("mail.py",), files=("mail.py", *others)))

    assert shown("__init__.py") == shown("mail_in.py", "mail_out.py") == "mail"
    assert shown("smtp.py") == shown("mail_in.py", "smtp.py") == "mail, etc."
