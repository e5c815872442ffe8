"""Kotlin: which of several namesakes a call means, and sound code that the grammar stumbles on."""

import pytest

from graph_support import check, edges
from trimmrog.graph.languages.kotlin import LANGUAGE

PETS = """package pets
open class Pet
class Dog : Pet() { // -> Pet
    fun play() {}
}
class Cat : Pet() { // -> Pet
    fun play() {}
}
"""


def check_pets(repo, text, kinds=("call",), **others):
    files = {name.replace("_", "."): other for name, other in others.items()}
    check(repo, {"Pets.kt": PETS, "Use.kt": f"package pets\n{text}", **files}, kinds)


def test_the_nearest_function_that_fits_is_called(repo):
    check_pets(
        repo,
        """fun feed(dog: Dog) {}
fun wash(dog: Dog) {}
fun Kennel.open(key: Int) {}
class Kennel {
    fun feed(cat: Cat) {}
    fun wash(pet: Pet) {}
    fun open(key: String) {}
    fun go(dog: Dog, cat: Cat, brush: Int) {
        feed(dog) // -> feed
        feed(cat) // -> Kennel.feed
        wash(dog) // -> Kennel.wash
        open(1) // -> open
        open("a") // -> Kennel.open
        brush(brush) // -> brush
        hide()
    }
}
""",
        Other_kt="package pets\nfun brush(times: Int) {}\nprivate fun hide() {}\n",
    )


def test_names_of_arguments_and_type_arguments_choose(repo):
    check_pets(
        repo,
        """fun <A> pick(a: Any) {}
fun <A, B> pick(a: Any) {}
fun move(dx: Int) {}
fun move(dy: Int, fast: Boolean = false) {}
fun <T> many(vararg keys: Int, make: () -> T): T = make()
fun go(flag: Boolean) {
    val one = pick<Dog>(1) // -> pick#1
    val both = listOf(pick<Dog, Cat>(1)) // -> pick#2
    move(1) // -> move#1
    move(dy = 1) // -> move#2
    many<Dog> { TODO() }.play() // -> many, Dog.play
    many(1, 2) { Cat() }.play() // -> many, Cat, Cat.play
}
""",
    )


def test_a_function_may_bear_a_name_of_a_type(repo):
    check_pets(
        repo,
        """class Bowl(val size: Int)
fun Bowl(label: String): Bowl = Bowl(1) // -> Bowl.constructor
fun String(dog: Dog): String = ""
fun String.shout() {}
typealias Dish = Bowl
fun go() {
    Bowl("big") // -> Bowl#2
    Dish(2) // -> Bowl.constructor
    "a".shout() // -> shout
}
""",
    )


def test_an_override_has_the_defaults_of_its_base(repo):
    check_pets(
        repo,
        """interface Walker { fun walk(far: Boolean = false) }
class Child : Walker { override fun walk(far: Boolean) {} }
fun go(child: Child) = child.walk() // -> Child.walk
""",
    )


def test_library_types_are_told_apart_by_name(repo):
    check_pets(
        repo,
        """import android.app.Dialog
import android.app.Service
import android.view.View
import java.nio.file.Path
import java.sql.Blob
fun keep(path: Path) {}
fun keep(blob: Blob) {}
fun View.fade() {}
fun Dialog.fade() {}
fun Any?.log() {}
fun View.stop(reason: Throwable) {}
fun go(path: Path, blob: Blob, dialog: Dialog, service: Service, dog: Dog?) {
    keep(blob) // -> keep#2
    keep(path) // -> keep#1
    keep(service.thing) // -> keep#1?
    dialog.fade() // -> fade#2
    service.fade() // -> fade#1?
    dog.log() // -> log
    service.stop(true)
    System.fade(1)
}
""",
    )


