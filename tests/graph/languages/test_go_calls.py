"""Go calls within a package: each `// ->` comment lists what its line calls."""

import pytest

from graph_support import check, edges

LIBRARY = """package app

type Cat struct{ Friend *Dog }
type Dog struct{}

func (c *Cat) Speak() {}
func (d Dog) Speak()  {}
func (d Dog) Error() string { return "" }
func (d Dog) Close() error  { return nil }
func (d Dog) FetchStick()   {}

func NewCat() *Cat           { return nil }
func Both() (c *Cat, d Dog)  { return }
"""

CASES = {
    "receivers and fields": """
func (c Cat) Greet(d *Dog, more ...Cat) {
    c.Speak() // -> Cat.Speak
    (*d).Speak() // -> Dog.Speak
    c.Friend.Speak() // -> Dog.Speak
    more[0].Speak() // -> Cat.Speak
    NewCat(). // -> NewCat
        Friend.
        Speak() // -> Dog.Speak
    new(Dog).Speak() // -> Dog.Speak
    (&Cat{}).Speak() // -> Cat.Speak
    defer c.Speak() // -> Cat.Speak
    go func(c Dog) { c.Speak() }(Dog{}) // -> Dog.Speak
}""",
    "several results and comma-ok": """
func f(m map[string]*Cat, ch chan Dog, x any) (named Dog) {
    c, d := Both() // -> Both
    c.Speak() // -> Cat.Speak
    d.Speak() // -> Dog.Speak
    if c, ok := <-ch; ok { c.Speak() } // -> Dog.Speak
    if d, ok := m["a"]; ok { d.Speak() } // -> Cat.Speak
    if d, ok := x.(*Cat); ok { d.Speak() } // -> Cat.Speak
    var a, b = Dog{}, Cat{}
    a.Speak() // -> Dog.Speak
    b.Speak() // -> Cat.Speak
    select {
    case c := <-ch:
        c.Speak() // -> Dog.Speak
    default:
        c.Speak() // -> Cat.Speak
    }
    named.Speak() // -> Dog.Speak
    return
}""",
    "a redeclared variable keeps its type": """
type Speaker interface{ Speak() }
func f(s Speaker) {
    s, d := Both() // -> Both
    s.Speak() // -> Speaker.Speak
    { s, _ := Both(); s.Speak() } // -> Both, Cat.Speak
}""",
    "range": """
func each(yield func(Cat, Dog) bool) {}
func f(m map[Cat]Dog, ch <-chan Cat, cats [3]Cat) {
    for k := range m { k.Speak() } // -> Cat.Speak
    for _, v := range m { v.Speak() } // -> Dog.Speak
    for c := range ch { c.Speak() } // -> Cat.Speak
    for _, c := range cats[1:] { c.Speak() } // -> Cat.Speak
    for _, c := range append(make([]Dog, 0), Dog{}) { c.Speak() } // -> Dog.Speak
    for c := range each { c.Speak() } // -> Cat.Speak
    for _, d := range each { d.Speak() } // -> Dog.Speak
}""",
    "type switch": """
type Speaker interface{ Speak() }
func f(s Speaker) {
    switch s := s.(type) {
    case *Cat:
        s.Speak() // -> Cat.Speak
    case Dog, *Dog:
        s.Speak() // -> Speaker.Speak
    case nil:
        s.Speak() // -> Speaker.Speak
    default:
        s.Speak() // -> Speaker.Speak
    }
}""",
    "embedding": """
type Deep struct{ Dog }
type Outer struct { Deep; *Cat }
type Speaker interface{ Speak() }
type Loud interface { Speaker; Shout() }
func f(o Outer, l Loud, a struct{ Dog }) {
    o.Speak() // -> Cat.Speak
    o.FetchStick() // -> Dog.FetchStick
    o.Deep.Speak() // -> Dog.Speak
    o.Cat.Friend.Speak() // -> Dog.Speak
    l.Speak() // -> Speaker.Speak
    a.Dog.Speak() // -> Dog.Speak
}""",
    "named, alias and function types": """
type Pack []Dog
type Pet = Cat
type Maker func() *Cat
type Level int
const ( Low Level = iota; High
)
func (p Pack) Howl() { p[0].Speak() } // -> Dog.Speak
func (p *Pet) Purr() { p.Speak() } // -> Cat.Speak
func (m Maker) Twice() { m().Speak() } // -> Cat.Speak
func (l Level) Name() {}
var hook = func() Dog { return Dog{} }
func f(c Cat, makers []Maker, i int) {
    c.Purr() // -> Pet.Purr
    Maker(NewCat).Twice() // -> Maker, Maker.Twice
    (High + 1).Name() // -> Level.Name
    hook().Speak() // -> hook, Dog.Speak
    makers[i]().Speak() // -> Cat.Speak
    (*Cat).Speak(&c) // -> Cat.Speak
    speak := c.Speak
    speak()
}""",
    "generics": """
type Speaker interface{ Speak() }
type Box[T Speaker] struct{ item T }
func (b *Box[U]) Get() U { b.item.Speak(); return b.item } // -> Speaker.Speak
func Wrap[T Speaker](item T) *Box[T] { return nil }
func Zero[T any](n int) T { return T(n) }
func Map[A, B any](in []A, f func(A) B) []B { return nil }
func First[S ~[]E, E any](s S) E { return s[0] }
type Kennel struct{ Box[Dog] }
func f(k Kennel, cats []Cat) {
    k.Get().Speak() // -> Box.Get, Dog.Speak
    Wrap(NewCat()).Get().Speak() // -> Wrap, NewCat, Box.Get, Cat.Speak
    First(cats).Speak() // -> First, Cat.Speak
    Zero[Dog](1).Speak() // -> Zero, Dog.Speak
    Map[Cat, Dog](cats, nil)[0].Speak() // -> Map, Dog.Speak
    Map(cats, func(c Cat) Dog { return Dog{} })[0].Speak() // -> Map, Dog.Speak
}""",
    "generics of the standard library": """
import ("iter"; "maps"; "slices"; "sync/atomic")
func f(m map[Cat]Dog, p *atomic.Pointer[Cat], seq iter.Seq2[int, Dog]) {
    slices.Collect(maps.Keys(m))[0].Speak() // -> Cat.Speak
    for d := range maps.Values(m) { d.Speak() } // -> Dog.Speak
    for _, d := range seq { d.Speak() } // -> Dog.Speak
    p.Load().Speak() // -> Cat.Speak
}""",
    "table tests and local types": """
func f() {
    type row struct{ Dog Dog }
    for _, tt := range []struct { Cat *Cat; row; run func() Dog }{{Cat: NewCat()}} { // -> NewCat
        func() { tt.Cat.Speak() }() // -> Cat.Speak
        tt.Dog.Speak() // -> Dog.Speak
        tt.run().Speak() // -> Dog.Speak
    }
}""",
    "shadowing": """
func f(Both func(), Cat Cat) {
    early := func() { NewCat() } // -> NewCat
    NewCat := NewCat() // -> NewCat
    NewCat.Speak() // -> Cat.Speak
    Both()
    Cat.Speak() // -> Cat.Speak
    if Cat := (Dog{}); true { } else if true { Cat.Speak() } // -> Dog.Speak
    Cat.Speak() // -> Cat.Speak
}
func min(a, b int) int { return max(a, b) }
func g() { min(1, 2) } // -> min
""",
    "library methods": """
import ("os"; "google.golang.org/api/compute/v1")
type File struct{ *os.File }
func f(err error, file File) {
    err.Error()
    file.Close()
    opened, err := os.Open("x")
    opened.Close()
    opened.Close().Error()
    compute.New().FetchStick()
    Dog{}.Close().Error() // -> Dog.Close
}""",
}


