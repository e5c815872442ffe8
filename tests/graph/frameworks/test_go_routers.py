from framework_support import check_requests, entries, go

PLAIN = """
func list(w http.ResponseWriter, r *http.Request) {}
func show(w http.ResponseWriter, r *http.Request) {}
func auth(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { next.ServeHTTP(w, r) })
}
func logged(next http.Handler) http.Handler { return next }
"""


def test_net_http_patterns_wrappers_and_inner_routers(repo):
    code = """
type health struct{}
func (h *health) ServeHTTP(w http.ResponseWriter, r *http.Request) {}
type Store struct{}
func search(s *Store) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {})
}
func api() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /orders/{id}", show)
	mux.Handle("POST shop.test/search", search(&Store{}))
	return auth(mux)
}
func main() {
	mux := http.NewServeMux()
	mux.Handle("/api/", http.StripPrefix("/api", api()))
	guarded := auth(http.HandlerFunc(list))
	mux.Handle("GET /files/{path...}", guarded)
	mux.Handle("/health", &health{})
	http.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) {})
	server := &http.Server{Addr: ":80", Handler: logged(mux)}
	server.ListenAndServe()
}
"""
    assert entries(repo, go("net/http", PLAIN + code)) == {
        "GET /api/orders/{id} -> show [logged, auth]",
        "POST /api/search -> search [logged, auth]",
        "GET /files/{*path} -> list [logged, auth]",
        "ANY /health -> health.ServeHTTP [logged]",
        "GET / -> <inline>",
    }


def test_gin_groups_and_the_order_of_middleware(repo):
    code = """
const base = "/api"
func list(c *gin.Context) {}
func auth() gin.HandlerFunc { return func(c *gin.Context) {} }
func orders(g *gin.RouterGroup) { g.GET("/:id", list) }
func lost(g gin.IRouter) { g.GET("/lost", list) }
func main() {
	r := gin.Default()
	open := r.Group(base + "/v1")
	shut := r.Group(base + "/v1")
	shut.GET("/early", list)
	shut.Use(auth())
	orders(shut.Group("/orders"))
	open.Handle("PUT", "/ping", auth(), list)
	open.Match([]string{"GET", "POST"}, "/both", list)
}
"""
    assert entries(repo, go("github.com/gin-gonic/gin", code)) == {
        "GET /api/v1/early -> list",
        "GET /api/v1/orders/{id} -> list [auth]",
        "PUT /api/v1/ping -> list [auth]",
        "GET /api/v1/both -> list",
        "POST /api/v1/both -> list",
        "GET {?}/lost -> list",
    }


def test_routers_in_fields_variables_and_interfaces(repo):
    code = """
type Part interface { Register(g *echo.Group) }
type Getter interface { GET(path string, h echo.HandlerFunc) }
type Orders struct{}
func (o *Orders) Register(g *echo.Group) { g.POST("/orders", o.Create, auth) }
func (o *Orders) Create(c echo.Context) error { return nil }
func auth(next echo.HandlerFunc) echo.HandlerFunc { return next }
func ping(c echo.Context) error { return nil }
func events(g Getter) { g.GET("/events", ping) }
type Server struct { admin *echo.Group }
func (s *Server) routes() { s.admin.GET("/ping", ping) }
var shared *echo.Group
func more() { shared.Any("/*", ping) }
func start(parts []Part) {
	e := echo.New()
	for _, part := range parts { part.Register(e.Group("/v1")) }
	events(e.Group("/live"))
	s := &Server{admin: e.Group("/admin", auth)}
	s.routes()
	shared = e.Group("/shared")
}
"""
    assert entries(repo, go("github.com/labstack/echo/v4", code)) == {
        "POST /v1/orders -> Orders.Create [auth]",
        "GET /live/events -> ping",
        "GET /admin/ping -> ping [auth]",
        "ANY /shared/{*path} -> ping",
    }


def test_groups_that_are_written_alike_keep_their_own_middleware(repo):
    code = """
type Server struct { *gin.Engine }
func list(c *gin.Context) {}
func user(c *gin.Context) {}
func admin(c *gin.Context) {}
func (s *Server) routes() { s.Group("/own").GET("/c", list) }
func main() {
	r := gin.New()
	users := r.Group("/").Use(user)
	admins := r.Group("/").Use(admin)
	users.GET("/a", list)
	admins.GET("/b", list)
}
"""
    assert entries(repo, go("github.com/gin-gonic/gin", code)) == {
        "GET /a -> list [user]",
        "GET /b -> list [admin]",
        "GET /own/c -> list",
    }


