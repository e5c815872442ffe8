"""Tables from SQL files, and their uses in strings."""

import pytest

from framework_support import models
from graph_support import check, edges, graph_of

USERS = {"db/schema.sql": "CREATE TABLE users (id int);\nCREATE TABLE orders (id int);\n"}


def test_the_dialects_ways_to_write_a_table(repo):
    schema = """
    -- CREATE TABLE gone (id int);
    CREATE TABLE IF NOT EXISTS public."user" (
        id uuid PRIMARY KEY, /* a, b */
        note text DEFAULT 'a, (b; it''s', path text DEFAULT '\\',
        total numeric(10, 2) CHECK (total > 0),
        key varchar(20), untyped,
        CONSTRAINT one UNIQUE (note, total)
    );
    create table `order` (
        `id` int, `user_id` int, # the buyer, if any
        KEY `by_user` (`user_id`), FOREIGN KEY (`user_id`) REFERENCES `user` (`id`)
    ) ENGINE=InnoDB COMMENT 'create table said (id int)';
    CREATE TABLE [dbo].[Item] ([Id] [int] NOT NULL, [OrderId] int)
    GO
    ALTER TABLE ONLY Item ADD CONSTRAINT fk FOREIGN KEY (OrderId) REFERENCES "order"(id);
    CREATE TEMP TABLE scratch (id int);
    CREATE TABLE schema_migrations (version text);
    CREATE FUNCTION f() RETURNS void AS $$ BEGIN DROP TABLE "user"; END $$ LANGUAGE plpgsql;
    """
    assert models(repo, {"schema.sql": schema}) == {
        "user user (id, note, path, total, key, untyped)",
        "order order (id, user_id) -> user",
        "Item Item (Id, OrderId) -> order",
    }


def test_migrations_apply_in_the_order_of_their_numbers(repo):
    files = {
        "m/V1__a.sql": "create table a (id int, x int, y int); create table b (id int);",
        "m/V1_1__b.sql": "create table c (a_id int references a);",
        "m/V2__c.sql": "alter table a add column z int, drop column x, rename y to w;",
        "m/V9__d.sql": "create table if not exists a (other int); alter table a change z v int;",
        "m/V10__e.sql": "alter table a rename to d; drop table if exists b, nothing;",
        "m/V11__f.sql": "-- +goose Up\nalter table d add u int;\n-- +goose Down\ndrop table d;",
        "m/U11__f.sql": "drop table c;",
        "m/12_g.down.sql": "drop table d;",
    }
    assert models(repo, files) == {"d d (id, w, v, u)", "c c (a_id) -> d"}


@pytest.mark.parametrize(
    ("first", "wanted"),
    [
        ("create table a (id int); create table old (id int);", {"a a (id, x)"}),
        ("alter table a add y int; create table b (id int);", {"a a (id, x, y)", "b b (id)"}),
    ],
)
def test_a_whole_schema_ends_or_begins_the_migrations(repo, first, wanted):
    files = {"db/schema.sql": "create table a (id int, x int);", "db/migrations/1_a.sql": first}
    assert models(repo, files) == wanted


def test_dialects_make_one_table_and_applications_one_each(repo):
    files = {
        "shop/migrations/mysql/1_a.sql": "create table users (id int, name text);",
        "shop/migrations/mysql/2_pg_b.sql": "alter table users rename column name to nick;",
        "shop/migrations/sqlite/1_a.sql": "create table users (id int);",
        "blog/migrations/1_a.sql": "create table users (id int, bio text);",
        "blog/tests/schema.sql": "create table fixtures (id int);",
    }
    assert models(repo, files) == {"users users (id, nick)", "users users (id, bio)"}


def test_a_table_that_a_model_maps_is_not_listed_again(repo):
    schema = 'model User {\n  id Int @id\n  @@map("users")\n}\n'
    assert models(repo, USERS | {"schema.prisma": schema}) == {
        "User users (id)",
        "orders orders (id)",
    }


def test_strings_of_any_language_use_tables(repo):
    files = {
        "a.py": f'''
            def load(db, where):
                db.run(f"""select {"x, " * 100}
                    from public.users u {{where}}  -- # -> &users
                    join orders o on o.id = u.id""")  # -> &orders
                db.run("select * "
                       "from orders")  # -> &orders
                db.run("update users set id = 1")  # -> &users
                log("could not update users, or delete from orders")
                log("Select one from users")  # SELECT * FROM users
                db.run("SELECT * FROM nothing")
        ''',
        "a.go": """
            package a
            func load() string {
                return "SELECT " + x + " FROM `users` " + // -> &users
                    "LEFT JOIN \\"orders\\"" // -> &orders
            }
        """,
        "a.rs": """
            fn load() {
                sqlx::query!(r#"insert into "users" (id) values ($1)"#, 1); // -> &users
            }
        """,
        "a.ts": "const q = sql`select ${x} from users where id = ${id}`; // -> &users",
        "A.java": 'class A { void f() { run("DELETE FROM orders"); } } // -> &orders',
        "a.rb": "def f\n  run <<~SQL\n    SELECT 1 FROM users # -> &users\n  SQL\nend\n",
        "a.php": "<?php\nfunction f() { run('UPDATE users SET a = 1'); } // -> &users",
        "A.cs": 'class A { void F() { Run(@"SELECT 1 FROM [users]"); } } // -> &users',
    }
    check(repo, USERS | files, ("reference",))
    assert "a.go:load -> db/schema.sql:users" in edges(repo, {}, "reference")


def test_a_dump_that_is_left_out_is_no_gap(repo):
    dump = "INSERT INTO users VALUES (1);\n" * 40_000
    with graph_of(repo, {"dump.sql": dump, "a.py": ""}) as graph:
        assert graph.skipped() == {"dump.sql": "oversized"}
        assert not graph.unread()


def test_names_keep_their_marks_and_any_space_parts_them(repo):
    files = {
        "schema.sql": "CREATE TABLE cafe\u0301 (नाम text,\u00a0id int);",
        "schema.prisma": "model\u00a0User {\n\u00a0\u00a0id\u00a0Int @id\n}\n",
    }
    assert models(repo, files) == {"cafe\u0301 cafe\u0301 (नाम, id)", "User User (id)"}
