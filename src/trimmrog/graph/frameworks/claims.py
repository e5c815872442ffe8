"""What a framework's rules say of a file. `joins/` puts those of all files together."""

from __future__ import annotations

from typing import ClassVar, Final, Literal

from msgspec import Struct

from trimmrog.graph.application import Field, Guard, Place, Reach, Relation, WayKind
from trimmrog.graph.model import FRAMEWORK, EdgeKind, Record

GAP: Final = "\ufffc"
"""Stands in a text for a part that is not known."""
BY_NAME: Final = "\ufffb"
"""Begins a URL that is given by its route's name."""

Topic = Literal["entries", "offers", "settings", "options"]
"""Claims of one topic are joined together. Settings and options need no join."""


class Layer(Record, frozen=True):
    """A router, or a group inside one. Routes lie on a chain of them, outermost first."""

    id: str
    prefix: str = ""
    guards: tuple[Guard, ...] = ()
    is_app: bool = False
    """It is served as it is, unless it is mounted. Any other's prefix is then unknown."""
    at: Place | None = None
    """Where it branches off the layer before."""
    namespace: str = ""
    """What goes before the names of its routes, with its separator."""


Layers = tuple[Layer, ...]
SERVED: Final[Layers] = (Layer("", is_app=True),)
"""For an entry that lies on no router."""


class _Claim(Struct, array_like=True, frozen=True, gc=False, tag=True):
    topic: ClassVar[Topic]


class Route(_Claim, frozen=True):
    """An entry. A command's groups are routers too, and its path is its words."""

    topic = "entries"
    kind: WayKind
    on: Layers
    method: str
    """For HTTP: `GET`, or `ANY` where the code names none."""
    path: str
    at: Place
    handler: Place | None = None
    guards: tuple[Guard, ...] = ()
    names: tuple[str, ...] = ()
    """By which a `Request` can ask for it."""
    runs: tuple[Place, ...] = ()
    note: str = ""
    trail: tuple[Place, ...] = ()
    """The calls that were followed to find it, for the order of middleware."""
    reaches: tuple[Reach, ...] = ()


class Mount(_Claim, frozen=True):
    """A router that is served under another."""

    topic = "entries"
    child: str
    """The id of its first layer."""
    on: Layers
    prefix: str
    at: Place
    guards: tuple[Guard, ...] = ()
    namespace: str = ""
    trail: tuple[Place, ...] = ()
    replaces: bool = False
    """Its prefix and namespace take the place of those of that first layer."""


class Middleware(_Claim, frozen=True):
    """A guard for all the routes of a layer, or for those under a prefix."""

    topic = "entries"
    layer: str
    guard: Guard
    at: Place
    prefix: str = ""
    in_order: bool = False
    """It holds only for what the same function adds after it."""
    only: str = ""
    """A regular expression for `GET /rest`, where the rest is what follows the prefix."""


class Request(_Claim, frozen=True):
    """A line that asks for an entry, by URL or with `BY_NAME` by name."""

    topic = "entries"
    kind: WayKind
    method: str
    """Empty if it is not known."""
    url: str
    at: Place
    is_whole: bool = False
    """Nothing can be put before its path, as with a test client."""
    is_local: bool = False
    """Its name holds within one application only, as that of any HTTP route does."""
    is_link: bool = False
    """It only spells the address, for a browser to follow."""


class Procedure(_Claim, frozen=True):
    """What serves an RPC; or with a `method`, a gateway's HTTP route to it."""

    topic = "entries"
    name: str
    at: Place
    handler: Place | None
    is_registered: bool = False
    method: str = ""
    path: str = ""


class Mapped(_Claim, frozen=True):
    """A model. All claims at one place make one model."""

    topic = "offers"
    name: str
    table: str
    at: Place
    fields: tuple[Field, ...] = ()
    relations: tuple[Relation, ...] = ()
    from_schema: bool = False
    """Its fields are the columns of its table."""
    is_part: bool = False
    """It only adds to a model that another claim declares, and its table's name wins.

    At the top level of a file, it adds to the nearest model of its name."""


Action = Literal["create", "ensure", "add", "drop", "rename", "drop table", "rename table"]
"""To ensure a table is to create it unless it exists."""


class Change(_Claim, frozen=True):
    """One step of a schema or a migration. They are applied in the order of their places."""

    topic = "offers"
    action: Action
    table: str
    at: Place
    fields: tuple[Field, ...] = ()
    relations: tuple[Relation, ...] = ()
    new_name: str = ""
    is_snapshot: bool = False
    """Its file tells the whole schema, so migrations that lead up to that do not count."""


class Offer(_Claim, frozen=True):
    """What answers to a key: a provider to its token, a template or a tag to its name."""

    topic = "offers"
    key: str
    target: Place
    rank: int = 0
    """The highest wins."""


class Want(_Claim, frozen=True):
    """A line that gets the nearest `Offer` of a key. Each model offers its `model_key`s."""

    topic = "offers"
    key: str
    at: Place
    kind: EdgeKind = FRAMEWORK
    likely: bool = False


class Link(_Claim, frozen=True):
    """An edge whose target the rule knows itself. It must start at a line."""

    topic = "offers"
    at: Place
    target: Place
    kind: EdgeKind = FRAMEWORK
    likely: bool = False


class Setting(_Claim, frozen=True):
    """A line that reads an environment variable or a key of the configuration."""

    topic = "settings"
    kind: Literal["environment", "config"]
    name: str
    at: Place
    default: str | None = None


class Option(_Claim, frozen=True):
    """A line that declares an option of the command line."""

    topic = "options"
    flags: tuple[str, ...]
    at: Place
    help: str = ""
    default: str = ""


Claim = (
    Route
    | Mount
    | Middleware
    | Request
    | Procedure
    | Mapped
    | Change
    | Offer
    | Want
    | Link
    | Setting
    | Option
)


def model_key(name: str) -> str:
    """The key under which a model is offered, by its name and by its table's."""
    return f"model {name.replace('_', '').lower()}"
