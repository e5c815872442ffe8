from framework_support import check_requests, entries, settings
from graph_support import check

WEB = {
    "Shop.csproj": """<Project Sdk="Microsoft.NET.Sdk.Web">
<PropertyGroup><ImplicitUsings>enable</ImplicitUsings></PropertyGroup></Project>""",
    "Usings.cs": """global using Microsoft.AspNetCore.Mvc;
global using Microsoft.AspNetCore.Authorization;""",
}
ORDERS = WEB | {
    "Orders.cs": """
static class Paths { public const string Api = "api"; public const string All = Api + "/all"; }
[Authorize, Route(Paths.Api + "/[controller]")] public abstract class Base : ControllerBase {
    [HttpGet("ping")] public virtual string Ping() => "";
}
public partial class OrdersController : Base {
    public override string Ping() => "";
    [HttpGet("{id:int}"), AllowAnonymous] public string Get(int id) => "";
    [HttpPost, Authorize(Roles = "Clerk")] public void Add() {}
    [HttpPut, Route("[action]")] public void PayAsync() {}
    [HttpDelete($"~/{Paths.All}")] public void Clear() {}
    [NonAction] public void Helper() {}
    void Hidden() {}
}"""
}


def test_attribute_routes(repo):
    assert entries(repo, ORDERS) == {
        "GET /api/Orders/ping -> OrdersController.Ping [Authorize]",
        "GET /api/Orders/{id} -> OrdersController.Get",
        "POST /api/Orders -> OrdersController.Add [Authorize, Authorize(Clerk)]",
        "PUT /api/Orders/Pay -> OrdersController.PayAsync [Authorize]",
        "DELETE /api/all -> OrdersController.Clear [Authorize]",
    }


def test_namesakes_are_no_routes(repo):
    code = """using Other.Mvc;
public class AController : Controller { [HttpGet("a")] public void Get(Box app) {
    app.MapGet("/b", () => 1);
} }"""
    assert entries(repo, {"Controllers/A.cs": code}) == set()


def test_conventional_routes(repo):
    files = {
        "Program.cs": """
var app = WebApplication.Create();
app.MapControllerRoute("areas", "{area:exists}/{controller}/{action}");
app.MapControllerRoute("news", "news/{slug}", new { controller = "Home", action = "Post" });
app.MapControllerRoute(name: "default", pattern: "{controller=Home}/{action=Index}/{id?}");""",
        "Controllers/Home.cs": """
public class HomeController : Controller {
    public void Index() {}
    [HttpGet] public void Post() {}
    [HttpPost, ActionName("Drop")] public object Dropped(int id) {
        return RedirectToAction(nameof(Post)); // => GET /Home/Post, GET /news/{slug}
    }
}
[Area("Admin")] public class UsersController : Controller { public void List() {} }""",
    }
    check_requests(repo, WEB | files)
    assert entries(repo, {}) == {
        "ANY / -> HomeController.Index",
        "ANY /Home/Index -> HomeController.Index",
        "GET /Home/Post -> HomeController.Post",
        "GET /news/{slug} -> HomeController.Post",
        "POST /Home/Drop/{id} -> HomeController.Dropped",
        "ANY /Admin/Users/List -> UsersController.List",
    }


def test_minimal_apis_follow_groups_through_extension_methods(repo):
    files = {
        "Program.cs": """
var builder = WebApplication.CreateBuilder(args);
WebApplication app = builder.Build();
app.MapGet("/", () => "hi");
var api = app.MapGroup("/api").WithTags("a").RequireAuthorization("Staff");
api.MapGroup("/todos").MapTodos();
app.MapUsers().RequireAuthorization();""",
        "Todos.cs": """
static class Todos {
    public static RouteGroupBuilder MapTodos(this RouteGroupBuilder group) {
        group.MapGet("/{id}", One).AllowAnonymous();
        group.MapMethods("/", new[] { "PUT", "PATCH" }, One).WithName("a").RequireAuthorization();
        return group;
    }
    public static RouteGroupBuilder MapUsers(this IEndpointRouteBuilder routes) {
        var users = routes.MapGroup("users");
        users.MapPost("/", async () => 1);
        return users;
    }
    static int One(int id) => id;
}""",
    }
    both = "Todos.One [RequireAuthorization(Staff), RequireAuthorization]"
    assert entries(repo, WEB | files) == {
        "GET / -> <inline>",
        "GET /api/todos/{id} -> Todos.One",
        f"PUT /api/todos/ -> {both}",
        f"PATCH /api/todos/ -> {both}",
        "POST /users/ -> <inline> [RequireAuthorization]",
    }


