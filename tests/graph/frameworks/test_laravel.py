from framework_support import check_requests, entries, models, services, settings
from graph_support import check

FACADES = "<?php use Illuminate\\Support\\Facades\\{Route, Schema, Http, Event, Artisan};\n"
ALL = "index create store show edit update destroy"
BOOTSTRAP = r"""<?php use Illuminate\Foundation\Application;
return Application::configure(basePath: dirname(__DIR__))
    ->withRouting(web: __DIR__.'/../routes/web.php', api: __DIR__.'/../routes/api.php')
    ->create();"""


def controller(name, actions=ALL, body="", namespace=""):
    methods = "".join(f"function {action}() {{}}\n" for action in actions.split())
    path = f"app/Http/Controllers{namespace}/{name}.php".replace("\\", "/")
    head = f"<?php namespace App\\Http\\Controllers{namespace};\n"
    return {
        path: f"{head}class {name} extends \\Illuminate\\Routing\\Controller {{{body}\n{methods}}}"
    }


def routes(text):
    return FACADES + "use App\\Http\\Controllers\\{Orders, Ping};\n" + text


def test_routes_groups_and_included_files(repo):
    web = """
    Route::get('/', fn () => view('home'));
    Route::match(['get', 'post'], 'ping', Ping::class)->middleware('throttle');
    Route::prefix('admin')->middleware(['auth', 'admin'])->group(function () {
        Route::controller(Orders::class)->group(function () {
            Route::any('orders/{order:slug}', 'show')->withoutMiddleware('admin');
        });
        require __DIR__.'/more.php';
    });
    Route::view('/about', 'about');
    Route::get(secret() . '/x', [Orders::class, 'lacking']);
    Cache::get('/no', fn () => 1);
    """
    files = controller("Orders") | controller("Ping", "__invoke")
    files |= {
        "bootstrap/app.php": BOOTSTRAP,
        "routes/web.php": routes(web),
        "routes/more.php": routes("Route::delete('o', [Orders::class, 'destroy']);"),
        "routes/api.php": routes("Route::post('o', [Orders::class, 'store']);"),
        "routes/lost.php": routes("Route::put('o', [Orders::class, 'update']);"),
        "app/Own.php": "<?php namespace App; class Route {} Route::get('/no', fn () => 1);",
    }
    assert entries(repo, files) == {
        "GET / -> <inline> [web]",
        "GET /ping -> Ping.__invoke [web, throttle]",
        "POST /ping -> Ping.__invoke [web, throttle]",
        "ANY /admin/orders/{order} -> Orders.show [web, auth]",
        "DELETE /admin/o -> Orders.destroy [web, auth, admin]",
        "GET /about -> ? [web]",
        "GET {?}/x -> ? [web]",
        "POST /api/o -> Orders.store [api]",
        "PUT {?}/o -> Orders.update",
    }


def test_strings_are_looked_up_in_the_providers_namespace(repo):
    provider = (
        FACADES.replace("<?php", "<?php namespace App\\Providers;")
        + r"""
    class RouteServiceProvider extends \Illuminate\Support\ServiceProvider {
        protected $namespace = 'App\Http\Controllers';
        function map() {
            Route::group(['prefix' => 'v1', 'namespace' => $this->namespace.'\\Api'], function () {
                require base_path('routes/api.php');
            });
        }
    }"""
    )
    api = """Route::group(['prefix' => 'a', 'middleware' => 'auth'], function ($router) {
        $router->get('orders', ['as' => 'all', 'uses' => 'Orders@all']);
    });"""
    files = controller("Orders") | controller("Orders", "all", namespace="\\Api")
    files |= {"app/Providers/RouteServiceProvider.php": provider, "routes/api.php": FACADES + api}
    assert entries(repo, files) == {"GET /v1/a/orders -> Orders.all [auth]"}


