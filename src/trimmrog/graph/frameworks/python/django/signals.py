"""Django's signals, and the listeners of each."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.frameworks.claims import BY_NAME, GAP, SERVED, Claim, Request, Route
from trimmrog.graph.frameworks.reading.own import Own
from trimmrog.graph.frameworks.reading.terms import Term
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use

SIGNAL = r"django(.\w+)*.(Signal|signals.\w+)|django.contrib.auth.user_\w+"

rules = Rules()


@rules.decorator("django.dispatch(.dispatcher)?.receiver")
def _receiver(use: Use) -> Iterator[Claim]:
    for signal in use.call.arg(0, "signal").items:
        yield _listener(use, signal, use.subject, use.call.arg(None, "sender"))


@rules.call(f"({SIGNAL}).connect")
def _connect(use: Use) -> Iterator[Claim]:
    call = use.call
    if call.arg(0, "receiver").is_code:
        yield _listener(use, call.receiver, call.arg(0, "receiver"), call.arg(1, "sender"))


def _listener(use: Use, signal: Term, handler: Term, sender: Term) -> Route:
    is_class = type(sender) is Own and sender.is_class
    words = (signal.written, sender.word if is_class else sender.literal or sender.written)
    name = " ".join([word.rpartition(".")[2] for word in words if word]) or GAP
    return Route("listener", SERVED, "", name, use.at, handler.place, names=(signal.id,))


@rules.call(f"({SIGNAL}).(send|send_robust|asend|asend_robust)")
def _send(use: Use) -> Iterator[Claim]:
    yield Request("listener", "", BY_NAME + use.call.receiver.id, use.at)
