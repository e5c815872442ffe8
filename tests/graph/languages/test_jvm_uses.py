"""Data symbols, references and implicit calls in Java and Kotlin, and between the two."""

from graph_support import check, check_uses, edges, symbols
from trimmrog.graph.facts import Call, Made, Name, Text
from trimmrog.graph.languages import load


def test_what_is_a_symbol_in_java(repo):
    source = """class Order {
    static final int LIMIT = 5;
    int total, count;
    int total() { int local = 1; return local; }
    enum State { OPEN, PAID { void log() {} } }
    interface Rates { int VAT = 20; }
    record Line(int size) {}
}"""
    assert symbols(repo, {"Order.java": source}).items() >= {
        ("Order.LIMIT", "constant"),
        ("Order.count", "field"),
        ("Order.State.OPEN", "enum-member"),
        ("Order.State.PAID", "enum-member"),
        ("Order.State.PAID.log", "method"),
        ("Order.Rates.VAT", "constant"),
        ("Order.Line.size", "field"),
    }


def test_java_reads_writes_imports_and_types(repo):
    order = """package shop;
public class Order {
    public static final int LIMIT = 5;
    public int total = LIMIT; // -> &Order.LIMIT
    public int total() { return 0; }
    public enum State { OPEN, Order }
    public record Line(int size) {}
    public @interface Tag { String name(); }
    void set(int total) {
        this.total = total; // -> &Order.total
        total: for (;;) { break total; }
    }
}
"""
    use = """package use;
import static shop.Order.LIMIT; // -> &Order, &Order.LIMIT
import shop.Order; // -> &Order
class Use {
    static final int OPEN = 1;
    @Order.Tag(name = "a") // -> &Order.Tag, &Order.Tag.name
    void go(
        Order order, // -> &Order
        Order.State state, // -> &Order, &Order.State
        Order.Line line, // -> &Order, &Order.Line
        lib.Reply reply
    ) {
        order.total(); // -> Order.total
        order.total += LIMIT; // -> &Order.total, &Order.LIMIT
        line.size(); // -> &Order.Line.size
        switch (state) {
            case OPEN: // -> &Order.State.OPEN
            case Order: // -> &Order.State.Order
        }
        switch (reply.total) {
            case OPEN: // -> &Use.OPEN
        }
    }
}
"""
    check_uses(repo, {"shop/Order.java": order, "use/Use.java": use})


def test_what_java_calls_unasked(repo):
    source = """class Base { Base() {} Base(int size) {} }
class Plain extends Base {} // -> ~Base.Base#1
class Rows extends Base implements Iterable<String>, AutoCloseable {
    Rows() {} // -> ~Base.Base#1
    Rows(int size) { super(size); }
    public java.util.Iterator<String> iterator() { return null; }
    public void close() {}
    public String toString() { return ""; }
    String go(Rows rows) {
        try (Rows open = rows) { // -> ~Rows.close
            for (String row : open) {} // -> ~Rows.iterator
        }
        return "rows: " + rows; // -> ~Rows.toString
    }
}
enum Size {
    BIG(2); // -> ~Size.Size
    Size(int times) {}
}
"""
    check(repo, {"Rows.java": source}, ("implicit",))


def test_what_is_a_symbol_in_kotlin(repo):
    source = """const val LIMIT = 5
var count = 0
class Order(val id: Int, seed: Int) {
    val total = seed
    val half get() = total / 2
    enum class State { OPEN }
    fun go() { val local = 1 }
}
val Order.label get() = ""
"""
    assert symbols(repo, {"Order.kt": source}) == {
        "LIMIT": "constant",
        "count": "variable",
        "Order": "class",
        "Order.constructor": "constructor",
        "Order.id": "property",
        "Order.total": "property",
        "Order.half": "property",
        "Order.State": "class",
        "Order.State.OPEN": "enum-member",
        "Order.go": "method",
        "label": "property",
    }


