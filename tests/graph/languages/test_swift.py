"""Swift's calls, modules and outline."""

from graph_support import check, edges, graph_of


def test_overloads_go_by_label_then_type(repo):
    source = """
struct Pen {
  func draw(line: Int) {}
}
extension Pen {
  func draw(_ text: String, bold: Bool = false, then: () -> Void = {}) {}
}
"""
    other = "extension Pen {\n func draw(circle: Int...) {}\n func draw(_ pen: Pen) {}\n}\n"
    use = """
func use(pen: Pen) {
  pen.draw(line: 1) // -> a.swift:Pen.draw
  pen.draw(circle: 1, 2) // -> b.swift:Pen.draw
  pen.draw("x") { } // -> a.swift:Pen.draw
  pen.draw(pen) // -> b.swift:Pen.draw
  pen.draw(square: 1)
}
"""
    check(repo, {"a.swift": source, "b.swift": other, "c.swift": use})


def test_initialisers_and_protocol_extensions(repo):
    source = """
protocol Shape { func area() -> Int }
extension Shape {
  func show() { area() } // -> Shape.area
}
class Base {
  init(size: Int) {}
}
class Box: Base, Shape {
  init() { super.init(size: 1) } // -> Base.init
  convenience init(side: Int) { self.init() } // -> Box.init
  func area() -> Int { 1 }
  static func unit() -> Box { .init() } // -> Box.init
  static func other() -> Box { self.init(side: 2) } // -> Box.init
}
struct Pair { var box: Box }
func use<T: Shape>(shape: T) {
  Box().show() // -> Box.init, Shape.show
  Pair(box: .unit()).box.area() // -> Pair, Box.unit, Box.area
  1 + shape.area() // -> Shape.area
}
"""
    check(repo, {"a.swift": source})
    assert edges(repo, {}, "overrides") == {"a.swift:Box.area -> a.swift:Shape.area"}


def test_optionals_closures_and_enums(repo):
    source = """
class Cat { func run() {} }
class Dog {
  var cat: Cat?
  func run() {}
}
enum Pet {
  case cat(Cat), dog(name: String, Dog)
}
func walk(_ body: (Dog) -> Void) {}
func use(dog: Dog?, dogs: [Dog], named: [String: Cat], pet: Pet, thing: Any) {
  if let dog = dog?.cat { dog.run() } // -> Cat.run
  guard let dog, let cat = thing as? Cat else { return }
  dog.run() // -> Dog.run
  cat.run() // -> Cat.run
  dogs.compactMap { $0.cat }.forEach { $0.run() } // -> Cat.run
  walk { pup in pup.run() } // -> walk, Dog.run
  for (_, cat) in named { cat.run() } // -> Cat.run
  named["a"]?.run() // -> Cat.run
  if case let .cat(inner) = pet { inner.run() } // -> Cat.run
  switch pet {
  case .dog(_, let inner): inner.run() // -> Dog.run
  default: break
  }
  let made: Pet = .cat(cat) // -> Pet.cat
}
"""
    check(repo, {"a.swift": source})


def test_library_methods_stay_outside(repo):
    source = """
import Foundation
class Job { func launch() {} }
extension Array { func append(twice: Element) {} }
extension URL { func tidied() {} }
func use(task: Process, jobs: [Job], url: URL) {
  task.launch()
  jobs.append(jobs[0])
  jobs.append(twice: jobs[0]) // -> Array.append
  url.tidied() // -> URL.tidied
}
"""
    check(repo, {"a.swift": source})


def test_targets_see_what_they_import(repo):
    targets = '.target(name: "Kit"), .target(name: "App"), .testTarget(name: "KitTests")'
    files = {
        "Package.swift": f"let package = Package(targets: [{targets}])\n",
        "Sources/Kit/a.swift": "public func start() {}\nprivate func hidden() {}\n",
        "Sources/Kit/b.swift": "func go() {\n start() // -> start\n hidden()\n}\n",
        "Sources/App/c.swift": "func go() { start() }\n",
        "Tests/KitTests/d.swift": "@testable import Kit\ngo() // -> Sources/Kit/b.swift:go\n",
    }
    check(repo, files)


def test_without_a_package_the_project_is_one_module(repo):
    files = {
        "Sources/Models/a.swift": "struct Item { func name(of: Int) {} }\n",
        "Sources/Views/b.swift": "func show(item: Item) { [1].map(item.name) }\n",
    }
    assert edges(repo, files, "reference") == {
        f"Sources/Views/b.swift:show -> Sources/Models/a.swift:{name}"
        for name in ("Item", "Item.name")
    }


def test_outline_of_a_broken_file(repo):
    source = "/// Starts it.\n@main struct App {\n  private func hide() {}\n}\nfunc broken( {\n"
    with graph_of(repo, {"a.swift": source}) as graph:
        symbols = graph.symbols("a.swift")
        assert (symbols["App"].doc, symbols["App"].public) == ("Starts it.", True)
        assert not symbols["App.hide"].public


def test_a_property_wrapper_types_its_arguments(repo):
    source = """
struct Key { static func named(_ text: String) -> Key { fatalError() } }
@propertyWrapper struct Stored { init(wrappedValue: Int, key: Key) {} }
struct Settings {
  @Stored(key: .named("size")) var size = 1 // -> Key.named
}
"""
    check(repo, {"a.swift": source})


def test_a_dotted_argument_picks_the_overload_whose_type_has_it(repo):
    files = {
        "a.swift": "struct Link {}\nfunc load(_ link: Link) {}\n",
        "b.swift": "enum Route { case page(Int) }\nfunc load(_ route: Route) {}\n",
        "c.swift": "load(.page(1)) // -> b.swift:load, Route.page\n",
    }
    check(repo, files)
