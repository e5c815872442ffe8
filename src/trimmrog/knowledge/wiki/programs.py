"""What runs, and what talks to what: clients, servers, jobs, stores and outside services."""

from __future__ import annotations

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from trimmrog.graph.application import Entry
from trimmrog.graph.queries.ways import served
from trimmrog.knowledge.canvas.diagram import DATABASE, Arrow, Box, Diagram, Group
from trimmrog.knowledge.components.grouping import common_folder
from trimmrog.knowledge.markdown import writing as md
from trimmrog.knowledge.wiki import links, outside
from trimmrog.knowledge.wiki.containers import containers
from trimmrog.knowledge.wiki.profiles import Profiles
from trimmrog.system.redact import redact
from trimmrog.text import counted

WHAT_RUNS = "what-runs"
MAX_PROGRAMS = 8
MAX_OUTSIDE = 8
MAX_DETAILS = 4
MAX_NAME_STEPS = 2

_WORKERS = "Workers and tools"
_PACKAGES = r"package\.json|composer\.json|pyproject\.toml|go\.mod|Cargo\.toml|Gemfile|pom\.xml"
_DATABASES = re.compile(r"(?:^|/)(?:postgres|postgis|mysql|mariadb|mongo|mssql)[^/]*$")
_STORES = re.compile(r"(?i)redis|valkey|memcached|elasticsearch|minio|rabbitmq|kafka|^S3$")
# Packages that exist to talk to one service.
_CLIENTS = {
    "Redis": r"(?:io)?redis|@upstash/redis|github\.com/(?:go-redis|redis)/.*",
    "S3": r"@aws-sdk/client-s3|github\.com/aws/.*/s3|minio",
    "Elasticsearch": r"elasticsearch|@elastic/elasticsearch",
    "Kafka": r"kafkajs|kafka|confluent_kafka",
    "RabbitMQ": r"pika|amqplib",
    "Mail server": r"smtplib|nodemailer|net/smtp|emails",
    "Stripe": r"stripe|github\.com/stripe/.*",
    "Sentry": r"sentry_sdk|@sentry/.*|github\.com/getsentry/.*",
    "OpenAI": r"openai|@ai-sdk/openai|github\.com/openai/.*",
}


@dataclass
class Program:
    """The product's files of one package in one family of languages."""

    name: str
    folder: str
    files: list[str]
    entries: list[Entry] = field(default_factory=list)

    @property
    def serves(self) -> bool:
        return any(entry.kind in ("http", "rpc") for entry in self.entries)

    @property
    def queued(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.is_queued]


class Talk(NamedTuple):
    """One box uses another, and a line that shows it."""

    source: str
    target: str
    label: str
    path: str
    line: int
    is_edge: bool = False
    """The graph has it, so its arrow needs no citation."""


class System(NamedTuple):
    programs: list[Program]
    boxes: list[Box]
    talks: list[Talk]
    omitted: int


def find_system(profiles: Profiles) -> System:
    """Empty where nothing is served, as in a library."""
    owner = _owners(profiles)
    for entry in served(profiles.graph):
        if program := owner.get(profiles.file_of(entry)):
            program.entries.append(entry)
    asked = list(_requests(profiles, owner))
    clients = {talk.source for talk in asked}
    everyone = {program.name: program for program in owner.values()}
    running = [p for p in everyone.values() if p.entries or p.name in clients]
    if all(e.kind in ("command", "listener") for program in running for e in program.entries):
        return System([], [], [], 0)
    running = sorted(running, key=lambda p: (not p.serves, -len(p.files)))[:MAX_PROGRAMS]
    boxes = {p.name: _program_box(profiles, p, owner, p.name in clients) for p in running}
    found = [*asked, *_libraries(profiles, owner), *_uses_outside(profiles, owner, running)]
    # A package of the repository that does not run itself is shown if it leads outside.
    leading_out = {talk.source for talk in found if talk.target not in (*everyone, DATABASE)}
    used = {talk.target for talk in found if talk.source in boxes}
    for name in sorted(used & leading_out - boxes.keys())[:MAX_PROGRAMS]:
        boxes[name] = _program_box(profiles, everyone[name], owner, False)
    for program in (p for p in running if p.serves and p.queued):
        workers = _workers_box(profiles, program)
        boxes[workers.name] = workers
        found += _workers_talks(profiles, program, workers.name, owner)
    talks: dict[tuple[str, str], Talk] = {}
    for talk in found:
        if talk.source in boxes and (talk.target in boxes or talk.target not in everyone):
            talks.setdefault((talk.source, talk.target), talk)
    others = list(dict.fromkeys(t.target for t in talks.values() if t.target not in boxes))
    for name in others[:MAX_OUTSIDE]:
        group = "Stores" if name == DATABASE or _STORES.search(name) else "Outside services"
        detail = counted(len(profiles.graph.models()), "model") if name == DATABASE else ""
        boxes[name] = Box(name, detail=detail, outside=True, group=group)
    shown = [talk for talk in talks.values() if talk.target in boxes]
    return System(running, list(boxes.values()), shown, len(talks) - len(shown))


