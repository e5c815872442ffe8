"""C and C++: data symbols, references, and what the language calls unasked."""

import pytest

from graph_support import check, check_uses, symbols


def test_fields_constants_and_variables_are_symbols(repo):
    source = """#ifndef SHOP_H
#define SHOP_H
#define LIMIT 10
enum { OPEN, SHUT };
typedef struct { int count, (*done)(void); union { long id; }; } cart;
extern int visits;
static const char *const NAME = "shop";
const char *motto;
void run(void) { static int local; }
#endif
"""
    assert symbols(repo, {"shop.h": source}) == {
        "LIMIT": "constant",
        "OPEN": "enum-member",
        "SHUT": "enum-member",
        "cart": "class",
        "cart.count": "field",
        "cart.done": "field",
        "cart.id": "field",
        "NAME": "constant",
        "motto": "variable",
        "run": "function",
    }


def test_uses_in_c(repo):
    files = {
        "queue.h": """#define DEPTH 8
enum state { IDLE, BUSY };
struct job { int size; union { int id; }; };
struct queue {
  struct job jobs[DEPTH]; // -> &job, &DEPTH
  int size;
  void (*drop)(struct job *job); // -> &job
};
extern int dropped;
#define FULL(size) ((size) == DEPTH) // -> &DEPTH
""",
        "queue.c": """#include "queue.h"
int dropped;
static int size;
#if DEPTH > 4 // -> &DEPTH
struct queue idle = { // -> &queue
  .jobs = {{.id = IDLE}}, // -> &queue.jobs, &job.id, &state.IDLE
  .size = 0, // -> &queue.size
};
#endif
""",
        "main.c": """#include "queue.h"
static int size;
int push(struct queue *queue, int BUSY) { // -> &queue
  queue->jobs[BUSY].size = size; // -> &queue.jobs, &job.size, &size
  queue->drop(0); // -> &queue.drop
  return dropped++; // -> &dropped
}
""",
    }
    check_uses(repo, files)


def test_members_in_cpp(repo):
    files = {
        "bank.h": """namespace bank {
enum class Tier { Gold };
struct Lock {};
class Account {
  static int opened;
  Lock lock; // -> &bank.Lock
  int balance GUARDED_BY(lock); // -> &bank.Account.lock
  Account(int balance);
};
}
""",
        "bank.cpp": """#include "bank.h"
using bank::Tier; // -> &bank.Tier
int bank::Account::opened = 0; // -> &bank.Account, &bank.Account.opened
bank::Account::Account(int balance) // -> &bank.Account
    : balance(balance) { // -> &bank.Account.balance
  opened += balance; // -> &bank.Account.opened
  auto tier = Tier::Gold; // -> &bank.Tier, &bank.Tier.Gold
}
int opened;
template <int opened> int get() { return opened; }
""",
    }
    check_uses(repo, files)


def test_operators_loops_and_lifetimes_are_implicit_calls(repo):
    source = """#include <ostream>
namespace geo {
struct Vec {
  Vec(int x) {}
  Vec() {}
  ~Vec() {}
  Vec operator-() const;
  Vec operator-(const Vec& other) const { return *this; }
  int operator[](int at) { return 0; }
  int operator()(int scale) { return 0; }
  int operator()(const char* unit) { return 0; }
  int norm() { return 0; }
};
inline Vec operator*(double by, const Vec& v) { return v; }
inline std::ostream& operator<<(std::ostream& out, const Vec& v) { return out; }
struct Path { Vec* begin() { return 0; } Vec* end() { return 0; } };
}
struct Ray {
  geo::Vec from;
  geo::Vec& to;
  Ray(geo::Vec& end)
      : from(1), // -> ~geo.Vec.Vec#1
        to(end) {}
};
void use(geo::Vec& a, geo::Vec* many, geo::Path& path, std::ostream& out) {
  geo::Vec origin; // -> ~geo.Vec.Vec#2, ~geo.Vec.~Vec
  geo::Vec* none;
  (a - origin).norm(); // -> ~geo.Vec.operator-, geo.Vec.norm
  2.0 * a; // -> ~geo.operator*
  a[0]; // -> ~geo.Vec.operator[]
  many[0];
  many - none;
  a("cm"); // -> ~geo.Vec.operator()#2
  out << 1
      << a; // -> ~geo.operator<<
  for (auto& point : path) {} // -> ~geo.Path.begin, ~geo.Path.end
  delete many; // -> ~geo.Vec.~Vec
}
"""
    check(repo, {"geo.cpp": source}, ("call", "implicit"))


def test_a_macro_may_open_a_namespace(repo):
    files = {
        "base.h": """#define NET_BEGIN_NAMESPACE \\
  namespace corp::net { inline namespace v2 {
#define NET_END_NAMESPACE }}
namespace corp::net { inline void prepare() {} }
""",
        "net.h": """#include "base.h"
NET_BEGIN_NAMESPACE
namespace tcp { inline void dial() {} }
class Socket { public: void bind() { prepare(); } }; // -> corp.net.prepare
NET_END_NAMESPACE
""",
        "other.h": "namespace tcp { inline void dial() {} }\n",
        "main.cpp": """#include "other.h"
#include "net.h"
void use(corp::net::Socket socket) {
  socket.bind(); // -> Socket.bind
  corp::net::tcp::dial(); // -> net.h:tcp.dial
}
""",
    }
    check(repo, files)


LISTS = """project(Kit)  # include_directories(tools/old)
add_library(core STATIC lib/core.c)
TARGET_INCLUDE_DIRECTORIES(core
    PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/lib/api>"
    PRIVATE tools/old)
add_library(kit::core ALIAS core)
"""


@pytest.mark.parametrize("text", [LISTS, "\ufeff" + LISTS.replace("\n", "\r\n\r\n")])
def test_cmake_chooses_among_headers_of_one_name(repo, text):
    header = "static int level(void) { return 0; }\n"
    user = '#include "config.h"\nint main(void) { return level(); } // -> %s/config.h:level\n'
    files = {
        "CMakeLists.txt": text,
        "tools/CMakeLists.txt": """set(SOURCES new.c)
add_executable(new ${SOURCES})
target_link_libraries(new PRIVATE kit::core)
add_executable(legacy legacy.c)
target_include_directories(legacy PRIVATE ${CMAKE_CURRENT_SOURCE_DIR}/../compat)
""",
        **{f"{folder}/config.h": header for folder in ("lib/api", "tools/old", "compat")},
        "tools/new.c": user % "lib/api",
        "tools/legacy.c": user % "compat",
    }
    check(repo, files)
    check(repo, {"CMakeLists.txt": "add_library(", "tools/new.c": user % "tools/old"})
