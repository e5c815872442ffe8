"""Show that `cargo test`, `go vet` and a Maven build give the same result with shards as without.

Needs cargo, go and mvn. Maven runs offline, on the plugins of Debian's maven-debian-helper.
"""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from harness import TRIMMROG, output

DEBIAN_MAVEN_REPOSITORY = Path("/usr/share/maven-repo")
PLUGINS = {"compiler": "3.10.1", "jar": "3.3.0", "resources": "3.3.0", "surefire": "2.22.3"}
POM = """<project><modelVersion>4.0.0</modelVersion>
<groupId>a</groupId><artifactId>a</artifactId><version>1</version>
<properties><maven.compiler.release>11</maven.compiler.release></properties>
<build><plugins>{}</plugins></build></project>""".format(
    "".join(
        f"<plugin><artifactId>maven-{name}-plugin</artifactId><version>{version}</version></plugin>"
        for name, version in PLUGINS.items()
    )
)
CRATE = '[package]\nname = "a"\nversion = "0.1.0"\nedition = "2021"\n'
PROJECTS = {
    "cargo test --offline --all-targets": {
        "Cargo.toml": CRATE,
        "src/lib.rs": "pub fn one() -> u8 { 1 }\n",
        "src/bin/tool.rs": "fn main() { a::one(); }\n",
        "examples/shown.rs": "fn main() { a::one(); }\n",
        "tests/it.rs": "#[test]\nfn is_one() { assert_eq!(a::one(), 1); }\n",
    },
    "go vet ./...": {
        "go.mod": "module a\n\ngo 1.19\n",
        "main.go": 'package main\n\nimport "a/b"\n\nfunc main() { b.One() }\n',
        "b/b.go": "package b\n\nfunc One() {}\n",
        "b/b_test.go": 'package b\n\nimport "testing"\n\nfunc TestOne(t *testing.T) { One() }\n',
    },
    "mvn --offline --quiet package": {
        "pom.xml": POM,
        "src/main/java/a/A.java": "package a;\nclass A { int one() { return new B().two(); } }\n",
        "src/main/java/a/B.java": "package a;\nclass B { int two() { return 2; } }\n",
        "src/main/resources/static/app.js": "function go() {}\n",
    },
}


def build(command: str, root: Path, scratch: Path) -> list[str]:
    """What a fresh build reports and packs. A failure ends the run."""
    shutil.rmtree(root / "target", ignore_errors=True)
    env = os.environ | {
        "GOCACHE": str(scratch / "go"),
        "GOPROXY": "off",
        "MAVEN_OPTS": f"-Dmaven.repo.local={scratch / 'maven'}",
    }
    done = subprocess.run(command.split(), cwd=root, env=env, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stdout}{done.stderr}")
    found = re.findall(r"^test .* \.\.\. \w+|^running \d+ tests?", done.stdout, re.MULTILINE)
    for jar in root.glob("target/*.jar"):
        found += sorted(zipfile.ZipFile(jar).namelist())
    return found


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="trimmrog-toolchains-") as name:
        scratch = Path(name)
        output("cp", "--recursive", "--symbolic-link", DEBIAN_MAVEN_REPOSITORY, scratch / "maven")
        for command, files in PROJECTS.items():
            root = scratch / command.split()[0] / "project"
            for path, text in files.items():
                (root / path).parent.mkdir(parents=True, exist_ok=True)
                (root / path).write_text(text)
            git = ("git", "-C", root, "-c", "user.name=B", "-c", "user.email=b@example.com")
            for step in (["init"], ["add", "."], ["commit", "-m", "Start"]):
                output(*git, *step)
            before = build(command, root, scratch)
            output(*TRIMMROG, "analyze", root, env={"PATH": os.environ["PATH"], "HOME": name})
            shards = len([*root.rglob("*.calls")]) * 3
            if not shards or build(command, root, scratch) != before:
                sys.exit(f"{command} differs with {shards} shards.")
            print(f"{command}: the same with {shards} shards")


if __name__ == "__main__":
    main()
