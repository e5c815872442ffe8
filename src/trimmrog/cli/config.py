"""`trimmrog config`."""

from __future__ import annotations

import json
from pathlib import Path

import click
from click.core import ParameterSource

from trimmrog.cli.common import json_option, print_json, repo_option, say, warn
from trimmrog.errors import TrimmrogError
from trimmrog.repo import git
from trimmrog.repo.discover import find_root
from trimmrog.repo.settings import KEYS, config_path, explain_settings, find_key, plain, set_setting
from trimmrog.shards.layouts import CLASSIC_WARNING

_SHAPING_SHARDS = ("layout", "exclude")
_WIDTH = max(map(len, KEYS))
_EPILOG = "\b\nSettings:\n" + "\n".join(f"  {n:<{_WIDTH}}  {key.help}" for n, key in KEYS.items())


def _keys(_context: click.Context, _parameter: click.Parameter, begun: str) -> list[str]:
    return [name for name in KEYS if name.startswith(begun)]


@click.command("config", epilog=_EPILOG)
@click.argument("key", required=False, shell_complete=_keys)
@click.argument("value", required=False)
@click.option("--global", "everywhere", is_flag=True, help="For all repositories, not this one.")
@click.option("--unset", is_flag=True, help="Remove KEY from your config.")
@repo_option
@json_option
def command(
    key: str | None, value: str | None, everywhere: bool, unset: bool, repo: Path, as_json: bool
) -> None:
    """Show the settings and where each comes from, or set one."""
    if unset and (key is None or value is not None):
        raise click.UsageError("--unset takes a KEY and no VALUE.")
    if key is not None:
        find_key(key)
    changing = unset or value is not None
    root = None if everywhere else _root(repo, changing)
    if key is not None and changing:
        set_setting(root, key, value)
    settings, origins = explain_settings(root)
    shown = {name: plain(getattr(settings, name)) for name in KEYS if key in (None, name)}
    if as_json:
        print_json({name: {"value": shown[name], "source": origins[name]} for name in shown})
    elif key is not None and not changing:
        say(_spelled(shown[key]))
    else:
        for name in shown:
            say(f"{name} = {_spelled(shown[name]) or '(not set)'}    # {origins[name]}")
    if key is not None and value is not None:
        if not origins[key].startswith(str(config_path())):
            warn(f"The value was saved, but {origins[key]} overrides it.")
        elif shown.get("layout") == "classic":
            warn(CLASSIC_WARNING)
        elif key == "branch" and root and settings.branch:
            _check_branch(root, settings.branch)
    if changing and key in _SHAPING_SHARDS and not as_json:
        say("A running daemon applies it to the shards. Without one, run `trimmrog analyze`.")


def _check_branch(root: Path, name: str) -> None:
    if name != git.current_branch(root) and git.commit_id(root, f"refs/heads/{name}") is None:
        warn(f"The value was saved, but there is no local branch {name}. See `git branch`.")


def _root(repo: Path, changing: bool) -> Path | None:
    """Find the repository. Outside any, the global settings can still be shown."""
    try:
        return find_root(repo)
    except TrimmrogError as error:
        if click.get_current_context().get_parameter_source("repo") != ParameterSource.DEFAULT:
            raise
        if changing:
            raise TrimmrogError(f"{error} To set it for all repositories, add --global.") from error
        return None


def _spelled(value: object) -> str:
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
