"""How surely each sentence states a rule.

No one sign decides. A sentence gets points for its mood and for each sign that it reaches far,
and loses some for pointing at one thing or one moment.
"""

from __future__ import annotations

import re

from trimmrog.lessons.capture import english as signs
from trimmrog.lessons.capture.speech import Passage

ENOUGH_POINTS = 4
MAX_SENTENCE_CHARS = 600

_STATEMENTS = (
    (signs.BANNED, 4),
    (signs.MUST, 2),
    (signs.PLACED, 2),
    (signs.SHOULD, 2),
    (signs.PASSIVE, 2),
    (signs.STATES, 1),
)


def points_of(part: Passage, correcting: int) -> list[int]:
    """`correcting` is what the whole message earns by objecting to what the agent did."""
    heading = part.heading.plain[:MAX_SENTENCE_CHARS] if part.heading else ""
    is_rule_list = _has(rf"{signs.LASTING}|\b(?:rules|conventions|preferences)\b", heading)
    bonus = ENOUGH_POINTS * is_rule_list - 3 * _has(signs.PASSING, heading)
    whole = " ".join(sentence.plain for sentence in part.sentences)
    around = correcting + 2 * _has(signs.EXPERIENCE, whole)
    # What is said around a question, or after a request, mostly describes the matter at hand.
    inquires = not correcting and (whole.endswith("?") or _has(signs.INQUIRY, whole))
    in_task = heading.endswith(":") and not is_rule_list and not correcting
    found = []
    for at, sentence in enumerate(part.sentences):
        plain = sentence.plain if len(sentence.plain) <= MAX_SENTENCE_CHARS else ""
        is_aside = bool(re.match(r"(?:also|btw|oh|by the way|ps)\b", plain))
        doubt = 0 if is_aside else max(2 * in_task, inquires)
        found.append(_points(plain) + around - doubt + bonus * (at == 0))
        asks = not correcting and found[-1] < ENOUGH_POINTS and is_task(plain)
        in_task = in_task or asks
    # Two sentences that each nearly state a rule are one that does.
    near = [at for at, points in enumerate(found) if points >= ENOUGH_POINTS - 2 + correcting]
    if len(near) > 1:
        found[max(near, key=found.__getitem__)] += 1
    return found


def _has(sign: str, text: str) -> bool:
    return bool(re.search(sign, text))


def _clauses(plain: str) -> list[str]:
    parts = (part.strip(" .!") for part in re.split(signs.CLAUSE_BREAK, plain))
    # A bare "no" is filler only before another order: "no, use x", but "no new files".
    lead = rf"^(?:(?!no (?!use|dont|we|never|always)){signs.FILLER} )+"
    return [re.sub(lead, "", part) for part in parts if part] or [""]


def is_task(plain: str) -> bool:
    request = rf"{signs.WORK}(?! not)|(?:i|we) (?:need|want) (?:an?|to) "
    return any(re.match(request, clause) for clause in _clauses(plain))


def _points(plain: str) -> int:
    plain = re.sub(r"\b(never|always),? (?:ever|never|always)\b", r"\1", plain)
    clauses = _clauses(plain)
    is_request = _has(r"\b(?:can|could|would|will) you\b|\bwe agree\b", plain)
    is_question = plain.endswith("?") or re.match(r"(?:why|how|what|where) ", plain)
    is_passing = _has(signs.PASSING, plain.rpartition(" but ")[2])  # "Fine for now, but never …"
    if is_question and not is_request and not _has(signs.REPEATS, plain):
        return -ENOUGH_POINTS
    if _has(signs.LASTING, plain):
        return 2 * ENOUGH_POINTS - 5 * _has(
            f"{signs.UNSURE}|{signs.ONLY_NOW}", plain.rpartition(" but ")[2]
        )
    if re.fullmatch(r"(?:ever|always|never|no exceptions)\W*", clauses[-1]):
        return ENOUGH_POINTS
    if re.match(rf"(?:\w+, )?{signs.WORK}[^:.]{{1,60}}: ", plain):
        return 0  # A request, and its details.
    if re.match(r"(?:the|it|this|that) (?:\w+ ){0,3}(?:should|needs to) (?!never|always)", plain):
        plain = clauses[0]  # In "it should skip blanks and never crash", all is about "it".
        clauses = [plain]
    points, second, *_ = sorted((*(_clause_points(c, plain) for c in clauses), 0), reverse=True)
    points += second >= ENOUGH_POINTS - 1
    if points < ENOUGH_POINTS and _has(signs.PLACE, plain) and not is_task(plain):
        points = max(points, 2) + 2 * _has(f"{signs.CONTRAST}|{signs.ALWAYS}", plain)
    return points - 3 * is_passing - 2 * _has(signs.UNSURE, plain)