def test_resources_and_the_middleware_of_controllers(repo):
    web = """
    Route::apiResource('shops.orders', Orders::class)->except('update')->shallow();
    Route::resource('people', Ping::class, ['only' => ['edit']]);
    """
    guarded = "function __construct() { $this->middleware('auth')->except(['index', 'show']); }"
    files = controller("Orders", "index store show edit update", guarded)
    files["app/Ping.php"] = r"""<?php namespace App\Http\Controllers;
    use Illuminate\Routing\Controllers\{HasMiddleware, Middleware};
    class Ping implements HasMiddleware {
        static function middleware() { return ['a', new Middleware('b', only: ['show'])]; }
        function edit() {}
    }"""
    assert entries(repo, files | {"routes/web.php": routes(web)}) == {
        "GET /shops/{shop}/orders -> Orders.index",
        "POST /shops/{shop}/orders -> Orders.store [auth]",
        "GET /orders/{order} -> Orders.show",
        "GET /people/{person}/edit -> Ping.edit [a]",
    }


def test_requests(repo):
    web = """Route::name('shop.')->group(function () {
        Route::resource('orders', Orders::class);
        Route::get('in', fn () => 1)->name('in');
        Route::post('in', fn () => 2);
        Route::get('top/{days?}', fn () => 3);
    });"""
    files = controller("Orders") | {
        "routes/web.php": routes(web),
        "app/links.php": """<?php
        to_route('shop.orders.index');  // => GET /orders
        redirect()->route('shop.orders.edit', 1);  // => GET /orders/{order}/edit
        $request->route('shop.in');""",
        "tests/OrdersTest.php": r"""<?php
        class OrdersTest extends \Illuminate\Foundation\Testing\TestCase {
            function test_all($order) {
                $this->getJson("/orders/{$order->id}")->json('orders');  // => GET /orders/{order}
                $this->actingAs($user)->json('POST', 'orders');  // => POST /orders
                $this->post(route('shop.in'))  // => POST /in
                    ->assertRedirect(route('shop.orders.index'));
                $this->get('/top');  // => GET /top/{days}
                $this->app->get('orders');
            }
        }""",
        "tests/PestTest.php": """<?php
        it('deletes', function () {
            $this->delete('/orders/' . $id);  // => DELETE /orders/{order}
        });""",
    }
    check_requests(repo, files)


def test_models(repo):
    files = {
        "app/Models.php": r"""<?php namespace App;
        use Illuminate\Database\Eloquent\Model;
        abstract class Base extends Model {}
        trait Owned { function owner() { return $this->belongsTo('App\Person'); } }
        class OrderLine extends Base { use Owned; }
        class Person extends Model {
            protected $table = 'staff';
            function lines() { return $this->hasMany(OrderLine::class)->latest(); }
        }
        class Plain {}""",
        "database/migrations/1.php": FACADES
        + r"""use Illuminate\Database\Schema\Blueprint;
        return new class extends Migration {
            function up() {
                Schema::create('staff', function (Blueprint $table) {
                    $table->id();
                    $table->string('name')->default('x')->index('by_name');
                    $table->string('nick');
                    $table->unique('name');
                    $table->softDeletes();
                });
                Schema::create('order_lines', function ($table) { $table->morphs('item'); });
                Schema::create('notes', function (Blueprint $table) {
                    $table->foreignId('person_id')->constrained('staff');
                });
            }
            function down() { Schema::dropIfExists('staff'); }
        };""",
        "database/migrations/2.php": FACADES
        + """class Second { function up() {
            Schema::table('staff', function ($table) {
                $table->dropColumn(['nick']);
                $table->dropUnique('name');
                $table->renameColumn('name', 'title');
            });
        } }""",
    }
    assert models(repo, files) == {
        "Person staff (id, title, deleted_at) -> OrderLine",
        "OrderLine order_lines (item_type, item_id) -> Person",
        "notes notes (person_id) -> Person",
    }


WORK = {
    "app/all.php": FACADES
    + r"""
interface Pay {}
class Card implements Pay {}
class Paid {}
class Mail { function handle($event) {} }
use Illuminate\Foundation\Support\Providers\EventServiceProvider;
class Provider extends EventServiceProvider {  // -> @Mail.handle
    protected $listen = [Paid::class => [Mail::class]];
    function register() { $this->app->bind(Pay::class, fn () => new Card); }
}
class Ship {
    use \Illuminate\Foundation\Bus\Dispatchable;
    function handle(Pay $pay) {}  // -> @Card
}
class Sweep extends \Illuminate\Console\Command {
    protected $signature = 'orders:sweep {--all : """
    + "very " * 50
    + r"""long}';
    function handle() {
        app(Pay::class);  // -> @Card
        Ship::dispatch();  // -> @Ship.handle
        dispatch(new Ship);  // -> @Ship.handle
        event(new Paid);  // -> @Mail.handle, @Count.handle
        dispatch_sync(new Mail);  // -> @Mail.handle
        $other->dispatch(new Ship);
    }
}
Artisan::call('orders:sweep --all');  // -> @Sweep.handle
""",
    "app/Listeners/Count.php": "<?php class Count { function handle(Paid $event) {} }",
}


