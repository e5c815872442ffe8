"""The views, pages and view components of ASP.NET Core."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from trimmrog.graph.application import Place
from trimmrog.graph.facts.language import folder_of, folders_above, joined
from trimmrog.graph.frameworks.claims import BY_NAME, Claim, Link, Offer, Request, Want
from trimmrog.graph.frameworks.csharp.aspnet.pages import page_name
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.templates.links import known
from trimmrog.graph.frameworks.templates.names import helper_key, names_under
from trimmrog.graph.frameworks.use import Use
from trimmrog.graph.languages.csharp import projects
from trimmrog.graph.languages.templates.page import HELPER, HOLE, TEMPLATE
from trimmrog.graph.languages.templates.razor import ACTION, LAYOUT, PAGE
from trimmrog.graph.model import LINK

_MVC = "Microsoft.AspNetCore.Mvc"
_SUFFIX = ".cshtml"
_ROOTS = re.compile(
    r"(.*?)(?:^|/)(?:(Areas/[^/]+)/)?(?:Controllers|Views|Pages|(?:View)?Components)/"
)

rules = Rules()
_CONTROLLER = rules.package(_MVC, "Controller")
_COMPONENT = rules.package(_MVC, "ViewComponent")
_PAGE_MODEL = rules.package(f"{_MVC}.RazorPages", "PageModel")


def _roots(use: Use) -> list[str]:
    """The folder of its area, if it is in one, and that of its project."""
    home = projects.home(use.project, use.path)
    found = _ROOTS.match(use.path.removeprefix(home))
    root = home or (found[1] if found else "")
    return [joined(root, found[2]), root] if found and found[2] else [root]


def _linked(use: Use, at: Place, name: str, owner: str = "") -> Iterator[Claim]:
    """To the first file that a view's name can mean, for a controller or else in its own file."""
    roots, file = _roots(use), name.removesuffix(_SUFFIX) + _SUFFIX
    if name.startswith(("/", "~/")):
        folders, file = roots[-1:], file.lstrip("~/")
    else:
        folders = [joined(roots[0], f"Views/{owner}")] if owner else []
        folders += [f for f in folders_above(use.path) if "/Pages/" in f"/{f}/"] or [
            folder_of(use.path)
        ]
        folders += [joined(root, f"{top}/Shared") for root in roots for top in ("Views", "Pages")]
    paths = (posixpath.normpath(joined(folder, file)) for folder in folders)
    if path := next(filter(use.project.exists, paths), ""):
        yield Link(at, Place(path))


@rules.call(f"(({_CONTROLLER}|{_COMPONENT}|{_PAGE_MODEL}).)?(View|PartialView|Partial)")
def _view(use: Use) -> Iterator[Claim]:
    """What is no string is the model."""
    cls, given = use.cls, use.call.arg(0, "viewName")
    if cls is None or (given.word in ("String", "string") and not given.literal):
        return
    if cls.base(_COMPONENT):
        name = f"Components/{cls.word.removesuffix('ViewComponent')}/{given.literal or 'Default'}"
        yield from _linked(use, use.at, given.literal if "/" in given.literal else name)
    elif cls.base(f"{_CONTROLLER}|{_PAGE_MODEL}"):
        action = use.subject.decorator("(*.)?ActionName(Attribute)?").arg(0).literal
        name = given.literal or action or use.subject.word.removesuffix("Async")
        yield from _linked(use, use.at, name, cls.word.removesuffix("Controller"))


@rules.subclass(_PAGE_MODEL)
def _page_model(use: Use) -> Iterator[Claim]:
    """Its page is rendered after any of its handlers."""
    if use.project.exists(page := use.path.removesuffix(".cs")):
        named = [
            slot.header
            for slot in use.subject.slots
            if re.match("On[A-Z]", slot.name) and slot.functions
        ]
        yield from (Link(at, Place(page)) for at in named or [use.subject.header])


@rules.subclass(_COMPONENT)
def _component(use: Use) -> Iterator[Claim]:
    cls = use.subject
    name, runs = (
        cls.word.removesuffix("ViewComponent"),
        cls.slot("InvokeAsync") or cls.slot("Invoke"),
    )
    yield Offer(helper_key("component", name.lower()), (runs or cls).place)


@rules.file(r".*\.cshtml")
def _template(use: Use) -> Iterator[Claim]:
    path = use.path
    for at, note in use.notes(TEMPLATE, LAYOUT):
        yield from _linked(use, at, note.words[0])
    if not re.search(r"/_[^/]*$|/Components/", f"/{path}"):
        starts = [joined(folder, f"_ViewStart{_SUFFIX}") for folder in folders_above(path)]
        for start in filter(use.project.exists, starts):
            yield Link(top := Place(path, line=1), Place(start))
            for _, note in use.notes(LAYOUT, of=start):  # Its layout is looked for from here.
                yield from _linked(use, top, note.words[0]) if not use.notes(LAYOUT) else ()
    for at, note in use.notes(HELPER):
        yield Want(helper_key(*note.words), at)
    own = "".join([name.partition("/")[0] for name in names_under(path, "Views")[-1:]])
    for at, note in use.notes(ACTION):
        method, action, controller = note.words
        name = f"{controller or own}.{action or ('Index' if controller else _stem(path))}"
        if HOLE not in name:
            yield Request("http", known(method), BY_NAME + name, at)
    for at, note in use.notes(PAGE):
        yield from _to_page(use, at, known(note.words[0]), *note.words[1:])


def _stem(path: str) -> str:
    return path.rpartition("/")[2].removesuffix(_SUFFIX)


def _to_page(
    use: Use, at: Place, method: str, page: str, handler: str, area: str
) -> Iterator[Claim]:
    """A named handler shares its page's path, so it is found by its name."""
    roots = _roots(use)
    top = joined(joined(roots[-1], f"Areas/{area}") if area else roots[0], "Pages")
    start = top if page.startswith("/") else folder_of(use.path)
    stem = posixpath.normpath(joined(start, page.lstrip("/") or _stem(use.path)))
    if not stem.startswith(f"{top}/") or not use.project.exists(behind := f"{stem}{_SUFFIX}.cs"):
        return
    begins = re.compile(f"On{method or '(?:Get|Post)'}(\\w*?)(?:Async)?", re.IGNORECASE).fullmatch
    symbols = use.where.ask.places.lines(behind).credits.symbols.values()
    handlers = {s.key: found[1].lower() for s in symbols if (found := begins(s.short_name))}
    if handler or any(handlers.values()):
        meant = [key for key, name in handlers.items() if name == handler.lower()]
        yield from (Link(at, Place(behind, key), LINK) for key in meant)
    else:
        inside = stem.removeprefix(roots[-1]).lstrip("/")
        url = re.sub(r"^(?:Areas(/[^/]+)/)?Pages|/Index$", r"\1", inside)
        yield Request("http", method, BY_NAME + page_name(url), at)
