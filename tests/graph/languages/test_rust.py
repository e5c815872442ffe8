"""Rust: modules, crates, traits, patterns, closures and macros."""

from graph_support import check, edges, graph_of

ITEM = """
pub struct Item;
impl Item {
    pub fn new() -> Self { Item }
    pub fn get(&self) -> &Item { self }
    pub fn load() -> Result<Item, Fault> { todo!() }
}
pub struct Fault;
impl Fault { pub fn get(&self) {} }
"""


def check_lib(repo, text):
    check(repo, {"src/lib.rs": ITEM + text})


def test_modules_and_use_trees(repo):
    check(
        repo,
        {
            "src/lib.rs": """
                mod a;
                mod parse;
                #[path = "odd/name.rs"]
                mod c;
                pub use parse::parse;
                use a::{self as first, b::{deep as renamed, *}};
                mod inline { pub use crate::c::*; pub fn near() {} }
                fn top() {
                    renamed(); // -> deep
                    globbed(); // -> globbed
                    first::one(); // -> one
                    parse(); // -> parse
                    inline::near(); // -> inline.near
                    inline::moved(); // -> moved
                    other::one();
                }
                mod tests {
                    use super::*;
                    use library::prelude::*;
                    fn t() { top(); } // -> top
                }
            """,
            "src/parse.rs": "pub fn parse() {}",
            "src/a.rs": "pub mod b;\npub fn one() {}",
            "src/a/b/mod.rs": """
                pub fn deep() { super::one(); } // -> one
                pub fn globbed() { crate::top(); } // -> top
            """,
            "src/odd/name.rs": "pub fn moved() { super::top(); } // -> top",
            "tests/it.rs": "mod common;\nfn t() { common::set_up(); } // -> set_up",
            "tests/common/mod.rs": "pub fn set_up() {}",
        },
    )


def test_workspace_crates(repo):
    files = {
        "Cargo.toml": '\ufeff[workspace.dependencies]\r\nmy-kit = { path = "kit" }\r\n',
        "kit/Cargo.toml": '[package]\nname = "my-kit"\n[lib]\npath = "root.rs"',
        "kit/root.rs": "pub fn help() {}\nmacro_rules! note { () => {} }",
        "kit/examples/e.rs": "fn main() { my_kit::help(); } // -> help",
        "a/Cargo.toml": '[package]\nname = "a"\n[dependencies]\nmy-kit.workspace = true',
        "a/src/lib.rs": "use my_kit::note;\nfn f() { my_kit::help(); note!(); } // -> help, note!",
        "b/Cargo.toml": '[dependencies]\nk = { path = "../kit", package = "my-kit" }',
        "b/src/lib.rs": "fn f() { k::help(); } // -> help",
        "c/Cargo.toml": '[package]\nname = "c"\n[dependencies]\nmy-kit = "1"',
        "c/src/lib.rs": "use my_kit::note;\nfn f() { my_kit::help(); note!(); }",
        "d/Cargo.toml": "[package",
    }
    check(repo, files)


TRAITS = """
trait Shape {
    fn area(&self);
    fn twice(&self) { self.area(); } // -> Shape.area
}
impl Shape for Item { fn area(&self) {} }
impl Shape for lib::A { fn area(&self) {} }
impl Shape for lib::B { fn area(&self) {} }
fn f<T>(a: &dyn Shape, b: impl Shape, c: T, d: Box<dyn Shape + Send>, e: Item, o: lib::B)
where T: Clone + Shape {
    a.area(); // -> Shape.area
    b.area(); // -> Shape.area
    c.area(); // -> Shape.area
    d.area(); // -> Shape.area
    o.area(); // -> Shape.area
    e.area(); // -> Item.area
    e.twice(); // -> Shape.twice
    <Item as Shape>::area(&e); // -> Item.area
}
"""


def test_traits(repo):
    check_lib(repo, TRAITS)
    assert "src/lib.rs:Item.area -> src/lib.rs:Shape.area" in edges(repo, {}, "overrides")
    assert edges(repo, {}, "inherits") == {"src/lib.rs:Item -> src/lib.rs:Shape"}


def test_wrappers_and_containers(repo):
    check_lib(
        repo,
        """
        use std::collections::HashMap;
        use std::sync::{self, Mutex};
        struct Guard(Item);
        impl std::ops::Deref for Guard { fn deref(&self) -> &Item { &self.0 } }
        async fn later() -> Item { todo!() }
        async fn f(a: sync::Arc<Mutex<Item>>, m: HashMap<u8, Item>, v: Vec<Item>, g: Guard) {
            Item::load()?.get(); // -> Item.load, Item.get
            a.clone().lock().unwrap().get(); // -> Item.get
            m.get(&1);
            v.get(0);
            v[0].get(); // -> Item.get
            for (_, item) in &m { item.get(); } // -> Item.get
            g.get(); // -> Item.get
            g.0.get(); // -> Item.get
            later().await.get(); // -> later, Item.get
        }
        """,
    )


