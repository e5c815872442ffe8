"""Finding, creating and locking a repository's knowledge folder."""

from __future__ import annotations

import hashlib
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from pathlib import Path

from trimmrog.errors import TrimmrogError
from trimmrog.knowledge.folder import adoption, history, manifest
from trimmrog.knowledge.folder.manifest import Manifest, Owner
from trimmrog.knowledge.folder.paths import numbered
from trimmrog.repo import git
from trimmrog.repo.discover import main_root
from trimmrog.repo.settings import Settings
from trimmrog.system.files import DRAFT_SUFFIX, NotRegularError, read_regular, write_if_changed
from trimmrog.system.locks import FOREVER, locked

MAX_NAME_BYTES = 255
LAST_PROCESSED = "last_processed_commit"
GITIGNORE = f"/reflect.log\n/{LAST_PROCESSED}\n/breaker.json\n__pycache__/\n*{DRAFT_SUFFIX}\n"
_LOCK = ".git/trimmrog-lock"
# The built-in librarian's own state. An agent's draft has no .git, so it never sees these.
_MAPPED = ".git/trimmrog-mapped"
_MAPPED_MANIFEST = ".git/trimmrog-mapped-manifest"
_NAME = ".git/trimmrog-name"
STRUCTURE = ".git/trimmrog-structure"
PUSHED = ".git/trimmrog-pushed"


@dataclass(frozen=True)
class Folder:
    """A knowledge folder that exists."""

    path: Path

    def locked(self, *, wait: bool = True) -> AbstractContextManager[None]:
        """The lock that all worktrees share. Hold it to write here."""
        return locked(self.path / _LOCK, FOREVER if wait else 0)

    def manifest(self) -> Manifest:
        return manifest.parse(read_regular(self.path / manifest.FILE_NAME) or b"", self.path)

    def last_processed(self) -> str | None:
        """The bookmark: the last commit that every librarian is done with. It may be gone."""
        return self._commit_in(LAST_PROCESSED)

    def mark_processed(self, commit: str) -> None:
        write_if_changed(self.path / LAST_PROCESSED, f"{commit}\n".encode())

    def mapped(self) -> str | None:
        """The commit that the generated files describe. An agent's bookmark may lag behind it.

        None once git has put other versions in their place, as a reset or a switch does.
        """
        recorded = read_regular(self.path / _MAPPED_MANIFEST)
        return self._commit_in(_MAPPED) if recorded in (None, self._manifest_mark()) else None

    def seen(self) -> str | None:
        """The commit that the pages were last brought up to, by us or by the original tool."""
        return self._commit_in(_MAPPED) or self.last_processed()

    def mark_mapped(self, commit: str) -> None:
        write_if_changed(self.path / _MAPPED_MANIFEST, self._manifest_mark())
        write_if_changed(self.path / _MAPPED, f"{commit}\n".encode())

    def mark_in_use(self) -> str | None:
        """Record the folder's name, by which a copy is known. Returns the last, if it differs."""
        last = _recorded_name(self.path)
        write_if_changed(self.path / _NAME, os.fsencode(self.path.name))
        return None if last == self.path.name else last

    def copies(self) -> list[Path]:
        """The other folders beside it that were made for the same repository."""
        groups = (paths for paths in _by_owner(self.path.parent).values() if self.path in paths)
        return [path for paths in groups for path in paths if path != self.path]

    def _manifest_mark(self) -> bytes:
        text = read_regular(self.path / manifest.FILE_NAME) or b""
        return mapped_manifest(text)[_MAPPED_MANIFEST]

    def _commit_in(self, name: str) -> str | None:
        text = (read_regular(self.path / name) or b"").decode("utf-8-sig", "replace").strip()
        return text.lower() if re.fullmatch(r"[0-9a-fA-F]{4,64}", text) else None


