"""Our entries in a JSON file of hooks."""

from __future__ import annotations

import json
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from trimmrog.errors import TrimmrogError
from trimmrog.hosts.install import json_text
from trimmrog.hosts.install.installer import Installer
from trimmrog.hosts.install.json_text import Route

TIMEOUT_SECONDS = 10
CONVERSATION_EVENTS = dict.fromkeys(("UserPromptSubmit", "SessionStart", "PreCompact", "Stop"), "")
_VERSION = "version"
_BLANK = "\ufeff \t\r\n"


@dataclass(frozen=True)
class HookFile:
    host: str
    name: str
    events: Mapping[str, str]
    """Each event's matcher, or "" for none."""
    personal: bool
    """By the host's convention, the file is not committed."""
    flat: bool = False
    """Handlers lie straight under their event, not in groups, and the file states a version."""
    has_comments: bool = False
    """The host allows them."""
    ticks_per_second: int = 1
    """The unit of its time-outs."""

    def wire(self, installer: Installer) -> None:
        path = installer.locate(self.name)
        present = installer.read(path)
        text = present or ""
        facts = {}
        if not text.strip(_BLANK):
            if present is not None:
                facts[self._fact(None)] = present
            text = "{}\n"
        self._parse(text)
        is_personal = self.personal and installer.name(path) == self.name
        program = installer.program_for(path, personal=is_personal)
        command = shlex.join(program) + self._ending.removeprefix("trimmrog")
        for route, _ in self._ours(text):
            text = json_text.replace(text, (*route, "command"), json.dumps(command))

        def add(text: str, route: Route, value: object, key: str | None) -> str:
            if not json_text.value_at(text, route) and (present or "").strip(_BLANK):
                facts[self._fact(route)] = json_text.source(text, route)
            return json_text.append(text, route, value, key)

        if self.flat and _VERSION not in self._parse(text):
            facts[self._version_fact] = "" if self._has_handlers(text) else "for us alone"
            text = add(text, (), 1, _VERSION)
        wired = {route[1] for route, _ in self._ours(text)}
        for event in (event for event in self.events if event not in wired):
            text = add(text, *self._addition(self._parse(text), event, command))
        installer.remember(facts)
        installer.write(path, text)

    def unwire(self, installer: Installer) -> None:
        path = installer.existing(self.name)
        if path is None or self._ending.encode() not in path.read_bytes():
            return
        present = text = installer.read(path) or ""
        while text and (ours := self._ours(text)):
            text = self._without(installer, text, ours[0][0])
        alone = installer.receipt.get(self._version_fact)
        has_our_version = alone is not None and text and _VERSION in self._parse(text)
        # Hooks that the user has added since rely on it.
        if has_our_version and not (alone and self._has_handlers(text)):
            text = self._without(installer, text, (_VERSION,))
        if text != present:
            installer.write(path, text or installer.receipt.get(self._fact(None)))

    def _without(self, installer: Installer, text: str, route: Route) -> str:
        """What held nothing else goes too, unless it was there before. "" if nothing is left."""
        while route:
            text, route = json_text.remove(text, route), route[:-1]
            rest = json_text.value_at(text, route)
            is_bare_group = len(route) == 3 and "hooks" not in rest
            if rest and not is_bare_group:
                return text
            if before := installer.receipt.get(self._fact(route)):
                remarks = json_text.comments(json_text.source(text, route))
                is_as_before = remarks == json_text.comments(before)
                return json_text.replace(text, route, before) if is_as_before else text
        return text if json_text.comments(text) else ""

    def _has_handlers(self, text: str) -> bool:
        return any(self._parse(text).get("hooks", {}).values())

    def program(self, installer: Installer) -> str | None:
        text = installer.read(installer.locate(self.name)) or ""
        commands = {route[1]: c for route, c in self._ours(text)} if text.strip(_BLANK) else {}
        if not commands.keys() >= self.events.keys():
            return None
        try:
            return shlex.split(commands[next(iter(self.events))])[0]
        except ValueError:
            return None

    @property
    def _ending(self) -> str:
        """How our commands end. If trimmrog is gone, the host sees neither error nor status."""
        return f"trimmrog hook --host {self.host} 2>/dev/null || true"

    @property
    def _version_fact(self) -> str:
        return f"added {self.name}:/{_VERSION}"

    def _fact(self, route: Route | None) -> str:
        where = "" if route is None else ":/" + "/".join(map(str, route))
        return f"found empty {self.name}{where}"

    def _addition(
        self, document: dict[str, Any], event: str, command: str
    ) -> tuple[Route, object, str | None]:
        """Return the innermost container that exists, and the value and key to add to it."""
        matcher = {"matcher": self.events[event]} if self.events[event] else {}
        timeout = TIMEOUT_SECONDS * self.ticks_per_second
        handler = {"type": "command", "command": command, "timeout": timeout}
        group = {**matcher, **handler} if self.flat else {**matcher, "hooks": [handler]}
        if "hooks" not in document:
            return (), {event: [group]}, "hooks"
        if event not in document["hooks"]:
            return ("hooks",), [group], event
        return ("hooks", event), group, None

    def _parse(self, text: str) -> dict[str, Any]:
        plain = json_text.uncommented(text) if self.has_comments else text
        try:
            document = json.loads(plain.removeprefix("\ufeff"))
        except (ValueError, RecursionError) as error:
            raise self._refusal(f"is not valid JSON ({error})") from error
        if not isinstance(document, dict):
            raise self._refusal("does not hold a JSON object")
        hooks = document.get("hooks", {})
        if not isinstance(hooks, dict):
            raise self._refusal("has a `hooks` that is not an object")
        for event in self.events:
            if not isinstance(hooks.get(event, []), list):
                raise self._refusal(f"has a `hooks.{event}` that is not a list")
        return document

    def _refusal(self, fault: str) -> TrimmrogError:
        return TrimmrogError(f"{self.name} {fault}, so it was left alone. Correct it.")

    def _ours(self, text: str) -> list[tuple[Route, str]]:
        """Return the place and command of each of our handlers."""
        entries: list[tuple[Route, dict[str, Any]]] = [
            (("hooks", event, index), entry)
            for event, listed in self._parse(text).get("hooks", {}).items()
            for index, entry in _objects(listed)
        ]
        if not self.flat:
            entries = [
                ((*route, "hooks", index), handler)
                for route, group in entries
                for index, handler in _objects(group.get("hooks"))
            ]
        return [
            (route, handler["command"])
            for route, handler in entries
            if str(handler.get("command")).endswith(self._ending)
        ]


def _objects(value: object) -> list[tuple[int, dict[str, Any]]]:
    items = enumerate(value) if isinstance(value, list) else ()
    return [(index, item) for index, item in items if isinstance(item, dict)]
