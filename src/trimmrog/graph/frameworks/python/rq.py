"""RQ's jobs: any function that is put in a queue."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.frameworks.claims import BY_NAME, SERVED, Claim, Request, Route
from trimmrog.graph.frameworks.python.names import by_name, dotted_name
from trimmrog.graph.frameworks.reading.own import Own
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use

QUEUE = "rq queue"
_MAKER = "(rq|django_rq)(.decorators)?.job"
_POSITIONS = {"enqueue_at": 1, "enqueue_in": 1, "schedule": 1, "cron": 1}
"""Of the function, where it is not the first argument."""

rules = Rules()
rules.kind(
    QUEUE,
    r"rq(.queue)?.Queue|django_rq(.queues)?.get_(queue|scheduler)|rq_scheduler(.\w+)?.Scheduler",
)


def _job(use: Use, function: Own) -> Route:
    name = dotted_name(use, function)
    return Route("job", SERVED, "", name, function.header, function.place, names=(function.id,))


@rules.decorator(_MAKER)
def _declared(use: Use) -> Iterator[Claim]:
    yield _job(use, use.subject)


@rules.call(f"{_MAKER}.(delay|enqueue)")
def _delay(use: Use) -> Iterator[Claim]:
    yield Request("job", "", BY_NAME + use.call.receiver.id, use.at)


@rules.call(f"({QUEUE}|django_rq).(enqueue|enqueue_call|enqueue_at|enqueue_in|schedule|cron)")
def _enqueue(use: Use) -> Iterator[Claim]:
    given = use.call.arg(_POSITIONS.get(use.call.word, 0), "f", "func")
    function = given if type(given) is Own else by_name(use, given.text)
    if function and function.is_code:
        yield _job(use, function)
        yield Request("job", "", BY_NAME + function.id, use.trail[-1])
