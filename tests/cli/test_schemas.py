"""The commands, on files that declare tables and services."""

import pytest

FILES = {
    "db/schema.sql": "CREATE TABLE users (\n  id int,\n  name text\n);\n",
    "db/migrations/1_users.sql": "CREATE TABLE users (id int);\n",
    "shop.PROTO": "service Shop {\n  rpc Buy(Order) returns (Order);\n}\nmessage Order {}\n",
    "shop.py": """
        import shop_pb2_grpc
        ALL = "SELECT * FROM users"
        class Order: ...
        class Server(shop_pb2_grpc.ShopServicer):
            def Buy(self):
                return print(ALL)
    """,
    "cat.js": 'import { model } from "mongoose";\nexport default model("Cat", schema);\n',
    "pets.js": 'import Cat from "./cat.js";\nexport function all() { return Cat.find(); }\n',
}


@pytest.fixture
def shop(repo):
    repo.commit(FILES)
    return repo


def test_a_trace_reaches_a_table_through_a_constant(shop):
    assert shop.run("trace", "Server.Buy").stdout.splitlines()[1:] == [
        "  → ALL (shop.py:2) [reference] uses users",
        "[models]",
        "users (db/schema.sql:1)",
    ]


def test_a_trace_reaches_a_model_that_has_no_symbol(shop):
    assert shop.run("trace", "all").stdout.startswith("all (pets.js:2) uses Cat\n")


def test_a_name_means_code_before_a_schema_and_a_table_before_its_history(shop):
    assert shop.run("callers", "Order").stdout.startswith("class Order (shop.py:3)")
    assert shop.run("callers", "users").stdout.startswith("class users (db/schema.sql:1)")


def test_schemas_get_no_shards_beside_them_and_their_columns_are_changes(shop):
    shop.run("init", "--no-daemon", "--no-hooks")
    assert {path.name for path in (shop.root / "db").rglob("*.*")} == {"schema.sql", "1_users.sql"}
    shop.run("check")
    shop.commit({"db/schema.sql": FILES["db/schema.sql"].replace("name", "nick")})
    assert "nick" in shop.run("changes", "HEAD~").stdout
