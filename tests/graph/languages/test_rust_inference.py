"""Rust: which `impl` a call means, and types that come from the code around a value."""

import pytest

from graph_support import check
from trimmrog.graph.languages import load

PETS = """
pub struct Cat;
impl Cat { pub fn feed(&self) {} }
pub struct Dog;
impl Dog { pub fn feed(&self) {} }
"""


def check_lib(repo, text):
    check(repo, {"src/lib.rs": PETS + text})


def test_the_expected_type_chooses_the_impl(repo):
    check_lib(
        repo,
        """
        impl Default for Cat { fn default() -> Self { Cat } }
        impl Default for Dog { fn default() -> Self { Dog } }
        impl From<Cat> for Dog { fn from(cat: Cat) -> Dog { Dog } }
        #[derive(Default)]
        struct Plain;
        struct Home { cat: Cat, dog: Option<Dog>, boxed: Box<Dog> }
        impl Default for Home { fn default() -> Self { todo!() } }
        fn walk(dog: Dog) {}
        fn f(early: bool, home: &mut Home) -> (Cat, Dog) {
            walk(Default::default()); // -> walk, Dog.default
            home.cat = Default::default(); // -> Cat.default
            let plain: Plain = Default::default();
            let dog: Dog = From::from(Cat); // -> Dog.from
            Home { // -> Home
                cat: std::default::Default::default(), // -> Cat.default
                dog: Some(Default::default()), // -> Dog.default
                boxed: Box::new(Default::default()), // -> Dog.default
                ..Default::default() // -> Home.default
            };
            if early { return (Default::default(), dog); } // -> Cat.default
            (Cat, Default::default()) // -> Dog.default
        }
        """,
    )


def test_a_later_line_gives_a_variable_its_type(repo):
    check_lib(
        repo,
        """
        use std::collections::{BTreeMap, VecDeque};
        fn f(cats: Vec<Cat>) {
            let mut line = VecDeque::with_capacity(2);
            let mut named = BTreeMap::new();
            let mut all = vec![];
            let mut last = None;
            let only;
            loop {
                if let Some(pet) = line.pop_front() { pet.feed(); } // -> Dog.feed
                if let Some(pet) = last { pet.feed(); } // -> Cat.feed
                line.push_back(Dog);
                last = Some(Cat);
            }
            cats.into_iter().for_each(|cat| { named.insert("tom", cat); });
            named["tom"].feed(); // -> Cat.feed
            all.extend(line);
            all[0].feed(); // -> Dog.feed
            only = Dog;
            only.feed(); // -> Dog.feed
        }
        """,
    )


def test_collect_fills_in_placeholders(repo):
    check_lib(
        repo,
        """
        use std::collections::HashMap;
        fn f(tries: Vec<Result<Cat, Dog>>, pairs: Vec<(Cat, Dog)>) {
            tries.into_iter().collect::<Result<Vec<_>, _>>()?[0].feed(); // -> Cat.feed
            let friends: HashMap<_, _> = pairs.into_iter().collect();
            for dog in friends.values() { dog.feed(); } // -> Dog.feed
        }
        """,
    )


def test_other_crates_results_locks_and_maps(repo):
    check_lib(
        repo,
        """
        use eyre::Result;
        use parking_lot::RwLock;
        static STRAY: once_cell::sync::Lazy<Dog> = todo!();
        mod own { pub struct Mutex<T>(T); impl<T> Mutex<T> { pub fn lock(&self) -> T { todo!() } } }
        async fn f(a: Result<Cat>, b: RwLock<Dog>, c: indexmap::IndexMap<u8, Cat>, d: x::Of<Cat>) {
            a?.feed(); // -> Cat.feed
            b.read().feed(); // -> Dog.feed
            c[&1].feed(); // -> Cat.feed
            d.feed();
            STRAY.feed(); // -> Dog.feed
            async_lock::Mutex::new(Cat).lock().await.feed(); // -> Cat.feed
        }
        fn g(ours: own::Mutex<Dog>) { ours.lock().feed(); } // -> own.Mutex.lock, Dog.feed
        """,
    )