def system_diagram(system: System, title: str) -> Diagram | None:
    if not system.talks:
        return None
    arrows = tuple(
        Arrow(t.source, t.target, t.label, runtime="" if t.is_edge else f"{t.path}:{t.line}")
        for t in system.talks
    )
    groups = tuple(map(Group, dict.fromkeys(box.group for box in system.boxes)))
    heading = md.printable(f"{title}: what runs")
    return Diagram(heading, tuple(system.boxes), arrows, groups, system.omitted)


def _owners(profiles: Profiles) -> dict[str, Program]:
    folders = {posixpath.dirname(path) for path in profiles.files.named(_PACKAGES, None)}
    held = defaultdict(list)
    for path in sorted(profiles.homes):
        folder = posixpath.dirname(path)
        while folder and folder not in folders:
            folder = posixpath.dirname(folder)
        held[folder, profiles.graph.family(path)].append(path)
    owner: dict[str, Program] = {}
    for (folder, _), files in held.items():
        language = Counter(profiles.graph.files[path].language for path in files).most_common(1)
        top = common_folder(files)
        place = folder or (top.removesuffix("/") if top.count("/") <= MAX_NAME_STEPS else "")
        name = f"{place} ({language[0][0]})" if place else f"{language[0][0]} code"
        owner |= dict.fromkeys(files, Program(md.printable(name), folder, files))
    return owner


def _program_box(
    profiles: Profiles, program: Program, owner: dict[str, Program], is_client: bool
) -> Box:
    group = _WORKERS if program.entries else "Shared packages"
    group = "Servers" if program.serves else "Clients" if is_client else group
    foreign = {f for path, other in owner.items() if other is not program for f in _above(path)}
    code = {next((f for f in _above(path) if f not in foreign), path) for path in program.files}
    homes = Counter(profiles.homes[path][0].page for path in map(profiles.file_of, program.entries))
    homes = homes or Counter(profiles.homes[path][0].page for path in program.files)
    offered = profiles.offers(program.files).split(", ")
    if program.serves and (jobs := counted(len(program.queued), "job")) in offered:
        offered.remove(jobs)  # Its workers have a box of their own.
    detail = ", ".join(offered[:MAX_DETAILS]) or counted(len(program.files), "file")
    page = homes.most_common(1)[0][0]
    return Box(program.name, detail=detail, code=tuple(sorted(code)), page=page, group=group)


def _workers_box(profiles: Profiles, program: Program) -> Box:
    files = [profiles.file_of(entry) for entry in program.queued]
    page = Counter(profiles.homes[path][0].page for path in files).most_common(1)[0][0]
    name, detail = f"Workers of {program.name}", counted(len(files), "job")
    return Box(name, detail=detail, code=tuple(sorted(set(files))), page=page, group=_WORKERS)


