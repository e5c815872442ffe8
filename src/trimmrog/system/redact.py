"""Taking secrets out of text before it is stored.

Each pattern can start only at the edge of a word or at a fixed marker, and its repeats are
possessive or bounded, so the time taken grows with the length of the text and no faster.
"""

from __future__ import annotations

import re

MARK = "[redacted]"
MIN_LOOSE_SECRET_CHARS = 6
"""Shorter values in code and prose are nearly always something else."""

# A block that was cut off has no END line, so the lines of its body are matched, not its end.
_PRIVATE_KEY = (
    r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:(?:\s|\\[rn]|[\"',>])*+"
    r"(?:(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]*+|(?:[A-Za-z0-9+/=]|\\/){16,}+"
    r"|[A-Za-z0-9+/=]++(?=[\r\n\\\"'-]|\Z)))*+"
    r"(?:(?:\s|\\[rn]|[\"',>])*+-----END [A-Z0-9 ]{0,40}-----)?"
)
_KEY_BODY = r"(?<![A-Za-z0-9+/])(?:MII[A-Za-z0-9+/]{57}|b3BlbnNzaC1rZXk)[A-Za-z0-9+/=\r\n]*+"
_TOKENS = (
    r"(?:(?<![\w-])|(?<=\\[nt]))(?:"
    r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}\b"
    r"|gh[pousr]_[A-Za-z0-9]{20,}+|github_pat_\w{20,}+|gl(?:pat|rt|dt|ptt)-[\w-]{16,}+"
    r"|sk-(?=[\w-]{0,60}[0-9A-Z])[\w-]{20,}+|[sr]k_(?:live|test)_\w{10,}+|whsec_\w{16,}+"
    r"|(?:xox[abeoprs]|xapp)-[\w-]{10,}+|AIza[\w-]{30,}+|ya29\.[\w-]{20,}+|GOCSPX-[\w-]{20,}+"
    r"|(?:npm|hf|gsk|dop_v1|shpat|sbp)_[A-Za-z0-9]{30,}+|xai-[A-Za-z0-9]{30,}+"
    r"|pypi-[\w-]{50,}+|dckr_pat_[\w-]{20,}+|hvs\.[\w-]{24,}+|SG\.[\w-]{16,}+\.[\w-]{16,}+"
    r"|AGE-SECRET-KEY-1\w{20,}+|eyJ[\w-]{8,}+\.[\w-]{2,}+(?:\.[\w-]*+)?"
    r")"
)
_QUOTED = r"""\\"[^"\\\n]{1,4000}+\\"|"(?:[^"\\\n]|\\.){1,4000}+"|'[^'\n]{1,4000}+'"""
# Group 1 stays and group 2 goes.
_AFTER_A_LEAD = (
    r"(://[^\s/:@\"']{0,200}+:)([^\s/\"']{1,500})(?=@)",
    r"(https?://)([\w-]{20,500}+)(?=@)",
    r"(hooks\.slack\.com/services/|discord(?:app)?\.com/api/webhooks/)([\w/-]{16,}+)",
    r"(?i)(authorization\\?[\"']?[ \t]{0,9}[:=][ \t]{0,9}\\?[\"']?(?:bearer|basic|token) )"
    r"([^\s\"'\\]++)",
    r"(?i)(authorization: )((?=\S{0,40}\d)[\w.~+/=-]{8,}+)",
    r"(\b[Bb]earer )((?=\S{0,40}\d)[\w.~+/=-]{12,}+)",
    r"(?i)(\bcookie: ?)([\w.-]{1,100}+=[^\n\"']++)",
    r"(?i)([?&](?:key|sig|signature|x-amz-signature|x-goog-signature)=)([\w%.~+/=-]{12,}+)",
    r"(\bcurl\b[^\n]{0,300}? (?:-u ?|--user[ =])[\"']?[^\s:]{1,100}+:)([^\s\"']++)",
    r"(\b(?:mysql\w{0,9}|mariadb)\b[^\n]{0,200}? -p|\bsshpass -p ?|\bredis-cli\b[^\n]{0,200}? -a "
    rf"|\bdocker login\b[^\n]{{0,200}}? -p )({_QUOTED}|\S++)",
    r"((?<![\w-])--(?:[a-z]{1,20}-){0,3}(?:password|passphrase|token|secret|api-?key) )"
    rf"({_QUOTED}|(?!-|[a-z]{{1,4}}\b(?!\S)|[A-Z_]{{1,20}}(?!\S))[^\s\"'`]++)",
)
_NAME = r"""(?<![\w-])([\w-]++)(?:\\?["']\]?)?(: ?str ?= ?|[ \t]{0,20}+(?::=|=>|[=:])[ \t]{0,9}+)"""
_VALUE = rf"""{_QUOTED}|["']?(?:[^\s"'`&\\]|&(?![\w&]{{1,40}}=|&))++"""
_SECRET_NAME = (
    r"(?:password|passwd|passphrase|secret|token|credentials?|(?:^|_)(?:pass|auth)|._pwd"
    r"|(?:api|access|secret|private|signing|encryption|master|account|license|app|auth)_?key"
    r"|key_base)$"
)
_STAND_IN = (
    r"(?i)\$(?:[{(]|[a-z_]+$)|[{<]|%[s(]|\[redacted|(?:\*+|x+|\.+|…|none|null|nil|true|false)$"
)
_CODE = r"[=>(\[!*&~/]|[\w.?]+[(\[<]|(?:[A-Za-z_]\w*[?!]?\.)+[A-Za-z_]\w*$|[A-Za-z_.-]+$"


def redact(text: str) -> str:
    """Replace each secret with `MARK`. Call it before cutting: half a key is not recognised."""
    for pattern in (_PRIVATE_KEY, _KEY_BODY, _TOKENS):
        text = re.sub(pattern, MARK, text)
    for pattern in _AFTER_A_LEAD:
        text = re.sub(pattern, _keep_lead, text)
    return _without_assigned(text)


def is_secret_file(path: str) -> bool:
    """Is this a file whose whole content is likely to be secret?"""
    name = path.rpartition("/")[2].lower()
    return bool(
        re.search(
            r"^\.env|\.env$|^\.(?:npmrc|pypirc|netrc|pgpass|htpasswd|git-credentials|dev\.vars)$"
            r"|^id_(?:rsa|dsa|ecdsa|ed25519)|\.(?:pem|key|p12|pfx|jks|tfvars)$"
            r"|^\.?(?:secrets?|credentials)(?:\.(?:json|ya?ml|toml|ini|txt))?$",
            name,
        )
    )


def _keep_lead(match: re.Match[str]) -> str:
    return match[0] if re.match(_STAND_IN, match[2].strip("\\\"'")) else match[1] + MARK


def _without_assigned(text: str) -> str:
    """Handle `NAME=value`, `name: value` and `"name": "value"`, where the name is telling."""
    values = re.compile(_VALUE)
    pieces = []
    done = seen = 0
    for lead in re.finditer(_NAME, text):
        if lead.start() < seen or not _is_secret_name(lead[1]):
            continue
        if not (found := values.match(text, lead.end())):
            continue
        seen = found.end()
        is_quoted = found[0][0] in "\\\"'"
        value = found[0].strip("\\\"'") if is_quoted else found[0].rstrip(",;:)}")
        if _is_secret_value(lead[1], lead[2], value, is_quoted):
            start = text.index(value, lead.end())
            pieces += [text[done:start], MARK]
            done = start + len(value)
    return "".join((*pieces, text[done:]))


def _is_secret_name(name: str) -> bool:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|-", "_", name[-40:]).lower()
    if name.isupper() and words.endswith("_key"):
        return not words.endswith(("public_key", "primary_key", "cache_key", "sort_key"))
    return name != "PASS" and bool(re.search(_SECRET_NAME, words))


def _is_secret_value(name: str, operator: str, value: str, is_quoted: bool) -> bool:
    if not value or re.match(_STAND_IN, value):
        return False
    is_password = bool(re.search(r"(?i)passw|passphrase|secret", name))
    if is_quoted:
        return is_password or (len(value) >= MIN_LOOSE_SECRET_CHARS and _looks_random(name, value))
    if operator == "=" and name.isupper():
        return not re.match(r"=|[\w.]+[(\[]", value)
    if is_password and operator.strip() in ("=", ":") and _is_plain_password(name, value):
        return operator == "=" or name.isupper() or "_" in name
    return len(value) >= MIN_LOOSE_SECRET_CHARS and not (
        re.match(_CODE, value) and not re.fullmatch(r"[A-Za-z]{24,}", value)
    )


def _looks_random(name: str, value: str) -> bool:
    """A lexer's `token = "identifier"` and a `STORAGE_KEY = "theme"` are words, not secrets."""
    return not re.fullmatch(r"[A-Za-z_ .:-]{1,19}|[a-z_ .:-]+", value) or "api" in name.lower()


def _is_plain_password(name: str, value: str) -> bool:
    """A bare word, as in a config file, that is not a type or the variable of the same name."""
    return (
        value.isalpha()
        and len(value) >= MIN_LOOSE_SECRET_CHARS
        and not re.search(r"(?i)passw|secret|string|undefined|required|missing|invalid", value)
        and name.lower() != value.lower()
    )
