"""The script blocks of Vue and Svelte files."""

from __future__ import annotations

import re

SUFFIXES = (".vue", ".svelte")
_BLOCK = re.compile(
    rb"""<!--.*?(?:-->|\Z)|<script\b((?:[^>"']|"[^"]*"|'[^']*')*+)>(.*?)(?:</script\s*>|\Z)""",
    re.DOTALL | re.IGNORECASE,
)
_LANGUAGE = re.compile(rb"""\blang\s*=\s*["']?(tsx?|typescript)\b""", re.IGNORECASE)
_DATA = re.compile(rb"""\btype\s*=\s*["']?[\w/+]*(?:json|template|importmap)""", re.IGNORECASE)
_SPACES = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))


def scripts_of(data: bytes, suffix: str) -> tuple[bytes, str]:
    """A file's code, where it stood and with all else blank, and the suffix that it would have."""
    if suffix not in SUFFIXES:
        return data, suffix
    code, suffix = bytearray(data.translate(_SPACES)), ".js"
    for block in _BLOCK.finditer(data):
        if block[2] and not _DATA.search(block[1]):
            code[block.start(2) : block.end(2)] = block[2]
            if typed := _LANGUAGE.search(block[1]):
                suffix = ".tsx" if typed[1].lower() == b"tsx" else ".ts"
    return bytes(code), suffix