def mapped_manifest(text: bytes) -> dict[str, bytes]:
    """The file which records that the mapped commit goes with this manifest."""
    return {_MAPPED_MANIFEST: hashlib.sha256(text).hexdigest().encode()}


def identify(root: Path, commit: str) -> Owner:
    """Describe a repository, alike from each of its worktrees."""
    main = main_root(root)
    # A bare repository is called `project.git`, or is hidden as `project/.bare`.
    name = main.parent.name if main.name == ".bare" else main.name.removesuffix(".git")
    first = git.text(root, "rev-list", "--first-parent", "--max-parents=0", commit, "--")
    return Owner(name.lstrip(".") or "repo", os.fspath(main), first)


def find(root: Path, settings: Settings) -> Folder | None:
    """Return the repository's knowledge folder, if it has one. Writes nothing."""
    known = list(owners(_knowledge_root(root, settings)))
    # A copy may be from before the first commit was rewritten, and so name another owner.
    known.sort(key=lambda pair: _recorded_name(pair[0]) not in (None, pair[0].name))
    owner = _owner_among(root, [owner for _, owner in known])
    paths = [path for path, other in known if other == owner]
    if len(paths) > 1:
        raise TrimmrogError(
            f"{' and '.join(map(str, paths))} hold the knowledge of the same repository, and"
            f" nothing shows which is in use. Move the copies out of {paths[0].parent}."
        )
    return Folder(paths[0]) if paths else None


def _owner_among(root: Path, known: list[Owner]) -> Owner | None:
    here = os.fspath(main_root(root))
    for owner in known:
        if owner.path == here and git.commit_id(root, owner.root_commit):
            return owner
    for owner in known:
        # A shallow clone made in the old one's place lacks the first commit.
        if owner.path == here and git.text(root, "rev-parse", "--is-shallow-repository") == "true":
            return owner
    for owner in sorted(known, key=lambda owner: owner.name != Path(here).name):
        if git.commit_id(root, owner.root_commit) and not _is_still_there(owner):
            return owner
    return None


def find_or_create(root: Path, settings: Settings) -> Folder:
    base = _knowledge_root(root, settings)
    try:
        folder = find(root, settings)
        if folder is None:
            branch, commit = followed(root, settings, None)
            first = Manifest(identify(root, commit), branch)
            base.mkdir(parents=True, exist_ok=True)
            with locked(base / ".trimmrog-lock"):
                folder = find(root, settings) or _adopt(root, base, first) or _create(base, first)
    except OSError as error:
        raise TrimmrogError(
            f"Cannot keep knowledge in {base}: {error.strerror or error}."
            " Mend that, or choose another folder with `trimmrog config knowledge_root PATH`."
        ) from error
    if not (folder.path / ".git").exists():  # Copied or restored without its history.
        folder.manifest()
        history.create(folder.path)
    return folder


def followed(root: Path, settings: Settings, recorded: str | None) -> tuple[str | None, str]:
    """Return the branch that the knowledge follows, and its tip."""
    chosen = settings.branch or recorded
    branch = chosen or git.current_branch(root)
    if commit := git.commit_id(root, f"refs/heads/{branch}" if branch else "HEAD"):
        return branch, commit
    if chosen and git.commit_id(root):
        raise TrimmrogError(
            f"The knowledge follows the branch {chosen!r}, which {root} does not have."
            " Name another with `trimmrog config branch NAME`."
        )
    raise TrimmrogError(f"{root} has no commit yet. The wiki is made from commits: make one.")


def _knowledge_root(root: Path, settings: Settings) -> Path:
    base = Path(os.path.realpath(settings.knowledge_root))
    for watched in (root, main_root(root)):
        # Comparing files, not names, also holds where letter case is ignored.
        if any(above.exists() and above.samefile(watched) for above in (base, *base.parents)):
            raise TrimmrogError(
                f"The knowledge root {base} is inside the repository {watched}."
                " Choose a folder outside it with `trimmrog config knowledge_root PATH`"
                " or TRIMMROG_KNOWLEDGE_ROOT."
            )
    return base


