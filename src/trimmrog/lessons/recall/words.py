"""Cutting a text into the terms that it is found by, in any script. Hooks import this."""

# ruff: noqa: RUF001

from __future__ import annotations

import re
from bisect import bisect
from functools import cache
from itertools import groupby

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

MAX_WORD_CHARS = 80

_EVERYDAY = """
about above actually add after again against ago all almost already also although always and
another any anything are aren around ask back bad because been before begin being below best better
between big both but came can cannot come could couldn day did didn different does doesn doing don
done down during each either else end enough etc even ever every everything few find first for found
from get give going gone good got great had has hasn have haven having hello help her here hey him
his how instead into isn its itself just keep know last later less let like little long look lot
made make many may maybe mean might mine more most much must near need never new next nice non not
nothing now off often okay old once one only onto other our ours out over own part per please put
quite rather really right said same say see seem set shall she short should shouldn show since small
some something start still such sure take tell than thank that the their them then there these they
thing think this those though three through time today too try two under until upon use very via
want was wasn way well were what when where whether which while who whole whom whose why will with
within without won work would wouldn wrong yes yet you your
am an as at be by do eg go he ie if in is it ll me my no of oh ok on or re so to up us ve vs we
"""
_CODING = """
app bug call change check class code codebase command continue create delete edit error example
explain fail failure feature file fix folder function implement improve issue lib line method module
name pass problem project read refactor remove repo repository result return run setting src test
tsx jsx update value write written wrote id js md py ts
"""
_VAGUE = "add ask change day find help show start time"
"""They complete an occasion, as in "adding a route", but make none alone."""
_ALIKE = {
    "add": "create implement new write",
    "change": "edit modify update",
    "delete": "remove",
    "documentation": "docs",
    "dependency": "dep",
    "configuration": "config",
    "database": "db",
}
_OTHER_LANGUAGES = """
aber auch auf bitte das dem den der die ein eine einen für ist mit nicht sich und von wie
da de du el en es et il im je la le lo ne se si um un zu
avec ces dans des est les mais pas pour que qui sur une como con del las los más para por una não
без был была было быть во вот все всё вы да для до его её если есть еще ещё же за из или как когда
ли мне мы на надо не нет но нужно он она они от по пожалуйста почему при со так там то только ты
уже чем что чтобы эта это этот добавь исправь сделай напиши код файл ошибка тест функция
"""
_UNSPACED_COMMON = (
    "为什么|怎么|如何|什么|这个|那个|一个|一下|我们|可以|需要|没有|使用|帮我|代码|文件|错误|问题|修复|修改"
    "|添加|测试|函数|ファイル|コード|エラー|テスト|修正|追加|関数|問題|해주세요|주세요|합니다|니다|하세요"
    "|파일|코드|오류|수정|테스트|에서|으로|[的了是在和请吗我\u3040-\u309f]"
)
_PIECE_SIZES = {
    "\u0e00": 4, "\u0f00": 0, "\u1000": 4, "\u10a0": 0, "\u1780": 4, "\u1800": 0,
    "\u3040": 4, "\u3100": 0, "\u3400": 2, "\ua000": 0, "\uac00": 2, "\ud7b0": 0,
}  # fmt: skip
"""From each of these characters on. Some scripts put no space between words, or, as Korean, none
before a particle. A letter says less than an ideograph or a syllable, so it takes more of them."""
_STARTS, _SIZES = [*_PIECE_SIZES], [0, *_PIECE_SIZES.values()]
_SPACES = bytes(b if b > 127 or chr(b).isalnum() or chr(b) == "_" else 32 for b in range(256))
_COMMON = frozenset(f"{_EVERYDAY}{_CODING}{_OTHER_LANGUAGES}".split())
_DOTTED = re.compile(
    rb"(?<![\w/])([A-Za-z]{3,})\.(?=([a-z]{3,})\b)(?!json|ya?ml|toml|html|txt|com)"
)
"""`requests.get` is a name, though both its words are common."""
_HUMPS = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]?[a-z][a-z\d]*|[A-Z][A-Z\d]*(?![a-z])|\d[a-z\d]*")


def fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    import unicodedata

    return unicodedata.normalize("NFKC", text).casefold()


def is_unspaced(term: str) -> bool:
    return bool(_piece_size(term[0]))


def _piece_size(character: str) -> int:
    return _SIZES[bisect(_STARTS, character)]


def terms_of(text: str) -> list[str]:
    """The stems of its telling words, and its names, with repeats."""
    data = text.encode(errors="replace")
    words = data.translate(_SPACES).split() + [(a + b).lower() for a, b in _DOTTED.findall(data)]
    return [term for word in words for term in _terms(word)]


def deeds_of(text: str) -> list[str]:
    """Its terms, and the common words that still say what is being done: `add`, `run`, `test`."""
    words = text.replace("pull request", "pr").encode(errors="replace").translate(_SPACES).split()
    return [deed for word in words for deed in _deeds(word)]


def is_vague(deed: str) -> bool:
    return deed in _vague_stems()


@cache
def _deeds(word: bytes) -> tuple[str, ...]:
    deed = _deed_stems().get(_stemmer("english")(word.lower().decode()))
    return (deed,) if deed else _terms(word)


@cache
def _deed_stems() -> dict[str, str]:
    stem = _stemmer("english")
    plain = {root: root for root in map(stem, f"{_CODING}{_VAGUE}".split())}
    return plain | {stem(word): stem(verb) for verb in _ALIKE for word in _ALIKE[verb].split()}


@cache
def _vague_stems() -> frozenset[str]:
    return frozenset(map(_stemmer("english"), _VAGUE.split()))


@cache
def _terms(written: bytes) -> tuple[str, ...]:
    word = written.decode()
    if word.isascii():
        return _ascii_terms(word) if len(word) <= MAX_WORD_CHARS else ()
    import unicodedata

    word = unicodedata.normalize("NFKC", word)
    terms = _pieces(word) if any(map(_piece_size, word)) else []
    for part in word.translate(_BREAKS).split():
        if part.isascii():
            terms += _terms(part.encode())
        elif len(part) > 1:
            terms += _stemmed(part.casefold())
    return tuple(terms)


def _ascii_terms(word: str) -> tuple[str, ...]:
    """A name counts whole too, so `get_value` finds `getValue`, and `clickhouse` `ClickHouse`."""
    if word.isalpha() and word[1:].islower():
        return (*_stemmed(word.lower()),)
    parts = _HUMPS.findall(word)
    name = _stemmed("".join(parts).lower()) if len(parts) > 1 else []
    long = (part for part in parts if len(part) > 1 + part.isdigit())
    return (*name, *(term for part in long for term in _stemmed(part.lower())))


def _stemmed(word: str) -> list[str]:
    if word in _COMMON:
        return []
    stem = _stemmer("russian" if "\u0400" <= word[0] <= "\u04ff" else "english")(word)
    return [] if stem in _common_stems() else [stem]


@cache
def _common_stems() -> frozenset[str]:
    return frozenset(map(_stemmer("english"), _COMMON))


@cache
def _stemmer(language: str) -> Callable[[str], str]:
    from Stemmer import Stemmer

    stem: Callable[[str], str] = Stemmer(language, 0).stemWord
    return stem


class _Breaks(dict[int, int]):
    """For `str.translate`: a space for each character that is no part of a spaced word."""

    def __missing__(self, code: int) -> int:
        import unicodedata

        is_letter = unicodedata.category(chr(code))[0] in "LMN" or chr(code) == "_"
        return self.setdefault(code, code if is_letter and not is_unspaced(chr(code)) else ord(" "))


_BREAKS = _Breaks()


def _pieces(word: str) -> list[str]:
    """With no dictionary to find words by, short overlapping pieces stand for them."""
    pieces: list[str] = []
    for size, characters in groupby(re.sub(_UNSPACED_COMMON, " ", word), _piece_size):
        if size and len(run := "".join(characters)) > 1:
            pieces += [run[at : at + size] for at in range(max(1, len(run) - size + 1))]
    return pieces