def test_kotlin_reads_writes_imports_and_types(repo):
    order = """package shop
const val LIMIT = 5
private val secret = 1
data class Order(var total: Int, val onPaid: () -> Unit) {
    val twice = total * 2 // -> &Order.total
    var note = ""
        set(value) { field = value }
    fun total(rate: Int) = rate
    companion object { const val TAG = "order" }
}
val Order.label get() = "$total of ${LIMIT}" // -> &Order, &Order.total, &LIMIT
"""
    use = """package use
import shop.Order // -> &Order
import shop.Order.Companion.TAG // -> &Order, &Order.Companion, &Order.Companion.TAG
import shop.*
class Screen(var text: String) {
    fun go(order: Order, other: lib.Thing) { // -> &Order
        order.total = LIMIT // -> &Order.total, &LIMIT
        order.total(other.total) // -> Order.total
        order.onPaid() // -> &Order.onPaid
        order.note = TAG // -> ~Order.note, &Order.Companion.TAG
        println(order.label + secret) // -> ~label
        order.copy(total = 1) // -> &Order.total
        Order(total = 1) { } // -> Order.constructor, &Order.total
        listOf(order).map(Order::twice) // -> &Order, &Order.twice
        other.apply { text = "" } // -> &Screen.text?
        val text = ::go // -> &Screen.go
        println("$text \\$LIMIT")
    }
}
"""
    check_uses(repo, {"Order.kt": order, "Use.kt": use})


def test_a_file_imports_from_its_own_private_class(repo):
    source = """@file:OptIn(Trial::class) // -> &Trial
package a
import a.Mode.ON // -> &Mode, &Mode.ON
annotation class Trial
private enum class Mode { ON }
class Switch {
    fun go() = listOf(ON, this@Switch) // -> &Mode.ON, &Switch
}
"""
    check_uses(repo, {"A.kt": source})


def test_what_kotlin_calls_unasked(repo):
    source = """class Sum {
    operator fun plus(other: Sum) = this
    operator fun unaryMinus() = this
    operator fun compareTo(other: Sum) = 0
    operator fun contains(item: Int) = true
    operator fun get(at: Int) = 0
    operator fun set(at: Int, item: Int) {}
    operator fun iterator() = listOf(1).iterator()
    operator fun component1() = 0
    operator fun getValue(owner: Any?, property: Any) = 0
    override fun toString() = ""
    fun size() = 0
}
operator fun Sum.times(by: Int) = this
fun go(a: Sum, b: Sum, outside: lib.Thing) {
    var c = -a + b * 2 // -> ~Sum.unaryMinus, ~Sum.plus, ~times
    c += a // -> ~Sum.plus
    if (a < b && 1 in a) a[0] = b[1] // -> ~Sum.compareTo, ~Sum.contains, ~Sum.set, ~Sum.get
    for (each in a) println("$b") // -> ~Sum.iterator, ~Sum.toString
    val (first) = a // -> ~Sum.component1
    val late by a // -> ~Sum.getValue
    println(-a.size() + outside * 2)
}
"""
    check(repo, {"Sum.kt": source}, ("implicit",))


def test_a_use_counts_for_the_definition_that_holds_it(repo):
    kotlin = """annotation class Mark
fun make() = 1
class A(seed: Int) {
    val plain = make()
    val seeded = seed + make()
}
@Mark
@Suppress("x")
private fun marked() {
}
"""
    java = "class B {\n  @Mark\n  int size;\n  @Mark\n  void go() {}\n}\n"
    files = {"A.kt": kotlin, "B.java": java}
    assert edges(repo, files) == {"A.kt:A.plain -> A.kt:make", "A.kt:A.constructor -> A.kt:make"}
    assert edges(repo, files, "reference") == {
        "A.kt:marked -> A.kt:Mark",
        "B.java:B.size -> A.kt:Mark",
        "B.java:B.go -> A.kt:Mark",
    }


def test_only_an_open_property_is_overridden(repo):
    source = """open class A {
    open val size = 1
    private val log = 1
}
class B : A() {
    override val size get() = 2
    private val log = 2
}
"""
    assert edges(repo, {"A.kt": source}, "overrides") == {"A.kt:B.size -> A.kt:A.size"}


