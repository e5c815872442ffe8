"""The tasks of Huey and the actors of Dramatiq, also behind a decorator of the project's."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.frameworks.claims import BY_NAME, SERVED, Claim, Request, Route
from trimmrog.graph.frameworks.python.names import dotted_name, schedule_of
from trimmrog.graph.frameworks.reading.own import Own
from trimmrog.graph.frameworks.reading.terms import Term
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use

HUEY, TASK = "huey instance", "queued task"
_MAKER = f"({HUEY}|huey.contrib.djhuey|dramatiq)"
_MAKER += ".(task|periodic_task|db_task|db_periodic_task|on_commit_task|actor)"

rules = Rules()
rules.kind(HUEY, r"huey(.\w+)*.\w*Huey|huey.contrib.djhuey.HUEY")
rules.kind(TASK, _MAKER)


def _job(use: Use, maker: Term, function: Own) -> Route:
    name = maker.arg(None, "name", "actor_name").literal or dotted_name(use, function)
    when = maker.arg(0 if "periodic" in maker.word else None, "validate_datetime", "periodic")
    note = schedule_of(when) if when else ""
    return Route(
        "job", SERVED, "", name, function.header, function.place, names=(function.id,), note=note
    )


@rules.decorator(_MAKER)
def _task(use: Use) -> Iterator[Claim]:
    yield _job(use, use.call, use.subject)


@rules.call(f"{TASK}.(send|send_with_options|message|message_with_options|schedule|s|map)")
def _send(use: Use) -> Iterator[Claim]:
    yield Request("job", "", BY_NAME + use.call.receiver.id, use.at)


@rules.call(_MAKER)
def _wrapped(use: Use) -> Iterator[Claim]:
    """A decorator that returns `huey.task()(inner)` makes a job of each function under it."""
    ask, inner, made = use.where.ask, use.subject, use.call.made
    if not made or not inner.is_function or not inner.params:
        return
    results = inner.scope.facts.results
    if not any(made.call in (each, getattr(each, "callee", None)) for each in results):
        return
    outer = inner.outer
    wrapper = outer if outer and outer.is_function else inner
    for scope, site in ask.callers(wrapper.scope):
        function = Own(scope, use.where).own(site.holder.rpartition(".")[2])
        if type(function) is Own and any(
            each.named == wrapper.place for each in function.decorators
        ):
            yield _job(use, Term(), function)
