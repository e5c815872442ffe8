"""PHP's data symbols, references and implicit calls."""

from graph_support import check, check_uses, edges, graph_of, symbols
from trimmrog.graph.facts import Text, last_name
from trimmrog.graph.languages import load


def test_what_is_a_symbol(repo):
    source = """<?php
namespace Shop;
const LOW = 1, HIGH = 2;
define('DEBUG', false);
$till = null;
foreach ([] as $each) {}
enum Coin: int { case Penny = 1; }
class Till {
    const RATE = 3;
    /** What is in it. */
    #[Column]
    private static ?int $cash = 0;
    public string $label { get => 'till'; }
    function __construct(public readonly int $number, int $plain) { $this->opened = $plain; }
    function cash() { $local = 1; }
}
class Kiosk extends Till { function open() { $this->opened = 1; } }
"""
    found = symbols(repo, {"a.php": source})
    assert {name: kind for name, kind in found.items() if kind not in ("class", "method")} == {
        "LOW": "constant",
        "HIGH": "constant",
        "DEBUG": "constant",
        "$till": "variable",
        "Coin.Penny": "enum-member",
        "Till.RATE": "constant",
        "Till.$cash": "field",
        "Till.$label": "property",
        "Till.$number": "field",
        "Till.$opened": "field",
        "Till.__construct": "constructor",
    }
    with graph_of(repo) as graph:
        cash = graph.symbols("a.php")["Till.$cash<0>"]
    assert (cash.signature, cash.doc) == ("private static ?int $cash", "What is in it.")
    assert not cash.public


def test_reads_writes_and_types(repo):
    till = """<?php
namespace Shop;
const LOW = 1;
define('DEBUG', false);
enum Coin { case Penny; }
class Till {
    const RATE = LOW;  // -> &LOW
    static $count;
    protected $kind;
    public array $coins = [];
    function __construct(public int $serialNumber, int $kind = self::RATE) {}  // -> &Till.RATE
    function drop() { $this->coins[] = Coin::Penny; }  // -> &Till.$coins, &Coin, &Coin.Penny
}
"""
    kiosk = """<?php
namespace App;
use Shop\\Till;  // -> &Till
use Shop\\Coin as Money;  // -> &Coin
use const Shop\\LOW;  // -> &LOW
class Kiosk extends Till {
    /**
     * Opens it.
     *
     * @param list<Money> $float  // -> &Coin
     * @param Till::RATE $rate  // -> &Till, &Till.RATE
     */
    function open($float, $rate, $any) {
        $this->kind = Money::class;  // -> &Till.$kind, &Coin
        static::$count++;  // -> &Till.$count
        echo "$this->kind $float[DEBUG]";  // -> &Till.$kind
        echo LOW, \\Shop\\LOW;  // -> &LOW
        if (DEBUG) goto LOW;  // -> &DEBUG
        LOW:
        is_a($any, 'Shop\\Till');  // -> &Till
        is_a($any, 'Till');
        $any->coins;
        $any->serialNumber;  // -> &Till.$serialNumber?
        (new \\stdClass)->serialNumber;
        new Till(  // -> Till
            serialNumber: 1,  // -> &Till.$serialNumber
            kind: 2,
        );
        return new class extends Till {};  // -> &Till
    }
}
"""
    check_uses(repo, {"till.php": till, "kiosk.php": kiosk})


def test_a_declaration_holds_its_attributes_and_types(repo):
    source = """<?php
class Column {}
class Money {}
class Order {
    /** @var Money */
    #[Column('total', nullable: true)]
    private $total;
    #[Column]
    function pay(#[Column] $card) {}
}
"""
    assert edges(repo, {"a.php": source}, "reference") == {
        "a.php:Order.$total -> a.php:Money",
        "a.php:Order.$total -> a.php:Column",
        "a.php:Order.pay -> a.php:Column",
    }
    scopes = load("php").extract(source.encode(), ".php").scopes
    (column,) = scopes["Order"].names["$total"][0].decorators
    assert (column.args[0], column.keywords) == (Text("_string", "total"), ("$nullable",))
    pay = scopes["Order.pay"]
    attributes = pay.decorators + pay.params[0].decorators
    assert [last_name(each.callee) for each in attributes] == ["Column", "Column"]


