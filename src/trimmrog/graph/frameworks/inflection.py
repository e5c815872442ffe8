"""The names that frameworks derive from others: `OrderItem`, `order_item`, `order_items`."""

from __future__ import annotations

import re

_SAME = "equipment|information|rice|money|species|series|fish|sheep|jeans|police|news"
_FORMS = (
    # What stands before an ending, the ending of one, and that of many. The first that fits counts.
    (rf"(?:^|_)(?:{_SAME})", "", ""),
    ("pe", "rson", "ople"),
    (r"(?:^|_|wo|sales|chair|fore)m", "an", "en"),
    ("child", "", "ren"),
    (r"(?:^|_)ox", "", "en"),
    (r"(?:^|_)[ml]", "ouse", "ice"),
    ("quiz", "", "zes"),
    ("move|movie|cookie|zombie|database|cache|niche|shoe", "", "s"),
    ("matr", "ix", "ices"),
    ("vert|ind", "ex", "ices"),
    ("analy|diagno|parenthe|progno|synop|the|cri", "sis", "ses"),
    ("octop|vir", "us", "i"),
    ("dat|medi|strat|bacteri", "um", "a"),
    ("alias|status|bus|campus|bonus|buffalo|tomato|x|ch|ss|sh", "", "es"),
    ("[^aeiouy]|qu", "y", "ies"),
    ("kni|wi|li", "fe", "ves"),
    ("[ae]l|ol|ar", "f", "ves"),
    ("", "", "s"),
)


def plural(word: str) -> str:
    """Of an English noun, by the common rules. One that is plural already stays so."""
    for before, one, many in _FORMS[:-1]:
        if re.search(f"(?:{before}){many}$", word, re.IGNORECASE):
            return word
        if re.search(f"(?:{before}){one}$", word, re.IGNORECASE):
            return word[: len(word) - len(one)] + many
    return word if word.endswith("s") else f"{word}s"


def singular(word: str) -> str:
    for before, one, many in _FORMS:
        if re.search(f"(?:{before}){many}$", word, re.IGNORECASE):
            return word[: len(word) - len(many)] + one
        if re.search(f"(?:{before}){one}$", word, re.IGNORECASE):
            break
    return word


def snake(name: str) -> str:
    """`http_log` of `HTTPLog`."""
    return re.sub(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|-", "_", name).lower()


def camel(name: str) -> str:
    """`OrderItem` of `order_item`."""
    return "".join([word[:1].upper() + word[1:] for word in re.split(r"[-_]", name)])
