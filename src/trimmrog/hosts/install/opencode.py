"""OpenCode, which gets a copy of the plug-in in this package."""

from __future__ import annotations

from importlib.resources import files

from trimmrog.hosts.install.host import Host
from trimmrog.hosts.install.script_file import ScriptFile
from trimmrog.hosts.install.skill import Skill

FILE = ".opencode/plugins/trimmrog.ts"
_PLUGIN = ScriptFile(FILE, files("trimmrog.hosts") / "opencode" / "trimmrog.ts")

HOST = Host(
    "opencode",
    "OpenCode",
    ".opencode",
    "OPENCODE_CONFIG_DIR",
    _PLUGIN.wire,
    _PLUGIN.unwire,
    _PLUGIN.program,
    Skill(".opencode/skills"),
    renew=_PLUGIN.renew,
    home_folder=".config/opencode",
)
