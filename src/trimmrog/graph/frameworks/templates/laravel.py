"""Laravel's views and components."""

from __future__ import annotations

import re
from collections.abc import Iterator

from trimmrog.graph.application import Place
from trimmrog.graph.frameworks.claims import Claim, Offer, Want
from trimmrog.graph.frameworks.clients import requests
from trimmrog.graph.frameworks.inflection import snake
from trimmrog.graph.frameworks.php.laravel.groups import ROUTER
from trimmrog.graph.frameworks.php.laravel.requests import named_url
from trimmrog.graph.frameworks.reading.terms import Term
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.templates.links import methods_by_line
from trimmrog.graph.frameworks.templates.names import (
    helper_key,
    names_under,
    rendered,
    template_key,
)
from trimmrog.graph.frameworks.use import Use
from trimmrog.graph.languages.templates.page import HELPER, TEMPLATE

_FACADE = "(Illuminate.Support.Facades.)?"
_FACTORY = rf"(view|{_FACADE}View|Illuminate.(Contracts.)?View.Factory)"
_MAIL = r"Illuminate.(Mail.Mailable|Notifications.Messages.MailMessage)(.\w+)*"
_SUFFIX = ".blade.php"

rules = Rules()


def _rendered(use: Use, names: Term) -> Iterator[Claim]:
    for want in rendered(use, "blade", names):
        yield Want(want.key.replace("/", "."), want.at)


@rules.call(f"(response.|{_FACADE}Response.)?view")
@rules.call(f"{_FACTORY}.(make|first)")
@rules.call(f"{_MAIL}.(view|markdown|text)")
@rules.call(f"({_FACADE}Mail).(send|plain)")
def _view(use: Use) -> Iterator[Claim]:
    return _rendered(use, use.call.arg(0, "$view", "$views"))


@rules.call(f"{ROUTER}.view")
def _route(use: Use) -> Iterator[Claim]:
    return _rendered(use, use.call.arg(1, "$view"))


@rules.call("Illuminate.Mail.Mailables.Content")
def _content(use: Use) -> Iterator[Claim]:
    yield from _rendered(use, use.call.arg(0, "$view"))
    for keyword in ("$html", "$text", "$markdown"):
        yield from _rendered(use, use.call.arg(None, keyword))


@rules.call(f"{_FACADE}Blade.(directive|if|component)")
def _registered(use: Use) -> Iterator[Claim]:
    call = use.call
    name, code = (call.arg(0), call.arg(1)) if call.arg(1).is_code else (call.arg(1), call.arg(0))
    if code.is_code and code.place and name.literal:
        is_component = call.word == "component"
        key = (
            _component_key(name.literal) if is_component else helper_key("directive", name.literal)
        )
        yield Offer(key, code.place, rank=2)


def _component_key(name: str, sort: str = "component") -> str:
    """The same for `forms.text-input` and `Forms/TextInput`."""
    return helper_key(sort, re.sub("[-_]", "", name).replace("/", ".").lower())


@rules.subclass("Illuminate.View.Component")
def _component(use: Use) -> Iterator[Claim]:
    for name in names_under(use.path.removesuffix(".php"), "Components"):
        yield Offer(_component_key(name), use.subject.place, rank=1)


@rules.subclass("Livewire.Component")
def _livewire(use: Use) -> Iterator[Claim]:
    """Unless it says otherwise, it renders the view of its name."""
    cls = use.subject
    for name in names_under(use.path.removesuffix(".php"), "Livewire"):
        yield Offer(_component_key(name, "livewire"), cls.place)
        if not cls.slot("render"):
            view = snake(name).replace("_", "-").replace("/", ".")
            yield Want(template_key("blade", f"livewire.{view}"), cls.header)


@rules.file(rf".*{re.escape(_SUFFIX)}")
def _template(use: Use) -> Iterator[Claim]:
    own = Place(use.path)
    for name in names_under(use.path.removesuffix(_SUFFIX), "views"):
        yield Offer(template_key("blade", name.replace("/", ".")), own)
        if name.startswith("components/"):
            folder, _, last = (name := name.removeprefix("components/")).rpartition("/")
            yield Offer(_component_key(name), own)
            if folder and last in ("index", folder.rpartition("/")[2]):
                yield Offer(_component_key(folder), own, rank=-1)
    for at, note in use.notes(TEMPLATE):
        yield Want(template_key("blade", note.words[0].replace("/", ".")), at)
    for at, note in use.notes(HELPER):
        sort, name, _ = note.words
        yield Want(
            helper_key(sort, name) if sort == "directive" else _component_key(name, sort), at
        )


@rules.call("(route|url|secure_url)")
def _link(use: Use) -> Iterator[Claim]:
    """Any line asks for the route that it names. In a link or a form, the method is known too."""
    if use.path.endswith(_SUFFIX):
        method = methods_by_line(use).get(use.at.line, "")
        url = named_url(use.call) if use.call.word == "route" else use.call.arg(0)
        yield from requests(use, method, url, is_whole=True)