def test_associated_types_follow_the_argument(repo):
    check_lib(
        repo,
        """
        trait Fed { fn eat(&self); }
        impl Fed for Cat { fn eat(&self) {} }
        trait Shelter { type Pet: Fed; }
        struct Cattery;
        impl Shelter for Cattery { type Pet = Cat; }
        struct Annex<S>(S);
        impl<S: Shelter> Shelter for Annex<S> { type Pet = S::Pet; }
        impl<S: Shelter> Annex<S> { fn first(&self) -> S::Pet { todo!() } }
        fn visit<S, F>(shelter: S, each: F) where F: Fn(S::Pet), S: Shelter {}
        fn f<T: Shelter>(any: T, cats: Vec<Cat>) {
            visit(Cattery, |pet| pet.eat()); // -> visit, Cat.eat
            visit(Annex(Cattery), |pet| pet.eat()); // -> visit, Annex, Cat.eat
            visit(any, |pet| pet.eat()); // -> visit, Fed.eat
            Annex(Cattery).first().eat(); // -> Annex, Annex.first, Cat.eat
            numbered(cats).for_each(|(_, pet)| pet.eat()); // -> numbered, Cat.eat
        }
        fn numbered<I: IntoIterator>(all: I) -> std::iter::Enumerate<I::IntoIter> { todo!() }
        """,
    )


def test_the_trait_or_the_type_argument_chooses_the_impl(repo):
    root = """
        mod loud; mod soft;
        pub struct Cat; pub struct Dog;
        pub struct Pen<T>(T);
        use soft::Soft as _;
        fn f(cat: Cat, pen: Pen<Dog>) {
            cat.speak(); // -> soft.rs:Cat.speak
            loud::Loud::speak(&cat); // -> loud.rs:Cat.speak
            <Cat as loud::Loud>::speak(&cat); // -> loud.rs:Cat.speak
            pen.open(); // -> soft.rs:Pen.open
        }
    """
    part = """
        use crate::*;
        pub trait TRAIT { fn speak(&self); }
        impl TRAIT for Cat { fn speak(&self) {} }
        impl Pen<PET> { pub fn open(&self) {} }
    """
    loud = part.replace("TRAIT", "Loud").replace("PET", "Cat")
    soft = part.replace("TRAIT", "Soft").replace("PET", "Dog")
    check(repo, {"lib.rs": root, "loud.rs": loud, "soft.rs": soft})


def test_an_extension_trait_counts_where_it_is_imported(repo):
    ext = """
        pub trait Tally: Iterator { fn tally(self) {} }
        impl<I: Iterator> Tally for I {}
        pub trait Flip { fn flip(self); }
        impl<A, B> Flip for (A, B) { fn flip(self) {} }
    """
    user = """
        use crate::ext::{Flip, Tally};
        fn f<T: Clone + Iterator>(all: Vec<u8>, some: T) {
            all.iter().tally(); // -> Tally.tally
            some.tally(); // -> Tally.tally
            (1, 2).flip(); // -> _.flip
        }
    """
    other = "use library::Counting;\nfn f(all: Vec<u8>) { all.iter().tally(); }"
    root = "mod ext; mod user; mod other;"
    check(repo, {"lib.rs": root, "ext.rs": ext, "user.rs": user, "other.rs": other})


