"""A manifest means the same however it is written, or `doctor` says what is wrong with it."""

import pytest

from graph_support import edges
from trimmrog.cli.checks import examine
from trimmrog.repo.state import state_folder


def needs(artifact):
    inner = f"<dependency><artifactId>{artifact}</artifactId></dependency>"
    return f"<dependencies>{inner}</dependencies>"


def pom(body):
    return f'<project xmlns="http://maven.apache.org/POM/4.0.0">{body}</project>'


def csproj(items):
    return f"<Project><ItemGroup>{items}</ItemGroup></Project>"


def failures(repo):
    state_folder(repo.root)
    found = [finding for area, finding in examine(repo.root) if area == "manifests"]
    return "\n".join(finding.message for finding in found if finding.level == "failure")


def called_folders(repo, files):
    """Where calls lead, in a project in which `doctor` finds no fault."""
    found = {edge.partition(" -> ")[2].partition("/")[0] for edge in edges(repo, files)}
    assert not failures(repo)
    return found


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("pom.xml", ' \r\n<?xml version="1.0" encoding="ISO-8859-1"?>\n' + pom(needs("core"))),
        ("pom.xml", pom("<name>S&oslash;ren &amp; co</name>" + needs("core"))),
        ("pom.xml", pom("<name>Søren</name>" + needs("core")).encode("latin-1")),
        ("pom.xml", pom(needs("\n  <![CDATA[core]]>\n"))),
        ("pom.xml", pom(f"<dependencyManagement>{needs('a')}</dependencyManagement>{needs('z')}")),
        ("pom.xml", pom(f"<build><plugin>{needs('a')}</plugin></build>{needs('core')}")),
        ("pom.xml", pom(f"<profiles><profile>{needs('core')}</profile></profiles>")),
        ("build.gradle", "api project(':z') // was project(':a')"),
        ("build.gradle", "/*\napi project(':a')\n*/\napi project(path: ':libs:z')"),
        ("build.gradle", "exclude '**/*.txt'\nurl 'https://x'; api project(':z')\n/* Done. */"),
        ("build.gradle.kts", 'val s = """\n/*"""\napi(/* projects.a */ projects.z)'),
    ],
)
def test_a_jvm_module_needs_what_its_build_file_says(repo, name, text):
    tool = "package p; public class Tool { public static void f() {} }"
    files = {
        "a/pom.xml": pom(""),
        "z/pom.xml": pom(needs("junit") + "<artifactId>core</artifactId>"),
        "a/Tool.java": tool,
        "z/Tool.java": tool,
        "app/Use.java": "import p.Tool; class Use { void g() { Tool.f(); } }",
        f"app/{name}": text,
    }
    assert called_folders(repo, files) == {"z"}


@pytest.mark.parametrize(
    "items",
    [
        r'<ProjectReference Include="..\R&amp;D\z.csproj" />',
        r'<ProjectReference Include="..\r&amp;d\Z.csproj" />',
        """<ProjectReference Condition="'$(V)' > '1'" Include="../R&amp;D/z.csproj" />""",
        "<projectreference include='../R&amp;D/z.csproj;' />",
    ],
)
def test_a_project_reference(repo, items):
    tool = "class Tool { public static void F() {} }"
    files = {"A/a.csproj": csproj(""), "R&D/z.csproj": csproj(""), "app/app.csproj": csproj(items)}
    files |= {"A/Tool.cs": tool, "R&D/Tool.cs": tool, "app/Main.cs": "Tool.F();"}
    assert called_folders(repo, files) == {"R&D"}


@pytest.mark.parametrize(
    ("rest", "called"),
    [("/>", {"lib"}), ('Alias = "S" />', set()), ("><Alias>S</Alias></Using>", set())],
)
def test_an_alias_opens_no_namespace(repo, rest, called):
    files = {
        "lib/Tool.cs": "namespace Shop; class Tool { public static void F() {} }",
        "app/app.csproj": csproj(f'<Using Include="Shop" {rest}'),
        "app/Main.cs": "Tool.F();",
    }
    assert called_folders(repo, files) == called


