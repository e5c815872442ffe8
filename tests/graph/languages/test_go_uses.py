"""Go's data symbols, references and implicit calls."""

from graph_support import check_uses, symbols
from trimmrog.graph.facts import Text
from trimmrog.graph.languages import load

SHOP = """package shop
const Limit = 5
const (
    Red = iota
    Blue
)
var count, Total int
var flags = struct{ Quiet bool }{}
var _ = 1
type Order struct {
    Sum, Tax int `json:"sum"`
    Ship struct{ City string }
    Done func()
}
"""


def test_what_is_a_symbol(repo):
    text = SHOP + "func f() { const local = 1; _ = []struct{ name string }{} }"
    assert symbols(repo, {"shop.go": text}) == {
        **dict.fromkeys(("Limit", "Red", "Blue"), "constant"),
        **dict.fromkeys(("count", "Total", "flags"), "variable"),
        "flags.Quiet": "field",
        **{f"Order.{name}": "field" for name in ("Sum", "Tax", "Ship", "Ship.City", "Done")},
        "Order": "class",
        "f": "function",
    }


def test_reads_writes_keys_and_types(repo):
    inside = """package shop
type Names map[int]string
type Sum int
type Rush struct{ *Order } // -> &Order
var slots [Limit]int // -> &Limit
func (o Order) Lines(yield func(int) bool) {} // -> &Order
func f(rush Rush, Total int) { // -> &Rush
    count++ // -> &count
    rush.Tax = Total // -> &Order.Tax
    _ = rush.Order // -> &Order
    _ = rush.Ship.City // -> &Order.Ship, &Order.Ship.City
    rush.Done() // -> &Order.Done
    _ = map[int][]*Order{ // -> &Order
        Red: { // -> &Red
            {Sum: 1}, // -> &Order.Sum
        },
    }
    _ = Names{Blue: "b"} // -> &Names, &Blue
    _ = other.Config{Limit: 1}
    for range rush.Lines {} // -> &Order.Lines, ~Order.Lines
    type row struct{ n int }
    _ = row{n: 1} // -> &f.row, &f.row.n
}
"""
    outside = """package main
import "x.test/shop"
func main() { shop.Total = shop.Limit } // -> &Total, &Limit
"""
    files = {"go.mod": "module x.test", "shop/a.go": SHOP, "shop/b.go": inside, "m.go": outside}
    check_uses(repo, files)


def test_a_tag_is_kept_with_its_field():
    facts = load("go").extract(SHOP.encode(), ".go")
    assert facts.scopes["Order"].names["Sum"][0].decorators == (Text("string", 'json:"sum"'),)
