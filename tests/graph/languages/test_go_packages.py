"""Go imports, modules, workspaces and build constraints."""

import pytest

from graph_support import check, edges, graph_of

GO_MOD = "module example.com/me/app\n"


def library(package):
    return f"package {package}\nfunc Run() {{}}\n"


def user(path, target):
    return f'package main\nimport lib "{path}"\nfunc main() {{ lib.Run() }} // -> {target}:Run\n'


def test_every_form_of_import(repo):
    main = """package main
import (
    "example.com/me/app/v2"
    "example.com/me/app/v2/go-odd"
    renamed "example.com/me/app/v2/plain"
    . "example.com/me/app/v2/dotted"
    _ "example.com/me/app/v2/blank"
    "example.com/me/app/v2/gone"
    "example.com/me/app/v2/plugin/x"
    "net/http"
)
type holder struct{ renamed, other renamed.T }
func main() {
    app.Run() // -> app.go:Run
    unusual.Run() // -> go-odd/a.go:Run
    renamed.Run() // -> plain/a.go:Run
    Run() // -> dotted/a.go:Run
    holder{}.other.Go() // -> T.Go
    x.Run()
}
"""
    files = {
        "go.mod": "module example.com/me/app/v2\nrequire example.com/me/app/v2/plugin v1.0.0\n",
        "app.go": library("app"),
        "go-odd/a.go": library("unusual"),
        "plain/0gen.go": "//go:build ignore\n\n" + library("main"),
        "plain/a.go": library("plain") + "type T int\nfunc (T) Go() {}\n",
        "plain/a_test.go": "package plain\n",
        "dotted/a.go": library("dotted"),
        "blank/a.go": library("blank"),
        "cmd/main.go": main,
    }
    check(repo, files)
    with graph_of(repo) as graph:
        assert [found.files or found.package for found in graph.imports("cmd/main.go")] == [
            ("app.go",),
            ("go-odd/a.go",),
            ("plain/a.go",),
            ("dotted/a.go",),
            ("blank/a.go",),
            "",
            "example.com/me/app/v2/plugin",
            "net/http",
        ]


@pytest.mark.parametrize(
    "manifests",
    [
        {"app/go.mod": "module app\nreplace example.com/lib v1.0.0 => ../fork // ours\n"},
        {"app/go.mod": '\ufeffmodule "app"\r\n\r\nreplace (\r\n\texample.com/lib=>"../fork"\r\n)'},
        {"app/go.mod": "module app\n", "go.work": "use (\n./app\n./fork\n)\n"},
        {"app/go.mod": "module app\n", "go.work": "use ./app\nreplace example.com/lib => ./fork"},
    ],
)
def test_replace_and_workspaces_choose_between_copies(repo, manifests):
    files = {"app/main.go": user("example.com/lib/sub", "fork/sub/a.go")}
    for folder in ("a", "fork", "z"):
        files[f"{folder}/go.mod"] = "module example.com/lib\n"
        files[f"{folder}/sub/a.go"] = library("sub")
    check(repo, files | manifests)


def test_nested_modules(repo):
    files = {
        "go.mod": GO_MOD,
        "a.go": library("app"),
        "cmd/main.go": user("example.com/tools", "tools/a.go"),
        "tools/go.mod": "module example.com/tools\nrequire example.com/me/app v1.2.0\n",
        "tools/a.go": library("tools"),
        "tools/cmd/main.go": user("example.com/me/app", "a.go"),
    }
    check(repo, files)


def test_without_go_mod(repo):
    files = {
        "util/a.go": library("util"),
        "http/a.go": library("http"),
        "src/corp/db/a.go": library("db"),
        "a/main.go": user("github.com/me/app/util", "util/a.go"),
        "b/main.go": user("../util", "util/a.go"),
        "src/c/main.go": user("corp/db", "src/corp/db/a.go"),
        "d/main.go": 'package main\nimport "net/http"\nfunc main() { http.Run() }\n',
    }
    check(repo, files)


def test_test_files(repo):
    files = {
        "go.mod": GO_MOD,
        "a.go": library("app") + "type T struct{}\nfunc f() { helper() }\n",
        "a_test.go": """package app
func helper() { Run() } // -> a.go:Run
func (T) Peek() { helper() } // -> a_test.go:helper
func Exposed() T
""",
        "b_test.go": """package app_test
import "example.com/me/app"
func helper() {}
func Run() {
    helper() // -> b_test.go:helper
    app.Run() // -> a.go:Run
    app.Exposed().Peek() // -> Exposed, T.Peek
}
""",
    }
    check(repo, files)


def test_a_file_sees_the_variant_that_is_built_with_it(repo):
    variant = "package app\nfunc open() {}\nfunc (T) poll() {}\n"

    def caller(name, target):
        return f"package app\nfunc {name}(t T) {{ open(); t.poll() }} // -> " + ", ".join(
            f"{target}:{symbol}" for symbol in ("open", "T.poll")
        )

    files = {
        "t.go": "package app\ntype T struct{}\n",
        "a_windows.go": variant,
        "fast.go": "//go:build unix && (fast || faster)\n\n" + variant,
        "slow.go": "// +build !windows,!fast,!faster\n\n" + variant,
        "use.go": caller("f", "slow.go"),
        "use_windows_arm64_test.go": caller("g", "a_windows.go"),
        "use_fast.go": "//go:build faster\n\n" + caller("h", "fast.go"),
    }
    check(repo, files)


def test_an_update_follows_a_renamed_package_and_module(repo):
    main = 'package main\nimport "example.com/me/app/lib"\nfunc main() { other.Run() }\n'
    edge = {"main.go:main -> lib/a.go:Run"}
    assert not edges(repo, {"go.mod": GO_MOD, "main.go": main, "lib/a.go": library("lib")})
    assert edges(repo, {"lib/a.go": library("other")}) == edge
    assert not edges(repo, {"go.mod": "module example.com/you/app\n"})