def test_patterns_and_shadowing(repo):
    check_lib(
        repo,
        """
        enum Event<T> { Item(T), Failed { fault: Fault }, Idle }
        fn helper() {}
        fn f(event: Event<Item>, all: (Item, u8, Fault), maybe: Option<Item>) {
            match event {
                Event::Item(x) => x.get(), // -> Item.get
                Event::Failed { fault, .. } => fault.get(), // -> Fault.get
                Event::Idle => {}
            }
            if let Err(x) = Item::load() { x.get(); } // -> Item.load, Fault.get
            let Some(x) = maybe else { return };
            { let (.., x) = all; x.get(); } // -> Fault.get
            x.get(); // -> Item.get
            helper(); // -> helper
            let helper = || {};
            helper();
        }
        """,
    )


def test_closures_and_iterators(repo):
    check_lib(
        repo,
        """
        struct Faults;
        impl Iterator for Faults { type Item = Fault; fn next(&mut self) -> Option<Fault> { None } }
        fn each<T, F>(x: T, f: F) where F: Fn(T) {}
        fn boxed(f: Box<dyn Fn(Item)>) {}
        fn f(v: &[Item], faults: Faults, fault: Fault) {
            v.iter().map(|x| x.get()) // -> Item.get
                .for_each(|y| { y.get(); }); // -> Item.get
            for x in faults.take(2) { x.get(); } // -> Fault.get
            each(fault, |x| x.get()); // -> each, Fault.get
            boxed(Box::new(|x| { x.get(); })); // -> boxed, Item.get
        }
        """,
    )


def test_macro_arguments_keep_their_lines(repo):
    check_lib(
        repo,
        """
        wrap! { pub fn wrapped() {} }
        fn f() {
            assert_eq!(
                Item::new(), // -> Item.new
                format!("{x} Item::new()", x = wrapped()), // -> wrapped
            );
            vec![Item::new(); 2][0].get(); // -> Item.new, Item.get
            quote! { wrapped() };
        }
        """,
    )


def test_variants_of_one_function(repo):
    text = """#[cfg(not(unix))]
        fn open() {}
        #[cfg(any(unix, windows))]
        fn open() {}
        struct A; struct B; struct E;
        impl From<A> for E { fn from(a: A) -> E { E } }
        impl From<B> for E { fn from(b: B) -> E { E } }
        impl From<B> for String { fn from(b: B) -> String { todo!() } }
        fn f(b: B) { open(); E::from(b); String::from("text"); }
    """
    with graph_of(repo, {"lib.rs": text}) as graph:
        calls = [link for link in graph.outgoing("lib.rs")["lib.rs"] if link.kind == "call"]
        assert {graph.symbols("lib.rs")[link.target].line for link in calls} == {4, 7}


def test_types_and_function_values_are_mentioned(repo):
    files = {
        "lib.rs": "mod a;\nfn f(x: a::Item) { x.map(a::Item::new); }",
        "a.rs": ITEM,
    }
    assert {"lib.rs:f -> a.rs:Item", "lib.rs:f -> a.rs:Item.new"} <= edges(repo, files, "reference")


def test_outline():
    from trimmrog.graph.languages.rust import LANGUAGE

    text = b"""//! The tool.\n//!\n//! More.\n
/// Runs it.
#[inline]
pub fn run(x: u8) -> u8 { x }
// Not a doc.
pub(crate) struct Own;
fn main() { run( }
"""
    outline = LANGUAGE.extract(text, ".rs").outline
    assert (outline.doc, outline.entry_points) == ("The tool.", ("main",))
    assert [(s.signature, s.doc, s.public) for s in outline.symbols[:2]] == [
        ("pub fn run(x: u8) -> u8", "Runs it.", True),
        ("pub(crate) struct Own", "", False),
    ]


def test_a_module_with_a_file_for_each_system(repo):
    root = """
        #[cfg_attr(unix, path = "unix.rs")]
        #[cfg_attr(windows, path = "windows.rs")]
        mod sys;
        fn f() { sys::open(); } // -> unix.rs:open
    """
    part = "pub fn open() { crate::f(); } // -> f"
    check(repo, {"lib.rs": root, "unix.rs": part, "windows.rs": part})


def test_a_blanket_impl_takes_closures_and_outside_types(repo):
    source = """
        trait Pairs { fn in_pairs(self); }
        impl<I: Iterator> Pairs for I { fn in_pairs(self) {} }
        trait Retry { fn with_retry(self); }
        impl<F> Retry for F { fn with_retry(self) {} }
        struct Plain;
        fn f(lines: other::Lines, plain: Plain) {
            lines.in_pairs(); // -> I.in_pairs
            plain.in_pairs();
            let job = || 1;
            job.with_retry(); // -> F.with_retry
        }
    """
    check(repo, {"lib.rs": source})


def test_a_method_of_the_type_hides_that_of_a_trait(repo):
    early = """
        pub trait Grow { fn grow(&mut self); }
        impl Grow for crate::Tree { fn grow(&mut self) {} }
    """
    root = """
        mod a;
        pub struct Tree;
        impl Tree { pub fn grow(&mut self) {} }
        fn f(tree: &mut Tree) { tree.grow(); } // -> lib.rs:Tree.grow
    """
    check(repo, {"a.rs": early, "lib.rs": root})
