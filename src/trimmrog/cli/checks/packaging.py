"""Could shards end up in a package or a commit?"""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.cli.checks.finding import Finding, failure, note, ok
from trimmrog.cli.checks.subject import Subject
from trimmrog.graph.languages import language_name
from trimmrog.shards.layouts import CLASSIC_WARNING, KINDS, shard_path
from trimmrog.shards.packaging import packaging_hazards
from trimmrog.text import counted


def check(subject: Subject) -> Iterator[Finding]:
    layout = subject.settings.layout
    sources = [path for path in subject.paths if language_name(path)]
    hazards = packaging_hazards(subject.root, layout, sources)
    for hazard in hazards:
        fix = "Exclude shards in that rule, or run `trimmrog init --layout mirror`."
        yield failure(f"{hazard}.", fix)
    if layout == "classic":
        yield note(CLASSIC_WARNING)
    elif not hazards:
        yield ok("No packaging rule was found that would ship shards.")
    places = {shard_path(layout, source, kind) for source in sources for kind in KINDS}
    if seen := [path for path in subject.paths if path in places and subject.is_shard(path)]:
        fix = "Untrack them with `git rm --cached`, and run `trimmrog init` to have them ignored."
        yield failure(f"git does not ignore {counted(len(seen), 'shard')}", fix, seen)
