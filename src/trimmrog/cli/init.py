"""`trimmrog init`."""

from __future__ import annotations

from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import NamedTuple

import click

from trimmrog.cli.analyze import analyze, describe, require_commit, supported_suffixes
from trimmrog.cli.common import choice, json_option, path_argument, print_json, say, warn, warn_of
from trimmrog.cli.progress import progress_bar
from trimmrog.cli.wiring import host_option, say_wired
from trimmrog.daemon import control
from trimmrog.errors import TrimmrogError
from trimmrog.graph.index import Index
from trimmrog.graph.index.graph import Graph
from trimmrog.hosts import install
from trimmrog.hosts.install import old_extension, opencode, pi
from trimmrog.hosts.install.host import HostStatus
from trimmrog.hosts.install.installer import Installer
from trimmrog.repo import STATE_FOLDER, git
from trimmrog.repo.discover import find_root
from trimmrog.repo.settings import (
    AGENTS,
    LAYOUTS,
    Agent,
    Layout,
    Settings,
    load_settings,
    set_setting,
)
from trimmrog.repo.sources import WorkTree
from trimmrog.repo.state import state_folder
from trimmrog.shards.ignore import source_suffixes, write_gitignore
from trimmrog.shards.layouts import CLASSIC_WARNING
from trimmrog.shards.ledger import load_ledger
from trimmrog.text import counted


@click.command("init")
@path_argument
@click.option(
    "--layout", type=choice(LAYOUTS), help="Where shards go. It is remembered for this repository."
)
@click.option("--skip-analyze", is_flag=True, help="Leave the shards to the daemon; no wiki yet.")
@click.option("--no-daemon", is_flag=True, help="Do not start the daemon.")
@host_option("Wire this coding agent too, though it was not found.")
@click.option("--no-hooks", is_flag=True, help="Wire no coding agent.")
@click.option(
    "--agent",
    type=choice(AGENTS),
    help="Let this agent add prose to the wiki. It spends money, and sends code to your model.",
)
@json_option
def command(
    path: Path,
    layout: Layout | None,
    skip_analyze: bool,
    no_daemon: bool,
    names: tuple[str, ...],
    no_hooks: bool,
    agent: Agent | None,
    as_json: bool,
) -> None:
    """Map a repository, wire its coding agents and start the daemon. Safe to run again."""
    if names and no_hooks:
        raise click.UsageError("--host and --no-hooks contradict each other. Give one of them.")
    root = find_root(path)
    settings = load_settings(root, layout=layout, agent=agent)
    require_commit(root)
    suffixes = supported_suffixes(root)
    state_folder(root)
    settings = _remember(root, settings, layout)
    if agent:
        if agent != "none" and load_settings(root).agent == "none":
            # Whoever opted in before agreed only to spending on commits.
            set_setting(root, "continue_outline", "true")
            settings = load_settings(root, layout=layout, agent=agent)
        set_setting(root, "agent", agent)
    installer = Installer(root)
    _set_up(installer, settings, suffixes)
    report: dict[str, object] = {"root": root, "layout": settings.layout}
    mapped = None if skip_analyze else _map(root, settings, as_json)
    if mapped:
        report |= mapped.report

    wired = install.wire(installer, [] if no_hooks else [*install.found(root), *names])
    installer.clear_drafts([installer.exclude_file.parent])
    if mapped and wired:  # A host's settings and plug-in are files that the map reads too.
        with Index(root / STATE_FOLDER) as index, index.locked():
            analyze(root, index, settings)
    warn(*installer.notices, *installer.problems)
    if any(status.name == pi.HOST.name for status in wired):
        for warning in old_extension.warnings(root):
            warn(f"{warning} {old_extension.FIX}")
    pid = None if no_daemon else _start_daemon(root)
    librarian = _librarian(root, settings)
    if as_json:
        statuses = [asdict(status) for status in wired]
        added = {"hosts": statuses, "changes": installer.changes, "problems": installer.problems}
        print_json({**report, **added, "daemon": pid, "librarian": librarian._asdict()})
    else:
        _summarize(installer, wired, pid, no_hooks)
        _introduce(librarian, settings, pid)
        _point_onward(root, mapped, pid)
    if (mapped and mapped.failed) or not (pid or no_daemon):
        raise click.exceptions.Exit(1)


@dataclass(frozen=True)
class _Mapped:
    report: dict[str, object]
    sights: list[tuple[str, Path]]
    failed: bool


