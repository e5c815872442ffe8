"""Settings: what there is to set, and which source wins.

To add one, give `Settings` a field and `KEYS` a row.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_args

import platformdirs

from trimmrog.errors import TrimmrogError
from trimmrog.repo import values
from trimmrog.repo.discover import main_root
from trimmrog.system.files import read_text, write_if_changed
from trimmrog.system.locks import locked

Layout = Literal["beside", "mirror", "classic"]
LAYOUTS: tuple[Layout, ...] = get_args(Layout)
Agent = Literal["none", "pi", "claude", "codex", "api"]
AGENTS: tuple[Agent, ...] = get_args(Agent)
PROJECT_FILE = ".trimmrog.toml"
_SECTIONS = "repos"


@dataclass(frozen=True)
class Settings:
    exclude: tuple[str, ...] = ()
    layout: Layout = "beside"
    knowledge_root: Path = field(
        default_factory=lambda: platformdirs.user_data_path("trimmrog") / "knowledge"
    )
    branch: str | None = None
    canvas_server: str | None = None
    agent: Agent = "none"
    agent_path: Path | None = None
    model: str | None = None
    api_url: str | None = None
    allow_unconfined: bool = False
    continue_outline: bool = False
    quiet_seconds: float = 120
    hourly_dollars: float = 5
    cycle_dollars: float = 2
    cycle_tokens: int = 3_000_000
    cycle_seconds: float = 900
    capture: bool = True
    cache_megabytes: int = 1000


class Key(NamedTuple):
    parse: Callable[[object], object]
    """Checks a TOML value or typed text. Its ValueError says what was expected."""
    help: str
    project: bool = False
    """A repository's own file may set it. Never so for what runs, spends or writes elsewhere."""


KEYS: Mapping[str, Key] = {
    "exclude": Key(values.patterns, "Files to leave out, as gitignore patterns", project=True),
    "layout": Key(values.choice(*LAYOUTS), "Where shards are written", project=True),
    "knowledge_root": Key(values.folder, "The folder that holds each repository's knowledge"),
    "branch": Key(values.branch, "The branch that the knowledge follows"),
    "canvas_server": Key(values.url, "An mcp_excalidraw server that is sent the overview"),
    "agent": Key(values.choice(*AGENTS), "The agent that writes prose into the wiki"),
    "agent_path": Key(values.folder, "The agent's program, if it is not on PATH"),
    "model": Key(values.line, "The agent's model, as that agent names it"),
    "api_url": Key(values.url, "The OpenAI-compatible server of the agent `api`"),
    "allow_unconfined": Key(values.switch, "Run the agent where nothing can confine it"),
    "continue_outline": Key(values.switch, "Let the agent write planned pages with no commit"),
    "quiet_seconds": Key(values.amount, "How long the branch must rest before a cycle"),
    "hourly_dollars": Key(values.amount, "Automatic spend in an hour that pauses the agent"),
    "cycle_dollars": Key(values.amount, "The most that one cycle may spend"),
    "cycle_tokens": Key(values.count, "The most tokens that one cycle may use"),
    "cycle_seconds": Key(values.amount, "The longest that one cycle's agent may run"),
    "capture": Key(values.switch, "Capture lessons from what coding agents do"),
    "cache_megabytes": Key(values.count, "Room for the indexes that new clones start from"),
}


def config_path() -> Path:
    return platformdirs.user_config_path("trimmrog") / "config.toml"


def load_settings(root: Path | None, **flags: object) -> Settings:
    """Return the settings of a repository, or the global ones. A flag of None is not given."""
    return explain_settings(root, **flags)[0]


def explain_settings(root: Path | None, **flags: object) -> tuple[Settings, dict[str, str]]:
    """Return the settings, and where each came from. All faults are reported together."""
    chosen: dict[str, Any] = {}
    origins = dict.fromkeys(KEYS, "default")
    faults = []
    for origin, table in _layers(root, flags):
        for name, value in table.items():
            try:
                chosen[name] = _parse(name, value, project=origin == PROJECT_FILE)
                origins[name] = origin
            except TrimmrogError as error:
                faults.append(f"{origin}: {error}")
    if faults:
        raise TrimmrogError("\n".join(faults))
    return Settings(**chosen), origins