def test_commands_jobs_and_listeners(repo):
    assert entries(repo, WORK) == {
        "command artisan orders:sweep -> Sweep.handle",
        "job Ship -> Ship.handle",
        "listener Paid -> Mail.handle",
        "listener Paid -> Count.handle",
    }


def test_what_is_injected_or_dispatched(repo):
    check(repo, WORK, ("framework",))


def test_settings(repo):
    source = (
        FACADES
        + """env('A', 5); config('app.name'); config(['set' => 1]);
    getenv('B') ?: 'b'; $_ENV['C'] ?? 'c'; $_ENV['D'] = 1; $other->env('E');"""
    )
    assert settings(repo, {"a.php": source}) == {"A=5", "config app.name", "B=b", "C=c"}


def test_clients(repo):
    source = (
        FACADES
        + r"""
    Http::withToken('x')->baseUrl('https://a.example.com')->post('/one')->collect()->get('/no');
    $client = new \GuzzleHttp\Client(['base_uri' => 'https://b.example.com']);
    $client->request('PUT', sprintf('/two/%d', $id));"""
    )
    assert services(repo, {"a.php": source}) == {
        "a.example.com POST /one",
        "b.example.com PUT /two/{?}",
    }


def test_a_file_of_routes_is_named_through_a_typed_parameter(repo):
    provider = """class Routes extends \\Illuminate\\Support\\ServiceProvider {
        static function load(string $part, ?string $prefix) {
            Route::group(['prefix' => $prefix], base_path(sprintf('routes/%s.base.php', $part)));
        }
        function boot() { self::load('shop', 'v1'); self::load('blog', 'v2'); }
    }"""
    files = {
        f"routes/{name}.base.php": FACADES + f"Route::get('{name}', fn () => 1);"
        for name in ("shop", "blog")
    }
    assert entries(repo, files | {"app/Routes.php": FACADES + provider}) == {
        "GET /v1/shop -> <inline>",
        "GET /v2/blog -> <inline>",
    }


def test_requests_through_a_trait_that_declares_the_client_as_abstract(repo):
    test = """<?php
    trait Asks {
        abstract public function json($method, $uri);
        private function jsonAs(string $method, $uri) { return $this->json($method, $uri); }
        function postAs(string $url) { return $this->jsonAs('post', $url); }
    }
    class OrdersTest extends \\Illuminate\\Foundation\\Testing\\TestCase {
        use Asks;
        function testIt() {
            CALLS
        }
    }""".replace("CALLS", "$this->postAs('orders'); // => POST /orders\n    " * 8)
    web = FACADES + "Route::match(['get', 'post'], 'orders', fn () => 1);"
    check_requests(repo, {"routes/web.php": web, "tests/OrdersTest.php": test})


def test_a_column_that_is_renamed_in_either_branch_stays_and_a_model_may_name_itself(repo):
    migration = """
    Schema::create('folders', function ($t) { $t->id(); $t->string('ulid'); });
    if (is_sqlite()) {
        Schema::create('fresh', function ($t) { $t->string('id'); });
        Schema::drop('folders');
        Schema::rename('fresh', 'folders');
    } else {
        Schema::table('folders', function ($t) {
            $t->dropColumn('id');
            $t->renameColumn('ulid', 'id');
        });
    }"""
    model = """<?php class Folder extends \\Illuminate\\Database\\Eloquent\\Model {
        function parent() { return $this->belongsTo(__CLASS__); }
    }"""
    files = {"database/migrations/1_a.php": FACADES + migration, "app/Folder.php": model}
    assert models(repo, files) == {"Folder folders (id) -> Folder"}
