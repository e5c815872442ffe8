"""Putting generated files into the knowledge folder without harming what anyone else wrote."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from trimmrog.knowledge.folder import adoption, history, manifest
from trimmrog.knowledge.folder.manifest import Generated, Manifest
from trimmrog.knowledge.folder.paths import has_plain_way, is_plain_name
from trimmrog.knowledge.folder.state import StateFile
from trimmrog.system.files import (
    DRAFT_SUFFIX,
    NotRegularError,
    clear_drafts,
    read_regular,
    write_if_changed,
)

# Lists what a cycle is about to write. After a kill, it tells those files from a person's edits.
JOURNAL = StateFile(".git/trimmrog-journal.json", dict[str, list[str]], as_json=True)


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


class GeneratedFiles:
    """The generated files of one cycle. Nothing reaches the disk before `publish`."""

    def __init__(self, folder: Path, previous: Manifest) -> None:
        self.folder = folder
        self._previous = previous.generated
        self._records: dict[str, Generated] = {}
        self._contents: dict[str, bytes] = {}
        journal = JOURNAL.read(folder) or {}
        self._journal = {name: hashes for name, hashes in journal.items() if is_plain_name(name)}

    @cached_property
    def staged(self) -> dict[str, bytes]:
        return history.staged(self.folder)

    def add(self, name: str, data: bytes, source: str = "") -> None:
        self._contents[name] = data
        self._records[name] = Generated(digest(data), source)

    def carry_over(self, name: str) -> None:
        """Leave a file of the last cycle as it is."""
        if name in self._previous:
            self._records[name] = self._previous[name]

    def is_current(self, name: str, source: str) -> bool:
        """Say whether a file was made from `source` and is still there."""
        record = self._previous.get(name)
        made = record is not None and record.source == source and not self._journal.get(name)
        return made and (self.folder / name).exists()

    def is_edited(self, name: str) -> bool:
        """Say whether something stands there, or is staged, that trimmrog did not write."""
        if not has_plain_way(self.folder, name):
            return True
        try:
            data = read_regular(self.folder / name)
        except NotRegularError:
            return True
        records = (self._previous.get(name), self._records.get(name))
        ours = {record.sha256 for record in records if record}.union(self._journal.get(name, ()))
        return not all(
            version is None
            or digest(version) in ours
            or adoption.is_archived(self.folder, name, version)
            for version in (data, self.staged.get(name))
        )

    def standing(self) -> dict[str, Generated]:
        """The generated files on disk: the manifest's, and those that a killed cycle wrote."""
        written = {
            name: Generated(digest(data))
            for name in self._journal
            if not self.is_edited(name) and (data := read_regular(self.folder / name))
        }
        return self._previous | written

    def publish(
        self, updated: Manifest, subject: str, revised: Mapping[str, bytes], body: str = ""
    ) -> tuple[str | None, list[str]]:
        """Write, and commit together with people's pages that were `revised`.

        Returns the commit, if any, and the edited files that were kept.
        """
        history.require_at_rest(self.folder)
        vars(self).pop("staged", None)  # Drawing took a while.
        if JOURNAL.exists(self.folder):
            for place in {draft.parent for draft in self.folder.glob(f"**/.*{DRAFT_SUFFIX}")}:
                clear_drafts(place)
        names = sorted({*self._previous, *self._journal, *self._records})
        journal = {name: self._journal.get(name, []) for name in names}
        for name in self._contents:
            journal[name] = sorted({*journal[name], self._records[name].sha256})
        JOURNAL.write(self.folder, journal)

        kept, written, generated = [], [manifest.FILE_NAME], {}
        for name in names:
            if self.is_edited(name):
                # An edited file that is obsolete now belongs to its editor for good.
                if name in self._records:
                    kept.append(name)
                    # The old hash lets it become ours again when the edit is undone.
                    if name in self._previous:
                        generated[name] = self._previous[name]
                continue
            written.append(name)
            if name in self._records:
                generated[name] = self._records[name]
                if name in self._contents:
                    write_if_changed(self.folder / name, self._contents[name])
            elif os.path.lexists(self.folder / name):
                (self.folder / name).unlink()
        text = manifest.dump(replace(updated, generated=generated))
        write_if_changed(self.folder / manifest.FILE_NAME, text)
        commit = history.commit(self.folder, written, subject, revised, body)
        JOURNAL.remove(self.folder)
        return commit, kept
