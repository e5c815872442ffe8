"""Our entries in a JSON file of hooks, in the shape that Claude Code and Codex share."""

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
_BLANK = "\ufeff \t\r\n"


@dataclass(frozen=True)
class HookFile:
    host: str
    name: str
    events: Mapping[str, str]
    """Each event's matcher, or "" for none."""
    personal: bool
    """By the host's convention, the file is not committed."""

    def wire(self, installer: Installer) -> None:
        path = installer.locate(self.name)
        present = installer.read(path)
        text = present or ""
        was_empty = {}
        if not text.strip(_BLANK):
            if present is not None:
                was_empty[self._fact(None)] = present
            text = "{}\n"
        self._parse(text)
        is_personal = self.personal and installer.name(path) == self.name
        program = installer.program_for(path, personal=is_personal)
        command = shlex.join(program) + self._ending.removeprefix("trimmrog")
        for route, _ in self._ours(text):
            text = json_text.replace(text, (*route, "command"), json.dumps(command))
        wired = {route[1] for route, _ in self._ours(text)}
        for event in (event for event in self.events if event not in wired):
            route, value, key = self._addition(self._parse(text), event, command)
            container = json_text.source(text, route)
            if not json.loads(container) and (present or "").strip(_BLANK):
                was_empty[self._fact(route)] = container
            text = json_text.append(text, route, value, key)
        installer.remember(was_empty)
        installer.write(path, text)

    def unwire(self, installer: Installer) -> None:
        path = installer.existing(self.name)
        if path is None or self._ending.encode() not in path.read_bytes():
            return
        present = text = installer.read(path) or ""
        while ours := self._ours(text):
            route = ours[0][0]
            # What held nothing but our entry goes too, unless it was there before, empty.
            while route:
                text, route = json_text.remove(text, route), route[:-1]
                rest = json.loads(json_text.source(text, route))
                is_bare_group = len(route) == 3 and "hooks" not in rest
                if rest and not is_bare_group:
                    break
                if before := installer.receipt.get(self._fact(route)):
                    text = json_text.replace(text, route, before)
                    break
            else:
                installer.write(path, installer.receipt.get(self._fact(None)))
                return
        if text != present:
            installer.write(path, text)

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

    def _fact(self, route: Route | None) -> str:
        where = "" if route is None else ":/" + "/".join(map(str, route))
        return f"found empty {self.name}{where}"

    def _addition(
        self, document: dict[str, Any], event: str, command: str
    ) -> tuple[Route, object, str | None]:
        """Return the innermost container that exists, and the value and key to add to it."""
        matcher = {"matcher": self.events[event]} if self.events[event] else {}
        handler = {"type": "command", "command": command, "timeout": TIMEOUT_SECONDS}
        group = {**matcher, "hooks": [handler]}
        if "hooks" not in document:
            return (), {event: [group]}, "hooks"
        if event not in document["hooks"]:
            return ("hooks",), [group], event
        return ("hooks", event), group, None

    def _parse(self, text: str) -> dict[str, Any]:
        try:
            document = json.loads(text.removeprefix("\ufeff"))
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
        return [
            (("hooks", event, g, "hooks", h), handler["command"])
            for event, groups in self._parse(text).get("hooks", {}).items()
            for g, group in _objects(groups)
            for h, handler in _objects(group.get("hooks"))
            if str(handler.get("command")).endswith(self._ending)
        ]


def _objects(value: object) -> list[tuple[int, dict[str, Any]]]:
    items = enumerate(value) if isinstance(value, list) else ()
    return [(index, item) for index, item in items if isinstance(item, dict)]
