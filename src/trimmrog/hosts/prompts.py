"""The words of a prompt that are written as code is: names, files and routes."""

from __future__ import annotations

import re

MAX_PROMPT_CHARS = 8000
MAX_WORDS = 30

_METHODS = "GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS"
_TYPES = "class|model|struct|interface|type|enum|trait"


def code_words(prompt: str) -> list[str]:
    """A plain word counts only in backticks, before `(`, or as in "the login function".

    What is pasted between fences is material, and not what the prompt is about.
    """
    if not prompt:  # Or each tool's hook would compile the patterns.
        return []
    text = " ".join(prompt[:MAX_PROMPT_CHARS].split("```")[::2])
    found = []
    for match in re.finditer(r"[\w/$@.](?:[\w/$@.:#{}<>\[\]-])*", text):
        word = match[0].rstrip(".:-").removeprefix("@")
        before, after = text[max(match.start() - 10, 0) : match.start()], text[match.end() :][:12]
        if local := re.match(r"https?://(?:localhost|127\.0\.0\.1)(?::\d+)?(/.*)", word):
            word = local[1]
        if word.startswith("/"):
            method = re.search(rf"\b(?:{_METHODS}) $", before)
            is_command = match.start() == 0 and word.count("/") == 1  # As in `/review`.
            if method or not (is_command or word == "/"):
                found.append(method[0] + word if method else word)
        elif "://" not in word and (is_code(word) or _is_marked(word, before, after)):
            found.append(word)
    return list(dict.fromkeys(found))[:MAX_WORDS]


def is_code(word: str) -> bool:
    """No word of prose looks like `send_mail`, `sendMail`, `HTTPError` or `mail.send`."""
    return bool(re.search(r"\w_|_\w|[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}|\w\w(?:[./#]|::)\w|\.\w\w", word))


def calls_it_a_type(prompt: str, word: str) -> bool:
    """As "the User model" does."""
    text = prompt[:MAX_PROMPT_CHARS].replace("`", "")
    return any(f"{word} {kind}" in text for kind in _TYPES.split("|"))


def _is_marked(word: str, before: str, after: str) -> bool:
    if before.endswith("`") and after.startswith("`"):
        return True
    if after.startswith("("):
        return not after.startswith(("(s)", "(es)"))
    if not before.lower().endswith("the "):
        return False
    kinds = f"function|method|component|{_TYPES}" if word[:1].isupper() else "function"
    return bool(re.match(rf" (?:{kinds})\b", after))
