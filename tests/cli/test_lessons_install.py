import json
import sys

import pytest
from click.testing import CliRunner

import wiring_support
from trimmrog.cli.main import cli
from trimmrog.hosts.install import inspect
from trimmrog.lessons.read.store import Store
from trimmrog.lessons.write.saving import save
from wiring_support import ALL, PI, PROJECT, STATES, init, lay_out, run, tree

programs = wiring_support.programs
SKILL = "skills/trimmrog-lessons/SKILL.md"
OLD = 'pi.registerTool({ name: "reflect_capture" });\n'


def install(folder, *args, status=0):
    arguments = ["lessons", "install", "--repo", str(folder), *args]
    done = CliRunner().invoke(cli, arguments)
    assert done.exit_code == status, done.output
    return done


def test_it_needs_no_init_and_no_commit(repo):
    report = json.loads(install(repo.root, "--json").stdout)
    assert [status.name for status in inspect(repo.root) if status.wired] == ["pi"]
    assert "reflect_search" in repo.read(f".pi/{SKILL}")
    assert repo.git("status", "--porcelain") == ""
    assert not (repo.root / ".trimmrog").exists()
    again = install(repo.root).stdout
    assert "Nothing had to change" in again and report["extension"] in again


@pytest.mark.parametrize("name", ["bare", "windows", "empty folders", "claude file"])
def test_uninstall_restores_every_byte_and_keeps_the_lessons(repo, programs, name):
    (programs / "trimmrog").symlink_to(sys.executable)  # A shared hook file calls it by name.
    repo.commit(PROJECT)
    lay_out(repo, STATES[name])
    save(Store(str(repo.root)), {"type": "knowledge", "title": "Cents", "body": "Use cents."})
    before = tree(repo.root)
    install(repo.root, *ALL)
    assert {s.name for s in inspect(repo.root) if s.wired} == {"claude", "pi", "codex"}
    assert not (repo.root / ".claude/rules").exists()
    for folder in (".claude", ".codex"):
        assert "trimmrog lessons search" in repo.read(f"{folder}/{SKILL}")
    run(repo, "uninstall")
    assert tree(repo.root) == before


@pytest.mark.parametrize("moved", [False, True])
def test_for_the_user_and_undone(repo, home, monkeypatch, moved):
    folder = home / ("elsewhere" if moved else ".pi/agent")
    if moved:
        monkeypatch.setenv("PI_CODING_AGENT_DIR", "~/elsewhere")
    (folder / "extensions").mkdir(parents=True)
    (folder / "extensions/mine.ts").write_text("// mine\n")
    before = tree(home), tree(repo.root)
    assert "--remove --user" in install(repo.root, "--user").stdout
    assert json.dumps(sys.executable) in (folder / "extensions/trimmrog.ts").read_text()
    assert (folder / SKILL).is_file()
    install(repo.root, "--user", "--remove")
    assert (tree(home), tree(repo.root)) == before


def test_outside_git_and_undone(tmp_path):
    (folder := tmp_path / "plain").mkdir()
    install(folder, *ALL)
    assert (folder / PI).is_file() and (folder / ".codex/hooks.json").is_file()
    install(folder, "--remove")
    assert tree(folder) == {}


def test_refusals_name_the_way_out(repo, home):
    assert "pi alone" in install(repo.root, "--user", "--host", "codex", status=2).output
    assert "trimmrog uninstall" in str(install(repo.root, "--remove", status=1).exception)
    assert "--user" in str(install(home, status=1).exception)


def test_an_edited_skill_is_kept_and_a_resaved_one_is_still_ours(repo):
    repo.commit(PROJECT)
    before = tree(repo.root)
    init(repo, "--host", "claude")
    name = f".claude/{SKILL}"
    ours = repo.read(name)
    lay_out(repo, {name: ours + "Mine\n"})
    assert name in init(repo).stderr and name in run(repo, "uninstall", status=1).stderr
    assert repo.read(name).endswith("Mine\n")
    lay_out(repo, {name: "\ufeff" + ours.replace("\n", "\r\n")})
    run(repo, "uninstall")
    assert tree(repo.root) == before


@pytest.mark.parametrize(
    ("files", "is_old"),
    [
        ({"extensions/memory.ts": OLD}, True),
        ({"extensions/reflect/index.ts": OLD}, True),
        ({"settings.json": '\ufeff{"packages": ["npm:pi-reflect@0.1.0"]}\r\n'}, True),
        ({"settings.json": '{"packages": [{"source": "git:example.com/k/pi-reflect"}]}'}, True),
        ({"settings.json": '{"extensions": ["kept/a.ts"]}', "kept/a.ts": OLD}, True),
        ({"settings.json": '{"packages": ["npm:pi-reflection", 3], "extensions": 1}'}, False),
        (
            {"settings.json": '{"packages": [{"source": "npm:pi-reflect", "extensions": []}]}'},
            False,
        ),
        ({"settings.json": "{", "extensions/reflect.ts": "// Something else\n"}, False),
    ],
)
@pytest.mark.parametrize("per_user", [False, True])
def test_the_old_extension_is_pointed_out(repo, home, files, is_old, per_user):
    repo.commit(PROJECT)
    folder = home / ".pi/agent" if per_user else repo.root / ".pi"
    lay_out(repo, {folder / name: text for name, text in files.items()})
    assert ("old pi-reflect" in install(repo.root).stderr) == is_old


def test_init_and_doctor_point_out_the_old_extension_and_damaged_lines(repo):
    repo.commit({**PROJECT, ".pi/extensions/reflect.ts": OLD, ".pi/reflect/index.jsonl": "{oh\n"})
    report = " ".join(repo.run("doctor", status=1).stdout.split())
    assert "1 damaged line: line 1" in report and "old pi-reflect" in report
    assert "old pi-reflect" in init(repo).stderr
