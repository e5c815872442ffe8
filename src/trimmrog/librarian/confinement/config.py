"""A throw-away config folder that holds what an agent's program needs to log in and pick a model.

The user's hooks, extensions and MCP servers are left out, and only renewed tokens come back.
"""

from __future__ import annotations

import json
import tomllib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from trimmrog.errors import TrimmrogError
from trimmrog.librarian.confinement.login import lend_login

PI_SETTINGS = {
    *("defaultProvider", "defaultModel", "defaultThinkingLevel", "thinkingBudgets"),
    *("enabledModels", "compaction", "retry", "transport", "httpProxy", "enableInstallTelemetry"),
}
CLAUDE_SETTINGS = {
    *("model", "modelOverrides", "effortLevel", "env", "apiKeyHelper"),
    *("awsAuthRefresh", "awsCredentialExport", "forceLoginMethod", "forceLoginOrgUUID"),
}
CLAUDE_ACCOUNT = {"oauthAccount", "primaryApiKey", "customApiKeyResponses"}
CODEX_SETTINGS = {
    *("model", "model_provider", "model_providers", "model_reasoning_effort"),
    *("model_context_window", "openai_base_url", "chatgpt_base_url", "oss_provider"),
    *("forced_login_method", "forced_chatgpt_workspace_id", "analytics", "feedback"),
}
CODEX_BOUNDARY = {
    "sandbox_mode": "workspace-write",
    "approval_policy": "never",
    "sandbox_workspace_write": {"exclude_slash_tmp": True, "writable_roots": []},
    "check_for_update_on_startup": False,
    "features": {"plugins": False},
}


@dataclass(frozen=True)
class Program:
    variable: str
    """The environment variable that moves its config folder."""
    folder: str
    """Where that folder is otherwise, below the home folder."""
    login: str
    """The file in it that holds credentials."""
    furnish: Callable[[Path, Path, Mapping[str, str]], None]
    """Copies settings from the user's folder to the throw-away one, given the environment."""
    temporary_variables: tuple[str, ...] = ()
    own_sandbox: bool = False
    """It confines its own tools, and that fails inside another sandbox."""


@contextmanager
def lend_config(program: Program, env: Mapping[str, str], copy: Path) -> Iterator[None]:
    """Fill the empty folder `copy` from the config folder that `env` points to."""
    real = _home(env) / program.folder
    if moved := env.get(program.variable):
        real = _home(env) / moved[2:] if moved.startswith("~/") else Path(moved)
    program.furnish(real, copy, env)
    with lend_login(real / program.login, copy / program.login):
        yield


def _home(env: Mapping[str, str]) -> Path:
    return Path(env.get("HOME") or Path.home())


def _read(path: Path, parse: Callable[[str], Any]) -> dict[str, Any]:
    try:
        text = path.read_text(encoding="utf-8-sig")
        table = parse(text) if text.strip() else {}
    except FileNotFoundError:
        return {}
    except (OSError, ValueError) as error:
        raise TrimmrogError(f"Cannot read the agent's {path}: {error}. Mend that file.") from error
    if not isinstance(table, dict):
        raise TrimmrogError(f"The agent's {path} holds no table of settings. Mend that file.")
    return table


def _only(keys: set[str], table: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in table.items() if key in keys}


def _copy_keys(keys: set[str], source: Path, copy: Path) -> None:
    (copy / source.name).write_text(json.dumps(_only(keys, _read(source, json.loads))))


def _pi(real: Path, copy: Path, env: Mapping[str, str]) -> None:
    _copy_keys(PI_SETTINGS, real / "settings.json", copy)
    if (real / "models.json").is_file():
        (copy / "models.json").write_bytes((real / "models.json").read_bytes())
    # Without the search programs that it has fetched, pi would fetch them in every run.
    (copy / "bin").mkdir()
    for tool in real.glob("bin/*"):
        (copy / "bin" / tool.name).symlink_to(tool.absolute())


def _claude(real: Path, copy: Path, env: Mapping[str, str]) -> None:
    _copy_keys(CLAUDE_SETTINGS, real / "settings.json", copy)
    beside = real if env.get("CLAUDE_CONFIG_DIR") else _home(env)
    _copy_keys(CLAUDE_ACCOUNT, beside / ".claude.json", copy)


def _codex(real: Path, copy: Path, env: Mapping[str, str]) -> None:
    import tomlkit

    settings = _read(real / "config.toml", tomllib.loads)
    settings |= settings.get("profiles", {}).get(settings.get("profile"), {})
    text = tomlkit.dumps(_only(CODEX_SETTINGS, settings) | CODEX_BOUNDARY)
    (copy / "config.toml").write_text(text, encoding="utf-8")


PROGRAMS = {
    "pi": Program("PI_CODING_AGENT_DIR", ".pi/agent", "auth.json", _pi),
    "claude": Program(
        "CLAUDE_CONFIG_DIR", ".claude", ".credentials.json", _claude, ("CLAUDE_CODE_TMPDIR",)
    ),
    "codex": Program("CODEX_HOME", ".codex", "auth.json", _codex, own_sandbox=True),
}
