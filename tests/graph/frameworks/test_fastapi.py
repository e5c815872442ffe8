from framework_support import check_requests, entries
from graph_support import check

SHOP = {
    "deps.py": """
        from typing import Annotated
        from fastapi import Depends, HTTPException, status
        from fastapi.security import HTTPBearer
        bearer = HTTPBearer()
        def database(): ...
        Db = Annotated[object, Depends(database)]  # -> @database
        def user(db: Db, token: str = Depends(bearer)): ...  # -> @database
        type User = Annotated[object, Depends(user)]  # -> @user
        def staff():
            raise HTTPException(status.HTTP_403_FORBIDDEN)
        class Page:
            def __init__(self, size: int = 5): ...
        """,
    "orders.py": """
        from typing import Annotated
        from fastapi import APIRouter, Depends
        from deps import Db, Page, User, database, staff
        router = APIRouter(prefix="/orders")
        @router.get("/")
        def index(db: Db, page: Page = Depends()): ...  # -> @database, @Page.__init__
        @router.api_route("/{id:int}", methods=["PUT"])
        def change(me: User): ...  # -> @user
        @router.delete("/{id}", dependencies=[Depends(database)])  # -> @database
        def remove(_: Annotated[None, Depends(staff)]): ...  # -> @staff
        @router.websocket("/live")
        def live(): ...
        """,
    "main.py": """
        from fastapi import Depends, FastAPI
        import deps, orders
        app, inner = FastAPI(), FastAPI()
        inner.include_router(orders.router, prefix="/v1")
        app.mount("/api", inner)
        def health(): ...
        app.add_api_route("/health", health, dependencies=[Depends(deps.staff)])  # -> @staff
        """,
}


def test_routes_are_guarded_by_the_dependencies_that_refuse(repo):
    assert entries(repo, SHOP) == {
        "GET /api/v1/orders/ -> index",
        "PUT /api/v1/orders/{id} -> change [user]",
        "DELETE /api/v1/orders/{id} -> remove [database, staff]",
        "GET /api/v1/orders/live -> live",
        "GET /health -> health [deps.staff]",
    }


def test_a_handler_depends_on_its_providers(repo):
    check(repo, SHOP, ("framework",))


def test_clients_request_by_url_and_by_name(repo):
    source = """
        import httpx
        from fastapi.testclient import TestClient
        from main import app
        def test_it(client: TestClient):
            client.get(app.url_path_for("health"))  # => GET /health
            client.request("DELETE", "/api/v1/orders/1")  # => DELETE /api/v1/orders/{id}
        async def test_more():
            async with httpx.AsyncClient(base_url="http://test/api/v1") as web:
                await web.get("/orders/")  # => GET /api/v1/orders/
        """
    check_requests(repo, SHOP | {"test_shop.py": source})


def test_a_class_of_routers_may_add_dependencies(repo):
    source = """
        from fastapi import APIRouter, Depends, FastAPI
        def staff(): ...
        class Staff(APIRouter):
            def __init__(self, path):
                super().__init__(prefix=path, dependencies=[Depends(staff)])
        app, router = FastAPI(), Staff("/office")
        @router.get("/x")
        def index(): ...
        app.include_router(router)
        """
    assert entries(repo, {"app.py": source}) == {"GET /office/x -> index [staff]"}


def test_starlette_lists_its_routes(repo):
    source = """
        from starlette.applications import Starlette
        from starlette.endpoints import HTTPEndpoint
        from starlette.routing import Mount, Route
        def home(request): ...
        class Tag(HTTPEndpoint):
            def post(self, request): ...
        inner = Starlette(routes=[Route("/x", home)])
        routes = [Route("/", home), Mount("/tags", routes=[Route("/{id}", Tag)])]
        routes += [Mount("/in", inner)]
        app = Starlette(routes=routes)
        """
    found = entries(repo, {"app.py": source})
    assert found == {"GET / -> home", "POST /tags/{id} -> Tag.post", "GET /in/x -> home"}


def test_namesakes_are_nothing(repo):
    source = """
        import fastapi
        from other import APIRouter, Depends
        router = APIRouter()
        def database(): ...
        @router.get("/")
        def index(db=Depends(database)): ...
        """
    assert not entries(repo, {"app.py": source})
    check(repo, {"app.py": source}, ("framework",))
