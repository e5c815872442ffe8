"""Swift's data symbols, references, implicit calls, and the types that reach a call."""

from graph_support import check, check_uses, edges, symbols
from trimmrog.graph.facts import Text, last_name
from trimmrog.graph.languages import load

NAMESAKES = "struct Seat { func book() {} }\nstruct Room { func book() {} }\n"


def test_what_is_a_symbol(repo):
    source = """
let limit = 3
var opened = 0
if opened > 0 { let inner = 1 }
enum Coin { case penny, `default` }
protocol Priced { var price: Int { get } }
class Till {
  static let rate = 3
  var cash = 0 { didSet {} }
  var label: String { "till" }
  func count() { let local = 1 }
}
"""
    found = symbols(repo, {"a.swift": source})
    assert {name: kind for name, kind in found.items() if kind not in ("class", "interface")} == {
        "limit": "constant",
        "opened": "variable",
        "Coin.penny": "enum-member",
        "Coin.default": "enum-member",
        "Priced.price": "property",
        "Till.rate": "constant",
        "Till.cash": "field",
        "Till.label": "method",
        "Till.count": "method",
    }


def test_reads_and_writes(repo):
    till = """
let limit = 3
enum Coin { case penny, note(Int) }
struct Till {
  var cash = limit // -> &limit
  var coin: Coin = .penny // -> &Coin, &Coin.penny
  var rung: () -> Void
  var total: Int {
    get { cash } // -> &Till.cash
    set { cash = newValue } // -> &Till.cash
  }
  func shadowed(cash: Int) -> (coin: Int, rung: Int) {
    let total = cash
    #expect(coin: total)
    return (coin: cash, rung: total)
  }
  func ring() { rung() } // -> &Till.rung
  func next() -> Coin { // -> &Coin
    switch coin { // -> &Till.coin
    case .penny: .note(1) // -> &Coin.penny, Coin.note
    case Coin.note(let cash): print(cash) // -> &Coin, &Coin.note
    }
  }
}
"""
    use = """
var till = Till(cash: 1, rung: {}) // -> Till, &Till.cash, &Till.rung
func use(date: Date) {
  till.total += 1 // -> &till, ~Till.total
  print(till.total) // -> &till, ~Till.total
  if till.coin == .penny {} // -> &till, &Till.coin, &Coin.penny
  _ = [till].map(\\.cash) // -> &till, &Till.cash
  print(\\Till.coin) // -> &Till, &Till.coin
  let names: [Coin: Int] = [.penny: 1] // -> &Coin, &Coin.penny
  run { [held = till] in held.rung() } // -> &till, &Till.rung
  date.cash
}
"""
    check_uses(repo, {"till.swift": till, "use.swift": use})


def test_a_property_meets_a_requirement(repo):
    source = """
protocol Priced { var price: Int { get } }
struct Book: Priced { let price: Int }
struct Gift: Priced { var price: Int { 0 } }
"""
    assert edges(repo, {"a.swift": source}, "overrides") == {
        "a.swift:Book.price -> a.swift:Priced.price",
        "a.swift:Gift.price -> a.swift:Priced.price",
    }


def test_a_property_of_a_library_type(repo):
    source = """
extension URL {
  static let home = 1
  var seat: Seat { fatalError() } // -> &Seat
  func own() { seat.book() } // -> ~URL.seat, Seat.book
}
func use(url: URL, date: Date) {
  url.seat.book() // -> ~URL.seat, Seat.book
  URL.home // -> &URL.home
  date.seat
}
"""
    check_uses(repo, {"a.swift": source, "b.swift": NAMESAKES})


