"""Data symbols, references, implicit calls and conditional code in C#."""

import pytest

from graph_support import check, check_uses, edges, symbols
from trimmrog.graph.facts import Call, Name, Text
from trimmrog.graph.languages import load


def test_what_is_a_symbol(repo):
    source = """class Order(int seed) {
    const int Limit = 5;
    int total, count;
    event Action Paid;
    int Size { get; set; }
    int Half => total / 2;
    void Go() { const int local = 1; }
}
enum State { Open, Shut = 4 }
record Line(int Size);
record Long(int Size, int Extra) : Line(Size);
"""
    assert symbols(repo, {"Order.cs": source}) == {
        "Order": "class",
        "Order.Order": "constructor",
        "Order.Limit": "constant",
        "Order.total": "field",
        "Order.count": "field",
        "Order.Paid": "field",
        "Order.Size": "property",
        "Order.Half": "method",
        "Order.Go": "method",
        "State": "class",
        "State.Open": "enum-member",
        "State.Shut": "enum-member",
        "Line": "class",
        "Line.Line": "constructor",
        "Line.Size": "property",
        "Long": "class",
        "Long.Long": "constructor",
        "Long.Extra": "property",
    }


def test_reads_writes_and_types(repo):
    source = """enum Tint { Red }
record Line(int Size);
class Order {
    public const int Limit = 5;
    public int Total = Limit; // -> &Order.Limit
    public Tint Tint { get; set; } // -> &Tint
    void Set(int Total, Stream other) {
        this.Total = Total; // -> &Order.Total
        Total += other.Total;
        Tint.ToString(); // -> &Order.Tint
        _ = Tint.Red; // -> &Tint, &Tint.Red
        _ = nameof(Limit); // -> &Order.Limit
        _ = new Order { Total = 1 }; // -> Order, &Order.Total
        _ = this is { Total: Limit }; // -> &Order.Total, &Order.Limit
        _ = new int[Limit][]; // -> &Order.Limit
        Limit: goto Limit;
    }
    void Copy(Line line) { // -> &Line
        _ = line with { Size = 2 }; // -> &Line.Size
        Copy(line: null); // -> Order.Copy
    }
}
"""
    check_uses(repo, {"Order.cs": source})


def test_a_function_pointer_uses_its_types(repo):
    source = "struct A {} struct B {} unsafe class C { delegate*<in A, B> f; } // -> &A, &B"
    check_uses(repo, {"C.cs": source})


def test_a_property_named_like_a_library_s_type_may_not_be_meant(repo):
    source = """class Page {
    Encoding Encoding { get; }
    Uri Home { get; }
    void Run() {
        _ = Encoding.UTF8; // -> &Page.Encoding?
        _ = Home.Host; // -> &Page.Home
        Send(Encoding); // -> &Page.Encoding
    }
}"""
    check_uses(repo, {"Page.cs": source})


def test_what_is_called_unasked(repo):
    source = """class Base { public Base() {} public Base(int size) {} }
class Rows : Base, IDisposable {
    public Rows() {} // -> ~Base.Base#1
    public Rows(int size) : base(size) {}
    public int Count { get => 1; set {} }
    public int this[int at] => 1;
    public int this[string name] => 1;
    public void Add(int row) {}
    public void Dispose() {}
    public IEnumerator<int> GetEnumerator() => null;
    public static Rows operator +(Rows a, Rows b) => a;
    public static Rows operator -(Rows a) => a;
    void Go(Rows rows, int n) {
        rows.Count = n + 1; // -> ~Rows.Count
        n = Count; // -> ~Rows.Count
        n = rows["a"]; // -> ~Rows.this[]#2
        rows += rows; // -> ~Rows.operator+
        n = (-rows).Count; // -> ~Rows.operator-, ~Rows.Count
        using var open = new Rows { 1 }; // -> ~Rows.Dispose, ~Rows.Add
        using (rows) {} // -> ~Rows.Dispose
        foreach (var row in rows) {} // -> ~Rows.GetEnumerator
    }
}
"""
    check(repo, {"Rows.cs": source}, ("implicit",))


def test_an_attribute_constructs_its_class(repo):
    source = """class Route {}
class RouteAttribute : Attribute {
    public RouteAttribute(string path) {}
    public int Order { get; set; }
}
class Pages {
    const string Home = "/";
    [Route(Home, // -> ~RouteAttribute.RouteAttribute, &Pages.Home
        Order = 1)] // -> &RouteAttribute.Order
    void Show() {}
}
"""
    check_uses(repo, {"Pages.cs": source})
    assert "Pages.cs:Pages.Show -> Pages.cs:Pages.Home" in edges(repo, {}, "reference")


def test_literals_keywords_and_attributes_are_facts():
    source = b'class A { [Get("/a", Name = @"b")] void F() { Send("c", to: nameof(F)); } }'
    facts = load("c#").extract(source, ".cs")
    (method,) = (scope for scope in facts.scopes.values() if scope.decorators)
    texts = [Text("String", each) for each in ("/a", "b", "c", "F")]
    assert method.decorators == (Call(Name("GetAttribute"), (*texts[:2],), ("Name",)),)
    uses = [site.use for sites in facts.uses.sites.values() for site in sites]
    assert Call(Name("Send"), (*texts[2:],), ("to",)) in uses


def test_an_explicit_implementation_is_reached_only_through_its_interface(repo):
    source = """interface IDoor { void Shut(); int Width { get; } }
class Frame { public void Shut() {} }
class Door : Frame, IDoor, IDisposable {
    void IDoor.Shut() { Shut(); } // -> Frame.Shut
    int IDoor.Width => 1;
    void System.IDisposable.Dispose() { Dispose(); } // -> Door.Dispose#2
    void Dispose() { ((IDoor)this).Shut(); } // -> IDoor.Shut
}
"""
    check(repo, {"Door.cs": source})
    assert edges(repo, {}, "overrides") == {
        "Door.cs:Door.Shut -> Door.cs:IDoor.Shut",
        "Door.cs:Door.Width -> Door.cs:IDoor.Width",
    }


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_every_branch_of_conditional_code(repo, newline):
    source = """class A {
    A Old() => this;
    A New() => this;
#if NET8
    void Go() { New(); } // -> A.New
#elif NET6
    void Go() { Old(); } // -> A.Old
#else
    void Go() { Old().New(); } // -> A.Old, A.New
#endif
    void Parts(A a) {
        var b =
#if NET8
            New(); // -> A.New
#else
            Old(); // -> A.Old
#endif
        b
#if NET8
            .New() // -> A.New
#else
            .Old() // -> A.Old
#endif
            .Old(); // -> A.Old
#if NET8
        if (a == New()) { // -> A.New
#else
        if (a == Old()) { // -> A.Old
#endif
            Log(@"
#if false
            ");
        }
#if false
        Old(); it's not code
#endif
        New(); // -> A.New
    }
}
#endif"""
    check(repo, {"A.cs": source.replace("\n", newline)})
