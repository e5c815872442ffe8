"""Kotlin: small projects in, edges out."""

from graph_support import check, edges, graph_of
from trimmrog.graph.languages.kotlin import LANGUAGE

SHOP = """package shop

/** Something for sale.
 *
 * @param name what it is called
 */
open class Item(val name: String) {
    open fun price(): Int = 1
    fun tag(a: Int) {}
    companion object {
        fun free() = Item("") // -> Item.constructor
    }
}
class Book : Item("book") { // -> Item.constructor
    override fun price() = super.price() // -> Item.price
    fun read() {}
}
class Cart { fun total() = 0 }
object Till {
    fun ring() {}
}
fun cart(size: Int = 0, fill: Cart.(Item) -> Unit): Cart = Cart() // -> Cart
"""


def check_body(repo, text, **others):
    files = {f"{name}.kt": other for name, other in others.items()}
    check(repo, {"Shop.kt": SHOP, "Use.kt": f"package use\nimport shop.*\n{text}", **files})


def test_imports_objects_and_companions(repo):
    check_body(
        repo,
        """import shop.Item as Thing
import shop.Till.ring
import elsewhere.cart
fun go() {
    Thing.free().price() // -> Item.Companion.free, Item.price
    ring() // -> Till.ring
    Till.ring() // -> Till.ring
    cart { }
}
""",
    )


def test_scope_functions_and_lambdas(repo):
    check_body(
        repo,
        """fun top() {}
fun go(item: Item?, books: List<Book>, named: Map<String, Book>) {
    item?.let { it.price() } // -> Item.price
    item.apply { price() }.tag(1) // -> Item.price, Item.tag
    with(books[0]) { this.read() } // -> Book.read
    books.filter { true }.map { Cart() }.first().total() // -> Cart, Cart.total
    for ((_, book) in named) book.read() // -> Book.read
    cart { total() + it.price() } // -> cart, Cart.total, Item.price
    buildString { top() } // -> top
    books.forEach { Till.apply { it.read() } } // -> Book.read
}
""",
    )


def test_extensions_apply_by_receiver_and_only_in_scope(repo):
    check_body(
        repo,
        """fun Item.show() = price() // -> Item.price
fun Item.price() = 2
fun Item.tag(a: Int, b: Int) {}
fun String.loud() = this
fun <T : Item> List<T>.best(): T = first()
val Cart.top: Book get() = Book() // -> Book
fun go(book: Book, cart: Cart, books: List<Book>, file: java.io.File) {
    book.show() // -> show
    cart.show()
    file.show()
    book.hidden()
    book.tag(1) // -> Item.tag
    book.tag(1, 2) // -> tag
    "a".loud() // -> loud
    books.best().read() // -> best, Book.read
    cart.top.read() // -> Book.read
}
""",
        Other="package other\nfun shop.Item.hidden() {}\n",
    )


def test_smart_casts(repo):
    check_body(
        repo,
        """fun go(a: Item, b: Item, c: Item) {
    if (a is Book && !a.name.isEmpty()) a.read() // -> Book.read
    a.read()
    when (b) {
        is Book -> b.read() // -> Book.read
        else -> b.read()
    }
    if (c !is Book) return
    c.read() // -> Book.read
}
""",
    )


def test_properties_and_constructors(repo):
    check_body(
        repo,
        """data class Line(val book: Book, val cart: Cart)
class Order(first: Book, val line: Line) {
    val kept = first
    val late by lazy { Cart() } // -> Cart
    init {
        first.read() // -> Book.read
    }
    fun go(cart: Int) {
        kept.read() // -> Book.read
        late.total() // -> Cart.total
        val (_, second) = line.copy()
        second.total() // -> Cart.total
        cart(cart) { } // -> cart
    }
}
""",
    )


def test_inheritance_and_mentions(repo):
    files = {"Shop.kt": SHOP, "Use.kt": "package shop\nfun f(c: Cart) = listOf(::g)\nfun g() {}\n"}
    assert edges(repo, files, "inherits") == {"Shop.kt:Book -> Shop.kt:Item"}
    assert edges(repo, files, "overrides") == {"Shop.kt:Book.price -> Shop.kt:Item.price"}
    assert edges(repo, files, "reference") >= {"Use.kt:f -> Shop.kt:Cart", "Use.kt:f -> Use.kt:g"}


def test_java_and_kotlin_call_each_other(repo):
    java = """package shop;
public class Old {
    public Book find() {
        Till.INSTANCE.ring(); // -> Till.ring
        return null;
    }
}
"""
    use = "package shop\nfun go(old: Old) = old.find().read() // -> Old.find, Book.read\n"
    check(repo, {"Shop.kt": SHOP, "Old.java": java, "Use.kt": use})


def test_outline():
    source = f"/** The shop. */\n{SHOP}private fun main() {{}}\n"
    outline = LANGUAGE.extract(source.encode(), ".kt").outline
    symbols = {symbol.key: symbol for symbol in outline.symbols}
    assert (outline.doc, outline.entry_points, outline.partial) == ("The shop.", ("main",), False)
    assert symbols["Item"].doc == "Something for sale."
    assert (symbols["Item"].public, symbols["main"].public) == (True, False)


def test_broken_code_gives_what_parsed(repo):
    files = {"A.kt": "fun a() = b()\nfun b() {}\nclass ( {\n"}
    assert edges(repo, files) == {"A.kt:a -> A.kt:b"}
    with graph_of(repo) as graph:
        assert list(graph.files) == ["A.kt"]


def test_signatures_leave_out_comments():
    source = b'class A(/** where */ val url: String = "a://b" // why\n)\n'
    signatures = [symbol.signature for symbol in LANGUAGE.extract(source, ".kt").outline.symbols]
    assert 'constructor( val url: String = "a://b" )' in signatures