def test_implicit_calls(repo):
    source = """
struct Sum: Comparable {
  static func + (a: Sum, b: Sum) -> Sum { a }
  static func == (a: Sum, b: Sum) -> Bool { true }
  static func < (a: Self, b: Self) -> Bool { true }
  static prefix func - (a: Sum) -> Sum { a }
  subscript(digit: Int) -> Int { 0 }
  subscript(seat number: Int) -> Seat { fatalError() }
  func callAsFunction() {}
}
func * (a: Int, b: Sum) -> Room { fatalError() }
func use(one: Sum, other: Sum?, count: Int, date: Date) {
  let all = one + one // -> ~Sum.+
  _ = all != one // -> ~Sum.==
  _ = one >= one // -> ~Sum.<
  _ = -one // -> ~Sum.-
  _ = one[1] // -> ~Sum.subscript#1
  one[seat: 1].book() // -> ~Sum.subscript#2, Seat.book
  let room = 2 * one // -> ~*
  room.book() // -> Room.book
  one() // -> ~Sum.callAsFunction
  _ = other == nil
  _ = count * count + 1
  _ = date < date
}
"""
    check(repo, {"a.swift": source, "b.swift": NAMESAKES}, ("call", "implicit"))


def test_a_loop_over_an_own_sequence(repo):
    source = """
struct Usher: IteratorProtocol { func next() -> Seat? { nil } }
struct Row: Sequence { func makeIterator() -> Usher { fatalError() } }
struct Floor: Sequence, IteratorProtocol { func next() -> Room? { nil } }
func use(row: Row, floor: Floor) {
  for item in row { item.book() } // -> ~Row.makeIterator, ~Usher.next, Seat.book
  for item in floor { item.book() } // -> ~Floor.next, Room.book
}
"""
    check(repo, {"a.swift": source, "b.swift": NAMESAKES}, ("call", "implicit"))


def test_static_and_instance_namesakes(repo):
    source = """
class Cache {
  func clear() { Self.clear() } // -> Cache.clear#2
  class func clear() {}
  static func reset() { clear() } // -> Cache.clear#2
  func reset() { run { clear() } } // -> Cache.clear#1
}
func use(cache: Cache) {
  Cache.clear() // -> Cache.clear#2
  cache.clear() // -> Cache.clear#1
}
"""
    check(repo, {"a.swift": source})


def test_a_where_clause_types_an_extension(repo):
    source = """
protocol Shelf { associatedtype Item
  func top() -> Item }
struct Box<Held> { var held: Held }
extension Dictionary where Value == Room {
  func all() { for item in values { item.book() } } // -> Room.book
  func one(room: Value) { room.book() } // -> Room.book
}
extension Shelf where Item == Seat { func take() { top().book() } } // -> Shelf.top, Seat.book
extension Box where Held: Room { func open() { held.book() } } // -> Room.book
"""
    check(repo, {"a.swift": source, "b.swift": NAMESAKES})


def test_types_from_labels_and_type_values(repo):
    source = """
func use(pair: (seat: Seat, room: Room), named: [String: Room], box: Container) throws {
  pair.room.book() // -> Room.book
  let made = (first: pair.0, count: 1)
  made.first.book() // -> Seat.book
  for entry in named { entry.value.book() } // -> Room.book
  let seats = try box.decodeIfPresent([Seat].self, forKey: .seats)
  seats?.first?.book() // -> Seat.book
}
"""
    check(repo, {"a.swift": source, "b.swift": NAMESAKES})


def test_swiftui(repo):
    source = """
import SwiftUI
struct Plan: View {
  @Environment(Room.self) var room // -> &Room
  @State var seats: [Seat] // -> &Seat
  init() { _seats = State(initialValue: []) } // -> &Plan.seats
  var body: some View {
    List(seats, id: \\.self) { $0.book() } // -> &Plan.seats, Seat.book
    ForEach($seats) { _ in room.book() } // -> &Plan.seats, &Plan.room, Room.book
  }
}
"""
    check_uses(repo, {"a.swift": source, "b.swift": NAMESAKES})


def test_facts_keep_attributes_and_strings():
    source = b'@Suite("Till") struct A { @Field(key: "sum") var total: Int\n @Test func pays() {} }'
    scopes = load("swift").extract(source, ".swift").scopes
    (field,) = scopes["A"].names["total"][0].decorators
    assert (field.args, field.keywords) == ((Text("String", "sum"),), ("key",))
    assert scopes["A"].decorators[0].args == (Text("String", "Till"),)
    assert last_name(scopes["A.pays"].decorators[0].callee) == "Test"


