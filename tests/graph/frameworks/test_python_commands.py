from framework_support import check_requests, entries
from graph_support import graph_of


def test_click_and_flask_name_commands_by_their_groups(repo):
    source = """
        import click, flask, other
        @click.group()
        def cli(): ...
        @cli.group("db")
        def database(): ...
        @database.command()
        @click.option("--all")
        def drop_all(): ...
        @click.command()
        def seed(): ...
        database.add_command(seed, "fill")
        @click.command("solo")
        def alone(): ...
        app, part = flask.Flask("a"), flask.Blueprint("users", "a")
        @app.cli.command("init")
        def start(): ...
        @part.cli.command()
        def create(): ...
        @other.command()
        def nothing(): ...
        """
    assert entries(repo, {"cli.py": source}) == {
        "command db drop-all -> drop_all",
        "command db fill -> seed",
        "command solo -> alone",
        "command flask init -> start",
        "command flask users create -> create",
    }


def test_typer_and_argparse_nest_commands(repo):
    source = """
        import argparse, typer
        app, users = typer.Typer(), typer.Typer()
        app.add_typer(users, name="users")
        @users.command()
        def add_one(): ...
        def show(args): ...
        def main(other):
            commands = argparse.ArgumentParser().add_subparsers()
            remote = commands.add_parser("remote")
            inner = remote.add_subparsers()
            parser = inner.add_parser("show")
            parser.set_defaults(run=show)
            parser = commands.add_parser("status")
            other.add_parser("nothing")
        """
    assert entries(repo, {"cli.py": source}) == {
        "command users add-one -> add_one",
        "command remote show -> show",
        "command status -> ?",
    }


def test_jobs_are_linked_to_their_senders(repo):
    files = {
        "shop/__init__.py": "",
        "shop/tasks.py": """
            from celery import Celery, shared_task
            app = Celery()
            @app.task(name="mail")
            def send_mail(): ...
            @shared_task
            def sweep(): ...
            def resize(): ...
            plan = {"a": {"task": "shop.tasks.sweep", "schedule": 30}}
            app.conf.beat_schedule = plan  # => shop.tasks.sweep
            """,
        "shop/views.py": """
            from rq import Queue
            from .tasks import app, resize, send_mail, sweep
            def pay():
                send_mail.delay()  # => mail
                sweep.apply_async()  # => shop.tasks.sweep
                app.send_task("mail")  # => mail
                resize.delay()
                Queue().enqueue(resize)  # => shop.tasks.resize
            """,
    }
    assert entries(repo, files) == {
        "job mail -> send_mail",
        "job shop.tasks.sweep -> sweep",
        "job shop.tasks.resize -> resize",
    }
    check_requests(repo, files)
    with graph_of(repo) as graph:
        notes = {entry.name: entry.note for _, entry in graph.all_entries() if entry.note}
    assert notes == {"shop.tasks.sweep": "every 30 s"}