def _map(root: Path, settings: Settings, quiet: bool) -> _Mapped:
    with Index(root / STATE_FOLDER, is_shared=True) as index, index.locked():
        analysis = analyze(root, index, settings)
        example = _most_used(index.graph)
    if quiet:
        warn_of(analysis.shards.notices)
    else:
        describe(analysis)

    from trimmrog.librarian.builtin import run_cycle

    with progress_bar() as progress:
        if progress:
            progress("Wiki", 0, 0)
        cycle = run_cycle(root, settings)
    warn(*cycle.warnings)
    if not quiet:
        say(f"The wiki has {counted(cycle.pages, 'page')}.")
    sights = [("wiki", cycle.folder / "wiki" / "index.md")]
    sights += [("picture", picture) for picture in cycle.pictures]
    if shard := load_ledger(root).shards.get((example, "calls")):
        sights.append(("a shard", root / shard.path))
    knowledge = {"folder": cycle.folder, "pages": cycle.pages, "pictures": cycle.pictures}
    report = {**asdict(analysis), "knowledge": knowledge}
    return _Mapped(report, sights, bool(analysis.shards.failed))


class _Librarian(NamedTuple):
    agent: Agent
    found: list[str]
    problem: str


def _librarian(root: Path, settings: Settings) -> _Librarian:
    from trimmrog.librarian.agents.run import found_agents, readiness

    problem = "" if settings.agent == "none" else readiness(settings, [root])
    if problem:
        warn(problem)
    return _Librarian(settings.agent, found_agents([root]), problem)


def _introduce(librarian: _Librarian, settings: Settings, pid: int | None) -> None:
    if librarian.agent == "none":
        found = f"Found {', '.join(librarian.found)}." if librarian.found else "Found none on PATH."
        say(
            "An agent can add prose to the wiki, which costs money and sends code to your model."
            f" {found} Opt in with `trimmrog init --agent {(librarian.found or ['api'])[0]}`."
        )
    elif not librarian.problem:
        when = f"{settings.quiet_seconds:g} s after a commit" if pid else "on `trimmrog reflect`"
        say(
            f"{librarian.agent} is the librarian's agent. It runs {when}, sends code to your model,"
            f" and spends up to about ${settings.cycle_dollars:g} a cycle."
        )
        if settings.continue_outline:
            say(
                "It also goes on with no commit until its outline is written, pausing at"
                f" ${settings.hourly_dollars:g} an hour. `trimmrog config continue_outline false`"
                " stops that."
            )


def _start_daemon(root: Path) -> int | None:
    try:
        return control.start(root)
    except TrimmrogError as error:
        warn(*str(error).splitlines())
        return None


def _summarize(
    installer: Installer, wired: list[HostStatus], pid: int | None, no_hooks: bool
) -> None:
    for verb in ("created", "changed"):
        if names := [name for name, done in installer.changes.items() if done == verb]:
            say(f"{verb.capitalize()} {', '.join(names)}.")
    say_wired(wired)
    if not wired and not no_hooks:
        say(f"Found no coding agent. `trimmrog init --host {'|'.join(install.HOSTS)}` wires one.")
    if pid:
        say(f"The daemon (pid {pid}) keeps the shards current. `trimmrog stop` ends it.")


def _point_onward(root: Path, mapped: _Mapped | None, pid: int | None) -> None:
    if mapped is None:
        rest = "for the wiki and canvas" if pid else "to map it"
        say(f"Set up {root}. Run `trimmrog init` without --skip-analyze {rest}.")
        return
    say()
    say("Look at:")
    for label, path in mapped.sights:
        say(f"  {label:<10}{path}")
    say("Then try `trimmrog callers SYMBOL`, `trimmrog impact FILE` or `trimmrog show FILE`.")


def _remember(root: Path, settings: Settings, layout: Layout | None) -> Settings:
    if layout:
        set_setting(root, "layout", layout)
    if settings.branch is None and (branch := git.current_branch(root)):
        set_setting(root, "branch", branch)
        return replace(settings, branch=branch)
    return settings


def _set_up(installer: Installer, settings: Settings, suffixes: set[str]) -> None:
    """Write the `.gitignore` block, and warn of what the layout may break."""
    from trimmrog.shards.packaging import packaging_hazards

    root = installer.root
    # Our own scripts must not make a second `init` take this for a TypeScript project.
    ours = (pi.FILE, opencode.FILE)
    sources = [p for p in WorkTree(root).paths() if p.endswith(tuple(suffixes)) and p not in ours]
    try:
        with installer.noting(root / ".gitignore"):
            installer.notices += write_gitignore(root, settings.layout, source_suffixes(sources))
    except (TrimmrogError, OSError) as error:
        warn(f"{error} Until then git ignores the shards, but packaging tools may not.")
    if settings.layout == "classic":
        warn(CLASSIC_WARNING)
    if hazards := packaging_hazards(root, settings.layout, sources):
        warn_of(hazards)
        warn("`trimmrog init --layout mirror` keeps shards out of packages.")


def _most_used(graph: Graph) -> str:
    """Choose a file whose shard is worth a first look."""
    dependents = graph.dependents()
    return max(graph.files, key=lambda path: len(dependents.get(path, ())))
