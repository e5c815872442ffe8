"""Words that play one part, so that what is learned of one holds for the others."""

from __future__ import annotations

import re

_KINDS = {
    "EVER": "always never ever forever everywhere anywhere nowhere throughout whenever wherever",
    "EVERY": "every each all any anything everything whatever anyone anybody everyone nobody"
    " nothing none whole entire",
    "NOT": "not dont doesnt no cant cannot wont isnt arent shouldnt mustnt without",
    "MUST": "must should shall need needs has ought may",
    "BE": "is are be",
    "PAST": "was were did didnt had been got wasnt went came said saw took made broke wrote told"
    " thought found gave sent ran lost forgot tried",
    "WE": "we our us ours weve",
    "I": "i my me im ive id ill mine myself",
    "YOU": "you your youre youve yourself u ur",
    "THIS": "this that these those thats",
    "IT": "it its them they their theyre",
    "THE": "the",
    "A": "a an",
    "NOW": "now today tonight tomorrow yesterday morning afternoon yet moment temporarily until"
    " currently already still once week soon demo",
    "LASTING": "future henceforth onwards forward general generally habit rule rules policy"
    " convention conventions practice standard style house standing principle norm remember"
    " exception exceptions law consistent",
    "PLACE": "here repo repository codebase project team company shop lab group system monorepo",
    "BANNED": "banned forbidden allowed permitted prohibited frozen limits mandatory required"
    " immutable deprecated acceptable avoid prefer stop quit",
    "BELONGS": "go goes live lives belong belongs stay stays come comes get gets carry carries"
    " holds applies",
    "DIRECTLY": "directly hand manually inline raw through via straight instead rather",
    "DO": "add fix make change remove delete rename move update create show check look try run"
    " rerun revert undo redo restore put give find explain send build implement set bump drop"
    " replace swap switch convert split start finish open take turn pull draft print hide sort",
    "USE": "use uses write keep ask tell treat follow call name touch edit leave",
    "FAULT": "bug error errors fails failing failed broken crash crashes hangs slow wrong missing"
    " empty blank stuck twice issue problem weird odd flaky flickers freezes shows showing returns"
    " works working happens seems looks appears loads fires arrives",
    "HELLO": "ok okay thanks thank great nice good cool lovely perfect hi hello hey ha haha lol hm"
    " hmm huh oh ah yes yeah yep sure fine right sorry wow cheers",
    "THINK": "think guess wonder know understand forget maybe probably perhaps seen heard sure",
    "ASK": "why how what whats where which who",
    "IF": "if when before after unless while",
    "SINCE": "because since so otherwise or",
    "CAN": "can could would will please pls lets",
    "AT": "in on at to for from of with by into under over as",
    "AND": "and but also then too",
    "SCREEN": "button page screen header footer banner icon form modal sidebar dropdown menu title"
    " logo tab chart row spinner toggle link field",
    "CRAFT": "commit commits branch branches pr prs merge review dependency dependencies"
    " migration migrations comments secrets names naming imports code generated prod production"
    " main replies answers summaries",
    "0": "0 one two three four five six seven eight nine ten twelve twenty fifty hundred thousand",
}
_KIND_OF = {word: kind for kind, words in _KINDS.items() for word in words.split()}
_ENDING = re.compile(r"(?:ing|ed|ly|(?<!s)s)?$")


def kind_of(word: str) -> str:
    """A word of no kind is known by its ending. `x`, which stands for code, and marks stay."""
    return _KIND_OF.get(word) or (word if len(word) == 1 else "~" + _ENDING.findall(word)[0])
