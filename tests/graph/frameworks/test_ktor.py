from framework_support import check_requests, entries

APP = {
    "App.kt": """
import io.ktor.server.application.*
import io.ktor.server.auth.*
import io.ktor.server.routing.*
fun Application.module(names: Map<String, String>) {
    routing {
        get("/") { names.get("/no"); call.respondHtml { head { } } }
        route("/any/{...}", HttpMethod.Put) { handle { } }
        route("/api") {
            authenticate("jwt") { orders() }
        }
    }
}
""",
    "Orders.kt": """
import io.ktor.server.routing.Route
import io.ktor.server.routing.get
import io.ktor.server.routing.post
import io.ktor.server.routing.route
fun Route.orders() {
    route("/orders") {
        post { }
        get("{id}") { }
    }
}
fun Route.unmounted() {
    get("/lost") { }
}
""",
}


def test_routes_lie_under_the_callers_of_their_function(repo):
    other = 'import other.routing.*\nfun no() {\n routing {\n get("/no") { }\n }\n}\n'
    assert entries(repo, APP | {"No.kt": other}) == {
        "GET / -> <inline>",
        "PUT /any/{*path} -> <inline>",
        "POST /api/orders -> <inline> [authenticate(jwt)]",
        "GET /api/orders/{id} -> <inline> [authenticate(jwt)]",
        "GET {?}/lost -> <inline>",
    }


def test_resources_give_their_paths(repo):
    code = """
import io.ktor.resources.*
import io.ktor.server.resources.*
import io.ktor.server.routing.*
@Resource("/books")
class Books {
    @Resource("{id}")
    class One(val parent: Books, val id: Int)
}
fun Application.module() {
    routing {
        delete<Books.One> { }
    }
}
"""
    assert entries(repo, {"App.kt": code}) == {"DELETE /books/{id} -> <inline>"}


def test_clients(repo):
    code = """
import io.ktor.client.*
import io.ktor.client.request.*
import io.ktor.server.testing.*
class AppTest {
    fun one(id: Int) = testApplication {
        client.get("/api/orders/$id") // => GET /api/orders/{id}
        val json = createClient { }
        json.post("/api/orders") { } // => POST /api/orders
    }
    fun two() {
        HttpClient().get("http://localhost:80/api/orders/1") // => GET /api/orders/{id}
        client.get("/api/orders/1")
    }
}
"""
    check_requests(repo, APP | {"AppTest.kt": code})
