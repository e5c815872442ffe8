"""The words of a query that count, and finding them in a text, in any script."""

# ruff: noqa: RUF001

from __future__ import annotations

import re
from itertools import filterfalse

MIN_ASCII_TERM_CHARS = 3
MAX_QUERY_CHARS = 6000
MAX_TERMS = 200
MAX_PHRASES = 40
"""Each of these costs a pass over every lesson, whereas all words together cost one."""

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
"""
_CODING = """
app bug call change check class code codebase command continue create delete edit error example
explain fail failure feature file fix folder function implement improve issue lib line method module
name pass problem project read refactor remove repo repository result return run src test tsx jsx
update value write written wrote
"""
_OTHER_LANGUAGES = """
aber auch auf bitte das dem den der die ein eine einen für ist mit nicht sich und von wie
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
_UNSPACED_RANGES = (
    ("\u0e00", "\u0eff"),
    ("\u1000", "\u109f"),
    ("\u1780", "\u17ff"),
    ("\u3040", "\u30ff"),
    ("\u3400", "\u9fff"),
    ("\uac00", "\ud7af"),
)
"""Scripts that put no space between words, or, as Korean, none before a particle."""
_UNSPACED = f"[{''.join(map('-'.join, _UNSPACED_RANGES))}]+"
_ENDINGS = ("ing", "ies", "ied", "ed", "es", "s", "e", "y")
_CYRILLIC_ENDINGS = (
    "ами ями ого ему ыми ать ить ия ии ию ий ей ой ом ем ов ах ях ам ая ое ые ый ых ую"
    " а я о е ы и у ю ь"
)
_SPACES = bytes(byte if byte > 127 or chr(byte).isalnum() else 32 for byte in range(256)).lower()
_COMMON = frozenset(f"{_EVERYDAY}{_CODING}{_OTHER_LANGUAGES}".split())


def fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    import unicodedata

    return unicodedata.normalize("NFKC", text).casefold()


class _Breaks(dict[int, int]):
    """For `str.translate`: a space for each character that is no part of a spaced word."""

    def __missing__(self, code: int) -> int:
        import unicodedata

        is_unspaced = any(a <= chr(code) <= b for a, b in _UNSPACED_RANGES)
        is_kept = unicodedata.category(chr(code))[0] in "LMN" and not is_unspaced
        return self.setdefault(code, code if is_kept else ord(" "))


_BREAKS = _Breaks()


def words_of(text: str) -> list[bytes]:
    """Folded, and as bytes, which split several times faster than a pattern would find them."""
    words = text.encode(errors="replace").translate(_SPACES).split()
    if text.isascii():
        return words
    odd = list(filterfalse(bytes.isascii, words))
    others = fold(b" ".join(odd).decode())
    return [*filter(bytes.isascii, words), *others.translate(_BREAKS).encode().split()]


def _forms(word: str) -> set[str]:
    """A word with its inflections, so that `caches` finds `caching`, but `cat` no `category`."""
    if not word.isascii():
        endings = _CYRILLIC_ENDINGS.split()
        if not "\u0400" <= word[0] <= "\u04ff" or len(word) < 3:
            return {word, f"{word}s", word.removesuffix("s")}
        stem = next((word[: -len(e)] for e in endings if word[3:].endswith(e)), word)
        return {stem, *(stem + ending for ending in endings)}
    bases = {word}
    for ending in _ENDINGS[:-2]:
        if word[2:].endswith(ending) and not word.endswith("ss"):
            stem = word[: -len(ending)]
            if ending in ("ies", "ied"):
                bases.add(f"{stem}y")
            elif ending == "s":
                bases.add(stem)
            elif ending != "es" or stem.endswith(("s", "x", "ch", "sh")):
                bases |= {stem, f"{stem}e", stem[:-1] if stem[-1] == stem[-2] else stem}
    forms = set()
    for base in bases:
        if len(base) >= MIN_ASCII_TERM_CHARS:
            forms |= {base, f"{base}s"}
            stem = base.removesuffix("e")
            for start in (stem, stem + stem[-1]) if stem == base else (stem,):
                forms |= {f"{start}ed", f"{start}ing"}
            if base.endswith("y"):
                forms |= {f"{base[:-1]}ies", f"{base[:-1]}ied"}
            elif base.endswith(("s", "x", "ch", "sh")):
                forms.add(f"{base}es")
    return forms


def _pieces(folded: str) -> list[str]:
    """With no dictionary to find words by, short overlapping pieces stand for them."""
    pieces: list[str] = []
    for run in re.findall(_UNSPACED, re.sub(_UNSPACED_COMMON, " ", folded)):
        # A letter says less than an ideograph or a syllable, so it takes more of them.
        for part in re.findall("[\u30a0-\u30ff]+|[^\u30a0-\u30ff]+", run):
            size = 2 if part[0] >= "\u3400" else min(4, max(2, len(part)))
            pieces += [part[at : at + size] for at in range(len(part) - size + 1)]
    if not pieces and re.fullmatch("[\u3040-\u309f]{3,8}|[\u3400-\u9fff]", folded.strip()):
        pieces.append(folded.strip())
    return pieces


class Terms:
    """What a query asks for. Empty if it has only common words."""

    def __init__(self, query: str) -> None:
        self._folded = folded = " ".join(fold(query[:MAX_QUERY_CHARS]).split())
        self._forms: dict[bytes, str] = {}
        terms = 0
        for word in dict.fromkeys(map(bytes.decode, words_of(folded))):
            is_code = word.isalnum() and not word.isalpha() and not word.isdigit()  # As in `s3`.
            if len(word) < (MIN_ASCII_TERM_CHARS if word.isascii() and not is_code else 2):
                continue
            forms = _forms(word) | {word}
            if terms < MAX_TERMS and _COMMON.isdisjoint(forms) and word.encode() not in self._forms:
                terms += 1
                self._forms.update(dict.fromkeys(map(str.encode, forms), word))
        pieces = _pieces(folded) if max(folded, default="") >= _UNSPACED_RANGES[0][0] else []
        # A name such as `get_value` says something although its words do not.
        pieces += [
            name
            for name in re.findall(r"\b[a-z]+(?:_[a-z]+)+\b", folded)
            if self._forms.keys().isdisjoint(words_of(name))
        ]
        self._phrases = list(dict.fromkeys(pieces))[:MAX_PHRASES]
        self._wanted = frozenset(self._forms)
        self._count = terms + len(self._phrases)

    def __len__(self) -> int:
        return self._count

    @property
    def has_phrases(self) -> bool:
        return bool(self._phrases)

    def forms(self) -> list[list[bytes]]:
        """For each word, the spellings that count as it."""
        found: dict[str, list[bytes]] = {}
        for form, word in self._forms.items():
            found.setdefault(word, []).append(form)
        return list(found.values())

    def found_in(self, text: str) -> set[str]:
        found = set(map(self._forms.__getitem__, self._wanted.intersection(words_of(text))))
        folded = fold(text) if self._phrases else ""
        for phrase in self._phrases:
            if phrase in folded and (not phrase.isascii() or _stands_in(phrase, folded)):
                found.add(phrase)
        return found

    def is_whole_in(self, text: str) -> bool:
        return len(text) >= len(self._folded) and _stands_in(self._folded, fold(text))


def _stands_in(phrase: str, folded: str) -> bool:
    if phrase not in folded:
        return False
    return bool(re.search(f"(?<![a-z0-9]){re.escape(phrase)}(?![a-z0-9])", folded))
