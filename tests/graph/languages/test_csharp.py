"""C#: each call is held against the comment on its line."""

from graph_support import check, edges, graph_of

ITEM = """
namespace Shop.Model;
public class Item {
    public Item Next { get; set; }
    public void Price() {}
    public void Dispose() {}
}
public class Box<T> { public T Get() => default; }
public class Box { public void Get() {} }
"""


def check_body(repo, body):
    usings = "using System; using System.Linq; using Shop.Model;\n"
    check(repo, {"Item.cs": ITEM, "Use.cs": f"{usings}class Use {{\n{body}\n}}"})


def test_namespaces_and_usings(repo):
    lib = """
    namespace A { class Top { public static void F() {} } }
    namespace A.B { static class Tools { public static void G() {} } }
    namespace Hidden { class Tools { public static void G() {} } }
    namespace Hidden { class Console { static void Beep() {} } }
    """
    use = """
    using static A.B.Tools;
    using T = A.B.Tools;
    namespace A.C {
        class Use {
            void Run() {
                Top.F(); // -> Top.F
                G(); // -> Tools.G
                T.G(); // -> Tools.G
                B.Tools.G(); // -> Tools.G
                global::A.Top.F(); // -> Top.F
                Tools.G();
                Console.Beep();
            }
        }
    }
    """
    check(repo, {"Lib.cs": lib, "Use.cs": use})


def test_global_usings_hold_within_their_project(repo):
    call = "class U { void F(Item i) { i.Price(); } }"
    files = {
        "lib/Item.cs": ITEM,
        "a/a.csproj": "<Project/>",
        "a/Usings.cs": "global using Shop.Model;",
        "a/U.cs": f"{call} // -> Item.Price",
        "b/b.csproj": '<Project><!-- <Using Include="Shop.Model" /> --></Project>',
        "b/U.cs": call,
        "c/c.csproj": '\ufeff<Project>\r\n<Using\r\n Include="Shop.Model" /></Project>',
        "c/U.cs": f"{call} // -> Item.Price",
    }
    check(repo, files)


def test_a_project_reference_picks_between_namesakes(repo):
    tool = "class Tool { public static void F() {} }"
    files = {f"{name}/{name}.csproj": "<Project/>" for name in "ab"}
    files |= {"a/Tool.cs": tool, "b/Tool.cs": tool, "c/Main.cs": "Tool.F();"}
    files["c/c.csproj"] = r'<Project><ProjectReference Include="..\b\b.csproj" /></Project>'
    assert edges(repo, files) == {"c/Main.cs:<module> -> b/Tool.cs:Tool.F"}


def test_partial_classes(repo):
    one = """
    namespace N;
    class Base { public void Up() {} }
    partial class P<T> {
        partial void Hook();
        void A(T held) { B(); Up(); Hook(); } // -> P.B, Base.Up, P.Hook
        public void Over(int i) {}
    }
    """
    two = """
    namespace N;
    partial class P<T> : Base {
        public T Held;
        public P(int i) {}
        partial void Hook() {}
        void B() { this.A(Held); } // -> P.A
        public void Over(string s) {}
    }
    class Use {
        void F() {
            var p = new P<Base>(1); // -> P.P
            p.Held.Up(); // -> Base.Up
            p.Over(1); // -> P.cs:P.Over
            p.Over(""); // -> P.More.cs:P.Over
        }
    }
    """
    check(repo, {"P.cs": one, "P.More.cs": two})


def test_extension_methods(repo):
    extensions = """
    using Shop.Model;
    namespace Seen {
        static class E {
            public static Item Twice(this Item i, Action<Item> then) => i;
            public static void Price(this Item i) {}
            public static void Price(this Item i, int tax) {}
            public static T Pick<T>(this IEnumerable<T> all) => default;
            public static void AddShop(this IServiceCollection services) {}
            extension(string s) { public void Shout() {} }
        }
    }
    namespace Unseen { static class F { public static void Hide(this Item i) {} } }
    """
    use = """
    using Seen;
    using Shop.Model;
    class Use {
        void Run(Item item, List<Item> all, IServiceCollection services, Box box) {
            item.Twice(x => x.Price()).Dispose(); // -> E.Twice, Item.Price, Item.Dispose
            E.Twice(item, x => x.Price()); // -> E.Twice, Item.Price
            item.Price(1); // -> E.Price
            all.Pick().Price(); // -> E.Pick, Item.Price
            services.AddShop(); // -> E.AddShop
            "a".Shout(); // -> E.Shout
            item.Hide();
            box.Twice(null);
            services.Twice(null);
        }
    }
    """
    check(repo, {"Item.cs": ITEM, "E.cs": extensions, "Use.cs": use})


