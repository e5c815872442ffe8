"""PHP: what calls, imports and mentions lead to."""

import pytest

from graph_support import check, edges, graph_of
from trimmrog.graph.languages import load

SHOP = r"""<?php
namespace Shop;
/** A thing for sale. */
class Item {
    function price() {}
    static function make(): static {}
    private function secret() {}
}
class Gift extends Item { function wrap() {} }
class Other { function price() {} }
function total() {}
function tax() {}
"""


def shop(repo, code):
    check(repo, {"shop.php": SHOP, "main.php": f"<?php\nnamespace Shop;\n{code}"})


def test_namespaces_uses_and_letter_case(repo):
    code = r"""<?php
namespace App {
    use Shop\{Item, Gift as Present, function total};
    use function Shop\tax as vat, Shop\total as sum;
    use Shop as S, Vendor\Other;
    function strlen() {}
    new Item; // -> Item
    new PRESENT(); // -> Gift
    Total(); // -> total
    vat(); // -> tax
    sum(); // -> total
    S\tax(); // -> tax
    \shop\ITEM::MAKE()->Price(); // -> Item.make, Item.price
    namespace\strlen(); // -> strlen
    helper(); // -> helper
    \strlen();
    tax();
    new Gift;
    (new Other)->price();
}
namespace {
    function helper() {}
    new Item;
    strlen();
}
"""
    check(repo, {"shop.php": SHOP, "main.php": code})


def test_traits_and_relative_scopes(repo):
    code = """
trait A { function hi() {} function price() {} }
trait B { function hi() {} }
class Box extends Item {
    use A, B { B::hi insteadof A; A::hi as hello; }
    function run() {
        $this->hi(); // -> B.hi
        $this->hello(); // -> A.hi
        $this->price(); // -> A.price
        parent::price(); // -> Item.price
        self::run(); // -> Box.run
        static::make()->run(); // -> Item.make, Box.run
        (new static)->run(); // -> Box, Box.run
        Gift::make()->wrap(); // -> Item.make, Gift.wrap
    }
}
enum Size: int { case Big = 1; function label() {} }
Size::Big->label(); // -> Size.label
Size::from(1)->label(); // -> Size.label
"""
    shop(repo, code)


def test_properties_and_docblocks(repo):
    code = r"""
/** @template T */
class Bag { /** @return T */ function take() {} }
/**
 * @property Gift $magic
 * @method static Other other()
 */
class Cart {
    /** @var array<string, Item> */
    private array $items;
    private $plain;
    function __construct(private ?Item $price, Other $other, private \PDO $db) {
        $this->plain = $other;
    }
    /**
     * @template T
     * @param class-string<T> $class
     * @return T
     */
    function get(string $class): object {}
    /** @param Bag<Gift> $bag */
    function run(Bag $bag, $any, Gift ...$gifts) {
        $this->price?->price(); // -> Item.price
        $this->plain->price(); // -> Other.price
        $this->magic->wrap(); // -> Gift.wrap
        self::other()->price(); // -> Other.price
        $this->db->price();
        if ($this->price instanceof Gift) $this->price->wrap(); // -> Gift.wrap
        $this->price->wrap();
        foreach ($this->items as $key => $item) $item->price(); // -> Item.price
        $gifts[0]->wrap(); // -> Gift.wrap
        $bag->take()->wrap(); // -> Bag.take, Gift.wrap
        $this->get(Other::class)->price(); // -> Cart.get, Other.price
        $any->price();
        /** @var Other $found */
        $found = $any->find();
        $found->price(); // -> Other.price
    }
}
"""
    shop(repo, code)


def test_closures_and_flow(repo):
    code = """
/** @param Gift[] $gifts */
function run(array $gifts, Item $item, $any) {
    array_map(fn($gift) => $gift->wrap(), $gifts); // -> Gift.wrap
    array_pop($gifts)->wrap(); // -> Gift.wrap
    $a = function () use ($item) { $item->price(); }; // -> Item.price
    $b = function () { $item->price(); };
    $c = fn() => $item->price(); // -> Item.price
    $item = new Other; // -> Other
    $item->price(); // -> Other.price
    if ($any instanceof Other) $any->price(); // -> Other.price
    $any->price();
    if (!$any instanceof Item) throw $any;
    $any->price(); // -> Item.price
    $list = [];
    $list[] = $item;
    $list[0]->price(); // -> Other.price
    try {} catch (Gift $e) { $e->wrap(); } // -> Gift.wrap
}
"""
    shop(repo, code)


def test_callables_and_types_are_references(repo):
    code = r"<?php function f(Shop\Gift $g) { return [[$g, 'wrap'], Shop\tax(...)]; }"
    files = {"shop.php": SHOP, "a.php": code}
    wanted = {f"a.php:f -> shop.php:{name}" for name in ("Gift", "Gift.wrap", "tax")}
    assert edges(repo, files, "reference") == wanted
    assert edges(repo, files) == set()


@pytest.mark.parametrize("start, newline", [("", "\n"), ("\ufeff", "\r\n")])
def test_composer_settles_which_declaration_is_loaded(repo, start, newline):
    user = "<?php\nnamespace App;\nclass User {}\n"
    files = {
        "composer.json": '{\n"autoload": {"psr-4": {"App\\\\": "./src/"}}}\n',
        "src/User.php": user,
        "bin/User.php": user,
        "bin/run.php": "<?php\nnew App\\User;\n",
    }
    saved = {path: start + text.replace("\n", newline) for path, text in files.items()}
    assert edges(repo, saved) == {"bin/run.php:<module> -> src/User.php:User"}


def test_includes(repo):
    code = """<?php
require __DIR__ . '/a.php';
include_once dirname(__FILE__, 2) . '/b.php';
require_once('lib/c.php');
require ROOT . '/deep/d.php';
require __DIR__ . '/' . $name . '.php';
"""
    others = {"web/a.php", "b.php", "lib/c.php", "x/deep/d.php"}
    files = {"web/index.php": code, "a.php": "<?php", **dict.fromkeys(others, "<?php")}
    with graph_of(repo, files) as graph:
        assert {f for found in graph.imports("web/index.php") for f in found.files} == others


def test_broken_source_gives_what_parsed(repo):
    files = {"composer.json": "[", "a.php": "<p><?php function f() {}\nf(); // -> f\nclass { ("}
    check(repo, files)


def test_outline():
    php = load("php")
    outline = php.extract(SHOP.encode(), ".php").outline
    assert outline.doc == outline.symbols[0].doc == "A thing for sale."
    assert [symbol.key for symbol in outline.symbols if not symbol.public] == ["Item.secret"]
    assert not outline.entry_points
    assert php.extract(b"#!/usr/bin/env php\n<?php run();", ".php").outline.entry_points
    assert php.is_test("src/CartTest.php")
    assert not php.is_test("src/Latest.php")
