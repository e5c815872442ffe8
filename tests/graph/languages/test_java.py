import pytest

from graph_support import check, edges, graph_of
from trimmrog.graph.languages.java import LANGUAGE

ITEM = """package shop;
public class Item {
  public int price() { return 1; }
  public Item twin() { return this; }
  public static Item of() { return null; }
  public static class Tag { public void show() {} }
}
"""


def with_item(repo, body):
    check(repo, {"shop/Item.java": ITEM, "shop/Use.java": f"package shop;\n{body}"})


def test_imports_of_every_form(repo):
    use = """package app;
import shop.Item.Tag;
import shop.*;
import static shop.Item.of;
import static util.Text.*;
class Use {
  void run(Tag tag, Item item, shop.Item.Tag full) {
    tag.show(); // -> Item.Tag.show
    full.show(); // -> Item.Tag.show
    item.price(); // -> Item.price
    of().twin(); // -> Item.of, Item.twin
    pad(); // -> Text.pad
    org.deep.Far.away(); // -> Far.away
  }
}
"""
    files = {
        "shop/Item.java": ITEM,
        "app/Use.java": use,
        "util/Text.java": "package util; public class Text { public static void pad() {} }",
        "Far.java": "package org.deep; public class Far { public static void away() {} }",
    }
    check(repo, files)


def test_own_package_hides_a_star_and_the_jdk_but_not_an_import(repo):
    files = {
        "shop/Item.java": ITEM,
        "app/Item.java": "package app; class Item { int price() { return 2; } }",
        "app/Character.java": "package app; class Character { void speak() {} }",
        "app/A.java": """package app; import shop.*;
class A { void f(Item i, Character c) {
  i.price(); // -> app/Item.java:Item.price
  c.speak(); // -> Character.speak
} }""",
        "app/B.java": "package app; import lib.Item; class B { void f(Item i) { i.price(); } }",
    }
    check(repo, files)


def test_a_librarys_methods_never_bind(repo):
    with_item(
        repo,
        """import com.lib.Thing;
class Use extends Thing { void f(Thing t, Object o, java.util.List<Item> all) {
  t.price(); t.next().twin(); Thing.of(); Runtime.getRuntime().price(); all.size(); price();
} }""",
    )


def test_overloads_are_chosen_by_their_arguments(repo):
    use = """import java.util.function.*;
class Use {
  A put(int n) {}
  B put(char c) {}
  C put(String s) {}
  D put(Object o) {}
  E put(Item... items) {}
  F put(char[] cs) {}
  G put(int[] ns) {}
  H on(Supplier<Item> f) {}
  I on(Function<Item, Item> f) {}
  <T extends Item> void f(short s, Item item, Item[] items, T t, int[] ns, com.lib.X x) {
    put(s).is(); // -> Use.put, A.is
    put('c').is(); // -> Use.put, B.is
    put(1 + "s").is(); // -> Use.put, C.is
    put(x).is(); // -> Use.put, D.is
    put(t, item).is(); // -> Use.put, E.is
    put(items).is(); // -> Use.put, E.is
    put(ns).is(); // -> Use.put, G.is
    on(i -> i).is(); // -> Use.on, I.is
  }
}
"""
    with_item(repo, use + "".join(f"class {c} {{ void is() {{}} }}\n" for c in "ABCDEFGHI"))


def test_jdk_types_choose_between_overloads(repo):
    with_item(
        repo,
        """class Use {
  Item.Tag log(Item item, Appendable out) {}
  Item log(Object any, java.lang.reflect.Type type) {}
  Item.Tag fail(String message) {}
  Item fail(Throwable cause) {}
  void f(Item item, NumberFormatException e) {
    log(item, Item.class).price(); // -> Use.log, Item.price
    fail(e).price(); // -> Use.fail, Item.price
  }
}""",
    )


def test_constructors_and_inheritance(repo):
    with_item(
        repo,
        """class Base { Base(int n) {} void go() {} class Part { void fit() {} } }
class Use extends Base {
  Part part;
  Use() { this(1); } // -> Use.Use
  Use(int n) { super(n); } // -> Base.Base
  void go() {
    super.go(); // -> Base.go
    part.fit(); // -> Base.Part.fit
    new Item().price(); // -> Item, Item.price
  }
}""",
    )
    assert edges(repo, {}, "overrides") == {"shop/Use.java:Use.go -> shop/Use.java:Base.go"}


def test_nested_local_and_anonymous_classes(repo):
    with_item(
        repo,
        """class Use {
  Item item;
  int price() { return 0; }
  public String toString() { return ""; }
  class Inner { void f() {
    price(); // -> Use.price
    Use.this.item.price(); // -> Item.price
    toString();
  } }
  void f(Item.Tag price) {
    class Local { void g() {} }
    new Local().g(); // -> Use.f.Local, Use.f.Local.g
    new Item() { // -> Item
      void h() {
        price(); // -> Item.price
        price.show(); // -> Item.Tag.show
      }
    };
    { Item.Tag item = price; item.show(); } // -> Item.Tag.show
    item.twin(); // -> Item.twin
  }
}""",
    )


