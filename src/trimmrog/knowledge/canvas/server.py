"""Showing a scene on a running mcp_excalidraw server."""

from __future__ import annotations

import json
import time
from contextlib import closing
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from typing import Any
from urllib.parse import urlsplit

from trimmrog.errors import TrimmrogError

TIMEOUT_SECONDS = 2.0
MAX_REPLY_BYTES = 20_000_000


def push(server: str, scene: bytes, commit: str) -> None:
    """Replace the server's canvas, once it has taken a snapshot of what people drew there."""
    try:
        elements = [_portable(element) for element in json.loads(scene)["elements"]]
        name = f"before-trimmrog-{commit[:7]}-{time.time_ns() // 1_000_000}"
        _ask(server, "POST", "/api/snapshots", {"name": name})
        _ask(server, "DELETE", "/api/elements/clear")
        _ask(server, "POST", "/api/elements/batch", {"elements": elements})
    except (OSError, HTTPException, ValueError) as error:
        raise TrimmrogError(
            f"The overview did not reach the canvas server {server}: {error}. Start the server and"
            " run `trimmrog reflect now`, or run `trimmrog config --unset canvas_server`."
        ) from error


def _portable(element: dict[str, Any]) -> dict[str, Any]:
    """The server drops a label's tie to its box, so a group holds the two together."""
    is_labelled = any(bound["type"] == "text" for bound in element.get("boundElements", ()))
    container = element["id"] if is_labelled else element.get("containerId")
    return element | {"groupIds": [f"{container}-parts"]} if container else element


def _ask(server: str, method: str, route: str, body: object = None) -> None:
    # Unlike urllib, http.client uses no proxy and follows no redirect.
    url = urlsplit(server)
    connect = HTTPSConnection if url.scheme == "https" else HTTPConnection
    with closing(connect(url.netloc, timeout=TIMEOUT_SECONDS)) as connection:
        data = None if body is None else json.dumps(body).encode()
        connection.request(method, url.path + route, data, {"Content-Type": "application/json"})
        response = connection.getresponse()
        if response.status != 200:
            raise ValueError(f"{method} {route} was answered with status {response.status}")
        reply = json.loads(response.read(MAX_REPLY_BYTES))
    if not isinstance(reply, dict) or reply.get("success") is not True:
        raise ValueError(f"{method} {route} did not succeed")
