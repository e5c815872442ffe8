"""What an index stores, and the work that it can have left to do."""

from __future__ import annotations

from enum import IntEnum, StrEnum, auto

from trimmrog.graph.model import INHERITS, OVERRIDES, Record


class Table(StrEnum):
    FILES = auto()
    """Source files, and manifests (which have no language)."""
    SELECTION = auto()
    """The `exclude` patterns that every file was last held against. Empty while they change."""
    OUTLINES = auto()
    PUBLISHED = auto()
    """The keys under which scopes are found without an import."""
    ANSWERS = auto()
    """A file's imports, unresolved calls and untyped uses, and its counts."""
    READS = auto()
    """What a file's answers rest on; see `resolve/reads.py`."""
    CLAIMS = auto()
    """What a file passes to functions and stores in variables; see `resolve/claims.py`."""
    OPEN = auto()
    """A file's sites that may lead to more once the claims are joined."""
    FOLLOWED_READS = auto()
    """What the edges that were found for those rest on."""
    SIGNS = auto()
    """The frameworks that each file shows to be in use."""
    FINDINGS = auto()
    """The claims that frameworks make of a file, by topic; see `frameworks/claims.py`."""
    FRAMED_READS = auto()
    """What those rest on."""
    JOINED = auto()
    """What the claims of a topic come to, besides edges and entries."""
    EDGES = auto()
    """The edges between symbols, by the files at their two ends and the step that found them."""
    ENTRIES = auto()
    """The ways in from outside, by the file that they were found for and that of their symbol."""
    UNRESOLVED = auto()
    """A file's counts of unresolved calls and untyped uses, by the key of their name."""
    DEPENDENCIES = auto()
    """The edges between files. Every source file has a row."""
    TODO = auto()


HAS_INHERITANCE = " OR ".join(f"instr(edges, x'{k.encode().hex()}')" for k in (INHERITS, OVERRIDES))
"""Holds for the few rows of edges in which there may be more than uses."""
SCHEMA = f"""
CREATE TABLE files (
    path TEXT PRIMARY KEY, stamp TEXT, content TEXT, language TEXT, family TEXT, test INTEGER,
    skipped TEXT, partial INTEGER, suffix TEXT
) WITHOUT ROWID;
CREATE TABLE selection (patterns BLOB);
CREATE TABLE outlines (path TEXT PRIMARY KEY, outline BLOB);
CREATE TABLE published (
    key TEXT, path TEXT, scope TEXT, PRIMARY KEY (path, key, scope)
) WITHOUT ROWID;
CREATE INDEX published_by_key ON published (key);
CREATE TABLE answers (
    path TEXT PRIMARY KEY, call_count INTEGER, unresolved_count INTEGER, imports BLOB,
    unresolved BLOB, untyped BLOB
);
CREATE TABLE reads (path TEXT PRIMARY KEY, reads BLOB);
CREATE TABLE claims (key TEXT, path TEXT, count INTEGER, claims BLOB, PRIMARY KEY (path, key));
CREATE INDEX claims_by_key ON claims (key, path);
CREATE TABLE open (path TEXT PRIMARY KEY, sites BLOB);
CREATE TABLE followed_reads (path TEXT PRIMARY KEY, reads BLOB);
CREATE TABLE signs (framework TEXT, path TEXT, PRIMARY KEY (framework, path)) WITHOUT ROWID;
CREATE INDEX signs_by_path ON signs (path);
CREATE TABLE findings (topic TEXT, path TEXT, claims BLOB, PRIMARY KEY (topic, path));
CREATE INDEX findings_by_path ON findings (path);
CREATE TABLE framed_reads (path TEXT PRIMARY KEY, reads BLOB);
CREATE TABLE joined (topic TEXT PRIMARY KEY, listed BLOB);
CREATE TABLE edges (
    source TEXT, target TEXT, step INTEGER, edges BLOB, PRIMARY KEY (source, target, step)
);
CREATE INDEX edges_by_target ON edges (target, source, step);
CREATE INDEX heirs ON edges (target, source, step) WHERE {HAS_INHERITANCE};
CREATE INDEX joined_edges ON edges (step, source) WHERE step > 2;
CREATE TABLE entries (source TEXT, target TEXT, entries BLOB, PRIMARY KEY (source, target));
CREATE INDEX entries_by_target ON entries (target, source);
CREATE TABLE unresolved (key TEXT, path TEXT, count INTEGER, PRIMARY KEY (key, path)) WITHOUT ROWID;
CREATE INDEX unresolved_by_path ON unresolved (path);
CREATE TABLE dependencies (
    path TEXT PRIMARY KEY, used BLOB, imported BLOB, later BLOB, dispatchers BLOB
);
CREATE TABLE todo (task TEXT, path TEXT, PRIMARY KEY (task, path)) WITHOUT ROWID;
"""
FACTS = "facts.db"
"""The file of the cache that the indexes in one folder share."""
FACTS_SCHEMA = "CREATE TABLE facts (key TEXT PRIMARY KEY, scopes BLOB, uses BLOB, outline BLOB);"


class Step(IntEnum):
    """What found an edge. Each step replaces only its own."""

    RESOLVED = 0
    FOLLOWED = 1
    FRAMED = 2
    ENTRIES = 3
    OFFERS = 4
    """With `ENTRIES`, the join of a topic."""


class Task(StrEnum):
    """Work that was found and is not finished, so that the next update takes it up after a kill."""

    # Of the whole index, with the path "".
    FIRST_BUILD = auto()
    """No update has ended yet, so every file is marked for everything already."""
    REBUILT = auto()
    """It was made anew, so it knows nothing of the shards of files that are gone."""
    ADOPTED = auto()
    """It is a copy of another clone's, and no update has ended since."""
    SETTLE = auto()
    """Files were stored, and what spans many files is yet to be worked out."""
    JOIN = auto()
    """Claims have changed. In place of a path, it has their topic."""
    # Of one file, for the update.
    RESOLVE = auto()
    FOLLOW = auto()
    """Its open sites are to be followed through the claims."""
    FRAME = auto()
    """The frameworks are to read it."""
    DISPATCH = auto()
    """The calls that reach it through a base method may have changed."""
    REACHED = auto()
    """An edge into it came or went, so all that it reaches has another impact."""
    # Of one file, for whoever writes the shards.
    CALLS = auto()
    DEPS = auto()
    IMPACT = auto()
    LINES = auto()
    """As `CALLS`, where only the lines that it gives of edited files have changed."""
    REMOVED = auto()


SHARD_TASKS = Task.CALLS, Task.DEPS, Task.IMPACT


class Row(Record, frozen=True):
    """What the index knows of a source file or a manifest."""

    stamp: str
    content: str
    skipped: str = ""
    suffix: str = ""
    """The suffix that its content implies, for a file whose name does not tell its language."""


NO_CODE = "no code"
"""Why a `Makefile` is skipped. It has a row so as not to be read again, and is never shown."""
