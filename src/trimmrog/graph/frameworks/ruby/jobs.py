"""Active Job, Sidekiq, and the mail that Action Mailer delivers."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.frameworks.claims import BY_NAME, SERVED, Claim, Link, Request, Route
from trimmrog.graph.frameworks.reading.own import Own
from trimmrog.graph.frameworks.ruby.dsl import full_name, method_in
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use

JOB = "(ActiveJob.Base|Sidekiq.(Job|Worker))"
_WHEN = ("later", "now", "async", "in", "at", "bulk", "inline")
_STARTS = "|".join(["enqueue", *[f"perform_{when}" for when in _WHEN]])

rules = Rules()


@rules.subclass(JOB)
def _job(use: Use) -> Iterator[Claim]:
    if perform := method_in(use.subject, "perform"):
        name = full_name(use.subject)
        yield Route("job", SERVED, "", name, use.subject.header, perform.place, names=(name,))


@rules.call(f"{JOB}(.set)?.({_STARTS})")
def _start(use: Use) -> Iterator[Claim]:
    if type(job := use.call.chain()[0]) is Own:
        yield Request("job", "", BY_NAME + full_name(job), use.at)


@rules.call(r"ActionMailer.Base(.with)?.\w+.(deliver_later|deliver_now|deliver)")
def _deliver(use: Use) -> Iterator[Claim]:
    """A mailer's class answers for the methods of its instances."""
    mailer, mail = use.call.chain()[0], use.call.receiver
    if type(mailer) is Own and (method := method_in(mailer, mail.word)):
        yield Link(mail.place or use.at, method.place)
