from framework_support import check_requests, entries, services, settings
from graph_support import check

WEB = "import org.springframework.web.bind.annotation.*;\n"
BEANS = """
import org.springframework.beans.factory.annotation.*;
import org.springframework.context.annotation.*;
import org.springframework.stereotype.*;
"""
ORDERS = {
    "Orders.java": WEB
    + """
@RestController @RequestMapping("/orders") class Orders {
    @GetMapping("/{id}") String show(long id) { return ""; }
    @PostMapping String add() { return ""; }
    @DeleteMapping("/{id}") void drop(long id) {}
}"""
}


def test_mappings_join_constants_arrays_and_interfaces(repo):
    files = {
        "Paths.java": 'class Paths { static final String API = "/api", CARTS = API + "/carts"; }',
        "CartApi.java": WEB
        + """
@RequestMapping(Paths.CARTS) interface CartApi {
    @GetMapping("/{id:[0-9]+}") String show(long id);
}""",
        "Carts.java": WEB
        + """
import org.springframework.security.access.prepost.PreAuthorize;
import jakarta.annotation.security.RolesAllowed;
@RestController @PreAuthorize("isAuthenticated()") class Carts implements CartApi {
    public String show(long id) { return ""; }
    public String show(String name) { return ""; }
    @PreAuthorize("hasRole(\\"" + "ADMIN" + "\\")") @RolesAllowed({"A", "B"})
    @RequestMapping(path = {"/a", "b"}, method = {RequestMethod.PUT, RequestMethod.PATCH})
    void change() {}
    @RequestMapping("${carts.all:/all}/**") void any() {}
    @GetMapping("*/${carts.mine}") void mine() {}
}
@RestController @RequestMapping("/v2") @interface Api {}
@Api class Marked { @GetMapping("/yes") void yes() {} }
class Unmarked { @GetMapping("/no") void no() {} }""",
    }
    admin = '[PreAuthorize(hasRole("ADMIN")), RolesAllowed(A, B)]'
    assert entries(repo, files) == {
        "GET /v2/yes -> Marked.yes",
        "GET /api/carts/{id} -> Carts.show [PreAuthorize(isAuthenticated())]",
        "ANY /api/carts/all/{*path} -> Carts.any [PreAuthorize(isAuthenticated())]",
        "GET /api/carts/{segment}/{?} -> Carts.mine [PreAuthorize(isAuthenticated())]",
        *[f"{m} /api/carts/{p} -> Carts.change {admin}" for m in ("PUT", "PATCH") for p in "ab"],
    }


def test_namesakes_of_the_annotations_are_no_routes(repo):
    code = '@RestController class C%d { @GetMapping("/no") void no() {} }'
    files = {
        "a/C1.java": "package a; import other.web.*;" + code % 1,
        "b/C2.java": f"package b; {WEB} @interface GetMapping {{}}" + code % 2,
    }
    assert entries(repo, files) == set()


def test_kotlin_controllers_and_routers(repo):
    code = """
import org.springframework.web.bind.annotation.*
import org.springframework.web.reactive.function.server.coRouter
const val API = "/api"
@RestController
@RequestMapping("$API/pets")
class Pets {
    @GetMapping("/a", "/b")
    fun list() = ""
    @RequestMapping(value = [API + "/c"], method = [RequestMethod.POST])
    fun add() = ""
}
class Vets { fun all() = "" }
fun routes(vets: Vets) = coRouter {
    "/vets".nest {
        GET("/all", vets::all)
        POST("/new") { ok() }
    }
}
"""
    assert entries(repo, {"Pets.kt": code}) == {
        "GET /api/pets/a -> Pets.list",
        "GET /api/pets/b -> Pets.list",
        "POST /api/pets/api/c -> Pets.add",
        "GET /vets/all -> Vets.all",
        "POST /vets/new -> <inline>",
    }


def test_functional_routers(repo):
    code = """
import static org.springframework.web.servlet.function.RouterFunctions.*;
import static org.springframework.web.servlet.function.RequestPredicates.*;
class Routes {
    Object one(Object r) { return r; }
    Object built() {
        return route().path("/a", b -> b.GET("/{id}", this::one)).POST("/b", this::one).build();
    }
    Object tested() {
        return nest(path("/c"), route(GET("/d").and(accept()), this::one)
            .andRoute(PUT("/e"), this::one));
    }
}"""
    assert entries(repo, {"Routes.java": code}) == {
        f"{route} -> Routes.one" for route in ("GET /a/{id}", "POST /b", "GET /c/d", "PUT /c/e")
    }