def test_each_language_spells_the_others_members_its_own_way(repo):
    java = """package zoo;
public class Cage {
    private Lion lion; // -> &Lion
    public Lion getLion() { return null; } // -> &Lion
    public void setLion(Lion lion) {} // -> &Lion
    public boolean isOpen() { return true; }
    void go(Lion lion, java.util.List<String> names) { // -> &Lion
        lion.getCub().roar(); // -> &Lion.cub, Lion.roar
        lion.setCub(lion); // -> &Lion.cub
        Lions.feed(lion, 1); // -> feed#2
        Lions.feed("a", 1); // -> feed#1
        int most = Lions.MOST; // -> &MOST
    }
}
"""
    kotlin = """@file:JvmName("Lions")
package zoo
const val MOST = 2
class Lion(var cub: Lion) { // -> &Lion
    fun roar() {}
}
fun String.feed(times: Int) {}
fun Lion.feed(times: Int) {} // -> &Lion
fun go(cage: Cage) { // -> &Cage
    if (cage.isOpen) cage.lion.roar() // -> ~Cage.isOpen, ~Cage.getLion, Lion.roar
    cage.lion = TODO() // -> ~Cage.setLion
}
"""
    check_uses(repo, {"Cage.java": java, "Zoo.kt": kotlin})


def test_facts_keep_annotations_and_their_strings():
    java = b'class A { @Get(path = {"/a"}) void go(@Body int b) {} @Id("c") int c; }'
    kotlin = b'class A(@Id("c") val c: Int) {\n@Get(path = ["/a"]) fun go(@Body b: Int) {}\n}'
    for language, source, array in ("java", java, "_Array"), ("kotlin", kotlin, "Array"):
        scopes = load(language).extract(source, "").scopes
        paths = Made(array, (Text("String", "/a"),))
        assert scopes["A.go"].decorators == (Call(Name("Get"), (paths,), ("path",)),)
        assert scopes["A.go"].params[0].decorators == (Name("Body"),)
        assert scopes["A"].names["c"][0].decorators == (Call(Name("Id"), (Text("String", "c"),)),)


def test_newer_java_is_read_whole(repo):
    source = """import module java.sql;
class Base { Base() {} Base(int size) {} }
class Shape extends Base { // -> &Base
    record Ring(Pen pen) {} // -> &Shape.Pen
    static class Pen { void draw() {} }
    Shape(int size) {
        size++;
        super(size); // -> Base.Base#2
    }
    void go(Object any, Pen @Nullable ... pens) { // -> &Shape.Pen
        pens[0].draw(); // -> Shape.Pen.draw
        switch (any) {
            case Shape.Ring(Pen pen) -> pen.draw(); // -> &Shape.Ring, &Shape.Pen, Shape.Pen.draw
            case final Pen pen -> pen.draw(); // -> &Shape.Pen, Shape.Pen.draw
            case Long _, Short _ -> {}
        }
    }
}
"""
    check_uses(repo, {"Shape.java": source})
    assert not load("java").extract(source.encode(), ".java").outline.partial


def test_a_library_that_is_asked_for_a_class_likely_gives_one(repo):
    kotlin = """import lib.*
interface Api { fun fetch(): Int }
class Screen(client: lib.Client) {
    val log = client.logger(Screen::class.java)
    val api = client.create(Api::class.java)
    fun warn() = log.warn()
    fun go() {
        api.fetch() // -> *Api.fetch?
        mockk<Api>().fetch() // -> *Api.fetch?
        Slot<Api>().fetch()
        stackOf<Api>().fetch()
    }
}
"""
    java = """class Job {
    void go(lib.Beans beans) {
        beans.get("api", Api.class).fetch(); // -> *Api.fetch?
    }
}
"""
    check(repo, {"Api.kt": kotlin, "Job.java": java}, ("call", "value"))


def test_a_reference_to_an_extension_and_a_bare_copy(repo):
    model = """package shop
data class Order(val total: Int) {
    fun free() = copy(total = 0) // -> &Order.total
}
fun Order.label() = "" // -> &Order
fun String.label() = ""
"""
    use = """package use
import shop.Order // -> &Order
import shop.label // -> &label?
val show = Order::label // -> &Order, &label#1
"""
    check_uses(repo, {"Order.kt": model, "Use.kt": use})
