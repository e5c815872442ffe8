from framework_support import check_requests, entries, settings

SHOP = {
    "shop/__init__.py": """
        from flask import Flask
        from .views import admin, orders
        def create_app():
            app = Flask(__name__)
            mount(app)
            return app
        def mount(app):
            app.register_blueprint(admin, url_prefix="/office")
            app.register_blueprint(orders)
        """,
    "shop/views.py": """
        from flask import Blueprint, redirect, url_for
        from flask.views import MethodView
        from flask_login import login_required
        from docs import describe
        orders = Blueprint("orders", __name__, url_prefix="/orders")
        admin = Blueprint("admin", __name__, url_prefix="/admin")
        users = Blueprint("users", __name__, url_prefix="/users")
        admin.register_blueprint(users)
        @admin.before_request
        def staff_only(): return redirect("/in")
        @admin.before_request
        def count(): ...
        @orders.route("/<int:id>", methods=["GET", "PUT"])
        @describe
        @login_required
        def show(id):
            return redirect(url_for(".late"))  # => GET /orders/late
        @login_required
        @orders.get("/late")
        def late():
            return url_for("admin.users.one")  # => DELETE /office/users/{id}
        class User(MethodView):
            decorators = [login_required]
            def delete(self, id): ...
        users.add_url_rule("/<id>", view_func=User.as_view("one"))
        orders.add_url_rule("/old", "old", login_required(late), methods=["POST"])
        """,
}


def test_routes_lie_under_their_blueprints(repo):
    assert entries(repo, SHOP) == {
        "GET /orders/{id} -> show [login_required]",
        "PUT /orders/{id} -> show [login_required]",
        "GET /orders/late -> late",
        "POST /orders/old -> late [login_required]",
        "DELETE /office/users/{id} -> User.delete [staff_only, login_required]",
    }


def test_clients_come_from_fixtures(repo):
    files = {
        "tests/conftest.py": """
            import pytest
            from shop import create_app
            @pytest.fixture
            def browser():
                with create_app().test_client() as made:
                    yield made
            """,
        "tests/test_orders.py": """
            def test_it(browser):
                browser.put(f"/orders/{browser.id}")  # => PUT /orders/{id}
                browser.open("/orders/old", method="POST")  # => POST /orders/old
                {}.get("/orders/late")
            """,
    }
    check_requests(repo, SHOP | files)


def test_resources_are_served_by_method(repo):
    source = """
        import flask_restful, flask_restx
        from flask import Blueprint, Flask
        app, part = Flask(__name__), Blueprint("api", __name__, url_prefix="/api")
        app.register_blueprint(part)
        def signed(f): ...
        class Orders(flask_restful.Resource):
            method_decorators = [signed]
            def get(self): ...
        flask_restful.Api(part).add_resource(Orders, "/orders", "/bills")
        api, tags = flask_restx.Api(prefix="/v2"), flask_restx.Namespace("tags")
        api.add_namespace(tags)
        api.init_app(app)
        cats = api.namespace("cats", path="/kinds")
        @tags.route("/<name>")
        @cats.route("/")
        class Tag(flask_restx.Resource):
            @tags.doc("x")
            def put(self): ...
        """
    assert entries(repo, {"app.py": source}) == {
        "GET /api/orders -> Orders.get [signed]",
        "GET /api/bills -> Orders.get [signed]",
        "PUT /v2/tags/{name} -> Tag.put",
        "PUT /v2/kinds/ -> Tag.put",
    }


def test_the_configuration_is_read_by_key(repo):
    source = """
        from flask import current_app
        print(current_app.config["SECRET"], current_app.config.get("PAGE", 5))
        current_app.config["WRITTEN"] = 1
        config = {}
        print(config["OTHER"])
        """
    assert settings(repo, {"a.py": source}) == {"config SECRET", "config PAGE=5"}


def test_an_unregistered_blueprint_has_an_unknown_start_and_a_namesake_nothing(repo):
    source = """
        import flask, sanic
        mine, other = flask.Blueprint("a", "a", url_prefix="/a"), sanic.Blueprint("b")
        @mine.route("/x")
        @other.route("/y")
        def view(): ...
        """
    assert entries(repo, {"a.py": source}) == {"GET {?}/a/x -> view"}