def test_lambdas_generics_and_containers(repo):
    with_item(
        repo,
        """import java.util.*;
interface Visitor { void visit(Item item); }
class Box<T> { T get() {} static <U> Box<U> of(U u) {} }
class Use {
  Visitor field = i -> i.price(); // -> Item.price
  Visitor made() { return i -> i.price(); } // -> Item.price
  void f(List<Item> all, Map<String, ? extends Item> byName, Item[][] grid) {
    all.forEach(i -> i.price()); // -> Item.price
    all.stream().map(Item::twin).findFirst().get().price(); // -> Item.price
    all.stream().map(Item.Tag::new).forEach(t -> t.show()); // -> Item.Tag.show
    for (var entry : byName.entrySet()) entry.getValue().price(); // -> Item.price
    Box.of(grid[0][0]).get().price(); // -> Box.of, Box.get, Item.price
    var copy = new ArrayList<>(all);
    copy.get(0).twin(); // -> Item.twin
    field.visit(null); // -> Visitor.visit
  }
}""",
    )
    assert "shop/Use.java:Use.f -> shop/Item.java:Item.twin" in edges(repo, {}, "reference")


def test_records_enums_and_patterns(repo):
    with_item(
        repo,
        """record Line(Item item, int count) {
  Line { item.price(); } // -> Item.price
}
enum Mode {
  FAST { void run() { rest(); } }; // -> Mode.rest
  abstract void run();
  void rest() {}
}
class Use { void f(Object o) {
  new Line(null, 1).item().twin(); // -> Line.Line, Item.twin
  Mode.FAST.run(); // -> Mode.run
  for (var mode : Mode.values()) mode.rest(); // -> Mode.rest
  if (o instanceof Item i) i.price(); // -> Item.price
  switch (o) {
    case Line(Item inner, int n) -> inner.price(); // -> Item.price
    case Item.Tag inner -> inner.show(); // -> Item.Tag.show
  }
  try (var r = Item.of()) { r.twin(); } // -> Item.of, Item.twin
  catch (Oops | RuntimeException e) { e.why(); } // -> Oops.why
} }
class Oops extends Exception { void why() {} }""",
    )


@pytest.mark.parametrize(
    ("build", "text"),
    [
        (
            "pom.xml",
            "<project><dependencies><dependency>\r\n<artifactId>new-core</artifactId>"
            "</dependency></dependencies></project>",
        ),
        ("build.gradle", "\ufeff// project(':a')\r\nimplementation project(':new-core')"),
        ("build.gradle.kts", "implementation(projects.newCore)"),
    ],
)
def test_a_build_module_sees_the_modules_that_it_needs(repo, build, text):
    use = """import shop.Item;
class Use { int n = Item.of(); } // -> new-core/Item.java:Item.of"""
    files = {
        f"{m}/{n}": t for m in ("a", "new-core") for n, t in ((build, ""), ("Item.java", ITEM))
    }
    check(repo, {**files, f"app/{build}": text, "app/Use.java": use})


def test_outline(repo):
    source = """/* Copyright someone. */
package app;
/**
 * Starts the {@code shop}. <p>More.
 * @author nobody
 */
@Deprecated
public class Main {
  /** Runs it. */
  public static void main(String[] args) {}
  private class Hidden { public void f() {} }
  public interface Port { void open(); }
}
"""
    outline = LANGUAGE.extract(source.encode(), ".java").outline
    assert (outline.doc, outline.entry_points) == ("Starts the shop.", ("Main.main",))
    assert [(s.name, s.public, s.signature, s.doc) for s in outline.symbols] == [
        ("Main", True, "public class Main", "Starts the shop."),
        ("Main.main", True, "public static void main(String[] args)", "Runs it."),
        ("Main.Hidden", False, "private class Hidden", ""),
        ("Main.Hidden.f", False, "public void f()", ""),
        ("Main.Port", True, "public interface Port", ""),
        ("Main.Port.open", True, "void open()", ""),
    ]


def test_a_mention_links_files_of_one_package(repo):
    files = {"shop/Item.java": ITEM, "shop/Use.java": "package shop; class Use { Item item; }"}
    with graph_of(repo, files) as graph:
        assert list(graph.outgoing("shop/Use.java")) == ["shop/Item.java"]


def test_a_static_call_uses_its_class_as_well(repo):
    with_item(repo, "class Use { void f() { Item.of(); } } // -> Item.of")
    assert "shop/Use.java:Use.f -> shop/Item.java:Item" in edges(repo, {}, "reference")


def test_broken_source_gives_what_parsed(repo):
    with_item(repo, "class Use {\n void a() { int = ; }\n void b() { Item.of(); } // -> Item.of\n}")
    for end in range(0, len(ITEM), 3):
        assert LANGUAGE.extract(ITEM[:end].encode(), ".java").outline.lines <= ITEM.count("\n")


def test_test_files():
    tests = ["src/test/java/A.java", "m/src/androidTest/A.java", "a/CartTest.java", "CartIT.java"]
    others = ["src/main/java/test/A.java", "src/main/java/LoadTest.java", "a/Contest.java"]
    assert [path for path in tests + others if LANGUAGE.is_test(path)] == tests