def test_smart_casts_of_properties_and_this_reach_into_lambdas(repo):
    check_pets(
        repo,
        """class Home(val pet: Pet)
fun go(home: Home, pet: Pet, other: Any) {
    when (home.pet) {
        is Dog -> run { home.pet.play() } // -> Dog.play
        is Cat if pet is Dog -> pet.play() // -> Dog.play
        else -> home.pet.play()
    }
    var changing = pet
    if (changing is Dog) {
        changing = home.pet
        changing.play()
    }
    require(pet is Cat)
    pet.play() // -> Cat.play
    other as Dog
    other.play() // -> Dog.play
}
fun Pet.amuse() {
    if (this is Cat && true) play() // -> Cat.play
    play()
    if (this !is Dog) return
    play() // -> Dog.play
}
fun Pet.twin() = when (this) {
    is Dog -> this
    else -> null
}
fun more(pet: Pet) = pet.twin()?.play() // -> twin, Dog.play
""",
    )


def test_types_pass_through_enums_flows_and_state(repo):
    check_pets(
        repo,
        """import androidx.compose.runtime.*
import androidx.fragment.app.activityViewModels
import kotlinx.coroutines.async
import kotlinx.coroutines.flow.MutableStateFlow
enum class Toy {
    BALL;
    fun play() {}
}
val shared: Any by activityViewModels()
val dog by activityViewModels<Dog>()
suspend fun go(cats: MutableStateFlow<Cat>) {
    Toy.values().first().play() // -> Toy.play
    for (toy in Toy.entries) toy.play() // -> Toy.play
    dog.play() // -> Dog.play
    val cat by remember(dog) { mutableStateOf(Cat()) } // -> Cat
    cat.play() // -> Cat.play
    cats.map { dog }.collect { it.play() } // -> Dog.play
    async { cats.value }.await().play() // -> Cat.play
}
""",
    )


def test_calling_an_object_runs_its_invoke(repo):
    check_pets(
        repo,
        """class Adopt { operator fun invoke(name: String): Dog = TODO() }
fun interface Visit { fun greet(cat: Cat) }
class Shelter(val adopt: Adopt) {
    fun go(again: Adopt) {
        adopt("a").play() // -> ~Adopt.invoke, Dog.play
        again("b") // -> ~Adopt.invoke
        Visit { it.play() } // -> Visit, Cat.play
    }
}
""",
        ("call", "implicit"),
    )


def test_a_package_may_stand_before_a_function(repo):
    check_pets(
        repo,
        """class Link(val next: Link) { fun bark() {} }
fun go(org: Link) {
    io.zoo.dogs.bark() // -> Dogs.kt:bark
    org.next.next.bark() // -> Link.bark
}
""",
        Dogs_kt="package io.zoo.dogs\nfun bark() {}\n",
        Seals_kt="package io.zoo.seals\nfun bark() {}\n",
    )


def test_each_platform_sees_its_own_and_the_shared_code(repo):
    sources = {
        "commonMain": "expect class Disk { fun wipe(hard: Boolean = true) }\n"
        "expect fun disk(): Disk\nfun Disk.label() {}\nfun shared() = disk().wipe()",
        "jvmMain": "actual class Disk { actual fun wipe(hard: Boolean) {} }\n"
        "actual fun disk(): Disk = TODO()",
        "appleMain": "actual class Disk { actual fun wipe(hard: Boolean) {} }\n"
        "actual fun disk(): Disk = TODO()",
        "iosArm64Main": "fun phone() = disk().wipe()",
        "jvmTest": "fun test(disk: Disk) = disk.label()",
    }
    files = {f"src/{name}/A.kt": f"package a\n{text}\n" for name, text in sources.items()}
    assert {edge.replace("src/", "").replace("/A.kt", "") for edge in edges(repo, files)} == {
        "commonMain:shared -> commonMain:disk",
        "commonMain:shared -> commonMain:Disk.wipe",
        "iosArm64Main:phone -> appleMain:disk",
        "iosArm64Main:phone -> appleMain:Disk.wipe",
        "jvmTest:test -> commonMain:label",
    }


def test_a_loop_body_on_the_next_line_sees_the_variable(repo):
    source = "fun go(dogs: List<Dog>) {\n  for (dog in dogs)\n    dog.play() // -> Dog.play\n}\n"
    check_pets(repo, source)


def test_a_context_parameter_has_its_type(repo):
    check_pets(repo, "context(dog: Dog)\nfun go() {\n  dog.play() // -> Dog.play\n}\n")


