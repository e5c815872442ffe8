"""axios, and NestJS's service around it."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.facts import (
    TOP,
    How,
    Member,
)
from trimmrog.graph.frameworks.claims import (
    Claim,
)
from trimmrog.graph.frameworks.javascript import code
from trimmrog.graph.frameworks.javascript.sending import Client
from trimmrog.graph.frameworks.reading.own import Own
from trimmrog.graph.frameworks.reading.terms import (
    ABSENT,
    Term,
)
from trimmrog.graph.frameworks.routers import (
    VERBS,
)
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use

_TYPES = "axios.(default|create|Axios|AxiosInstance|AxiosStatic)"
_CLIENT = Client(has_body="post put patch postForm putForm patchForm")

rules = Rules()
rules.kind("axios", f"{_TYPES}|@nestjs/(axios|common).HttpService|axios.axiosRef|redaxios")
rules.kind("axios", "vue.axios")
rules.kind("object", "axios.(Raw)?AxiosRequestConfig")


@rules.call(f"axios.({VERBS}|request|postForm|putForm|patchForm)")
@rules.call("axios.(default|AxiosInstance)")
@rules.call("(axios|redaxios)")
def _send(use: Use) -> Iterator[Claim]:
    return _CLIENT.send(use, _default_base(use))


def _default_base(use: Use) -> Term:
    """`client.defaults.baseURL = ...`, in this file or in the one that makes the client."""
    client = use.call.receiver
    home = client.made.at if client.made else use.where
    for at, site in code.sites(Own(home.scope.file.scope(TOP), home)):
        place = site.use
        if site.how == How.WRITE and type(place) is Member and place.name == "baseURL":
            defaults = at.value(place.owner)
            if defaults.name == "axios.defaults" and defaults.receiver.id == (client.id or "axios"):
                return at.value(site.value)
    return ABSENT
