"""What ties components together besides their code: requests, and the database."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from trimmrog.graph.application import Requester
from trimmrog.graph.index.graph import reachable
from trimmrog.graph.model import LINK
from trimmrog.graph.queries.ways import served
from trimmrog.knowledge.wiki.profiles import Profiles

_LABELS = {"http": "HTTP", "rpc": "RPC"}


class Request(NamedTuple):
    """From the asking file to the serving one."""

    source: str
    target: str
    label: str
    made: Requester


def requests(profiles: Profiles) -> Iterator[Request]:
    """A generated client's count for the files that use it."""
    survey = profiles.survey
    users = defaultdict(list)
    for path in survey.roles:
        for target in (*survey.ties[path], *survey.exports.get(path, ())):
            if survey.roles[target] == "generated":
                users[target].append(path)
    for entry in served(profiles.graph):
        home = entry.handler.path if entry.handler else entry.file
        # To spell a route's address, for a page or an email, is not to request it.
        asking = [caller for caller in entry.callers if caller.kind is not LINK]
        for caller in asking if entry.kind in _LABELS else ():
            for path in sorted(reachable([caller.at.path], users)):
                yield Request(path, home, _LABELS[entry.kind], caller)


def storing(profiles: Profiles) -> Iterator[str]:
    """For each model, the product's file that defines it, or else those that use it."""
    for model in profiles.graph.models():
        path = model.at.path
        users = profiles.survey.users.get(path, {}).get(model.at.key, ())
        yield from [path] if path in profiles.homes else sorted(users)