def test_the_requests_of_tests(repo):
    java = """
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.*;
import static io.restassured.RestAssured.given;
import org.springframework.boot.test.web.client.TestRestTemplate;
import org.springframework.http.*;
import org.springframework.test.web.reactive.server.WebTestClient;
class OrdersTest {
    static final String ONE = "/orders/{id}";
    TestRestTemplate rest; WebTestClient web; java.util.Map<String, String> map; int port;
    String all() { return "/orders/"; }
    void all(long id) {
        get(ONE, 1); // => GET /orders/{id}
        request(HttpMethod.DELETE, "/orders/" + id); // => DELETE /orders/{id}
        rest.postForEntity("http://localhost:" + port + "/orders", 1); // => POST /orders
        rest.exchange(String.format("/orders/%d", id), HttpMethod.GET); // => GET /orders/{id}
        web.post().uri("/orders").exchange(); // => POST /orders
        web.get().uri(b -> b.path("/orders/{id}").build(1)); // => GET /orders/{id}
        given().body("").when().post("/orders").jsonPath().get("/orders/1"); // => POST /orders
        get(all() + 1); // => GET /orders/{id}
        map.get("/orders/1");
    }
}"""
    kotlin = """
import org.springframework.test.web.servlet.*
class OtherTest(val mvc: MockMvc) {
    fun one(id: Int) {
        mvc.delete("/orders/$id") { } // => DELETE /orders/{id}
    }
}"""
    check_requests(repo, ORDERS | {"OrdersTest.java": java, "OtherTest.kt": kotlin})


def test_redirects_and_declared_clients(repo):
    code = """
import org.springframework.cloud.openfeign.FeignClient;
@FeignClient(name = "orders", path = "/orders") interface Remote {
    @GetMapping("/{id}") // => GET /orders/{id}
    String show(long id);
}
@org.springframework.stereotype.Controller class Forms {
    @PostMapping("/form") String sent(long id) {
        if (id == 0) return "orders/form";
        return "redirect:/orders/" + id; // => GET /orders/{id}
    }
}"""
    check_requests(repo, ORDERS | {"Remote.java": WEB + code})


def test_a_client_keeps_the_base_that_it_was_built_with(repo):
    code = """
import org.springframework.web.client.RestClient;
class Rates {
    private final RestClient client;
    Rates(RestClient.Builder b) { this.client = b.baseUrl("https://rates.example.com/v1").build(); }
    void read() { client.get().uri("/orders/{id}", 1).retrieve(); }
}"""
    assert services(repo, ORDERS | {"Rates.java": code}) == {"rates.example.com GET /v1/orders/{?}"}


def test_injection_leads_to_the_provider(repo):
    java = """
import lombok.RequiredArgsConstructor;
interface Pay {} interface Tax {} interface Store<T> {} class Clock {}
@Service @Primary class Card implements Pay {}
@Service class Cash implements Pay {}
class Unmanaged implements Pay { Unmanaged(Pay pay) {} }
@Component class Clocks implements Store<Clock> {}
@Component class Taxes implements Store<Tax> {}
@Configuration class Config { @Bean Clock clock() { return new Clock(); } }
@Service class Till {
    @Autowired java.util.List<Pay> all; // -> @Card?, @Cash?
    Till(
        Pay pay, // -> @Card
        @Qualifier("cash") Pay other, // -> @Cash
        Store<Tax> store, // -> @Taxes
        Tax none) {}
}
@Service @RequiredArgsConstructor class Shop {
    private final Clock clock; // -> @Config.clock
    private final Pay made = null;
    private Pay later;
}"""
    kotlin = """
import org.springframework.stereotype.Service
@Service
class Desk(
    private val pay: Pay, // -> @Card
)"""
    check(repo, {"Shop.java": BEANS + java, "Desk.kt": kotlin}, ("framework",))


def test_jobs_and_events(repo):
    code = """
import org.springframework.context.*;
import org.springframework.context.event.EventListener;
import org.springframework.scheduling.annotation.Scheduled;
class Event {} class Paid extends Event {} class Sent extends Event {}
class Work implements ApplicationListener<Sent> {
    ApplicationEventPublisher events;
    @Scheduled(fixedRate = 5000) void sweep() {
        events.publishEvent(new Paid()); // => Paid, Event
    }
    @EventListener void paid(Paid event) {}
    @EventListener(Event.class) void any() {}
    public void onApplicationEvent(Sent event) {}
}"""
    check_requests(repo, {"Work.java": code})
    assert entries(repo, {}) == {
        "job Work.sweep -> Work.sweep",
        "listener Paid -> Work.paid",
        "listener Event -> Work.any",
        "listener Sent -> Work.onApplicationEvent",
    }


def test_settings(repo):
    java = """
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.core.env.Environment;
@ConfigurationProperties(prefix = "shop") class Shop {
    static int count;
    String ownerName = "Ann";
    Mail mail;
    static class Mail { String host; }
}
class Uses {
    @Value("${shop.port:80}") int port;
    void read(Environment env) { env.getProperty("a.b", "c"); System.getenv("HOME"); }
}"""
    kotlin = r"""
import org.springframework.beans.factory.annotation.Value
class Desk(@Value("\${desk.size}") val size: Int) {
    val mode = System.getenv("MODE") ?: "dev"
}"""
    assert settings(repo, {"Shop.java": BEANS + java, "Desk.kt": kotlin}) == {
        "config shop.owner-name=Ann",
        "config shop.mail.host",
        "config shop.port=80",
        "config a.b=c",
        "config desk.size",
        "HOME",
        "MODE=dev",
    }
