"""Spring's scheduled jobs, its events, and the listeners of message brokers."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.frameworks.claims import BY_NAME, SERVED, Claim, Request, Route
from trimmrog.graph.frameworks.jvm.spring.mappings import values
from trimmrog.graph.frameworks.members import methods
from trimmrog.graph.frameworks.reading.own import Own
from trimmrog.graph.frameworks.reading.terms import Term
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use

_SPRING = "org.springframework"

rules = Rules()
_PUBLISHER = rules.package(
    f"{_SPRING}.context",
    "ApplicationEventPublisher ApplicationContext ConfigurableApplicationContext",
)


@rules.decorator(rules.package(f"{_SPRING}.scheduling.annotation", "Scheduled"))
def _job(use: Use) -> Iterator[Claim]:
    method, given = use.subject, use.call.pairs.items()
    note = ", ".join([f"{key} {value.literal or value.word or '…'}" for key, value in given])
    name = f"{(use.cls or method).word}.{method.word}"
    yield Route("job", SERVED, "", name, use.at, method.place, note=note)


def _key(event: Term) -> str:
    return f"event {event.id if type(event) is Own else event.word}"


def _listens(method: Own, events: list[Term]) -> Iterator[Claim]:
    for event in events or [each.type for each in method.params[:1]]:
        if event.word:
            at, names = method.header, (_key(event),)
            yield Route("listener", SERVED, "", event.word, at, method.place, names=names)


@rules.decorator(rules.package(f"{_SPRING}.context.event", "EventListener"))
@rules.decorator(rules.package(f"{_SPRING}.transaction.event", "TransactionalEventListener"))
@rules.decorator(rules.package(f"{_SPRING}.modulith(.events)?", "ApplicationModuleListener"))
def _listener(use: Use) -> Iterator[Claim]:
    yield from _listens(use.subject, values(use.call, "classes"))


@rules.subclass(rules.package(f"{_SPRING}.context", "ApplicationListener"))
def _listening_class(use: Use) -> Iterator[Claim]:
    for method, *_ in methods(use.subject):
        if method.word == "onApplicationEvent":
            yield from _listens(method, [])


@rules.call(f"{_PUBLISHER}.publishEvent")
def _publish(use: Use) -> Iterator[Claim]:
    """It also reaches those that listen for a base of its class."""
    event = use.call.arg(0)
    for each in event.lineage if type(event) is Own else [event]:
        yield Request("listener", "", BY_NAME + _key(each), use.at)


@rules.decorator(rules.package(f"{_SPRING}.kafka.annotation", "KafkaListener"))
@rules.decorator(rules.package(f"{_SPRING}.amqp.rabbit.annotation", "RabbitListener"))
@rules.decorator(rules.package(f"{_SPRING}.jms.annotation", "JmsListener"))
def _consumer(use: Use) -> Iterator[Claim]:
    for source in use.call.arg(None, "topics", "queues", "destination").items:
        yield Route("listener", SERVED, "", source.text, use.at, use.subject.place)