def test_helpers_that_register_routes(repo):
    code = """
type App struct { mux *http.ServeMux }
func (a *App) get(path string, h http.HandlerFunc) { a.mux.Handle("GET "+path, auth(h)) }
func NewApp() (*App, error) {
	a := &App{mux: http.NewServeMux()}
	a.get("/a", list)
	add := func(pattern string, h http.HandlerFunc) { a.mux.HandleFunc(pattern, h) }
	add("PUT /b", show)
	add("PUT /c", list)
	for _, each := range []struct{ path string; h http.HandlerFunc }{{"/d", show}} {
		a.get(each.path, each.h)
	}
	return a, nil
}
func main() {
	app, _ := NewApp()
	http.Handle("/v1/", http.StripPrefix("/v1", app.mux))
}
"""
    assert entries(repo, go("net/http", PLAIN + code)) == {
        "GET /v1/a -> list [auth]",
        "PUT /v1/b -> show",
        "PUT /v1/c -> list",
        "GET /v1/d -> show [auth]",
    }


def test_a_type_that_hands_its_requests_to_a_router(repo):
    code = """
type Orders struct { router chi.Router }
func (o *Orders) ServeHTTP(w http.ResponseWriter, r *http.Request) { o.router.ServeHTTP(w, r) }
func NewOrders() *Orders {
	r := chi.NewRouter()
	r.Get("/{id}", show)
	return &Orders{router: r}
}
type Users struct { chi.Router }
func NewUsers() *Users {
	u := &Users{Router: chi.NewRouter()}
	u.Get("/me", show)
	return u
}
func main() {
	r := chi.NewRouter()
	r.Mount("/orders", NewOrders())
	r.Mount("/users", NewUsers())
}
"""
    assert entries(repo, go("net/http github.com/go-chi/chi/v5", PLAIN + code)) == {
        "GET /orders/{id} -> show",
        "GET /users/me -> show",
    }


def test_chi(repo):
    code = """
func admin() chi.Router {
	r := chi.NewRouter()
	r.Use(auth)
	r.Get("/users", list)
	return r
}
func items(r chi.Router) { r.Method(http.MethodPut, "/{id:[0-9]+}", http.HandlerFunc(show)) }
func main() {
	r := chi.NewRouter()
	r.Route("/orders", func(r chi.Router) {
		r.With(logged).Get("/", list)
		r.Group(func(r chi.Router) {
			r.Use(auth)
			r.Delete("/{id}", show)
		})
		r.Route("/items", items)
	})
	r.Mount("/admin", admin())
}
"""
    assert entries(repo, go("net/http github.com/go-chi/chi/v5", PLAIN + code)) == {
        "GET /orders/ -> list [logged]",
        "DELETE /orders/{id} -> show [auth]",
        "PUT /orders/items/{id} -> show",
        "GET /admin/users -> list [auth]",
    }


def test_gorilla_and_a_table_of_routes(repo):
    code = """
type Route struct { Method, Path string; Handler http.HandlerFunc }
type Routes []Route
var table = Routes{{"GET", "/a", list}, Route{Method: "PUT", Path: "/b", Handler: show}}
func main() {
	r := mux.NewRouter().StrictSlash(true)
	api := r.PathPrefix("/api").Subrouter()
	api.Use(auth)
	api.HandleFunc("/orders", list).Methods("GET", http.MethodPost).Name("orders")
	for _, each := range table {
		r.Methods(each.Method).Path(each.Path).Handler(each.Handler)
	}
	for path, handler := range map[string]http.HandlerFunc{"/c": list, "/d": show} {
		r.Handle(path, handler)
	}
}
"""
    assert entries(repo, go("net/http github.com/gorilla/mux", PLAIN + code)) == {
        "GET /api/orders -> list [auth]",
        "POST /api/orders -> list [auth]",
        "GET /a -> list",
        "PUT /b -> show",
        "ANY /c -> list",
        "ANY /d -> show",
    }


def test_a_base_path_that_may_be_set_makes_no_second_entry(repo):
    code = """
func serve(base string) {
	inner, root := http.NewServeMux(), http.NewServeMux()
	inner.HandleFunc("GET /a", list)
	root.Handle(base+"/", http.StripPrefix(base, inner))
	root.HandleFunc("/", inner.ServeHTTP)
}
"""
    assert entries(repo, go("net/http", PLAIN + code)) == {"GET /a -> list"}


def test_httprouter(repo):
    code = """
func routes() http.Handler {
	router := httprouter.New()
	router.Handler(http.MethodGet, "/orders/:id", auth(http.HandlerFunc(show)))
	return logged(router)
}
func main() { http.ListenAndServe(":80", routes()) }
"""
    files = go("net/http github.com/julienschmidt/httprouter", PLAIN + code)
    assert entries(repo, files) == {"GET /orders/{id} -> show [logged, auth]"}