def set_setting(root: Path | None, name: str, value: object) -> None:
    """Store a setting in the user's config, for one repository or for all. None removes it."""
    import tomlkit

    if value is not None:
        value = plain(_parse(name, value))
    path = Path(os.path.realpath(config_path()))  # People link this file from their dotfiles.
    path.parent.mkdir(parents=True, exist_ok=True)
    with locked(config_path().with_name("config.lock")):
        text = _read(path)
        _sections(_table(text, path), path)
        document = tomlkit.parse(text.replace("\r\n", "\n"))
        table: Any = document
        if root is not None:
            sections = document.setdefault(_SECTIONS, tomlkit.table(is_super_table=True))
            table = sections.setdefault(_section_name(sections, root), {})
        if value is not None:
            table[name] = value
        elif name in table:
            del table[name]
        else:
            find_key(name)
            return
        written = tomlkit.dumps(document).replace("\n", "\r\n" if "\r\n" in text else "\n")
        write_if_changed(path, written.encode(), theirs=True)


def plain(value: object) -> object:
    """Return a setting's value as TOML and JSON hold it."""
    if isinstance(value, Path):
        return str(value)
    return list(value) if isinstance(value, tuple) else value


def find_key(name: str) -> Key:
    if name not in KEYS:
        raise TrimmrogError(f"There is no setting {name!r}. The settings are {', '.join(KEYS)}.")
    return KEYS[name]


def _parse(name: str, value: object, *, project: bool = False) -> object:
    key = find_key(name)
    if project and not key.project:
        raise TrimmrogError(
            f"A repository may not set {name}. Remove it, and run `trimmrog config {name} VALUE`."
        )
    try:
        return key.parse(value)
    except ValueError as error:
        raise TrimmrogError(f"{name} must be {error}, not {value!r}.") from error


def _layers(
    root: Path | None, flags: Mapping[str, object]
) -> Iterator[tuple[str, Mapping[str, object]]]:
    """Yield each source of settings with its name, weakest first."""
    if root is not None:
        yield PROJECT_FILE, _table(_read(root / PROJECT_FILE), root / PROJECT_FILE)
    path = config_path()
    table = _table(_read(Path(os.path.realpath(path))), path)
    sections = _sections(table, path)
    yield str(path), {name: value for name, value in table.items() if name != _SECTIONS}
    if root is not None and sections:
        yield f"{path} (this repository)", sections.get(_section_name(sections, root), {})
    for name in KEYS:
        variable = f"TRIMMROG_{name.upper()}"
        if value := os.environ.get(variable):
            yield variable, {name: value}
    for name, flag in flags.items():
        if flag is not None:
            yield f"--{name.replace('_', '-')}", {name: flag}


def _sections(table: Mapping[str, Any], path: Path) -> dict[str, dict[str, object]]:
    sections = table.get(_SECTIONS, {})
    if not isinstance(sections, dict) or not all(isinstance(s, dict) for s in sections.values()):
        raise TrimmrogError(f'{path}: write each repository as [{_SECTIONS}."/its/path"].')
    return sections


def _section_name(sections: Mapping[str, object], root: Path) -> str:
    """Find a repository's section, however its path was spelled there."""
    wanted = os.path.realpath(main_root(root))
    # TOML cannot hold the bytes of a folder name that is not UTF-8.
    fresh = wanted.encode(errors="backslashreplace").decode()
    spelled = (name for name in sections if "\0" not in name)
    return next((n for n in spelled if os.path.realpath(os.path.expanduser(n)) == wanted), fresh)


def _read(path: Path) -> str:
    return (read_text(path) or "").removeprefix("\ufeff")


def _table(text: str, path: Path) -> dict[str, Any]:
    if not text:
        return {}
    import tomllib

    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise TrimmrogError(f"{path} is not valid TOML: {error}. Correct it.") from error
