"""Prisma's client, whose `prisma.user.findMany()` uses the model `User`."""

from __future__ import annotations

import re
from collections.abc import Iterator

from trimmrog.graph.facts import Call, Member, last_name
from trimmrog.graph.frameworks.claims import Claim
from trimmrog.graph.frameworks.javascript import code, entities
from trimmrog.graph.frameworks.reading.own import Own
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use

_OWN_QUERIES = "find(Many|(First|Unique)(OrThrow)?)|(create|update)ManyAndReturn|createMany"
_QUERIES = f"{_OWN_QUERIES}|create|upsert|(update|delete)(Many)?|count|aggregate|groupBy"
_CLIENT = re.compile(r"\b(PrismaClient|TransactionClient)\b")
"""It is generated into any folder, so its package says nothing."""

rules = Rules()


@rules.file()
def _file(use: Use) -> list[Claim]:
    return code.each_call(use, use.file, _QUERIES, _query)


def _query(use: Use) -> Iterator[Claim]:
    """On a value of which nothing is known, a query is a likely one if its shape is Prisma's."""
    call = use.call.made.call if use.call.made else Call(None)
    model = call.callee.owner if type(call.callee) is Member else None
    if type(model) is not Member:
        return
    client = use.where.value(model.owner)
    names = [client.name, client.kind, *([client.word] if type(client) is Own else [])]
    if any(map(_CLIENT.search, names)):
        yield from entities.used(use, model.name)
    elif type(client) is not Own and not client.fits(r"drizzle-orm/[\w-]+.*"):
        options = use.call.arg(0)
        has_shape = options.is_record and any(map(options.get, ("where", "data")))
        if has_shape or re.fullmatch(_OWN_QUERIES, last_name(call.callee)):
            yield from entities.used(use, model.name, likely=True)