def _clause_points(clause: str, plain: str) -> int:
    place, occasion = 2 * _has(signs.PLACE, plain), 3 * _has(signs.OCCASION, plain)
    wide = _has(signs.EVERYWHERE, plain) + _has(signs.CONTRAST, plain)
    wide += 2 * _has(signs.UNASKED, plain)
    if re.match(signs.ABSOLUTE, clause):
        return ENOUGH_POINTS + 2 + place + wide + occasion
    if re.match(f"{signs.BREAKS_HABIT}|{signs.OUR_WAY}|{signs.LIKING}", clause):
        is_firm = _has(rf"{signs.ALWAYS}|^(?:stop|quit|nobody|no one|we do(?:nt| not)) ", clause)
        is_background = clause.startswith("we") and not is_firm and is_task(plain)
        is_general = is_firm or _generality(clause, 2) > 0
        return 3 + place + wide + occasion + is_general - is_background
    if re.match(signs.FORBIDS, clause):
        verb = 1 if re.match(r"(?:avoid|no) ", clause) else 2 + clause.startswith(("do ", "you "))
        general = _generality(clause, verb - clause.startswith("no "))
        return 2 + place + wide + occasion + 2 * bool(general)
    is_noun = re.match(rf"(?:\w+ |\w+ \w+s )(?:is|are|go|must|always|never|{signs.SHOULD})", clause)
    is_noun = is_noun or re.match(rf"\w+ {signs.CRAFT}{signs.HABITUAL}", clause)
    if re.match(signs.MANNER, clause) and not is_noun:
        is_plain = not _has(rf"\b{signs.PARTICULAR}|\bx\b", clause) and _has(signs.CRAFT, clause)
        is_limited = _has(rf"\bonly {clause.split()[0]}|\binstead of|\brather than", plain)
        is_limited = is_limited and not _has(r"\b(?:here|there|lets)\b", plain)
        return 1 + place + wide + occasion + _generality(clause, 1) + (is_plain or is_limited)
    if re.match(signs.WORK, clause) and not is_noun:
        # "Find it in this repo" and "a hook that runs before every commit" are requests.
        if re.match(rf"(?:\w+,? ){{0,2}}(?:{signs.OCCASION}|{signs.PLACE})", plain):
            return 1 + place + occasion + bool(_generality(clause, 1))
        describes = _has(r" (?:that|which) \w+s\b|^(?:add|write|create|build|make) an? ", clause)
        is_kind = _generality(clause, 1) > 1 and not _has(rf"\b{signs.PARTICULAR}|\bx\b", clause)
        if re.match(
            rf"\w+ {signs.PARTICULAR}(?! (?:tests|linter|formatter|suite|\w+ checker))", clause
        ):
            occasion *= _has(r"\b(?:every|each|any|whenever|when|you)\b", plain)
        return min(wide, 1) + (occasion + 1 + is_kind * (1 + bool(wide))) * (not describes)
    return _statement_points(clause, plain, place + wide, occasion)


def _generality(clause: str, verb_words: int) -> int:
    """How plainly an order is about a kind of thing, and not about one thing."""
    rest = " ".join(clause.split()[verb_words:])
    particle = r"(?:(?:to|with|on|up|out|for|in|at|about|me|using) )?"
    is_particular = re.match(rf"{particle}{signs.PARTICULAR}|(?:any|every)thing$|\d", rest)
    if re.match(r"(?:it|them|this|that) \w+ an? ", rest):
        return 0
    is_kind = not is_particular and re.match(rf"{particle}(?:[\w-]+ )?{signs.CRAFT}", rest)
    return bool(rest and not is_particular) + max(2 * _has(signs.KIND, clause), bool(is_kind))


def _statement_points(clause: str, plain: str, reach: int, occasion: int) -> int:
    craft = re.match(rf"(?!{signs.PARTICULAR})(?:[\w-]+ ){{0,2}}{signs.CRAFT}", clause)
    is_craft = bool(craft and clause[craft.end() :])
    points = next((points for sign, points in _STATEMENTS if _has(sign, clause)), 0)
    # A kind of thing and a verb in the present, as in "branch names start with the ticket".
    if craft and re.match(signs.HABITUAL, clause[craft.end() :]):
        points = max(points, 2)
    if not points or re.match(r"(?:i|im|ive|there|if|when|whenever)\b", clause):
        return 0
    is_norm = points > 1
    is_demand = points > 2 or _has(f"{signs.SHOULD}|{signs.MUST}", clause)
    if not is_demand and _has(signs.SYMPTOM, clause):
        return 0
    is_kind = bool(re.match(signs.KIND_AS_SUBJECT, clause))
    is_universal = bool(re.match(signs.EVERY, clause))
    is_kind = is_kind or clause.startswith("all ")
    general = (is_kind or is_universal) + (is_kind and is_craft) * (1 + is_universal)
    is_firm = _has(signs.ALWAYS, plain) and (is_norm or _has(signs.CONTRAST, plain))
    is_firm = is_firm or _has(r"\bmust (?:stay|remain|not)|\bno matter\b|\bbelongs? in", plain)
    if is_universal and _has(r"\b(?:must|ha(?:s|ve) to|gets an?|that \w+s)\b|^(?:new|any)", clause):
        general = max(general, 2)
    if re.match(rf"{signs.CUSTOMERS}|it (?!always (?:has|needs))", clause):
        general = -1  # It says what the product should do.
    return points + reach + occasion * is_norm + general + 2 * is_firm
