"""Where a shard lies in each layout, and how to tell it from a user's file."""

from __future__ import annotations

import re
from functools import lru_cache
from posixpath import splitext
from typing import Literal, get_args

from trimmrog.graph.languages import LANGUAGES, traits_of
from trimmrog.repo.settings import Layout
from trimmrog.repo.state import STATE_FOLDER
from trimmrog.shards.render import MARK

Kind = Literal["calls", "deps", "impact"]
KINDS: tuple[Kind, ...] = get_args(Kind)
MIRROR = f"{STATE_FOLDER}/shards/"
MARK_WITHIN_BYTES = 300
CLASSIC_WARNING = (
    "Classic shards look like source files. They break pytest, cargo, jest and Next.js, and"
    " packaging tools ship them. `trimmrog init --layout beside` goes back to the default."
)

# Android's build refuses a file of any other kind in these, and a module may keep them anywhere.
_ANDROID_RESOURCES = (
    "anim|animator|color|drawable|font|interpolator|layout|menu|mipmap|navigation|raw|transition"
    "|values|xml"
)
_SERVED = re.compile(
    r"(?:^|/)(?:(?i:public|public_html|static|staticfiles|wwwroot|htdocs)"
    rf"|res(?:[-_][^/]+)?/(?:{_ANDROID_RESOURCES})(?:-[^/]+)?"
    r"|src/(?:main|test|debug|release|\w+(?:Main|Test))/(?:resources|webapp|res|assets))/"
)
_SHARD_NAME = re.compile(r"\.\w+\.(?:calls|deps|impact)\Z|\.(?:calls|deps|impact)\.\w+\Z")
_STARTS = dict.fromkeys(re.escape(each.preamble + each.comment) for each in LANGUAGES.values())
_OPENING = re.compile(rf"\ufeff?(?:{'|'.join(_STARTS)}) {MARK}\b")


def shard_path(layout: Layout, source: str, kind: Kind) -> str:
    """Return where a shard belongs. If that place is taken, it goes to the mirror instead."""
    if layout == "mirror" or is_served(source[: source.rfind("/") + 1]):
        return f"{MIRROR}{source}.{kind}"
    if layout == "beside":
        return f"{source}.{kind}"
    stem, suffix = splitext(source)
    return f"{stem}.{kind}{suffix}"


@lru_cache(maxsize=1024)
def is_served(folder: str) -> bool:
    """Say whether every file below a folder (`web/static/`) is served or packed as it is."""
    return _SERVED.search(folder) is not None


def as_comments(source: str, text: str) -> str:
    """Turn a shard's text into a classic shard: a valid source file that does nothing."""
    traits = traits_of(source)
    lines = text.removeprefix("# ").splitlines()
    return traits.preamble + "".join(f"{traits.comment} {line}\n" for line in lines)


def has_shard_name(path: str) -> bool:
    return _SHARD_NAME.search(path) is not None


def is_marked(data: bytes) -> bool:
    """Say whether a file opens as our shards do. A mere mention of the mark is not enough."""
    head = data[:MARK_WITHIN_BYTES].decode(errors="replace").replace("\r\n", "\n")
    return _OPENING.match(head) is not None