def owners(base: Path) -> Iterator[tuple[Path, Owner]]:
    """Each knowledge folder, but for those that are known to be copies of another."""
    for owner, paths in _by_owner(base).items():
        claims = {path: _claim_to_be_in_use(path, owner) for path in paths}
        yield from ((path, owner) for path in paths if claims[path] == max(claims.values()))


def _claim_to_be_in_use(path: Path, owner: Owner) -> tuple[bool, bool, bool]:
    """A copy records its original's name. Before the first record, the usual names decide."""
    is_usual = re.fullmatch(rf"{re.escape(owner.name)}-\d{{1,2}}", path.name) is not None
    return _recorded_name(path) == path.name, path.name == owner.name, is_usual


def _recorded_name(path: Path) -> str | None:
    with suppress(OSError, NotRegularError):
        return os.fsdecode(read_regular(path / _NAME, MAX_NAME_BYTES) or b"") or None
    return None


def _by_owner(base: Path) -> dict[Owner, list[Path]]:
    found = dict(_manifests(base))
    groups: dict[Owner, list[Path]] = {}
    for path, owner in found.items():
        # A copy still names the place that the repository has moved from since.
        original = found.get(base / (_recorded_name(path) or path.name), owner)
        is_same = original.root_commit == owner.root_commit
        is_same = is_same and original != owner and not _is_still_there(owner)
        groups.setdefault(original if is_same else owner, []).append(path)
    return groups


def _manifests(base: Path) -> Iterator[tuple[Path, Owner]]:
    for path in sorted(base.iterdir()) if base.is_dir() else ():
        if path.name.startswith("."):
            continue
        try:
            owner = manifest.owner_of(read_regular(path / manifest.FILE_NAME) or b"")
            if owner is None and (path / _LOCK).exists():
                # A damaged manifest must be reported, not answered with a second folder.
                owner = manifest.owner_of(history.committed(path, manifest.FILE_NAME) or b"")
        except (OSError, NotRegularError):
            continue
        if owner:
            yield path, owner


def _is_still_there(owner: Owner) -> bool:
    path = Path(owner.path)
    is_repository = os.path.exists(path / ".git") or os.path.exists(path / "objects")
    return is_repository and git.commit_id(path, owner.root_commit) is not None


def _adopt(root: Path, base: Path, first: Manifest) -> Folder | None:
    """Take over the original tool's folder: where it is if that is our root, or else a copy."""
    name = first.repo.name
    for path in (base / name, Path.home() / adoption.OLD_ROOT / name):
        # macOS may deny a look into Documents, which `isdir` takes for a no.
        if not os.path.isdir(path) or os.path.lexists(path / manifest.FILE_NAME):
            continue
        if adoption.is_original(path, root, Folder(path).last_processed()):
            if path.parent != base or path.is_symlink():
                return _create(base, first, path)
            adoption.adopt(path, GITIGNORE)
            _claim(path, first)
            return Folder(path)
    return None


def _create(base: Path, first: Manifest, original: Path | None = None) -> Folder:
    """Build the folder aside and rename it, so that none is ever seen without its manifest."""
    draft = base / f".new{DRAFT_SUFFIX}"
    shutil.rmtree(draft, ignore_errors=True)
    if original:
        # The socket of git's file monitor cannot be copied.
        shutil.copytree(original, draft, symlinks=True, ignore=shutil.ignore_patterns("*.ipc"))
        adoption.adopt(draft, GITIGNORE)
    else:
        draft.mkdir()
        history.create(draft)
    _claim(draft, first)
    names = numbered(first.repo.name)
    return Folder(draft.rename(next(base / n for n in names if not os.path.lexists(base / n))))


def _claim(path: Path, first: Manifest) -> None:
    (path / _LOCK).touch()
    write_if_changed(path / manifest.FILE_NAME, manifest.dump(first))
