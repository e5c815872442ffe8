"""The signs by which an English sentence objects, or leans on its neighbours.

Each is a pattern for `Sentence.plain`, which is in lower case and has no apostrophes.
"""

from __future__ import annotations


def _any(words: str) -> str:
    """One of these words. `_` is a space inside a phrase."""
    return rf"(?:{'|'.join(words.split()).replace('_', ' ')})\b"


FILLER = _any(
    "and also but so oh ok okay no nope hmm+ ugh well wait hey yes yeah right please pls plz just"
    " then now actually btw fyi again seriously honestly generally (?:can|could|would|will)_you"
    " i(?:ve)?_told_you(?:_that|_to)? i_(?:want|need|expect)_you_to id_like_you_to lets"
    " be_sure_to make_sure_(?:to|you) try_to"
    " from_now_on going_forward in_(?:the_)?future next_time remember(?:_to|_that)? note_that"
    " its_(?:\\w+_)?(?:important|essential|crucial)_(?:that|to) only(?=_ever|_use)"
    " in_general in_(?:this|our)_\\w+ here personally otherwise instead"
)

OBJECTS = (
    r"^(?:(?:hmm+|ugh|argh|oh|wait|hey|um|ok),? )*(?:no+(?:[,.!]| [-—\u2013]| no\b| we\b| dont"
    r"| use)"
    r"|nope|nah|wrong|stop[,.!]|not (?!sure|bad|yet)|ugh|argh|actually"
    r"|(?:revert|undo) th|again[,:])"
    r"|\b(?:thats|this is) (?:wrong|not (?:how|right|what|our|the way))"
    r"|\bwhy (?:(?:did|are|would) you|is there)"
    r"|^(?:hold|hang) on|\byoure (?!done|right)\w+ing\b"
    r"|\byou(?:ve| just)? (?:\w+ed|put|wrote|ran|made|left|broke|forgot|did)\b|\bplease dont"
)
REPEATS = (
    r"\b(?:i|ive) (?:already |just )?(?:told|keep telling) you|\b(?:you|i) keep (?:having"
    r"|\w+ing(?! (?:an?|the) ))|\bhow many times"
    r"|\byou\w* .{3,60} again\b|\b(?:second|third|last) time\b|\b(?:as|like) i (?:said|mentioned)"
)
FORBIDS = r"\b(?:dont|do not|never|no|not|stop|avoid|mustnt|shouldnt|cant|nobody)\b"
INSTEAD = r"\binstead\b|^rather\b|\bin (?:its|their) place\b|\bthats what .* for\b"
OFFERS = r"(?:(?:please|just|you can|you should) )*" + _any(
    "use prefer call go_through import regenerate (?:edit|change)_(?:x|the_\\w+_and)"
    " (?:re)?run(?!_(?:the|it|them|all|tests)\\b)"
)
EMPTY = _any(
    "do does doing done did a an the one few thing things keep some thats is are was be its to of"
    " in for on at with like as i me you we not other another opposite same way ways round around"
    " differently different properly correctly better wrong bad awful terrible good great perfect"
    " looks want stop time every here there should must exactly thanks"
    " what said told earlier second former latter approach option make mistake"
)
MOVES_ON = r"(?:now|then|next|anyway|ok|also|please)\b"
REFERS_BACK = r"\b(?:that|this|it|them|those|one)\b"
BARE_SIGNS = r"\b" + _any(
    "never ever always again remember dont forget (?:in_)?mind (?:for_)?(?:the_)?future reference"
    " (?:for_)?next_time has_been our (?:house|ground|hard|team)_rules? rule policy convention"
    " no_exceptions (?:not_)?how_we(?:_work)? make_a_note of write down"
)