def test_extension_methods_of_delegates_and_type_parameters(repo):
    source = """
    delegate void Job();
    static class E {
        public static void Retry(this Job job) {}
        public static void AddShop(this IServiceCollection services) {}
    }
    class Use {
        void Run<S, T>(Job job, S services, T anything) where S : IServiceCollection {
            job.Retry(); // -> E.Retry
            services.AddShop(); // -> E.AddShop
            anything.AddShop();
        }
    }
    """
    check(repo, {"Use.cs": source})


def test_receivers(repo):
    body = """
    Item Item => new(); // -> Item
    Item this[int i] { set { value.Price(); } } // -> Item.Price
    void Run(Box<Item> box, Box plain, Item[] all, Dictionary<int, Item> map, Stream s, object o) {
        Item?.Next?.Price(); // -> Item.Price
        this[0].Price(); // -> Item.Price
        box.Get().Price(); // -> Box.Get, Item.Price
        all[0]!.Price(); // -> Item.Price
        all?[0].Price(); // -> Item.Price
        foreach (var pair in map) pair.Value.Price(); // -> Item.Price
        if (map.TryGetValue(1, out var found)) found.Price(); // -> Item.Price
        var (a, b) = (Item, 1);
        a.Price(); // -> Item.Price
        (o as Item ?? a).Price(); // -> Item.Price
        var anonymous = new { It = a };
        anonymous.It.Price(); // -> Item.Price
        s.Dispose();
        _ = nameof(Run);
    }
    """
    check_body(repo, body)


def test_linq_async_and_delegates(repo):
    body = """
    delegate void Visit<T>(T each);
    Task<Item> Load() => null;
    void Each(Visit<Item> visit) { visit(null); }
    async Task Run(List<Item> all) {
        all.Where(x => x != null).Select(x => x.Next).First().Price(); // -> Item.Price
        var query = from x in all let y = x.Next select y;
        foreach (var z in query) z.Price(); // -> Item.Price
        (await Load().ConfigureAwait(false)).Price(); // -> Use.Load, Item.Price
        Each(x => x.Price()); // -> Use.Each, Item.Price
        Action<Item> act = x => x.Price(); // -> Item.Price
        Local().Price(); // -> Use.Run.Local, Item.Price
        Item Local() => null;
    }
    """
    check_body(repo, body)


def test_patterns(repo):
    body = """
    void Run(object o) {
        if (o is Item a) a.Price(); // -> Item.Price
        if (o is Item { Next: { } next }) next.Price(); // -> Item.Price
        switch (o) { case Item b: b.Price(); break; } // -> Item.Price
        _ = o switch { Box c => c.Get(), _ => null }; // -> Box.Get
        if (o is Stream d) d.Dispose();
    }
    """
    check_body(repo, body)


def test_records_constructors_and_inheritance(repo):
    text = """
    interface I { void Go(); }
    record R(I Inner) { void F() => Inner.Go(); } // -> I.Go
    record S(I Inner) : R(Inner); // -> R.R
    class A : I { public A(int i) {} public virtual void Go() {} }
    class B : A {
        B() : base(1) {} // -> A.A
        B(int i) : this() {} // -> B.B
        public override void Go() { base.Go(); } // -> A.Go
        void F<T>(T t) where T : I { t.Go(); } // -> I.Go
        void Take(A a) { Take(new(1)); } // -> B.Take, A.A
    }
    """
    check(repo, {"A.cs": text})
    assert "A.cs:B.Go -> A.cs:A.Go" in edges(repo, {}, "overrides")


def test_mentions_are_references(repo):
    text = "using Shop.Model; class U { Box b; void On() {} void F() { Later(On); } }"
    found = edges(repo, {"Item.cs": ITEM, "U.cs": text}, "reference")
    assert {e for e in found if e.startswith("U")} == {
        "U.cs:U -> Item.cs:Box",
        "U.cs:U.F -> U.cs:U.On",
    }


def test_a_broken_file_gives_what_parsed(repo):
    check(repo, {"A.cs": "class A {\nvoid F() { G(); } // -> A.G\nvoid G() { int = ; }\n}"})


