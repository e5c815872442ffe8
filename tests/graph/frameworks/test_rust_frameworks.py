from framework_support import check_requests, entries, settings


def crate(code, **more):
    files = {"Cargo.toml": '[package]\nname = "shop"\n', "src/main.rs": code}
    return files | {f"src/{name}.rs": text for name, text in more.items()}


ORDERS = """
use axum::{routing::{self, get}, Router};
pub fn router() -> Router<()> {
    Router::new()
        .route("/", get(list).post(create))
        .route_layer(axum::middleware::from_fn(crate::auth))
        .route("/{id}", routing::delete(remove))
}
async fn list() {}
async fn create() {}
async fn remove() {}
"""
AXUM = """
mod orders;
use axum::{routing::{any, get}, Router};
use tower_http::trace::TraceLayer;
const API: &str = "/api";
pub async fn auth() {}
async fn files() {}
fn app(debug: bool) -> Router {
    let open = Router::new().route("/files/*rest", any(files));
    let mut app: Router = Router::new().nest(&format!("{API}/orders"), orders::router());
    if debug {
        app = app.route("/ping", get(|| async { "pong" }));
    }
    app = app.layer(TraceLayer::new_for_http());
    app.with_state(()).merge(open)
}
#[cfg(test)]
mod tests {
    use super::*;
    use axum::http::{Method, Request};
    async fn calls(id: u32, base: String) {
        let own = Router::new().route("/mock", get(files));
        Request::builder().uri("/ping").body(()); // => GET /ping
        Request::builder()
            .uri(format!("/api/orders/{}", id)) // => DELETE /api/orders/{id}
            .method(Method::DELETE);
        Request::post("/api/orders").body(()); // => POST /api/orders/
        let client = reqwest::Client::builder().build().unwrap();
        client.post(&format!("{base}/api/orders")).send().await; // => POST /api/orders/?
        reqwest::Client::new().get("http://localhost/ping"); // => GET /ping
        reqwest::get("http://localhost:3000/ping").await; // => GET /ping
        std::collections::HashMap::new().get("/ping");
    }
}
"""


def test_axum_layers_hold_for_what_comes_before(repo):
    assert entries(repo, crate(AXUM, orders=ORDERS)) == {
        "GET /api/orders/ -> list [TraceLayer, auth]",
        "POST /api/orders/ -> create [TraceLayer, auth]",
        "DELETE /api/orders/{id} -> remove [TraceLayer]",
        "GET /ping -> <inline> [TraceLayer]",
        "ANY /files/{*rest} -> files",
    }


def test_axum_routers_from_methods_and_results(repo):
    code = """
use axum::Router;
use axum::routing::*;
struct Users;
impl Users {
    fn routes() -> Router<()> { Router::<()>::new().route("/", get(Self::list).put(Users::save)) }
    async fn list() {}
    async fn save() {}
}
fn more(router: Router) -> Router { router.route("/more", on(MethodFilter::POST, Users::save)) }
async fn api() -> Result<Router, ()> {
    let router = Router::new().nest("/users", Users::routes());
    Ok(more(router))
}
async fn run() { Router::new().nest("/v1", api().await?); }
"""
    assert entries(repo, crate(code)) == {
        "GET /v1/users/ -> Users.list",
        "PUT /v1/users/ -> Users.save",
        "POST /v1/more -> Users.save",
    }


def test_requests_to_axum(repo):
    check_requests(repo, crate(AXUM, orders=ORDERS))


ACTIX = """
use actix_web::{get, middleware::Logger, test, web, App, HttpServer};
#[get("/{id}")]
async fn show() {}
#[actix_web::post("/unused")]
async fn unused() {}
#[actix_web::route("/two", method = "GET", method = "POST")]
async fn two() {}
mod pages;
use crate::pages::login;
async fn list() {}
async fn drop_it() {}
struct Auth;
fn admin(cfg: &mut web::ServiceConfig) {
    cfg.service(web::resource("").route(web::delete().to(drop_it)));
}
fn main() {
    HttpServer::new(|| {
        App::new()
            .route("/health", web::get().to(list))
            .service((two, web::resource("/login").guard(actix_web::guard::Post()).to(login)))
            .service(
                web::scope("/orders")
                    .service(show)
                    .service(web::resource("").get(list))
                    .configure(|cfg| { cfg.route("/all", web::put().to(list)); }),
            )
            .service(web::scope("/admin").configure(admin).wrap(Auth))
            .wrap(Logger::default())
    });
}
#[actix_web::test]
async fn calls() {
    test::TestRequest::delete().uri("/admin").to_request(); // => DELETE /admin
}
"""
PAGES = {"pages/mod": "mod login;\npub use login::*;", "pages/login": "pub async fn login() {}"}


def test_actix(repo):
    assert entries(repo, crate(ACTIX, **PAGES)) == {
        "GET /health -> list [Logger]",
        "GET /two -> two [Logger]",
        "POST /two -> two [Logger]",
        "POST /login -> login [Logger]",
        "GET /orders/{id} -> show [Logger]",
        "GET /orders -> list [Logger]",
        "PUT /orders/all -> list [Logger]",
        "DELETE /admin -> drop_it [Logger, Auth]",
        "POST {?}/unused -> unused",
    }


def test_requests_to_actix(repo):
    check_requests(repo, crate(ACTIX, **PAGES))


def test_namesakes_are_no_routers(repo):
    code = """
use axum::Json;
use actix_web::HttpResponse;
use other::{get, App, Router};
#[get("/a")]
fn main() {
    Router::new().route("/b", get(main));
    App::new().route("/c", get(main));
}
"""
    assert entries(repo, crate(code)) == set()


def test_settings(repo):
    code = """
use clap::Parser;
use std::env;
#[derive(Parser)]
struct Options {
    #[arg(long, env = "SHOP_PORT", default_value_t = 80)]
    port: u16,
    #[clap(long, env)]
    database_url: String,
    #[arg(long)]
    quiet: bool,
}
fn var(name: &str) {}
fn main() {
    env::var("HOST").unwrap_or_else(|_| "localhost".to_string());
    std::env::var("MODE").unwrap_or("dev".into()).len();
    option_env!("COMMIT");
    env!("CARGO_PKG_VERSION");
    var("OTHER");
}
"""
    assert settings(repo, crate(code)) == {
        "SHOP_PORT=80",
        "DATABASE_URL",
        "HOST=localhost",
        "MODE=dev",
        "COMMIT",
    }
