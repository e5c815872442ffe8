"""Rust's data symbols, references and implicit calls."""

from graph_support import check, check_uses, edges, symbols
from trimmrog.graph.facts import Call, Name, Text
from trimmrog.graph.languages import load

SHOP = """
pub const LIMIT: usize = 5;
pub static mut COUNT: u8 = 0;
pub struct Order { pub total: u8 }
pub struct Pair(u8, u8);
pub enum State { Open, Paid(u8), Sent { to: u8 } }
pub trait Priced { const RATE: u8; }
"""


def test_what_is_a_symbol(repo):
    assert symbols(repo, {"lib.rs": SHOP + "fn f() { const LOCAL: u8 = 1; }"}) == {
        **dict.fromkeys(("LIMIT", "Priced.RATE"), "constant"),
        **dict.fromkeys(("Order", "Pair", "State"), "class"),
        **dict.fromkeys(("Order.total", "State.Sent.to"), "field"),
        **dict.fromkeys(("State.Open", "State.Paid", "State.Sent"), "enum-member"),
        "COUNT": "variable",
        "Priced": "interface",
        "f": "function",
    }


def test_reads_writes_patterns_and_imports(repo):
    root = """
        mod shop;
        use shop::{
            LIMIT as MOST, // -> &LIMIT
            Order, // -> &Order
            State::{ // -> &State
                self, // -> &State
                Paid, // -> &State.Paid
            },
        };
        impl Order { // -> &Order
            const FEE: [u8; MOST] = todo!(); // -> &LIMIT
            fn total(&self) -> u8 { self.total + Self::FEE[0] } // -> &Order.total, &Order.FEE
        }
        fn width() {}
        fn f<Pair: shop::Priced>(state: State, pair: Pair, total: u8) { // -> &Priced, &State
            shop::COUNT += Pair::RATE; // -> &COUNT, &Priced.RATE
            let order = Order { total }; // -> Order, &Order.total
            order.total(); // -> Order.total
            let Order { total: n } = order; // -> &Order, &Order.total
            match state {
                State::Open => {} // -> &State, &State.Open
                Paid(n) => { Paid(n); } // -> &State.Paid
                State::Sent { to } => {} // -> &State, &State.Sent, &State.Sent.to
            }
            State::Sent { to: 1 }; // -> &State, &State.Sent, &State.Sent.to
            matches!(
                state,
                State::Sent { to: width } if width > 1, // -> &State, &State.Sent, &State.Sent.to
            );
            println!("{{MOST}} {:width$}
                {MOST}", 1, width = 2); // -> &LIMIT
        }
        fn g() {
            const MOST: u8 = 1;
            MOST;
            use shop::State::*; // -> &State
            Sent { to: 1 }; // -> &State.Sent, &State.Sent.to
        }
    """
    check_uses(repo, {"lib.rs": root, "shop.rs": SHOP})


def test_a_use_counts_for_the_item_that_holds_it(repo):
    text = """
        const BASE: u8 = 1;
        const TWICE: u8 = BASE * 2;
        struct Args {
            #[arg(long, default_value_t = BASE)]
            size: Size,
        }
        #[limit(most = TWICE)]
        struct Size;
        fn long() {}
    """
    assert {edge.replace("lib.rs:", "") for edge in edges(repo, {"lib.rs": text}, "reference")} == {
        "TWICE -> BASE",
        "Args.size -> BASE",
        "Args.size -> Size",
        "Size -> TWICE",
    }


def test_attributes_are_decorators():
    facts = load("rust").extract(b'#[inline]\n#[get(r#"/a"#, rank = "b")]\nfn f() {}', ".rs")
    route = Call(Name("get"), (Text("str", "/a"), Text("str", "b")), ("rank",))
    assert facts.scopes["f"].decorators == (route,)


def test_operators_loops_conversions_and_formats(repo):
    text = """
        struct V; struct W; struct Rows; struct Fault; struct Slip;
        impl Add for V { fn add(self, other: V) -> V { V } }
        impl Mul<V> for V { fn mul(self, other: V) -> V { V } }
        impl Mul<W> for V { fn mul(self, other: W) -> V { V } }
        impl SubAssign for V { fn sub_assign(&mut self, other: V) {} }
        impl Neg for V { fn neg(self) -> V { V } }
        impl PartialEq for V { fn eq(&self, other: &V) -> bool { true } }
        impl W { fn add(self, other: W) {} }
        impl Index<V> for Rows { type Output = W; fn index(&self, at: V) -> &Self::Output { &W } }
        impl Index<W> for Rows { type Output = V; fn index(&self, at: W) -> &Self::Output { &V } }
        impl IndexMut<V> for Rows { fn index_mut(&mut self, at: V) -> &mut W { todo!() } }
        impl Iterator for Rows { type Item = V; fn next(&mut self) -> Option<V> { None } }
        impl Debug for V { fn fmt(&self, f: F) {} }
        impl Display for V { fn fmt(&self, f: F) {} }
        impl From<Slip> for Fault { fn from(slip: Slip) -> Fault { Fault } }
        fn f(v: V, w: W, rows: Rows, a: Result<V, Slip>, b: Result<V, Fault>) -> Result<V, Fault> {
            v + v; // -> ~V.add
            w + w;
            v * w; // -> ~V.mul
            v -= -v; // -> ~V.sub_assign, ~V.neg
            v != v; // -> ~V.eq
            -rows[w]; // -> ~Rows.index, ~V.neg
            rows[v] = w; // -> ~Rows.index_mut
            for row in rows {} // -> ~Rows.next
            println!("{} {v:x}", 1);
            write!(out, "{v:?}"); // -> ~V.fmt
            v.to_string(); // -> ~V.fmt
            a?; // -> ~Fault.from
            b?;
            Err(Slip.into()) // -> ~Fault.from
        }
    """
    check(repo, {"lib.rs": text}, ["implicit"])


def test_a_glob_brings_in_private_names_only_from_a_module_around(repo):
    files = {
        "lib.rs": """
            mod open; mod shut;
            use open::*;
            use shut::*;
            fn own() { parse(); } // -> open.rs:parse
        """,
        "open.rs": "use super::*;\npub fn parse() { own(); } // -> own",
        "shut.rs": "fn parse() {}",
    }
    check(repo, files)


def test_a_function_of_an_associated_type(repo):
    text = """
        trait Zero { fn zero() -> Self; }
        trait Span { type End: Zero; }
        fn f<S: Span>() { S::End::zero(); } // -> Zero.zero
    """
    check(repo, {"lib.rs": text})