def test_outline(repo):
    text = """// Starts the shop.

    /// <summary>Runs a <see cref="Shop"/> &amp; waits.</summary>
    /// <remarks>Not this.</remarks>
    [Serializable] public class Program { static void Main() {} }
    """
    with graph_of(repo, {"Program.cs": text}) as graph:
        outline = graph.outline("Program.cs")
    assert (outline.doc, outline.entry_points) == ("Starts the shop.", ("Program.Main",))
    assert [(s.signature, s.doc, s.public) for s in outline.symbols] == [
        ("public class Program", "Runs a Shop & waits.", True),
        ("static void Main()", "", False),
    ]


def test_overloads(repo):
    parts = {
        "Many.cs": "void F(params object[] all) {}",
        "One.cs": "void F<T>(T one) {}",
        "Two.cs": "void F<T, U>(T one) {}",
        "Use.cs": """void Run(object[] all, int[] numbers) {
            F(all); // -> Many.cs:A.F
            F(numbers); // -> One.cs:A.F
            F<int, int>(1); // -> Two.cs:A.F
        }""",
    }
    check(repo, {path: f"partial class A {{ {text} }}" for path, text in parts.items()})


def test_a_static_using_of_an_enum_hides_nothing(repo):
    use = "class U { void F(List<Item> all) { all[0].Price(); } } // -> Item.Price"
    usings = "global using static Level; global using Shop.Model; enum Level { Low }"
    check(repo, {"Item.cs": ITEM, "Usings.cs": usings, "U.cs": use})


def test_overloads_by_primitive_type(repo):
    parts = {
        "Wrong.cs": "void N(uint n) {} void S(IFormatProvider p, string s, params object[] a) {}",
        "Right.cs": "void N(int n) {} void S(string s, params object[] a) {}",
        "Use.cs": """void Run(sbyte small) {
            N(small); // -> Right.cs:A.N
            S("a", "b", 1); // -> Right.cs:A.S
        }""",
    }
    check(repo, {path: f"partial class A {{ {text} }}" for path, text in parts.items()})


def test_overloads_by_what_a_lambda_gives(repo):
    body = """
    void Retry(Action job) {}
    void Retry(Func<Task> job) {}
    void Retry(Func<string> job) {}
    void Run() {
        Retry(async () => { await Task.Delay(1); }); // -> Use.Retry#2
        Retry(() => { }); // -> Use.Retry#1
        Retry(() => "a"); // -> Use.Retry#3
    }
    """
    check_body(repo, body)


def test_overloads_by_library_type(repo):
    body = """
    void Wait(Guid id) {}
    void Wait(TimeSpan span) {}
    void Wait(Uri place) {}
    void Wait(Regex pattern) {}
    void Wait(Exception error) {}
    void Run(Regex pattern) {
        Wait(TimeSpan.FromHours(1)); // -> Use.Wait#2
        Wait(pattern); // -> Use.Wait#4
        Wait(new TimeoutException()); // -> Use.Wait#5
        Wait(Library.Any()); // -> Use.Wait#3?
    }
    """
    check_body(repo, body)


def test_overloads_by_keyword_default_and_conversion(repo):
    body = """
    class Name { public static implicit operator Name(string s) => null; }
    void Find(Item item) {}
    void Find(Name name) {}
    void Page(int size, int skip = 0) {}
    void Page(int number) {}
    void Run() {
        Find("a"); // -> Use.Find#2
        Page(1); // -> Use.Page#2
        Page(size: 1); // -> Use.Page#1
    }
    """
    check_body(repo, body)


def test_a_library_base_may_have_the_overload(repo):
    source = """class Log : TextWriter {
        void Write(int a, int b) { Write("a"); }
        void Run() { Write(1, 2); } // -> Log.Write
    }"""
    check(repo, {"Log.cs": source})


def test_what_a_deserializer_gives(repo):
    body = """
    async void Run(string text, Stream s) {
        JsonConvert.DeserializeObject<List<Item>>(text)[0].Price(); // -> Item.Price
        (await JsonSerializer.DeserializeAsync<Item>(s)).Price(); // -> Item.Price
    }
    """
    check_body(repo, body)