def test_a_property_and_a_function_of_one_name(repo):
    source = """
class Job { var reply: Seat? } // -> &Seat
class Upload: Job { func reply(to: Int) {} }
enum Step { case wait(Int) }
extension Step { var wait: Int { 0 } } // -> &Step
extension Result { var failure: Failure? { nil } }
func use(upload: Upload, step: Step, result: Result<Int, Room>) { // -> &Upload, &Step, &Room
  upload.reply?.book() // -> &Job.reply, Seat.book
  upload.reply(to: 1) // -> Upload.reply
  result.failure?.book() // -> ~Result.failure, Room.book
  if case .failure = result {}
  let _: Result<Int, Int> = .failure(1)
  if case .failure(let room) = result { room.book() } // -> Room.book
}
"""
    check_uses(repo, {"a.swift": source, "b.swift": NAMESAKES})


def test_a_library_types_property_is_not_hidden_by_a_nearer_namesake(repo):
    files = {
        "Source/More/url.swift": "extension URL { var verb: Int { 0 } }",
        "Source/Core/use.swift": """
struct Route { let verb: Int }
func use(url: URL) { url.verb } // -> ~URL.verb
""",
    }
    check_uses(repo, files)


def test_members_of_an_expected_type(repo):
    source = """
enum Side: CaseIterable { case left
  func flip() {} }
enum Pad<T> { case none }
struct Gap { static let wide = 1 }
extension Error { var side: Int { 0 } }
func pad(_ gap: Gap) {} // -> &Gap
func use(side: Side, wide: Int) { // -> &Side
  pad(.wide + 4 * 2) // -> pad, &Gap.wide
  let _ = Pad<Int>.none // -> &Pad, &Pad.none
  XCTAssertEqual(side, .left) // -> &Side.left
  for one in Side.allCases { one.flip() } // -> &Side, Side.flip
  do {} catch { error.side } // -> ~Error.side
}
"""
    check_uses(repo, {"a.swift": source})


def test_swiftui_modifiers_and_environment_keys(repo):
    source = """
import SwiftUI
extension EnvironmentValues { @Entry var lobby: Room } // -> &Room
struct Other { let modelContext: Int }
struct Plan: View {
  @Environment(\\.lobby) var hall // -> &EnvironmentValues.lobby
  @Environment(\\.modelContext) var context
  let shown: Binding<Room?> // -> &Room
  @State var picked: Seat? // -> &Seat
  var body: some View {
    Text("plan")
      .sheet(item: $picked) { $0.book() } // -> &Plan.picked, Seat.book
      .popover(item: shown) { $0.book() } // -> &Plan.shown, Room.book
      .onChange(of: hall) { _, new in new.book() } // -> &Plan.hall, Room.book
      .navigationDestination(for: Seat.self) { $0.book() } // -> &Seat, Seat.book
      .environment(\\.lobby, nil) // -> &EnvironmentValues.lobby
  }
}
"""
    check_uses(repo, {"a.swift": source, "b.swift": NAMESAKES})


def test_a_protocol_extension_for_one_type(repo):
    source = """
protocol Style {}
extension Style { static var gap: Int { 0 } } // -> &Style
extension Style where Self == Bold { static var bold: Int { 1 } } // -> &Style, &Bold
extension Style where Self == Thin { static var thin: Int { 1 } } // -> &Style, &Thin
struct Bold: Style {}
struct Thin: Style {}
enum Fault: Error { case late }
func use(fault: Fault) { // -> &Fault
  Bold.gap // -> &Bold, ~Style.gap
  Thin.gap // -> &Thin, ~Style.gap
  if case .late = fault {} // -> &Fault.late
}
"""
    check_uses(repo, {"a.swift": source})


def test_a_name_qualified_by_its_module(repo):
    files = {
        "Package.swift": 'let all = [.target(name: "Hall"), .target(name: "Desk")]',
        "Sources/Hall/a.swift": "public struct Seat { public static let count = 1 }",
        "Sources/Desk/a.swift": "public struct Desk { public static let count = 1 }",
        "App/use.swift": """
import Hall
import Desk
extension Hall.Seat { func book() {} } // -> &Seat
func use(seat: Hall.Seat, date: Date) { // -> &Seat
  seat.book() // -> Hall.Seat.book
  date.book()
  Hall.Seat.count // -> &Seat, &Seat.count
  Desk.count // -> &Desk, &Desk.count
}
""",
    }
    check_uses(repo, files)