@pytest.mark.parametrize(
    "code",
    [
        "fun a(x: Int) = when (x) {\n  in 1..2 if (y) -> 1\n  else if x < 0 -> 2\n  else -> 3\n}",
        "class A {\n  context(log: Log, _: Db) fun a() {}\n}",
        "class A {\n  context(Log)\n  fun a() {}\n}",
        'val a = $$"""{"$id": "$${b()}", "c": "${"}"""',
        "class A {\n  val all: List<A>\n    field = mutableListOf()\n}",
        "class A\n  @Inject(1)\n  internal constructor(b: B) {\n}",
        "class A {\n  var b: Int\n    @Lock get() = 1\n\n    @Lock set(value) {\n    }\n}",
        'fun a() {\n  val b = 1\n  get("/c") {\n  }\n}',
        "fun a() {\n  val in1 = b()\n  in1.skip(suspend { 1 })\n}",
        "fun a() {\n  val id = rows.insert {\n  } get rows.id\n  get {\n  }\n  b { _ -> }\n}",
        "fun a(where: B?, dynamic: Int) {\n  where?.let {\n  }\n  c(dynamic > 1, enum)\n}",
        "fun a() = when (b) {\n  is C<*> if (\n    d == 1\n  ) -> {\n  }\n}",
        "class A<\n  B : C<B>\n  >\nactual constructor(b: B) {\n}",
        'class A {\n  val b\n    @Old("c()", Use("d"))\n    get() = 1\n}',
        'fun a() = b("""say "c"""", """d=""""")',
        "@Preview\n@Composable\nprivate fun A() {\n}",
        '@Qualifier\n@Retention(RUNTIME)\nannotation class A\n@Suppress("a") enum class B',
    ],
)
def test_sound_code_is_read_to_its_end(code):
    source = f"{code}\n\n/** Still read. */\n@Wide(1)\n@Tall\nprivate fun last() {{\n}}\n"
    outline = LANGUAGE.extract(source.encode(), ".kt").outline
    last = outline.symbols[-1]
    assert (outline.partial, last.key, last.doc) == (False, "last", "Still read.")
    assert last.line == source.count("\n") - 1
    assert {"a", "A"} & {symbol.key for symbol in outline.symbols} or code.startswith("val")


def test_an_unreadable_body_costs_no_more_than_itself(repo):
    steps = "".join(f"  fun step{n}() = Dog().play() // -> Dog, Dog.play\n" for n in range(3))
    source = f"class Walk {{\n  fun lost() {{\n    when ((( {{ [\n  }}\n{steps}}}\n"
    check_pets(repo, source)
    outline = LANGUAGE.extract(source.encode(), ".kt").outline
    assert outline.partial
    assert {"Walk.lost", "Walk.step2"} <= {symbol.key for symbol in outline.symbols}


def test_an_extension_is_likely_where_a_library_supplies_the_receiver(repo):
    text = """import web.Route
import web.routing
fun Route.kennel() {}
fun Dog.walk(miles: Int) {}
fun go(store: web.Store, route: Route, cat: Cat) {
    routing { kennel() } // -> kennel?
    route.kennel() // -> kennel
    store.current.walk(1) // -> walk?
    store.current.walk()
    store.walk(1)
    cat.walk(1)
    run { kennel() }
    kennel()
}
"""
    check_pets(repo, text)


def test_a_package_of_one_word_may_stand_before_a_class(repo):
    text = "package app\nimport pets.Cat\nfun go() = pets.Dog().play() // -> Dog, Dog.play\n"
    check(repo, {"Pets.kt": PETS, "App.kt": text})


def test_a_lambda_stands_for_an_interface_of_either_language(repo):
    text = """fun interface Trainer { fun train(dog: Dog) }
class School {
    fun hire(trainer: Trainer) = apply { }
    fun groom(groomer: Groomer) {}
}
fun go(school: School, line: java.util.Queue<Cat>) {
    school.hire { it.play() } // -> School.hire, Dog.play
    school.groom { cat -> cat.play() } // -> School.groom, Cat.play
    line.poll().play() // -> Cat.play
}
"""
    check_pets(repo, text, Groomer_java="package pets; interface Groomer { void groom(Cat cat); }")