def test_fiber(repo):
    code = """
func list(c *fiber.Ctx) error { return nil }
func auth(c *fiber.Ctx) error { return nil }
func main() {
	app, inner := fiber.New(), fiber.New()
	app.Use("/api", auth)
	app.Group("/api").Get("/orders/:id?", list)
	inner.Post("/x", auth, list)
	app.Mount("/inner", inner)
}
"""
    assert entries(repo, go("github.com/gofiber/fiber/v2", code)) == {
        "GET /api/orders/{id} -> list [auth]",
        "POST /inner/x -> list [auth]",
    }


def test_a_path_that_a_test_serves_itself_is_not_the_applications(repo):
    code = 'func main() { gin.New().POST("/users/login", nil) }'
    tests = """package main
import ("net/http"; "github.com/gin-gonic/gin")
func TestOwn() {
	gin.New().POST("/login", nil)
	http.NewRequest("POST", "/login", nil)
}
func TestReal() { http.NewRequest("POST", "/users/login", nil) } // => POST /users/login
"""
    check_requests(repo, go("github.com/gin-gonic/gin", code, main_test=tests))


def test_namesakes_are_no_routers(repo):
    code = """
type Cache struct{}
func (c *Cache) GET(key string, then func()) {}
func main() {
	(&Cache{}).GET("/a", main)
	gin.Default().GET("/b", main)
	var r http.Request
	r.Header.Get("/c")
}
"""
    other = 'package main\nimport _ "github.com/gin-gonic/gin"\n'
    assert entries(repo, go("net/http example.org/other/gin", code, other=other)) == set()


def test_requests(repo):
    code = """
func app() http.Handler { return http.NewServeMux() }
func main() {
	http.HandleFunc("GET /orders", list)
	http.HandleFunc("POST /orders", list)
	http.HandleFunc("DELETE /orders/{id}", show)
}
"""
    tests = """package main
import ("fmt"; "net/http"; "net/http/httptest"; "net/url"; "path")
func send(method, target string) { http.NewRequest(method, target, nil) }
func TestOrders(id int, name string) {
	mock := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	http.Get(mock.URL + "/orders")
	server := httptest.NewServer(app())
	parsed, _ := url.Parse(server.URL + "/orders")
	http.Get(parsed.String()) // => GET /orders
	http.Get(server.URL + "/orders") // => GET /orders
	one := fmt.Sprintf("/orders/%d", id)
	httptest.NewRequest(http.MethodDelete, one, nil) // => DELETE /orders/{id}
	send("POST", "/orders") // => POST /orders
	client := &http.Client{}
	target := "/nothing"
	target = path.Join("/", "orders")
	client.Post(target, "", nil) // => POST /orders
	whole, _ := url.JoinPath(server.URL, "orders", name)
	http.NewRequestWithContext(nil, "DELETE", whole, nil) // => DELETE /orders/{id}
	http.Header{}.Get("/orders")
}
"""
    check_requests(repo, go("net/http", PLAIN + code, main_test=tests))


def test_a_mount_of_generated_connect_handlers_is_no_route(repo):
    code = """
    func health(w http.ResponseWriter, r *http.Request) {}
    type mount struct { path string; handler http.Handler }
    func wrap(path string, handler http.Handler) mount { return mount{path, handler} }
    func main() {
        mux := http.NewServeMux()
        mux.Handle(NewShopHandler())
        path, handler := NewShopHandler()
        mux.Handle(path, handler)
        for _, each := range []mount{wrap(NewShopHandler())} { mux.Handle(each.path, each.handler) }
        mux.HandleFunc(secret(), health)
    }"""
    generated = """package main
    import "net/http"
    func NewShopHandler() (string, http.Handler) {
        return "/shop.Shop/", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {})
    }"""
    files = go("net/http", code) | {"shop.connect.go": generated}
    assert entries(repo, files) == {"ANY {?} -> health"}


def test_an_adapter_for_the_projects_own_kind_of_handler(repo):
    code = """
type WebContext struct{}
type Deps struct{}
func adapt(d Deps, h func(Deps, WebContext)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) { h(d, WebContext{}) }
}
func tags(d Deps, c WebContext) {}
func main() { http.HandleFunc("GET /tags", adapt(Deps{}, tags)) }
"""
    assert entries(repo, go("net/http", PLAIN + code)) == {"GET /tags -> tags [adapt]"}
