"""Celery's tasks, who sends them, and their schedules."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.application import Place
from trimmrog.graph.facts import last_name
from trimmrog.graph.frameworks.claims import BY_NAME, SERVED, Claim, Request, Route
from trimmrog.graph.frameworks.python.names import by_name, dotted_name, schedule_of
from trimmrog.graph.frameworks.reading.own import Own
from trimmrog.graph.frameworks.reading.terms import Term
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use

APP, TASK = "celery app", "celery task"
_MAKER = f"(celery|celery.decorators|celery.task|{APP}).(shared_task|task|periodic_task)"
_SCHEDULES = "CELERY_BEAT_SCHEDULE CELERYBEAT_SCHEDULE beat_schedule"
_SENDING = "delay|apply_async|apply|s|si|signature|subtask|map|starmap|chunks|delay_on_commit"

rules = Rules()
rules.kind(APP, "celery(.app(.base)?)?.Celery|celery.current_app")
rules.kind(TASK, _MAKER)


def _job(use: Use, function: Own, note: str = "") -> Route:
    maker = function.decorator(_MAKER)
    name = maker.arg(None, "name").text or dotted_name(use, function)
    return Route(
        "job", SERVED, "", name, function.header, function.place, (), (name, function.id), note=note
    )


@rules.decorator(_MAKER)
def _task(use: Use) -> Iterator[Claim]:
    yield _job(use, use.subject)


@rules.call(f"{TASK}.({_SENDING})")
def _send(use: Use) -> Iterator[Claim]:
    yield Request("job", "", BY_NAME + use.call.receiver.id, use.at)


@rules.call(f"({APP}|celery).(send_task|signature)")
def _send_by_name(use: Use) -> Iterator[Claim]:
    name, via = use.call.arg(0, "name").spelled(as_url=False)
    task = by_name(use, name)
    yield Request("job", "", BY_NAME + (task.id if task else name), via or use.at)


@rules.file(words=_SCHEDULES)
def _configured(use: Use) -> Iterator[Claim]:
    for slot in filter(None, map(use.file.slot, _SCHEDULES.split())):
        yield from _scheduled(use, slot.value, slot.header)


@rules.call(f"{APP}.conf.update")
def _updated(use: Use) -> Iterator[Claim]:
    yield from _scheduled(use, use.call.option(*_SCHEDULES.split()), use.at)


@rules.read(f"{APP}.conf")
def _assigned(use: Use) -> Iterator[Claim]:
    for site in use.where.ask.places.sites(use.where.scope):
        if site.line == use.at.line and last_name(site.use) in _SCHEDULES.split():
            yield from _scheduled(use, use.where.value(site.value), use.at)


def _scheduled(use: Use, schedule: Term, at: Place) -> Iterator[Claim]:
    for row in schedule.pairs.values():
        name, when = row.get("task").literal, row.get("schedule")
        task = by_name(use, name)
        yield Request("job", "", BY_NAME + (task.id if task else name), at)
        if task and task.decorator(_MAKER):
            yield _job(use, task, schedule_of(when))
