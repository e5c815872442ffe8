import pytest

from graph_support import check, edges
from trimmrog.graph.languages.typescript import LANGUAGE


def test_commonjs(repo):
    check(repo, {
        "parts.js": """
            exports.one = function () { exports.two() } // -> two
            module.exports.two = () => {}
        """,
        "table.js": "function a() {}\nmodule.exports = { a, b() {} }",
        "whole.js": "module.exports = function whole() {}\nmodule.exports.extra = () => {}",
        "forward/index.js": "module.exports = require('../whole')",
        "base.js": "class Base { go() {} }\nmodule.exports = Base",
        "main.js": """
            const parts = require('./parts'), { a, b: bee } = require('./table')
            const whole = require('./forward')
            const Base = require('./base')
            parts.one() // -> one
            a() // -> a
            bee() // -> b
            whole() // -> whole
            whole.extra() // -> extra
            require('./parts').two() // -> two
            class Child extends Base { f() { this.go() } } // -> Base.go
        """,
        "modern.mjs": """
            import parts from './parts.js'
            import whole from './whole.js'
            parts.one() // -> one
            whole() // -> whole
        """,
    })  # fmt: skip


def test_prototypes_and_assigned_methods(repo):
    check(repo, {
        "view.js": """
            module.exports = View
            function Base() {}
            Base.prototype = { draw: function () {} }
            function View() {
              Base.call(this) // -> Base
              this.inner = new Base() // -> Base
            }
            require('util').inherits(View, Base)
            View.prototype.show = function () {
              var self = this
              this.draw() // -> Base.draw
              later(function () { self.inner.draw() }) // -> Base.draw
            }
            View.make = function () { return new View() } // -> View
        """,
        "res.js": """
            var res = Object.create(require('http').ServerResponse.prototype)
            module.exports = res
            res.send = function () { this.status() } // -> res.status
            res.status = function status() { return this }
        """,
        "app.js": "var app = exports = module.exports = {}\napp.init = function init() {}",
        "main.js": """
            require('./view').make().show() // -> View.make, View.show
            require('./res').status().send() // -> res.status, res.send
            require('./app').init() // -> app.init
        """,
    })  # fmt: skip


def test_jsdoc_types(repo):
    check(repo, {
        "db.js": "export class Db { get() {} }",
        "main.js": """
            /** @typedef {import('./db.js').Db} Db */
            /**
             * @param {?Db} db
             * @param {Array.<Db>} [all]
             * @returns {Promise<Db>}
             */
            export function f(db, all) {
              db.get() // -> Db.get
              all[0].get() // -> Db.get
            }
            f().then((db) => db.get()) // -> f, Db.get
            /** @type {Db} */
            const db = unknown()
            db.get() // -> Db.get
        """,
    })  # fmt: skip


def test_a_jsdoc_type_may_name_a_value(repo):
    check(repo, {
        "main.js": """
            class Db { get() {} }
            const pool = { main: new Db() } // -> Db
            /** @param {typeof pool.main} db */
            export function f(db) {
              db.get() // -> Db.get
            }
        """,
    })  # fmt: skip


def test_only_scripts_share_their_names(repo):
    files = {
        "a.js": "function shared() {}",
        "b.js": "export function own() {}",
        "c.js": "shared(); own()",
    }
    assert edges(repo, files) == {"c.js:<module> -> a.js:shared"}


def test_entry_point():
    source = b"if (require.main === module) run()"
    assert LANGUAGE.extract(source, ".js").outline.entry_points == ("",)


@pytest.mark.parametrize(
    ("path", "is_test"),
    [("a.test.js", True), ("a.spec.tsx", True), ("__tests__/a.js", True), ("latest.js", False)],
)
def test_test_files(path, is_test):
    assert LANGUAGE.is_test(path) == is_test
