"""Imports that only the settings of a compiler, bundler or framework explain."""

import json

import pytest

from graph_support import check, graph_of

CODE = "export function go() {}\n"


def loaded(repo, files, importer, text):
    """The files that a text imports. An outside package is in brackets, and None is not found."""
    texts = {p: t if t is None or isinstance(t, str) else json.dumps(t) for p, t in files.items()}
    with graph_of(repo, {**texts, importer: text}) as graph:
        return [
            path
            for each in graph.imports(importer)
            for path in each.files or [f"({each.package})" if each.package else None]
        ]


def followed(repo, files, importer, *modules):
    return loaded(repo, files, importer, "".join(f"import '{module}'\n" for module in modules))


def code(*paths):
    return dict.fromkeys(paths, CODE)


@pytest.mark.parametrize(
    ("own", "platform"),
    [
        ({}, "node"),
        ({"app/tsconfig.json": {"compilerOptions": {"moduleResolution": "Bundler"}}}, "any"),
        ({"app/tsconfig.json": {"compilerOptions": {"customConditions": ["worker"]}}}, "worker"),
        ({"app/package.json": {"dependencies": {"expo": "*"}}}, "phone"),
    ],
)
def test_the_conditions_of_exports_depend_on_the_importer(repo, own, platform):
    conditions = {"worker": "./worker.js", "react-native": "./phone.js", "node": "./node.js"}
    files = {
        "package.json": {"workspaces": ["*"]},
        "kit/package.json": {"name": "kit", "exports": {**conditions, "default": "./any.js"}},
        **code("kit/worker.js", "kit/phone.js", "kit/node.js", "kit/any.js"),
    }
    assert followed(repo, files | own, "app/a.ts", "kit") == [f"kit/{platform}.js"]


def test_packages_under_other_names(repo):
    needs = {"one": "workspace:@our/kit@^1", "two": "workspace:../kit", "kit": "^2"}
    private = {"#kit/*": "one/*", "#fs": {"browser": "./shim.js", "node": "fs"}, "#loop": "#loop"}
    files = {
        "app/package.json": {"dependencies": needs, "imports": private},
        "kit/package.json": {"name": "@our/kit"},
        **code("kit/index.js", "kit/deep.js", "app/shim.js"),
    }
    found = followed(repo, files, "app/a.js", "one", "two", "kit", "#kit/deep", "#fs", "#loop")
    assert found == ["kit/index.js", "kit/index.js", "(kit)", "kit/deep.js", "(fs)", None]


@pytest.mark.parametrize(
    ("base", "manifest"),
    [("rules/web", {"exports": {"./*": "./all/*.json"}}), ("rules", {"tsconfig": "all/web.json"})],
)
def test_a_base_is_found_through_its_package_and_can_be_unset(repo, base, manifest):
    options = {"baseUrl": ".", "paths": {"it": ["${configDir}/own"]}}
    files = {
        "package.json": {"workspaces": ["*"]},
        "rules/package.json": {"name": "rules", **manifest},
        "rules/all/web.json": {"compilerOptions": options},
        "app/tsconfig.json": {"extends": base, "compilerOptions": {"baseUrl": None}},
        **code("app/own.ts", "rules/all/stray.ts"),
    }
    assert followed(repo, files, "app/a.ts", "it", "stray") == ["app/own.ts", "(stray)"]


@pytest.mark.parametrize(
    ("name", "config"),
    [
        ("tsconfig.json", {"compilerOptions": {"outDir": "made"}, "include": ["code/**/*.ts"]}),
        ("tsconfig.build.json", {"compilerOptions": {"outDir": "made"}, "files": ["code/run.ts"]}),
        ("tsconfig.json", {"compilerOptions": {"declarationDir": "made", "rootDir": "code"}}),
    ],
)
def test_any_output_folder_leads_back_to_its_source(repo, name, config):
    files = {"kit/package.json": {"name": "kit", "types": "made/run.d.ts"}, f"kit/{name}": config}
    assert followed(repo, files | code("kit/code/run.ts"), "kit/a.ts", "kit") == ["kit/code/run.ts"]


