"""What the blocks around a route give it: its path, its name and its controller."""

from __future__ import annotations

import re
from typing import NamedTuple

from trimmrog.graph.application import Guard
from trimmrog.graph.frameworks.inflection import singular
from trimmrog.graph.frameworks.reading.terms import ABSENT, Term

MAX_VARIANTS = 8
"""Of a path with optional parts."""


class Resource(NamedTuple):
    name: str
    path: str
    param: str
    is_single: bool
    is_shallow: bool

    @property
    def one(self) -> str:
        return self.name if self.is_single else singular(self.name)

    @property
    def many(self) -> str:
        return f"{self.name}_index" if self.name == self.one and not self.is_single else self.name


class Scope(NamedTuple):
    path: str = ""
    name: str = ""
    module: str = ""
    controller: str = ""
    is_shallow: bool = False
    shallow_path: str = ""
    shallow_name: str = ""
    resource: Resource | None = None
    level: str = ""
    """Within a resource: `resource` itself, `member`, `collection`, `new` or `nested`."""
    guards: tuple[Guard, ...] = ()
    calls: tuple[Term, ...] = ()
    """Those whose options hold for all that is inside, innermost first."""

    def option(self, name: str) -> Term:
        return next(filter(None, (call.option(name) for call in self.calls)), ABSENT)

    def segment(self, action: str) -> str:
        renamed = (call.option("path_names").get(action).literal for call in self.calls)
        return next(filter(None, renamed), action)

    def within(self, call: Term, path: str = "", name: str = "", module: str = "") -> Scope:
        """As `scope` makes one."""
        outer = self.level != "nested"
        shallow = call.option("shallow")
        return self._replace(
            path=f"{self.path}/{path}",
            name=_joined("_", self.name, name),
            module=_joined("/", self.module, call.option("module").text or module),
            controller=call.option("controller").text or self.controller,
            is_shallow=shallow.text == "true" if shallow else self.is_shallow,
            shallow_path=f"{self.shallow_path}/{call.option('shallow_path').text or path * outer}",
            shallow_name=_joined(
                "_", self.shallow_name, call.option("shallow_prefix").text or name * outer
            ),
            calls=(call, *self.calls),
        )

    def on(self, level: str) -> Scope:
        """Go into one part of the resource around."""
        resource, path, name = self.resource, self.path, self.name
        if resource is None or self.level != "resource":
            return self
        if resource.is_shallow and not resource.is_single and level in ("member", "nested"):
            path, name = self.shallow_path, self.shallow_name
        one = {"member": f":{resource.param}", "nested": f":{resource.one}_{resource.param}"}
        last = "" if resource.is_single else one.get(level, "")
        return self._replace(
            path=f"{path}/{resource.path}/{self.segment(level) if level == 'new' else last}",
            name=_joined("_", name, resource.one) if level == "nested" else name,
            level=level,
        )

    def route_name(self, own: str) -> str:
        one, many = (self.resource.one, self.resource.many) if self.resource else ("", "")
        words = {
            "collection": (own, self.name, many),
            "new": (own, "new", self.name, one),
            "member": (own, self.name, one),
        }
        return _joined("_", *words.get(self.level, (self.name, own)))

    def in_module(self, controller: str) -> str:
        is_whole = controller.startswith("/")
        return controller[1:] if is_whole else _joined("/", self.module, controller)


def _joined(separator: str, *parts: str) -> str:
    return separator.join(filter(None, parts))


def variants(path: str) -> list[str]:
    """`/top(/:days)` is `/top` and `/top/:days`. A format is always allowed, so it is left out."""
    found, done = [re.sub(r"\(/?\.:format\)", "", path)], list[str]()
    while found and len(done) < MAX_VARIANTS:
        each = found.pop()
        if group := re.search(r"\(((?:[^()]|\((?:[^()]|\([^()]*\))*\))*)\)", each):
            before, after = each[: group.start()], each[group.end() :]
            found += [before + group[1] + after, before + after]
        else:
            done.append("/" + "/".join(filter(None, each.split("/"))))
    return list(dict.fromkeys(done))