@pytest.mark.parametrize("case", CASES)
def test_calls(repo, case):
    check(repo, {"pets.go": LIBRARY, "use.go": "package app\n" + CASES[case]})


def test_mentions_tie_the_files_of_a_package_together(repo):
    files = {
        "pets.go": LIBRARY,
        "limits.go": "package app\nconst Limit = 3\n",
        "use.go": """package app
type Home struct{ cat *Cat }
func f(d Dog) { run(NewCat, d.Speak); Both() }
func g(n int) bool { return n > Limit }
func h(Limit int) Home { return Home{NewCat: Limit} }
""",
    }
    assert {edge for edge in edges(repo, files, "reference") if edge.startswith("use.go")} == {
        "use.go:Home -> pets.go:Cat",
        "use.go:f -> pets.go:Dog",
        "use.go:f -> pets.go:NewCat",
        "use.go:f -> pets.go:Dog.Speak",
        "use.go:g -> limits.go:Limit",
        "use.go:h -> use.go:Home",
    }


def test_a_type_implements_an_interface_by_having_all_its_methods(repo):
    source = """package app
import "net/http"
type Store interface { Get(key string) []byte; Close() error }
type Disk struct{}
func (Disk) Get(string) []uint8
func (Disk) Close() error
type Half struct{}
func (Half) Close() error
type OtherResult struct{ Half }
func (OtherResult) Get(string) ([]byte, error)
type OtherParameter struct{ Half }
func (OtherParameter) Get(*http.Request) []byte
"""
    assert edges(repo, {"a.go": source}, "overrides") == {
        "a.go:Disk.Get -> a.go:Store.Get",
        "a.go:Disk.Close -> a.go:Store.Close",
    }


def test_new_of_a_value_and_generic_methods(repo):
    text = """package p
type Box struct{ n int }
func (b *Box) Open() {}
func size(n int) int { return n }
func (b *Box) Map[T any, U interface{ Do() }](x T) { b.Open() } // -> Box.Open
func f(b Box) {
    _ = new(size(1) + 2) // -> size
    new(Box{n: size(3)}).Open() // -> size, Box.Open
    new([]Box)
    new(Box).Map(1) // -> Box.Map
}
"""
    check(repo, {"a.go": text})