def test_a_cargo_path_with_backslashes(repo):
    files = {
        "app/Cargo.toml": "[package]\nname = 'app'\n[dependencies]\nkit = { path = '..\\kit' }",
        "app/src/main.rs": "fn main() { kit::go(); }",
        "kit/Cargo.toml": "[package]\nname = 'kit'\n[lib]\npath = 'src\\root.rs'",
        "kit/src/root.rs": "pub fn go() {}",
    }
    assert called_folders(repo, files) == {"kit"}


def test_a_composer_folder_with_backslashes(repo):
    tool = "<?php namespace App; class Tool { static function f() {} }"
    files = {
        "composer.json": r'{"autoload": {"psr-4": {"App\\": "src\\app\\"}}}',
        "src/app/Tool.php": tool,
        "bin/Tool.php": tool,
        "bin/run.php": r"<?php \App\Tool::f();",
    }
    assert called_folders(repo, files) == {"src"}


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("Cargo.toml", "", "neither `[package]` nor `[workspace]`"),
        ("Cargo.toml", "[package]\nname =\n", "line 2"),
        ("composer.json", '{\n"a" 1}', "line 2"),
        ("pom.xml", "", "no element found"),
        ("pom.xml", b'\n<?xml version="1.0"?>\n<project>\n</projet>', "mismatched tag: line 4"),
        ("pom.xml", needs("core"), "`dependencies`, not `project`"),
        ("pom.xml", '<!DOCTYPE project [<!ENTITY a "b">]><project/>', "declares entities"),
        ("app/app.csproj", "", "no element found"),
        ("app/App.CSPROJ", "", "no element found"),
        ("app/app.csproj", "<Project>\nR & D</Project>", "line 2"),
        ("app/app.csproj", csproj("").encode("utf-16"), "not UTF-8"),
        ("build.gradle.kts", "api(projects.z)".encode("utf-16"), "not UTF-8"),
    ],
)
def test_doctor_names_the_cause(repo, name, text, cause):
    repo.write({name: text})
    assert f"{name} does not parse" in (failure := failures(repo))
    assert cause in failure


def nested(depth):
    """Every kind of manifest, with that many levels where its values are read."""
    lists, elements = "[" * depth + "]" * depth, "<a>" * depth + "</a>" * depth
    return {
        "package.json": f'{{"name": "p", "exports": {lists}, "files": {lists}}}',
        "tsconfig.json": f'{{"compilerOptions": {{"paths": {{"p": {lists}}}}}}}',
        "composer.json": f'{{"autoload": {{"classmap": {lists}}}}}',
        "pyproject.toml": f"[tool.setuptools.package-data]\np = {lists}",
        "Cargo.toml": f"[package]\nname = {lists}",
        "pnpm-workspace.yaml": f"packages: {lists}",
        "pom.xml": pom(elements),
        "a.csproj": csproj(elements),
        "build.gradle": "{" * depth + "}" * depth,
        "go.mod": "(" * depth + ")" * depth,
    }


@pytest.mark.parametrize(
    "manifests",
    [
        nested(2_000),
        nested(20_000),
        {"Cargo.toml": f"[package]\nname{'.a' * 2_000} = 1\n[dependencies]\np.path = [1]"},
        {"Cargo.toml": f"[package]\nname = {'1' * 5_000}"},
    ],
    ids=["deep", "deeper than the engine's stack", "dotted keys", "a huge number"],
)
def test_no_manifest_stops_init_or_costs_a_file_its_edges(repo, manifests):
    sources = {
        "a.ts": 'import "p"; function f() {} f();',
        "a.py": "import p\ndef f(): pass\nf()",
        "a.php": r"<?php function f() {} f(); \P\Q::g();",
        "a.go": 'package a\nimport "p/q"\nfunc f() { f() }',
        "a.cs": "class A { void f() { f(); P.g(); } }",
        "A.java": "class A { void f() { f(); P.g(); } }",
        "src/lib.rs": "fn f() { f(); p::g(); }",
    }
    repo.commit(sources | manifests)
    repo.run("init", "--no-daemon")
    assert {edge.partition(":")[0] for edge in edges(repo, {})} == sources.keys()
