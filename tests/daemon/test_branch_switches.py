import time
from random import Random

from daemon_support import daemon, eventually, is_idle
from fault_support import contents

SWITCHES = 50


def branch_files(side):
    """The same code, which three manifests lead to one side or the other."""
    files = {
        "tsconfig.json": f'{{"compilerOptions": {{"paths": {{"@/*": ["./{side}/*"]}}}}}}',
        "go.mod": f"module m\nrequire u v1.0.0\nreplace u => ./{side}\n",
        "composer.json": f'{{"autoload": {{"psr-4": {{"U\\\\": "{side}/"}}}}}}',
        "main.ts": 'import {u} from "@/u"\nexport function m() { u() }\n',
        "main.go": 'package main\nimport "u"\nfunc main() { u.U() }\n',
        "main.php": "<?php\nfunction m() { \\U\\K::u(); }\n",
    }
    for folder in ("left", "right"):
        files[f"{folder}/u.ts"] = "export function u() {}\n"
        files[f"{folder}/go.mod"] = "module u\n"
        files[f"{folder}/u.go"] = "package u\nfunc U() {}\n"
        files[f"{folder}/K.php"] = "<?php\nnamespace U;\nclass K { static function u() {} }\n"
    for n in range(20):  # Work that keeps an update open while the next switch comes.
        body = "".join(f"export function {side}{m}() {{ u() }}\n" for m in range(40))
        files[f"pad{n}.ts"] = 'import {u} from "@/u"\n' + body
    return files


def test_fifty_quick_switches_between_manifests_end_equal_to_a_cold_build(repo, tmp_path):
    repo.commit(branch_files("left"))
    repo.git("checkout", "-qb", "other")
    repo.commit(branch_files("right"))
    repo.git("checkout", "-q", "main")
    repo.git("clone", "-q", ".", str(tmp_path / "cold"))
    repo.run("analyze", tmp_path / "cold")
    cold = contents(tmp_path / "cold")
    assert b"left/u.ts" in cold["main.ts.calls"]
    pauses = Random(0)
    with daemon(repo):
        for number in range(SWITCHES):
            repo.git("checkout", "-q", "main" if number % 2 else "other")
            time.sleep(pauses.choice((0, 0.02, 0.05, 0.1, 0.2)))
        eventually(lambda: is_idle(repo) and contents(repo.root) == cold, repo)
    repo.run("analyze")
    assert contents(repo.root) == cold