def test_the_referenced_config_that_includes_a_folder_governs_it(repo):
    def config(side, **rest):
        return {"compilerOptions": {"paths": {"~/*": [f"../ui/{side}/*"]}}, **rest}

    files = {
        "tsconfig.json": {"references": [{"path": f"./ts/{n}.json"} for n in ("a", "b", "c")]},
        "ts/a.json": config("a", include=["../ui/*.ts"]),
        "ts/b.json": config("b", include=["../ui"], exclude=["../ui/c/**", "../**/*.spec.ts"]),
        "ts/c.json": config("c", include=["../ui/c/**/*"]),
        **code("ui/a/x.ts", "ui/b/x.ts", "ui/c/x.ts"),
    }
    for importer, side in (("ui/m.ts", "a"), ("ui/b/m.ts", "b"), ("ui/c/deep/m.ts", "c")):
        assert followed(repo, files, importer, "~/x") == [f"ui/{side}/x.ts"]


def test_root_folders_are_laid_over_each_other(repo):
    files = code("made/types/views/row.d.ts", "app/views/own.ts", "made/types/views/own.ts")
    files["tsconfig.json"] = {"compilerOptions": {"rootDirs": [".", "app", "./made/types"]}}
    found = followed(repo, files, "app/views/a.ts", "./row", "./own", "./gone")
    assert found == ["made/types/views/row.d.ts", "app/views/own.ts", None]


def test_deno_has_import_maps_and_workspaces(repo):
    files = {
        "deno.jsonc": {"workspace": ["./kit", "./app"], "importMap": "maps/all.json"},
        "maps/all.json": {"imports": {"db": "../db.ts", "@std/fs": "jsr:@std/fs"}},
        "kit/deno.json": {"name": "@our/kit", "exports": "./mod.ts"},
        "app/deno.json": {"imports": {"@/": "./"}},
        **code("db.ts", "kit/mod.ts", "app/own.ts"),
    }
    found = followed(repo, files, "app/a.ts", "db", "@our/kit", "@/own.ts", "@std/fs")
    assert found == ["db.ts", "kit/mod.ts", "app/own.ts", "(@std/fs)"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("vite.config.ts", "f({resolve: {alias: [{find: 'ui', replacement: '/code/ui'}]}})"),
        ("vite.config.mjs", "x = {alias: [{find: /^ui\\/(.*)$/, replacement: './code/ui/$1'}]}"),
        (
            "vite.config.mts",
            "const at = (p: string) => new URL(p, import.meta.url).pathname\n"
            "const alias = {ui: at('./code/ui/')}\nexport default {resolve: {alias}}",
        ),
        (
            "build/webpack.base.conf.js",
            "function resolve(dir) { return path.join(__dirname, '..', dir) }\n"
            "module.exports = {resolve: {alias: {ui: resolve('code/ui')}}}",
        ),
        ("webpack.config.js", "x = {resolve: {modules: ['node_modules', 'code']}}"),
        ("vue.config.js", "c.resolve.alias.set('a', b).set('ui', `${__dirname}/code/ui`)"),
        ("next.config.js", "const top = process.cwd(); c.resolve.alias['ui'] = top + '/code/ui'"),
        ("babel.config.js", "x = [['module-resolver', {alias: {ui: './code/ui'}}]]"),
        ("jest.config.js", "x = {moduleNameMapper: {'^ui/(.*)$': '<rootDir>/code/ui/$1'}}"),
        ("svelte.config.js", "export default {kit: {alias: {'ui/*': 'code/ui/*'}}}"),
    ],
)
def test_an_alias_in_a_bundlers_settings_holds_below_them(repo, name, text):
    files = {f"web/{name}": text, **code("web/code/ui/row.js")}
    assert followed(repo, files, "web/pages/a.js", "ui/row", "uix/row") == [
        "web/code/ui/row.js",
        "(uix)",
    ]
    assert followed(repo, files, "api/a.js", "ui/row") == ["(ui)"]
    with graph_of(repo, {f"web/{name}": "x = 1"}) as graph:
        assert graph.imports("web/pages/a.js")[0].package == "ui"


