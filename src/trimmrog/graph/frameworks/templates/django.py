"""The templates that Django's code renders, and the tags and filters that it gives them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from trimmrog.graph.application import Place
from trimmrog.graph.frameworks.claims import Claim, Offer, Want
from trimmrog.graph.frameworks.inflection import snake
from trimmrog.graph.frameworks.python.names import declared_slots
from trimmrog.graph.frameworks.reading.own import Own
from trimmrog.graph.frameworks.reading.terms import Term
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.templates.jinja import IN_FOLDER
from trimmrog.graph.frameworks.templates.names import (
    helper_key,
    names_under,
    rendered,
    template_key,
)
from trimmrog.graph.frameworks.use import Use

_REGISTER = (
    "django.template(.library)?.Library.(filter|tag|simple_tag|simple_block_tag|inclusion_tag)"
)
_SUFFIXES = {
    "ListView": "_list",
    "DetailView": "_detail",
    "DateDetailView": "_detail",
    "CreateView": "_form",
    "UpdateView": "_form",
    "DeleteView": "_confirm_delete",
    "ArchiveIndexView": "_archive",
    **{
        f"{span}ArchiveView": f"_archive_{span.lower()}"
        for span in ("Year", "Month", "Week", "Day")
    },
    "TodayArchiveView": "_archive_today",
}
"""What a generic view puts after its model's name."""
_AUTH = {
    "LoginView": "login",
    "LogoutView": "logged_out",
    "PasswordChangeView": "password_change_form",
    "PasswordChangeDoneView": "password_change_done",
    "PasswordResetView": "password_reset_form password_reset_email",
    "PasswordResetDoneView": "password_reset_done",
    "PasswordResetConfirmView": "password_reset_confirm",
    "PasswordResetCompleteView": "password_reset_complete",
}
"""The templates in `registration/` that Django's own views render."""
_AUTH_VIEW = f"django.contrib.auth.views.({'|'.join(_AUTH)})"
_LIBRARIES = r"(django|rest_framework|django_\w+|allauth|wagtail|braces|formtools).*"

rules = Rules()


@rules.call("django.(shortcuts.render|template.response.TemplateResponse)")
def _after_request(use: Use) -> Iterator[Claim]:
    return rendered(use, IN_FOLDER, use.call.arg(1, "template_name", "template"))


@rules.call("django.template.loader.(render_to_string|get_template|select_template)")
@rules.call("django.(shortcuts|template.response).(render_to_response|SimpleTemplateResponse)")
def _first(use: Use) -> Iterator[Claim]:
    given = use.call.arg(0, "template_name", "template_name_list", "template")
    return rendered(use, IN_FOLDER, given)


@rules.call(f"{_LIBRARIES}.(as_view|Response)")
def _by_keyword(use: Use) -> Iterator[Claim]:
    for keyword, value in use.call.pairs.items():
        if keyword.endswith("template_name"):
            yield from rendered(use, IN_FOLDER, value)


def _of_auth(views: Iterable[str], at: Place) -> Iterator[Claim]:
    for name in [name for view in views for name in _AUTH[view].split()]:
        yield Want(template_key(IN_FOLDER, f"registration/{name}.html"), at)


@rules.call(f"{_AUTH_VIEW}.as_view")
def _auth_view(use: Use) -> Iterator[Claim]:
    view = use.call.receiver
    if not use.call.arg(None, "template_name") and view.word in _AUTH:
        yield from _of_auth([view.word], use.at)


@rules.subclass(_AUTH_VIEW)
def _auth_heir(use: Use) -> Iterator[Claim]:
    if not use.subject.slot("template_name"):
        yield from _of_auth([use.call.word], use.subject.header)


@rules.call("django.(urls(.conf)?|conf.urls).include")
def _auth_urls(use: Use) -> Iterator[Claim]:
    if use.call.arg(0).literal == "django.contrib.auth.urls":
        yield from _of_auth(_AUTH, use.at)


@rules.subclass(_LIBRARIES)
def _class(use: Use) -> list[Claim]:
    """Views, widgets, forms and the admin all name their templates in attributes."""
    cls = use.subject
    slots = [
        s for s in cls.slots if s.name.endswith(("template", "template_name", "template_names"))
    ]

    def named(name: str) -> Iterator[Claim]:
        slot = next(each for each in slots if each.name == name)
        value = slot.functions[-1].called() if slot.functions else slot.value
        return rendered(Use(use.call, slot.header, use.where, cls), IN_FOLDER, value)

    return [*use.each([slot.name for slot in slots], named), *use.each([cls], _default)]


def _default(view: Own) -> Iterator[Claim]:
    generic = view.base(f"django.views.generic.(*.)?({'|'.join(_SUFFIXES)})")
    if not generic or view.slot("template_name") or view.slot("get_template_names"):
        return
    model = _model_of(view)
    if type(model) is Own and model.is_class:
        folders = model.place.path.split("/")[:-1]
        app = folders[: folders.index("models")] if "models" in folders else folders
        suffix = view.own("template_name_suffix").literal or _SUFFIXES[generic.word]
        name = f"{''.join(app[-1:])}/{model.word.lower()}{suffix}.html"
        yield Want(template_key(IN_FOLDER, name), view.header)


def _model_of(view: Own) -> Term:
    if model := view.own("model"):
        return model
    return next(iter(view.own("queryset").chain()), model)


@rules.subclass(r"django(.contrib.gis)?.db.models(.\w+)*.Model|django.contrib.auth.*User")
def _members(use: Use) -> Iterator[Claim]:
    """In a template, a variable that is named like a model is likely one."""
    for slot in declared_slots(use.subject):
        if not slot.name.startswith("_"):
            for variable in {snake(use.subject.word), use.subject.word.lower()}:
                yield Offer(helper_key("member", slot.name, variable), slot.place)


@rules.decorator(_REGISTER)
def _decorated(use: Use) -> Iterator[Claim]:
    yield from _registered(use, use.subject)


@rules.call(_REGISTER)
def _called(use: Use) -> Iterator[Claim]:
    call = use.call
    given = [*call.args, call.arg(None, "filter_func", "compile_function", "func")]
    for function in (each for each in given if each.is_code):
        yield from _registered(use, function)


def _registered(use: Use, function: Term) -> Iterator[Claim]:
    call, includes = use.call, use.call.word == "inclusion_tag"
    name = call.arg(None if includes else 0, "name").literal or function.word
    sort = "filter" if call.word == "filter" else "tag"
    for library in names_under(use.path.removesuffix(".py"), "templatetags"):
        if function.place:
            yield Offer(helper_key(sort, name, library.replace("/", ".")), function.place)
    if includes:
        yield from rendered(use, IN_FOLDER, call.arg(0, "filename"))
