"""The expressions in the markup of Vue and Svelte files, rewritten as code on the same lines."""

from __future__ import annotations

import re
from html import unescape

_SKIPPED = r"<!--.*?(?:-->|\Z)|(?i:<(?P<raw>script|style)(?=[\s>]).*?(?:</(?P=raw)\s*>|\Z))"
_VUE = re.compile(
    rf"""{_SKIPPED}|\{{\{{(?P<shown>.*?)(?:\}}\}}|\Z)|</(?P<end>[\w.-]+)"""
    r"""|<(?P<tag>[a-zA-Z][\w.-]*)(?P<attributes>(?:[^>"']|"[^"]*"|'[^']*')*+)""",
    re.DOTALL,
)
_ATTRIBUTE = re.compile(r"""([^\s=/"']+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+)))?""")
_LOOP = re.compile(r"(.*?)\s(?:in|of)\s(.*)", re.DOTALL)
_OTHER_LANGUAGE = re.compile(r"""\blang\s*=\s*["']?(?!html)\w""")
_VOID = frozenset("area base br col embed hr img input link meta source track wbr".split())  # noqa: SIM905

_SVELTE = re.compile(
    rf"{_SKIPPED}|\{{|<(?P<tag>[A-Z][\w.]*)"
    r"|\s(?:use|transition|in|out|animate):(?P<tag2>[\w.]+)(?=[\s=|/>])"
    r"|\s(?:bind|class|style):(?P<tag3>\w+)(?=[\s/>])",
    re.DOTALL,
)
_IN_BRACES = re.compile(
    r"""[{}]|"(?:\\.|[^"\n])*"|'(?:\\.|[^'\n])*'|/\*.*?\*/|\s//[^\n]*""", re.DOTALL
)
_BLOCKS = [
    (re.compile(pattern, re.DOTALL), code)
    for pattern, code in (
        (r"#each(.*)\sas\s(.*?)(?:,\s*(\w+))?\s*(\(.*\))?\s*",
         "{{ let _ = ({0}); for (let {1} of _) {{ let {2}; {3};"),
        (r"#await(.*?)\sthen\s(.+)", "{{ let _ = ({0}); {{ let {1} = await _;"),
        (r"#await(.*?)\scatch\s(.+)", "{{ ({0}); {{ let {1} = _._;"),
        (r"#await(.*?)(?:\s(?:then|catch)\s*)?", "{{ let _ = ({0}); {{"),
        (r"#snippet(.*)", "function {0} {{ {{"),
        (r"#(?:if|key|each)(.*)", "{{ ({0}); {{"),
        (r":then\s(.+)", "}} {{ let {0} = await _;"),
        (r":catch\s(.+)", "}} {{ let {0} = _._;"),
        (r":else\s+if(.*)", "}} {{ ({0});"),
        (r":\w+\s*", "}} {{"),
        (r"/\w+\s*", "}} }}"),
        (r"@const(.*)", "const {0};"),
        (r"(?:@\w+|\.\.\.)?(.*)", "({0});"),
    )
]  # fmt: skip
"""Each tag in braces, and the code that it stands for. Every block opens two levels."""
_STORE = re.compile(r"(?<![\w$.])\$(?=[a-zA-Z_])")


class _Code:
    """Pieces of code, each on the line of the markup that it comes from."""

    def __init__(self, markup: str) -> None:
        self._markup = markup
        self._pieces: list[str] = []
        self._read = self._behind = 0

    def add(self, position: int, code: str) -> None:
        if position > self._read:
            self._behind += self._markup.count("\n", self._read, position)
            self._read = position
        self._pieces += ["\n" * self._behind, code]
        self._behind = min(self._behind, 0) - code.count("\n")

    def text(self) -> str:
        return "".join(self._pieces)


def code_of(data: bytes, suffix: str) -> bytes:
    """What the markup of a component evaluates. Other files have none."""
    read = {".vue": _vue, ".svelte": _svelte}.get(suffix)
    if read is None:
        return b""
    markup = data.decode(errors="replace")
    code = _Code(markup)
    read(markup, code)
    return code.text().encode()


def _vue(markup: str, code: _Code) -> None:
    opened: list[tuple[str, bool]] = []
    """The elements around, each with whether its content is left as it is written."""
    for found in _VUE.finditer(markup):
        tag, attributes = found["tag"], found["attributes"]
        verbatim = opened[-1][1] if opened else tag != "template"
        if found["shown"] and found["shown"].strip() and not verbatim:
            code.add(found.start("shown"), f"({unescape(found['shown'])});")
        elif tag:
            verbatim |= bool(re.search(r"\sv-pre\b", attributes))
            verbatim |= not opened and bool(_OTHER_LANGUAGE.search(attributes))
            code.add(found.start(), "{")
            depth = 0 if verbatim else _element(found, code)
            opened += [("", verbatim)] * depth + [(tag, verbatim)]
        closed = tag if tag and (tag in _VOID or attributes.endswith("/")) else found["end"]
        if closed and any(name == closed for name, _ in opened):
            while opened.pop()[0] != closed:
                code.add(found.start(), "}")
            code.add(found.start(), "}")
            while opened and not opened[-1][0]:
                opened.pop()
                code.add(found.start(), "}")
    code.add(0, "}" * len(opened))


def _element(found: re.Match[str], code: _Code) -> int:
    """Add the code of a start tag, and say how many blocks it opens."""
    tag, start, depth = found["tag"], found.start("attributes"), 0
    if tag[0].isupper() or "-" in tag:
        code.add(start, f"{_pascal(tag)};")
    for attribute in _ATTRIBUTE.finditer(found["attributes"]):
        name, value = attribute[1], unescape(attribute[attribute.lastindex or 1])
        at = start + attribute.start(attribute.lastindex or 1)
        if not name.startswith(("v-", ":", "@", "#")) or not value.strip():
            continue
        if attribute.lastindex == 1:
            if name[0] == ":" and name[1:].isidentifier():  # Short for `:id="id"`.
                code.add(at, f"{name[1:]};")
        elif name == "v-for" and (loop := _LOOP.fullmatch(value)):
            names = loop[1].strip(" \t").replace("(", " ", 1).removesuffix(")")
            code.add(at, f"for (let _ of ({loop[2]})) {{ let [{names}] = [_];")
            depth += 1
        elif name.startswith(("#", "v-slot")):
            code.add(at, f"{{ let [{value}] = _._;")
            depth += 1
        elif name.startswith(("@", "v-on:")):
            code.add(at, f"{value};")
        else:
            code.add(at, f"({value});")
    return depth


def _pascal(tag: str) -> str:
    return "".join([word[:1].upper() + word[1:] for word in tag.split("-")])


def _svelte(markup: str, code: _Code) -> None:
    position = 0
    while found := _SVELTE.search(markup, position):
        position = found.end()
        if found[0] == "{":
            end = _closing(markup, position)
            inside = _STORE.sub("", markup[position:end])
            for pattern, template in _BLOCKS if inside.strip() else ():
                if tag := pattern.fullmatch(inside):
                    code.add(position, template.format(*tag.groups("_1")))
                    break
            position = end
        elif not found["raw"] and found.lastgroup:
            code.add(found.end(), f"{found[found.lastgroup]};")


def _closing(markup: str, position: int) -> int:
    depth = 1
    for mark in _IN_BRACES.finditer(markup, position):
        depth += (mark[0] == "{") - (mark[0] == "}")
        if not depth:
            return mark.start()
    return len(markup)