def test_aliases_that_are_exact_or_packages_or_for_tests(repo):
    settings = """
        const loop = loop + loop
        export default {
          resolve: {alias: {one$: './code', vue: 'code', x: loop, y: env.DIR + '/code'}},
          test: {alias: {axios: './code/index.js'}},
        }"""
    files = {"vite.config.js": settings, **code("code/index.js")}
    found = followed(repo, files, "a.js", "one", "one/index", "vue", "axios", "x", "y")
    assert found == ["code/index.js", "(one)", "(vue)", "(axios)", "(x)", "(y)"]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("import.meta.glob<Page>(['./all/**/*.{ts,vue}', '!**/b.ts'])", "a.ts in/c.vue"),
        ("import.meta.glob(['/web/all/*', '!./all/a.*'], {eager: true})", "b.ts d.js"),
        ("import.meta.glob('@all/*/*.vue')", "in/c.vue"),
        ("require.context('./all', true, /\\.(js|vue)$/)", "d.js in/c.vue"),
        ("require.context('./all/', false)", "a.ts b.ts d.js"),
        ("import(`./all/${name}.ts`)", "a.ts b.ts"),
        ("new SharedWorker(new URL('all/a.ts', import.meta.url))", "a.ts"),
        ("child.fork(path.resolve(__dirname, 'all', 'd.js'))", "d.js"),
        ("require.resolve('./all/d.js')", "d.js"),
        ("const at = `${__dirname}/../web`; require(join(at, 'all/d'))", "d.js"),
        ("const at = __dirname; (at) => require(at + '/all/d')", ""),
        ("require(path.join(process.cwd(), 'all/d')); require(__dirname + '/all/' + x)", ""),
        ("new URL('./all/a.ts', base); new URL('./logo.png', import.meta.url)", ""),
        ("import.meta.glob('./js/*.{json,png}'); require.context('./all', true, /.svg$/)", ""),
        ("// import.meta.glob('./all/*')\nimport(`./${name}.ts`)", ""),
    ],
)
def test_files_that_are_loaded_by_a_glob_or_a_path(repo, text, found):
    files = code(*(f"web/all/{name}" for name in ("a.ts", "b.ts", "d.js", "in/c.vue", "e.json")))
    files["tsconfig.json"] = {"compilerOptions": {"paths": {"@all/*": ["./web/all/*"]}}}
    assert loaded(repo, files, "web/main.ts", text) == [f"web/all/{n}" for n in found.split()]


def test_a_glob_follows_files_that_come_and_go(repo):
    text = "import.meta.glob('./all/**/*.js')"
    assert loaded(repo, {}, "a.js", text) == [None]
    assert loaded(repo, code("all/x.js"), "a.js", text) == ["all/x.js"]
    assert loaded(repo, code("all/new/y.js"), "a.js", text) == ["all/new/y.js", "all/x.js"]
    assert loaded(repo, {"all/x.js": None}, "a.js", text) == ["all/new/y.js"]


def test_each_platform_has_its_file(repo):
    files = code("a.ts", "a.web.tsx", "b/index.ios.js", "b/index.android.js")
    assert followed(repo, files, "m.js", "./a", "./b/index.ios") == ["a.ts", "b/index.ios.js"]
    files["package.json"] = {"dependencies": {"react-native": "*"}}
    assert followed(repo, files, "m.js", "./a", "./b") == sorted(files.keys() - {"package.json"})


def test_a_vue_file_or_a_script_may_be_named_without_an_ending(repo):
    files = code("src/Row.vue", "src/Row/index.js", "src/Menu/index.vue")
    files |= {"bin/www": "#!/usr/bin/env node\n", "bin/tool": "#!/usr/bin/env python\n"}
    found = followed(repo, files, "a.js", "./src/Row", "@/Menu", "./bin/www", "./bin/tool")
    assert found == ["src/Row/index.js", "src/Menu/index.vue", "bin/www", None]


@pytest.mark.parametrize(("source", "settings"), [("app", ""), ("ui", "srcDir: 'ui/',")])
def test_nuxt_has_aliases_and_imports_unasked(repo, source, settings):
    scanned = "imports: {dirs: ['./composables/api', '~/store/**']}"
    files = {
        "site/nuxt.config.ts": f"export default defineNuxtConfig({{{settings} {scanned}}})",
        f"site/{source}/composables/use-cart.ts": "export default function cart() {}",
        f"site/{source}/composables/deep/hidden.ts": "export function hidden() {}",
        f"site/{source}/utils/index.ts": "export * from '~~/kit/money'",
        f"site/{source}/composables/api/get.ts": "export function get() {}",
        f"site/{source}/store/a/b/put.ts": "export const put = () => {}",
        f"site/{source}/pages/a.vue": """
            <script setup>
            import { useCart as named } from '#imports'
            import { price as direct } from '@/utils'
            useCart() // -> cart
            named() // -> cart
            price() // -> price
            direct() // -> price
            both() // -> both
            get(put()) // -> get, put
            hidden(); query()
            </script>
            """,
        "site/kit/money.ts": "export function price() {}",
        "site/shared/utils/both.ts": "export function both() {}",
        "site/server/utils/db.ts": "export function query() {}",
        "site/server/api/a.ts": "query() // -> query\nboth() // -> both\nuseCart()",
        "other/a.ts": "useCart()",
    }
    check(repo, files)
