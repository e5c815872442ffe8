"""A lesson's Markdown file, in pi-reflect's layout. Hooks import this."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Row = dict[str, Any]

MAX_PAGE_BYTES = 4_000_000
CONFLICT_MARKS = ("<<<<<<<", "|||||||", ">>>>>>>")
# Headings in their order, and the field of the row that each holds.
_SECTIONS = {
    "Context": "context",
    "Learning": "body",
    "Evidence": "evidence",
    "Application": "application",
    "Content": "fileContent",
    "Verification": "verification",
}
_HEADERS = {
    "**importance:**": "importance",
    "**tags:**": "tags",
    "**when:**": "when",
    "**created:**": "createdAt",
}


def read(path: str) -> str:
    """The file's text, or "" if it is absent or cannot be read."""
    return read_or_explain(path)[0]


def read_or_explain(path: str) -> tuple[str, str]:
    """The file's text; or "", and why a file that is there gives none."""
    try:
        with open(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as file:
            if os.fstat(file.fileno()).st_size > MAX_PAGE_BYTES:
                return "", f"is over {MAX_PAGE_BYTES:,} bytes. Shorten it"
            text = (file.read(MAX_PAGE_BYTES) or b"").decode("utf-8-sig")
    except FileNotFoundError:
        return "", ""
    except OSError as error:
        cause = "it is a symlink" if os.path.islink(path) else error.strerror
        return "", f"cannot be read: {cause}. Make it a plain file that you may read"
    except UnicodeError:
        return "", "is not UTF-8. Save it as UTF-8"
    return text.replace("\r\n", "\n"), ""


def conflict_marks(text: str) -> set[str]:
    """The lines that git writes around a conflict. `=======` alone may underline a heading."""
    if not any(mark in text for mark in CONFLICT_MARKS):
        return set()
    marks = set(CONFLICT_MARKS)
    return {line for line in text.split("\n") if line.partition(" ")[0] in marks}


def checksum(text: str) -> str:
    import zlib

    return f"{zlib.crc32(text.encode()):08x}"


def parse(text: str) -> Row:
    """The fields that a page shows. Other headings stay in the text of their section."""
    fields: Row = {}
    sections: dict[str, list[str]] = {}
    ahead = [f"## {heading.lower()}" for heading in _SECTIONS]
    names = dict(zip(ahead, _SECTIONS.values(), strict=True))
    current: list[str] | None = None
    fence = ""
    for line in text.split("\n"):
        bare = line.strip()
        if not fence and (heading := bare.lower()) in ahead:
            del ahead[: ahead.index(heading) + 1]
            current = sections[names[heading]] = []
        elif current is not None:
            current.append(line)
            if fence and bare.startswith(fence) and not bare.strip("`"):
                fence = ""
            elif not fence and bare.startswith("```") and "`" not in bare.lstrip("`"):
                fence = bare[: len(bare) - len(bare.lstrip("`"))]
        elif line.startswith("# "):
            fields.setdefault("title", line[2:].strip())
        elif name := _HEADERS.get((parts := bare.partition(" "))[0].lower()):
            fields[name] = parts[2].strip()
    return fields | {name: "\n".join(lines).strip() for name, lines in sections.items()}


def render(title: str, headers: Row, row: Row, content: str | None) -> str:
    """The page of a row. `content` is that of the file that the lesson can become."""
    row = {**row, "fileContent": "" if content is None else _fenced(content)}
    lines = [f"**{k}:** {one_line(str(v))}".rstrip() for k, v in headers.items() if v is not None]
    parts = [f"# {one_line(title)}", "\n".join(lines)]
    parts += [
        f"## {heading}\n\n{row[name]}" for heading, name in _SECTIONS.items() if row.get(name)
    ]
    text = "\n\n".join(parts) + "\n"
    return text.encode(errors="replace").decode().replace("\r\n", "\n")


def _fenced(content: str) -> str:
    fence = "```"
    while fence in content:
        fence += "`" * len(fence)
    return f"{fence}\n{content.rstrip()}\n{fence}"


def one_line(text: str) -> str:
    return " ".join(text.split())