def test_calls_stay_out_of_what_is_not_built(repo):
    root = """
        pub struct Port;
        #[cfg(target_os = "macos")]
        mod darwin;
        mod linux;
        cfg_if::cfg_if! {
            if #[cfg(windows)] { use darwin::probe; } else { use linux::probe; }
        }
        #[cfg(test)]
        use darwin::fake as clock;
        #[cfg(not(test))]
        use linux::probe as clock;
        fn f(port: Port) {
            port.open(); // -> linux.rs:Port.open
            probe(); // -> linux.rs:probe
            clock(); // -> linux.rs:probe?, darwin.rs:fake?
        }
    """
    part = """
        impl crate::Port { pub fn open(&self) {} }
        pub fn probe() { crate::Port.open(); } // -> FILE:Port.open
        pub fn fake() {}
    """
    parts = {name: part.replace("FILE", name) for name in ("darwin.rs", "linux.rs")}
    check(repo, {"lib.rs": root, **parts})


def test_a_file_that_rules_itself_out_still_makes_calls(repo):
    part = "impl crate::Port { pub fn open(&self) { crate::f(); } } // -> f"
    root = "mod a; mod b; pub struct Port;\nfn f() { Port.open(); } // -> b.rs:Port.open"
    check(repo, {"lib.rs": root, "a.rs": "#![cfg(windows)]\n" + part, "b.rs": part})


def test_the_body_of_a_macro_calls_and_gives_a_value(repo):
    check_lib(
        repo,
        """
        pub fn count(n: u8) {}
        pub fn adopt() -> Dog { Dog }
        macro_rules! adopted {
            ($($n:expr),*) => {{
                $(
                    $crate::count($n); // -> count
                )*
                adopt() // -> adopt
            }};
        }
        macro_rules! keeper {
            ($name:ident) => {
                impl $name {
                    fn keep(cat: Cat) { cat.feed(); $name::count(1); } // -> Cat.feed
                }
                fn count() {}
                fn twice() { count(); }
            };
        }
        fn f() { adopted!(1, 2).feed(); } // -> adopted!, Dog.feed
        """,
    )


def test_a_patch_leads_into_the_repository(repo):
    files = {
        "Cargo.toml": '[workspace]\n[patch.crates-io]\nfork = { path = "x", package = "real-kit" }',
        "x/Cargo.toml": '[package]\nname = "real-kit"',
        "x/src/lib.rs": "pub fn help() {}",
        "a/Cargo.toml": '[package]\nname = "a"\n[dependencies]\nkit = { package = "real-kit" }',
        "a/src/lib.rs": "fn f() { kit::help(); } // -> help",
    }
    check(repo, files)


def test_an_impl_for_another_crates_type_is_a_guess(repo):
    text = """
        trait Quiet { fn quietly(&self); fn next(&self) {} }
        impl Quiet for other::Command { fn quietly(&self) {} }
        trait Flow { fn next(&self) {} }
        impl<S: other::Stream> Flow for S {}
        fn f(command: other::Command, line: &str) {
            command.quietly(); // -> Command.quietly?
            line.split(" ").next();
        }
    """
    check(repo, {"lib.rs": text})


def test_pins_and_double_dereferences(repo):
    check_lib(
        repo,
        """
        struct Basket(Cat);
        impl std::ops::Deref for Basket { type Target = Cat; fn deref(&self) -> &Cat { &self.0 } }
        enum Lost { In { pet: Dog } }
        impl Basket {
            fn feed(self: std::pin::Pin<&mut Self>, dog: Dog, lost: Box<Lost>) {
                use Lost::*;
                (**self).feed(); // -> Cat.feed
                self.get_mut().feed(); // -> Basket.feed
                std::pin::Pin::new(&mut dog).feed(); // -> Dog.feed
                match &*lost { In { pet } => pet.feed() } // -> Dog.feed
            }
        }
        """,
    )


@pytest.mark.parametrize("link", [".set(Default::default())", ".collect::<HashMap<_, _>>()"])
def test_the_facts_of_a_chain_do_not_double_at_each_link(link):
    def size(links):
        return len(repr(load("rust").extract(f"fn f() {{ a{link * links} }}".encode(), ".rs")))

    assert size(12) < 8 * size(6)