def test_only_a_visible_property_is_overridden(repo):
    source = """<?php
class Model { protected $table; private $id; }
class User extends Model { protected $table = 'users'; private $id; }
"""
    assert edges(repo, {"a.php": source}, "overrides") == {
        "a.php:User.$table -> a.php:Model.$table"
    }


def test_implicit_calls(repo):
    source = """<?php
class Bag implements ArrayAccess, Countable {
    public $size;
    function offsetGet($key) {}
    function offsetSet($key, $value) {}
    function offsetExists($key) {}
    function offsetUnset($key) {}
    function count() {}
    function __toString() {}
    function __clone() {}
    function __invoke() {}
}
class Proxy {
    public $own;
    function __get($name) {}
    function __set($name, $value) {}
    function __call($name, $args) {}
}
function work(
    Bag $bag,  // -> &Bag
    Proxy $proxy,  // -> &Proxy
    $any,
) {
    $bag['a'];  // -> ~Bag.offsetGet
    $bag['a'] = 1;  // -> ~Bag.offsetSet
    isset($bag['a']);  // -> ~Bag.offsetExists
    unset($bag['a']);  // -> ~Bag.offsetUnset
    count($bag);  // -> ~Bag.count
    echo 1, $bag;  // -> ~Bag.__toString
    'a' . $bag;  // -> ~Bag.__toString
    "a $bag";  // -> ~Bag.__toString
    (string) $bag;  // -> ~Bag.__toString
    clone $bag;  // -> ~Bag.__clone
    $bag();  // -> ~Bag.__invoke
    $proxy->own;  // -> &Proxy.$own
    $proxy->other;  // -> ~Proxy.__get
    $proxy->other = 1;  // -> ~Proxy.__set
    $proxy->other();  // -> ~Proxy.__call
    echo $any['a'], count($any), clone $any, [$bag][0]->size;  // -> &Bag.$size
}
"""
    check_uses(repo, {"a.php": source})


def test_a_loop_takes_the_elements_of_own_collections(repo):
    source = """<?php
class Seat { function book() {} }
class Room { function book() {} }
class Row implements IteratorAggregate {
    /** @var Seat[] */
    private $seats;
    function getIterator(): Traversable { return new ArrayIterator($this->seats); }
}
class Floor implements IteratorAggregate {
    function getIterator(): Generator { yield 1 => new Room; }  // -> Room
}
class Cursor implements Iterator {
    function current(): Seat {}
    function next(): void {}
}
function all(Row $row, Floor $floor, Cursor $cursor) {
    foreach ($row as $each) $each->book();  // -> ~Row.getIterator, Seat.book
    foreach ($floor as $each) $each->book();  // -> ~Floor.getIterator, Room.book
    foreach ($cursor as $each) $each->book();  // -> ~Cursor.current, ~Cursor.next, Seat.book
}
"""
    check(repo, {"a.php": source}, ("call", "implicit"))


def test_global_variables(repo):
    files = {
        "classes.php": "<?php class Mail { function send() {} } class Fax { function send() {} }",
        "setup.php": "<?php\n$out = new Mail;  // -> Mail\n$only = new Fax;  // -> Fax",
        "other.php": "<?php\n$out = new Fax;  // -> Fax",
        "common.php": "<?php require 'setup.php'; require 'page.php';",
        "page.php": """<?php
require __DIR__ . '/vendor/autoload.php';
require __DIR__ . '/common.php';
$out->send();  // -> setup.php:&$out, Mail.send
function shared() {
    global $out;  // -> setup.php:&$out
    $out->send();  // -> setup.php:&$out, Mail.send
    $out = null;  // -> setup.php:&$out
}
function local() { $out->send(); }
""",
        "plugin.php": """<?php
$only->send();
function hook() {
    $GLOBALS['only']->send();  // -> &$only, Fax.send
    $GLOBALS['out']->send();
}
""",
    }
    check_uses(repo, files)
