"""Which branch of conditional code a plain build takes: GCC on Linux, with no options.

Every branch is mapped. This only chooses between several definitions of one name.
"""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import Final

_STANDARD = """
    abort abs access assert atoi calloc close exit fclose fflush fgetc fgets fopen fprintf fputc
    fputs fread free fseek ftell fwrite getenv getpid isalpha isdigit isinf isnan isspace malloc
    memchr memcmp memcpy memmove memset offsetof open perror pipe printf puts qsort read realloc
    snprintf sprintf sscanf strcasecmp strcat strchr strcmp strcpy strdup strerror strlen
    strncasecmp strncmp strncpy strndup strrchr strstr strtod strtol strtoll strtoul time tolower
    toupper unlink va_arg va_copy va_end va_start vfprintf vsnprintf write
"""
STANDARD_FUNCTIONS: Final = frozenset(_STANDARD.split())
_PREDEFINED = STANDARD_FUNCTIONS | {"__GNUC__", "__linux__", "__unix__", "__STDC__"}
MAX_CONDITION_CHARS = 1000
_TERM = re.compile(r"defined\s*\(\s*(\w+)\s*\)|(?:defined\s+)?(\w+)")
_GROUP = re.compile(r"\(([^()]*)\)")


def holds(word: str, condition: str, defined: Collection[str]) -> bool:
    """Is the branch of a directive taken? A comparison is as true as its left side."""

    def truth(term: re.Match[str]) -> str:
        name = term[1] or term[2]
        known = name in defined or name in _PREDEFINED
        return str(int(known or (name[0].isdigit() and name != "0")))

    text = _TERM.sub(truth, condition[:MAX_CONDITION_CHARS])
    groups = 1
    while groups:
        text, groups = _GROUP.subn(lambda group: str(int(_flat(group[1]))), text)
    return word == "else" or _flat(text) != word.endswith("ndef")


def _flat(text: str) -> bool:
    return any(
        all(term.startswith(("1", "!0", "!!1")) for term in option.split("&&"))
        for option in "".join(text.replace("\\", "").split()).split("||")
    )