def test_an_overload_of_the_project_is_followed_to_its_callers(repo):
    code = """
static class Short {
    public static void MapGet(this IEndpointRouteBuilder on, Delegate run, string path = "") {
        on.MapGet(path, run);
    }
    static void Map(WebApplication app) { app.MapGroup("/a").MapGet(One, "b"); }
    static int One() => 1;
}"""
    assert entries(repo, WEB | {"Short.cs": code}) == {"GET /a/b -> Short.One"}


def test_razor_pages(repo):
    page = """using Microsoft.AspNetCore.Mvc.RazorPages;
public class %s : PageModel { public void OnGet() {} public void OnPostSaveAsync() {} }"""
    files = {"Pages/Index.cshtml.cs": page % "A", "Areas/Me/Pages/Cart/Edit.cshtml.cs": page % "B"}
    files["Pages/Index.cshtml"] = '@page "{handler?}"\n'
    files["Areas/Me/Pages/Cart/Edit.cshtml"] = '@page "{id:int}"\n'
    assert entries(repo, files) == {
        "GET / -> A.OnGet",
        "POST /Save -> A.OnPostSaveAsync",
        "GET /Me/Cart/Edit/{id} -> B.OnGet",
        "POST /Me/Cart/Edit/{id} -> B.OnPostSaveAsync",
    }


def test_requests(repo):
    code = """
using Microsoft.AspNetCore.Mvc.Testing;
class App : WebApplicationFactory<Program> { public HttpClient As(int id) => Made(id); }
class OrderTests(App app, Cache cache) {
    const string Url = "/api/orders";
    async Task All(int id, HttpClient given) {
        var client = app.CreateClient();
        await client.GetAsync($"{Url}/{id}?full=1"); // => GET /api/Orders/{id}
        string url = Url + "/pay";
        await given.PutAsJsonAsync(new Uri(url), 1); // => PUT /api/Orders/Pay
        new HttpRequestMessage(HttpMethod.Delete, "api/all"); // => DELETE /api/all
        await app.As(1).PostAsync(Url, null); // => POST /api/Orders
        await cache.GetAsync("/api/orders/1");
    }
}"""
    check_requests(repo, ORDERS | {"OrderTests.cs": code})


def test_injection_and_hosted_services(repo):
    files = {
        "Program.cs": """
var builder = WebApplication.CreateBuilder(args);
builder.Services.AddScoped<IPay, Card>().AddSingleton<IClock>(s => new Clock());
builder.Services.AddScoped(typeof(IStore<>), typeof(Store<>));
builder.Services.AddHostedService<Sweeper>();""",
        "Shop.cs": """
interface IPay {} interface IClock {} interface IStore<T> {}
class Card : IPay {} class Cash : IPay {} class Clock : IClock {} class Store<T> : IStore<T> {}
class Till(
    IPay pay, // -> @Card
    IStore<Card> store) { // -> @Store
    IPay field;
    Till(IClock clock) {} // -> @Clock
    void Plain(IPay pay) {}
}
class Sweeper : BackgroundService { protected override Task ExecuteAsync() => null; }""",
    }
    check(repo, WEB | files, ("framework",))
    assert entries(repo, {}) == {"job Sweeper -> Sweeper.ExecuteAsync"}


def test_settings(repo):
    code = """
var builder = WebApplication.CreateBuilder(args);
var a = builder.Configuration["Shop:Name"] ?? "Ours";
var b = builder.Configuration.GetConnectionString("Main");
var c = Environment.GetEnvironmentVariable("PORT") ?? "80";
class Mail(IConfiguration config, Dictionary<string, string> map) {
    string Host => config.GetSection("Mail")["Host"] + map["No"];
    object All => config.GetSection("Jwt").Get<Mail>();
    string From => config.GetValue<string>("From", "me");
}"""
    assert settings(repo, WEB | {"Program.cs": code}) == {
        "config Shop:Name=Ours",
        "config ConnectionStrings:Main",
        "config Mail:Host",
        "config Jwt",
        "config From=me",
        "PORT=80",
    }