def test_tuples_and_deconstruction(repo):
    body = """
    record Pair(Box Left, Item Right);
    class Own { public void Deconstruct(out int n, out Item item) {} }
    void Run(List<(int At, Item Found)> hits, Dictionary<Box, Item> map, Pair pair, Own own) {
        hits[0].Found.Price(); // -> Item.Price
        hits[0].Item2.Price(); // -> Item.Price
        (Size: 1, Best: pair.Right).Best.Price(); // -> Item.Price
        foreach (var (box, item) in map) { box.Get(); item.Price(); } // -> Box.Get, Item.Price
        var (_, right) = pair;
        right.Price(); // -> Item.Price
        (int n, var mine) = own;
        mine.Price(); // -> Item.Price
    }
    """
    check_body(repo, body)


def test_usings_that_projects_share(repo):
    call = "class U { void F(Item i) { i.Price(); } }"
    using = '<Project><ItemGroup><Using {}="Shop.Model" /></ItemGroup></Project>'
    above = (
        "<Project><Import Project=\"$([MSBuild]::GetPathOfFileAbove('Directory.Build.props'))\"/>"
    )
    files = {
        "lib/Item.cs": ITEM,
        "src/Directory.Build.props": using.format("Include"),
        "src/deep/a/a.csproj": "<Project/>",
        "src/deep/a/U.cs": f"{call} // -> Item.Price",
        "src/removed/b.csproj": using.format("Remove"),
        "src/removed/U.cs": call,
        "src/hidden/Directory.Build.props": "<Project/>",
        "src/hidden/c.csproj": "<Project/>",
        "src/hidden/U.cs": call,
        "src/chained/Directory.Build.props": f"{above}</Project>",
        "src/chained/d.csproj": "<Project/>",
        "src/chained/U.cs": f"{call} // -> Item.Price",
    }
    check(repo, files)


def test_a_private_overload_is_its_class_s_alone(repo):
    run = "void Run(Store s, List<int> all) { s.Load(all); }"
    files = {
        "Own.cs": "partial class Store { void Load(List<int> all) {} }",
        "Open.cs": "partial class Store { public void Load(IEnumerable<int> all) {} }",
        "Inner.cs": f"partial class Store {{ class Inner {{ {run} }} }} // -> Own.cs:Store.Load",
        "Use.cs": f"class Use {{ {run} }} // -> Open.cs:Store.Load",
    }
    check(repo, files)


def test_generic_overloads(repo):
    body = """
    T Read<T>(string text) => default;
    object Read(string text) => null;
    void Log(params object[] all) {}
    void Log<T>(T one) {}
    class Map<K> { public void At(K key) {} public void At(int place) {} }
    void Run<T>(T any, Map<int> map, Uri place) {
        Read(place.ToString()); // -> Use.Read#2
        Read<int>(""); // -> Use.Read#1
        Log(any); // -> Use.Log#2
        Log([any]); // -> Use.Log#1
        Log(new object[1, 1]); // -> Use.Log#2
        map.At(1); // -> Use.Map.At#2
    }
    """
    check_body(repo, body)


def test_an_override_has_the_same_library_types_and_type_parameters(repo):
    methods = ["Read(string a)", "Read(Stream a)", "Read(Uri a)", "Read<T>(Uri a)"]
    declared = "".join(f"void {each};" for each in methods)
    defined = "".join(f"public void {each} {{}}" for each in methods)
    with graph_of(repo, {"A.cs": f"interface I {{{declared}}} class A : I {{{defined}}}"}) as graph:
        found = [e for e in graph.outgoing("A.cs")["A.cs"] if e.kind == "overrides"]
    assert sorted((e.source, e.target) for e in found) == [
        (f"A.Read{nth}", f"I.Read{nth}") for nth in ("", "#2", "#3", "#4")
    ]


def test_what_a_library_has_is_not_the_project_s(repo):
    source = """static class Old {
        public static bool Contains(this string s, char c) => true;
        public static Type[] GetInterfaces(this Type t) => null;
    }
    class Tags : Lib.Collection {
        public override bool Equals(object other) => Equals(this, other);
        void Run(Tags tags) {
            "a".Contains('a');
            tags.Contains('a');
            tags.GetType().GetInterfaces();
        }
    }
    class Keyed : KeyedCollection<string, Tag> { public new bool Contains(Tag t) => Contains("a"); }
    class Tag { public override bool Equals(object other) => Equals(this, other); }
    """
    check(repo, {"Tags.cs": source})