def _workers_talks(
    profiles: Profiles, program: Program, name: str, owner: dict[str, Program]
) -> Iterator[Talk]:
    """Who sends the jobs, and a job that names a model."""
    graph = profiles.graph
    jobs = {(each.handler.path, each.handler.key) for each in program.queued if each.handler}
    for path, key in sorted(jobs):
        for each in graph.direct_callers(path).get(key, ()):
            user, edge = each.path, each.edge
            is_sent = edge.kind.runs and not edge.likely and (user, edge.source) not in jobs
            if is_sent and user in owner:
                yield Talk(owner[user].name, name, "jobs", user, edge.line)
    for at in (model.at for model in graph.models()):
        for each in graph.direct_callers(at.path).get(at.key, ()):
            user, edge = each.path, each.edge
            if (user, edge.source) in jobs and not edge.likely:
                yield Talk(name, DATABASE, "", user, edge.line)


def _above(path: str) -> list[str]:
    return [path[:at] for at, char in enumerate(path) if char == "/"]


def _requests(profiles: Profiles, owner: dict[str, Program]) -> Iterator[Talk]:
    for each in sorted(links.requests(profiles), key=lambda each: each.made.likely):
        source, target = owner.get(each.source), owner.get(each.target)
        if source and target and source is not target:
            label, at = each.label + ", likely" * each.made.likely, each.made.at
            yield Talk(source.name, target.name, label, at.path, profiles.graph.line_of(at), True)


def _libraries(profiles: Profiles, owner: dict[str, Program]) -> Iterator[Talk]:
    for path, program in owner.items():
        for each in profiles.graph.imports(path):
            other = owner.get(each.files[0]) if len(each.files) == 1 else None
            if other and other is not program:
                yield Talk(program.name, other.name, "", path, each.line, True)


def _uses_outside(
    profiles: Profiles, owner: dict[str, Program], running: list[Program]
) -> Iterator[Talk]:
    """Stores first, since only the first few get a box."""
    graph = profiles.graph
    for at in (model.at for model in graph.models()):
        if at.path in owner:
            yield Talk(owner[at.path].name, DATABASE, "", at.path, graph.line_of(at), True)
            continue
        for user in graph.direct_callers(at.path).get(at.key, ()):
            if user.path in owner and not user.edge.likely:
                yield Talk(owner[user.path].name, DATABASE, "", user.path, user.edge.line, True)
    yield from _needed_containers(profiles, running)
    imported = outside.imported(profiles)
    for name, pattern in _CLIENTS.items():
        for package in sorted(filter(re.compile(pattern).fullmatch, imported)):
            yield from (Talk(owner[p].name, name, "", p, n) for p, n in imported[package].items())
    for host, requests in outside.hosts(profiles).items():
        for at in (each.at for each in requests if not _is_apart(profiles, each.at.path)):
            yield Talk(owner[at.path].name, md.printable(host), "", at.path, graph.line_of(at))


def _is_apart(profiles: Profiles, path: str) -> bool:
    """A script that shares no code with the rest, such as a generator."""
    graph, survey = profiles.graph, profiles.survey
    is_tied = survey.ties[path] or survey.dependents[path] or profiles.offers([path])
    return bool(graph.outline(path).entry_points) and not is_tied


def _needed_containers(profiles: Profiles, running: list[Program]) -> Iterator[Talk]:
    """What the container of a server waits for. The nearest server above its Dockerfile is it."""
    found = containers(profiles.files)
    images = {
        each.name: each.image for each in reversed(found) if each.image and not each.dockerfile
    }
    for each in (each for each in found if each.dockerfile):
        places = ["", *_above(each.dockerfile)]
        nested = ([p for p in running if p.serves and p.folder == at] for at in reversed(places))
        servers = next(filter(None, nested), [])
        for image in (images[name] for name in each.needs if name in images and len(servers) == 1):
            name = md.printable(redact(image).rpartition("/")[2].partition(":")[0])
            is_database = _DATABASES.search(name) and profiles.graph.models()
            known = next((client for client in _CLIENTS if client.lower() == name), name)
            if re.fullmatch(r"[\w.-]+", name):
                target = DATABASE if is_database else known
                yield Talk(servers[0].name, target, "", each.path, each.line)
