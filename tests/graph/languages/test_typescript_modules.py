import json

import pytest

from graph_support import graph_of

CODE = "export const x = 1\n"


def followed(repo, files, importer, *modules):
    """For each module, its file, or its outside package in brackets, or None if not found."""
    texts = {p: t if isinstance(t, str) else json.dumps(t) for p, t in files.items()}
    texts[importer] = "".join(f"import '{module}'\n" for module in modules)
    with graph_of(repo, texts) as graph:
        found = sorted(graph.imports(importer), key=lambda each: each.line)
        return [i.files[0] if i.files else f"({i.package})" if i.package else None for i in found]


def test_relative_and_outside_imports(repo):
    files = dict.fromkeys(["a.ts", "b/index.tsx", "c.mts", "d.service.ts"], CODE)
    modules = ["./a.js", "./b", "./c.mjs", "./d.service", "./gone", "@s/p/deep", "react", "./a.css"]
    assert followed(repo, files, "main.ts", *modules) == [*files, None, "(@s/p)", "(react)"]


@pytest.mark.parametrize("save", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_paths_come_through_extends_and_references(repo, save):
    base = """{
      // A comment, and marks in strings.
      "compilerOptions": { /* too */
        "baseUrl": "../app",
        "paths": { "@/*": ["gone/*", "src/*"], "@/deep/*": ["other/*"], },
      },
    }"""
    files = {
        "config/base.json": save(base),
        "app/tsconfig.json": {"references": [{"path": "./tsconfig.app.json"}]},
        "app/tsconfig.app.json": {"extends": ["../config/base"]},
        "app/src/a.ts": CODE,
        "app/other/b.ts": CODE,
    }
    found = followed(repo, files, "app/src/main.ts", "@/a", "@/deep/b", "src/a", "@/none")
    assert found == ["app/src/a.ts", "app/other/b.ts", "app/src/a.ts", None]


@pytest.mark.parametrize(
    "root",
    [
        {"package.json": {"workspaces": ["packages/*"]}},
        {"package.json": {"workspaces": {"packages": ["./packages/**"]}}},
        {"pnpm-workspace.yaml": "packages:\n  # ours\n  - 'packages/*'\nother:\n  - fixtures/*\n"},
        {"pnpm-workspace.yaml": '\ufeffpackages: ["apps/*", "packages/*"]\r\n'},
    ],
)
def test_workspaces_lead_to_sources_and_not_to_builds(repo, root):
    exports = {".": {"import": "./dist/esm/index.mjs"}, "./x/*": "./dist/parts/*.js"}
    files = {
        **root,
        "packages/ui/package.json": {"name": "@a/ui", "exports": exports},
        "packages/ui/src/index.ts": CODE,
        "packages/ui/src/parts/b.tsx": CODE,
        "packages/app/package.json": {"imports": {"#*": "./src/*.js"}},
        "packages/app/src/own.ts": CODE,
        "fixtures/lodash/package.json": {"name": "lodash"},
        "fixtures/lodash/index.js": CODE,
    }
    assert followed(repo, files, "packages/app/a.ts", "@a/ui", "@a/ui/x/b", "#own", "lodash") == [
        "packages/ui/src/index.ts",
        "packages/ui/src/parts/b.tsx",
        "packages/app/src/own.ts",
        "(lodash)",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "{ broken",
        "[]",
        '{"extends": "./tsconfig.json", "main": ".", "exports": 3, "workspaces": [1, "["]}',
        '{"compilerOptions": {"paths": {"*": 1}, "baseUrl": []}, "references": [null]}',
    ],
)
def test_broken_manifests_leave_plain_imports_working(repo, text):
    files = {"tsconfig.json": text, "package.json": text, "index.ts": CODE}
    assert followed(repo, files, "a.ts", ".", "lib") == ["index.ts", "(lib)"]


def test_an_edited_tsconfig_is_followed(repo):
    for name in "ab":
        files = {"a.ts": CODE, "b.ts": CODE}
        files["tsconfig.json"] = {"compilerOptions": {"paths": {"it": [f"./{name}"]}}}
        assert followed(repo, files, "main.ts", "it") == [f"{name}.ts"]