def test_a_field_of_a_type_nested_in_a_base_or_another_part(repo):
    types = """partial class Form { class Row { public void Draw() {} } }
    class Base { protected class Cell { public void Fill() {} } }"""
    use = """partial class Form : Base, IComparable<Form> {
        Row row;
        Cell cell;
        void Run() { row.Draw(); cell.Fill(); } // -> Form.Row.Draw, Base.Cell.Fill
    }"""
    check(repo, {"Form.Parts.cs": types, "Form.cs": use})


def test_nullable_values_and_collections(repo):
    body = """
    struct Point { public Point(int x) {} public void Move() {} }
    void Run(Point? maybe, Lazy<Item> lazy, LinkedList<Item> chain) {
        maybe.Value.Move(); // -> Use.Point.Move
        lazy.Value.Price(); // -> Item.Price
        chain.First.Next.Value.Price(); // -> Item.Price
        List<Point> all = [new(1)]; // -> Use.Point.Point
    }
    """
    check_body(repo, body)


def test_a_static_using_within_a_namespace(repo):
    source = """class Far { public static void F() {} }
    namespace A { class Near { public static void G() {} } }
    namespace A.B {
        using static Far;
        using static Near;
        class Use { void Run() { F(); G(); } } // -> Far.F, Near.G
    }"""
    check(repo, {"A.cs": source})


def test_implicit_usings_go_by_the_sdk(repo):
    added = """namespace Microsoft.Extensions.DependencyInjection;
    public static class Setup { public static void AddShop(this IServiceCollection all) {} }"""
    call = "class U { void F(IServiceCollection all) { all.AddShop(); } }"
    project = '<Project Sdk="Microsoft.NET.{}"><PropertyGroup>{}</PropertyGroup></Project>'
    files = {
        "Directory.Build.props": "<Project><ImplicitUsings>enable</ImplicitUsings></Project>",
        "lib/Setup.cs": added,
        "web/web.csproj": project.format("Sdk.Web", ""),
        "web/U.cs": f"{call} // -> Setup.AddShop",
        "off/off.csproj": project.format("Sdk.Web", "<ImplicitUsings>disable</ImplicitUsings>"),
        "off/U.cs": call,
        "plain/plain.csproj": project.format("Sdk", ""),
        "plain/U.cs": call,
    }
    check(repo, files)


def test_a_library_may_give_the_type_that_it_is_asked_for(repo):
    use = """class Use { void Run(Mocks mocks) {
        mocks.Create<Shop.Model.Item>().Price(); // -> *Item.Price?
        mocks.Create<string>().Price();
    } }"""
    check(repo, {"Item.cs": ITEM, "Use.cs": use}, ("call", "value"))


def test_overloads_that_differ_in_little(repo):
    body = """
    void Put(ref Item item) {}
    void Put(Item item) {}
    void Take(Item item, int n) {}
    void Take(Item item, out Item found) {}
    void Cap(int? most) {}
    void Cap(int most) {}
    void Say(char c) {}
    void Say(ReadOnlySpan<char> text) {}
    void Run(Item item, string text, ref Item other) {
        Put(item); // -> Use.Put#2
        Put(ref item); // -> Use.Put#1
        Put(other); // -> Use.Put#2
        Take(item, out var found); // -> Use.Take#2
        found.Price(); // -> Item.Price
        other.Price(); // -> Item.Price
        Cap(1); // -> Use.Cap#1?
        Say(text.AsSpan().Slice(1)); // -> Use.Say#2
    }
    """
    check_body(repo, body)


def test_a_collection_s_items_are_the_arguments_of_its_add(repo):
    body = """
    class Rules { public void Add(Action<Item> rule) {} public void Add(int n, Item item) {} }
    void Run() {
        _ = new Rules { // -> Use.Rules
            each => each.Price(), // -> Item.Price
            { 1, new() }, // -> Item
        };
    }
    """
    check_body(repo, body)


def test_a_method_that_takes_any_object_hides_an_extension(repo):
    source = """class Bag { public void Set(object key) {} }
    static class More { public static void Set<T>(this Bag bag, T key) {} }
    class Use { void Run(Bag bag) { bag.Set(this); } } // -> Bag.Set
    class Typed { void Run(Bag bag) { bag.Set<int>(1); } } // -> More.Set
    """
    check(repo, {"Bag.cs": source})
