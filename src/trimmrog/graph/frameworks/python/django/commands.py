"""Django's management commands."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.frameworks.claims import BY_NAME, SERVED, Claim, Request, Route
from trimmrog.graph.frameworks.python.names import method_named
from trimmrog.graph.frameworks.reading.own import Own
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use

_HANDLERS = ("handle", "handle_label", "handle_app_config")

rules = Rules()


@rules.file(r"management/commands/[^_/][^/]*\.py", words="Command")
def _command(use: Use) -> Iterator[Claim]:
    cls, name = use.file.own("Command"), use.path.rpartition("/")[2].removesuffix(".py")
    if type(cls) is Own and cls.is_class:
        handler, arguments = (
            method_named(cls, *_HANDLERS) or cls,
            method_named(cls, "add_arguments"),
        )
        runs = (arguments.place,) if arguments else ()
        yield Route(
            "command", SERVED, "", f"manage.py {name}", cls.header, handler.place, (), (name,), runs
        )


@rules.call("django.core.management.call_command")
def _call(use: Use) -> Iterator[Claim]:
    name, via = use.call.arg(0, "command_name").spelled(as_url=False)
    yield Request("command", "", BY_NAME + name, via or use.at)
