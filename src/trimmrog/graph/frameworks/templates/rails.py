"""The views that Rails renders, asked or unasked."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from trimmrog.graph.application import Place
from trimmrog.graph.facts.language import folder_of
from trimmrog.graph.frameworks.claims import Claim, Link, Offer, Want
from trimmrog.graph.frameworks.inflection import plural, singular, snake
from trimmrog.graph.frameworks.reading.own import Own
from trimmrog.graph.frameworks.ruby import dsl
from trimmrog.graph.frameworks.ruby.rails.controllers import controller_class
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.templates.names import names_under, template_key
from trimmrog.graph.frameworks.use import Use

_RENDERING = r"ActionController.(Base|API)|ActionMailer.Base|*Controller|Devise.Mailer"
_STREAMS = r"(broadcast_)?(append|prepend|replace|update|before|after|render)(_later)?(_to)?"

rules = Rules()


def implied_view(controller: str, action: str) -> str:
    """How the paths of an action's own views begin, or "" if that file is no controller."""
    found = re.fullmatch(r"(.*)controllers/(.*)_controller\.rb", controller)
    return f"{found[1]}views/{found[2]}/{action}." if found else ""


def _views(use: Use, name: str, prefixes: Sequence[str] = ()) -> list[Place]:
    """A view's files, one for each format. A name with no folder is in the first that has it."""
    app = re.match(r"(?:.*/)?app/|", use.path)
    for whole in [name.lstrip("/")] if "/" in name else [f"{each}/{name}" for each in prefixes]:
        stem = f"{(app and app[0]) or 'app/'}views/{whole}"
        files = use.project.files_in(folder_of(stem))
        if found := [Place(path) for path in files if f"{path}.".startswith(f"{stem}.")]:
            return found
    return []


def _prefixes(cls: Own | None) -> list[str]:
    names = [snake(dsl.full_name(each).replace("::", "/")) for each in (cls.lineage if cls else ())]
    return [name.removesuffix("_controller") for name in names]


def _linked(
    use: Use, at: Place, name: str, prefixes: Sequence[str], likely: bool = False
) -> Iterator[Claim]:
    found = _views(use, name, prefixes)
    alike = [each for each in found if _format(each.path) == _format(use.path) != ""]
    yield from (Link(at, view, likely=likely) for view in alike or found)
    if not found and "/" in name:  # An engine may have it.
        yield Want(template_key("rails", name.lstrip("/")), at, likely=likely)


def _format(path: str) -> str:
    return "".join(path.rpartition("/")[2].split(".")[1:-1][-1:])


def _partial(name: str) -> str:
    folder, slash, last = name.rpartition("/")
    return f"{folder}{slash}_{last}"


@rules.subclass(_RENDERING)
def _implied(use: Use) -> Iterator[Claim]:
    """An action renders the view of its name, in the layout that is named like its class."""
    cls, prefixes = use.subject, _prefixes(use.subject)
    for slot in cls.all_slots:
        is_own = slot.owner.scope is cls.scope
        for method in slot.functions[:1]:
            for view in _views(use, slot.name, prefixes if is_own else prefixes[:1]):
                yield Link(method.header, view)
    if not any(dsl.statements(cls, "layout")):
        yield from (Link(cls.header, view) for view in _views(use, f"layouts/{prefixes[0]}"))


@rules.subclass("ViewComponent.Base")
def _component(use: Use) -> Iterator[Claim]:
    stem = use.path.removesuffix("rb")
    for path in use.project.files_in(folder_of(stem)):
        if path.startswith(stem) and path != use.path:
            yield Link(use.subject.header, Place(path))


@rules.file(r".*\.(?:rb|erb)")
def _file(use: Use) -> Iterator[Claim]:
    for name in names_under(use.path, "views") if use.path.endswith(".erb") else ():
        yield Offer(template_key("rails", name.partition(".")[0]), Place(use.path))
    yield from use.each(dsl.everywhere(use, f"render_to_string|layout|mail|{_STREAMS}"), _asked)


def _asked(call: dsl.Statement) -> Iterator[Claim]:
    use = call.use()
    cls, renders = use.cls, call.word in ("render", "render_to_string")
    in_view = use.path.endswith(".erb") or bool(
        re.search("(?:^|/)(?:helpers|components)/", use.path)
    )
    prefixes = _prefixes(cls)
    for name in names_under(use.path, "views")[:1] if not cls else ():
        folder = folder_of(name)
        prefixes = _prefixes(controller_class(use, folder)) or [folder, "application"]
    names = [_partial(name)] if (name := call.arg(None, "partial").literal) else []
    if call.word == "layout" and call.is_bare and cls:
        names = [f"layouts/{name}" for name in call.words[:1]]
    elif call.word == "mail" and call.is_bare and cls:
        folders, name = call.arg(None, "template_path"), call.arg(None, "template_name").literal
        prefixes, names = (
            dsl.words_in(folders) or prefixes,
            [name or use.subject.word] * bool(folders or name),
        )
    elif renders and (call.is_librarys if call.is_bare else _is_renderer(call)):
        first, layout = call.arg(0).literal, call.arg(None, "layout").literal
        names += [_partial(first) if in_view and first else first]
        names += [call.arg(None, "template", "action").literal]
        if layout not in ("", "true", "false"):
            names.append(
                _partial(layout) if in_view else f"layouts/{layout.removeprefix('layouts/')}"
            )
        if not first and (word := call.arg(0).written.rpartition(".")[2].lstrip("@")).islower():
            record = singular(word)
            yield from _linked(use, call.at, f"{plural(record)}/_{record}", (), likely=True)
    for name in filter(None, names):
        yield from _linked(use, call.at, name, prefixes)


def _is_renderer(call: dsl.Statement) -> bool:
    """As `ApplicationController.render` is. Many other things have a `render`."""
    named = re.compile(r"(?i)controller|renderer|view_context|helpers|template")
    return bool(named.search(call.owner.written))
