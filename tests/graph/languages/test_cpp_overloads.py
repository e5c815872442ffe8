"""C++: which of several functions or classes of one name a compiler picks."""

from graph_support import check


def test_const_chooses_between_methods(repo):
    source = """#include <memory>
#include <vector>
struct Row {
  int cell() const;
  int cell();
};
int Row::cell() { return 0; }
int Row::cell() const { return 1; }
struct Sheet {
  Row head;
  Row* pinned;
  std::vector<Row> rows;
  std::shared_ptr<const Row> frozen;
  const Row& first() const { return head; }
  void look() const {
    head.cell(); // -> Row#2.cell#2
    this->head.cell(); // -> Row#2.cell#2
    pinned->cell(); // -> Row#2.cell
    rows[0].cell(); // -> Row#2.cell#2
    Row copy = head;
    copy.cell(); // -> Row#2.cell
  }
  void edit() {
    head.cell(); // -> Row#2.cell
    frozen->cell(); // -> Row#2.cell#2
    for (auto& row : rows) row.cell(); // -> Row#2.cell
    for (const auto& row : rows) row.cell(); // -> Row#2.cell#2
    auto copy = first(); // -> Sheet.first
    copy.cell(); // -> Row#2.cell
    auto& same = first(); // -> Sheet.first
    same.cell(); // -> Row#2.cell#2
  }
};
"""
    check(repo, {"sheet.cpp": source})


def test_pointers_references_and_conversions_choose_between_functions(repo):
    source = """#include <sstream>
struct Tree {};
struct Oak : Tree {};
struct Label { Label(int number) {} };
void walk(Tree** all) {}
void walk(Tree* one) {}
void walk(const Tree& one) {}
void walk(Tree&& one) {}
void put(const std::string& text) {}
void put(std::istream& in) {}
void put(char letter) {}
void put(int number) {}
void put(unsigned long size) {}
void put(double real) {}
void log(...) {}
void log(Label label) {}
template <class T> void keep(const T& any) {}
void keep(const Tree& tree) {}
void use(Tree tree, Oak* oaks[], short small, std::unique_ptr<Tree> owned) {
  walk(oaks[0]); // -> walk#2
  walk(*oaks[0]); // -> walk#3
  walk(&tree); // -> walk#2
  walk(owned.get()); // -> walk#2
  walk(std::move(tree)); // -> walk#4
  Tree* all[2];
  walk(all); // -> walk#1
  put("text"); // -> put#1
  std::stringstream stream;
  put(stream); // -> put#2
  put('c'); // -> put#3
  put(small); // -> put#4
  put(sizeof(tree)); // -> put#5
  put(1.5f); // -> put#6
  log(3); // -> log#2
  log(tree); // -> log#1
  keep(tree); // -> keep#2
  keep(small); // -> keep#1
}
"""
    check(repo, {"tree.cpp": source})


def test_a_function_is_found_in_the_namespace_of_its_argument(repo):
    files = {
        "money.h": """namespace money {
struct Coin {};
struct Purse { friend int weigh(const Purse&) { return 2; } };
inline void print(const Coin&) {}
}
namespace post { struct Stamp {}; inline void print(const Stamp&) {} }
inline void print(int) {}
""",
        "main.cpp": """#include "money.h"
struct Penny : money::Coin {};
struct Till {
  void print(Penny penny, int copies) {}
  void close(Penny penny) { print(penny, 2); } // -> Till.print
};
void use(Penny penny, post::Stamp stamp, money::Purse purse) {
  print(penny); // -> money.print
  print(stamp); // -> post.print
  print(1); // -> print
  weigh(purse); // -> money.Purse.weigh
}
""",
    }
    check(repo, files)


def test_a_template_stands_for_its_closest_specialisation(repo):
    files = {
        "wire.h": """#include <vector>
namespace wire {
template <class T> struct Format { static void send() {} };
template <class T> struct Format<T*> { static void send() {} };
template <class T> struct Format<std::vector<T>> { static void send() {} T item; };
}
""",
        "main.cpp": """#include "wire.h"
struct Date { void show() {} };
template <> struct wire::Format<char> { static void send() {} };
namespace wire { template <> struct Format<Date> { static void other(); }; }
void wire::Format<Date>::other() {}
void use(wire::Format<std::vector<Date>> dates) {
  wire::Format<int>::send(); // -> wire.Format.send#1
  wire::Format<Date*>::send(); // -> wire.Format#2.send
  wire::Format<std::vector<int>>::send(); // -> wire.Format#3.send
  wire::Format<char>::send(); // -> main.cpp:wire.Format.send
  wire::Format<Date>::other(); // -> wire.Format.other
  dates.item.show(); // -> Date.show
}
""",
    }
    check(repo, files)


def test_elements_keep_their_type_through_iterators_and_algorithms(repo):
    source = """#include <algorithm>
struct Task { int rank() { return 0; } };
struct Other { int rank() { return 0; } };
template <class V> struct Cursor {
  struct Arrow { V* operator->(); };
  using value_type = V;
  Arrow operator->() const;
  value_type operator*() const;
};
void use(std::vector<Task> tasks, Cursor<Task> cursor, std::map<int, Task*> byId) {
  std::sort(tasks.begin(), tasks.end(), [](auto& a, auto& b) {
    return b.rank(); // -> Task.rank
  });
  auto found = std::find_if(byId.begin(), byId.end(), [](const auto& entry) {
    return entry.second->rank(); // -> Task.rank
  });
  found->second->rank(); // -> Task.rank
  std::vector<Task>::iterator at;
  at->rank(); // -> Task.rank
  cursor->rank(); // -> Task.rank
  (*cursor).rank(); // -> Task.rank
}
"""
    check(repo, {"tasks.cpp": source})
