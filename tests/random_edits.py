"""Sample projects, and random edits of them that know nothing of any language.

A sample is a text file in `samples/`. Each `--- path` line begins a file, and each `«a|b|c»` is a
choice of texts. The first choices make a sound project; the others are the edits that matter.
"""

import re
from pathlib import Path

from trimmrog.graph.languages import is_manifest

SAMPLES = {path.stem: path for path in sorted(Path(__file__).with_name("samples").glob("*.txt"))}
_CHOICE = re.compile(r"«(.*?)»", re.DOTALL)


def templates(names):
    """For each path, the pieces of its text, each as a list of choices."""
    found = {}
    for name in names:
        parts = re.split(r"^--- (.*)\n", SAMPLES[name].read_text("utf-8"), flags=re.MULTILINE)
        for path, text in zip(parts[1::2], parts[2::2], strict=True):
            pieces = enumerate(_CHOICE.split(text))
            found[path] = [piece.split("|") if at % 2 else [piece] for at, piece in pieces]
    return found


class Project:
    """`files` holds the text of each file. `edit` changes it."""

    def __init__(self, names, random):
        self.random = random
        self.templates = templates(names)
        self.chosen = {path: [p[0] for p in pieces] for path, pieces in self.templates.items()}
        self.files = {path: "".join(pieces) for path, pieces in self.chosen.items()}
        self.history = [dict(self.files)]

    def edit(self):
        weights = {
            self.choose_again: 24,
            self.move_lines: 3,
            self.swap_paragraphs: 2,
            self.break_syntax: 3,
            self.rename_word: 2,
            self.rename_file: 2,
            self.rename_folder: 1,
            self.copy: 1,
            self.delete: 2,
            self.make_binary: 1,
            self.mend: 4,
            self.go_back: 1,
        }
        (edit,) = self.random.choices(list(weights), list(weights.values()))
        path = self.random.choice(sorted(self.files or self.templates))
        (edit if self.files else self.mend)(path)
        self.history.append(dict(self.files))

    def detour(self):
        """Says what the files are at each read: for a while, those of an earlier moment."""
        other = self.random.choice(self.history)
        leave = self.random.randint(1, 2 * len(self.files) + 1)
        back = leave + self.random.randint(1, len(self.files) + 1)
        return lambda read, _: {leave: other, back: self.files}.get(read)

    def other_manifests(self):
        """Each manifest that has a choice, with all the files as they are with that choice."""
        for path, pieces in self.templates.items():
            for at, piece in enumerate(pieces if is_manifest(path) else ()):
                for text in piece[1:]:
                    chosen = self.chosen[path]
                    yield (
                        path,
                        {**self.files, path: "".join([*chosen[:at], text, *chosen[at + 1 :]])},
                    )

    def choose_again(self, _):
        choices = [
            (path, at, text)
            for path, pieces in self.templates.items()
            for at, piece in enumerate(pieces)
            for text in piece
            if text != self.chosen[path][at]
        ]
        path, at, text = self.random.choice(choices)
        self.chosen[path][at] = text
        self.files[path] = "".join(self.chosen[path])

    def move_lines(self, path):
        lines = self.files[path].split("\n")
        lines.insert(self.random.randrange(len(lines)), "\n" * self.random.randrange(3))
        self.files[path] = "\n".join(lines)

    def swap_paragraphs(self, path):
        paragraphs = self.files[path].split("\n\n")
        paragraphs.append(paragraphs.pop(self.random.randrange(len(paragraphs))))
        self.files[path] = "\n\n".join(paragraphs)

    def break_syntax(self, path):
        text = self.files[path]
        at = self.random.randint(0, len(text))
        lost = self.random.choice([0, 1, 10, len(text)])
        self.files[path] = text[:at] + self.random.choice('({}". ') + text[at + lost :]

    def rename_word(self, path):
        if words := re.findall(r"\w{4,}", self.files[path]):
            old, new = self.random.choices(words, k=2)
            self.files[path] = re.sub(rf"\b{old}\b", new, self.files[path])

    def rename_file(self, path):
        self.files[self._another_place(path)] = self.files.pop(path)

    def rename_folder(self, path):
        if folder := path[: path.rfind("/") + 1]:
            for inside in [other for other in self.files if other.startswith(folder)]:
                self.files[f"{folder[:-1]}2/{inside[len(folder) :]}"] = self.files.pop(inside)

    def copy(self, path):
        self.files[self._another_place(path)] = self.files[path]

    def delete(self, path):
        del self.files[path]

    def make_binary(self, path):
        self.files[path] += "\0"

    def mend(self, _):
        """Undo all but the choices, so that the project does not decay into loose files."""
        self.files = {path: "".join(pieces) for path, pieces in self.chosen.items()}

    def go_back(self, _):
        self.files = dict(self.random.choice(self.history))

    def _another_place(self, path):
        folder, namesake = map(Path, self.random.choices(sorted(self.templates), k=2))
        stem = self.random.choice([Path(path).stem, namesake.stem])
        return folder.with_name(stem + Path(path).suffix).as_posix()
