"""The words of a transcript, the same for every dictionary."""

import unicodedata
from functools import cache
from typing import Any, NamedTuple

import regex

HAN = regex.compile(r"\p{Han}+")
UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}]+")
LETTER = rf"(?:(?!{UNSPACED.pattern})[\p{{L}}\p{{M}}\p{{N}}\u200c\u200d])"
NOISE = regex.compile(r"\[[^\[\]]*\]|<[^<>]*>|\{[^{}]*\}")
TOKEN = regex.compile(
    rf"{NOISE.pattern}|{UNSPACED.pattern}|\d+(?:[.,:]\d+)+{LETTER}*|{LETTER}+(?:['-]{LETTER}+)*|[%&$€£]"
)
SPELLINGS = str.maketrans(
    dict.fromkeys("’‘ʼ`´", "'") | dict.fromkeys("‐‑", "-") | dict.fromkeys("\u00ad\ufeff\u2060", "")
)
CYRILLIC_STRESS = regex.compile(r"(?<=\p{Cyrillic})\u0301")
SPACE_IN_HAN = regex.compile(r"(?<=\p{Han})\s+(?=\p{Han})")


class Pronunciation(NamedTuple):
    """Phones, and the probabilities that MFA's dictionaries may put before them."""

    phones: tuple[str, ...]
    weights: tuple[str, ...] = ()

    def __str__(self) -> str:
        return "\t".join([*self.weights, " ".join(self.phones)])


class Word(NamedTuple):
    """A word of a transcript. An unknown word or a noise has no pronunciation."""

    spelling: str
    pronunciations: tuple[Pronunciation, ...] = ()
    guessed: bool = False
    """Whether G2P made them."""

    @property
    def is_noise(self) -> bool:
        """Whether it is a note such as [laughter]."""
        return bool(NOISE.fullmatch(self.spelling))


def normalise(text: str, language: str) -> str:
    """Lower case, one form of each letter, apostrophe and hyphen, and for Mandarin simplified characters."""
    text = unicodedata.normalize("NFKC", text.translate(SPELLINGS))
    if language in ("tr", "az"):
        text = text.replace("I", "ı")
    if language == "cmn":
        text = _simplifier().convert(text)
    return CYRILLIC_STRESS.sub("", text.replace("İ", "i").lower())


def tokens(text: str, language: str, keep_spaces: bool = False) -> list[str]:
    """Words, numbers, notes in brackets and runs of unspaced scripts, without punctuation."""
    joined = text if keep_spaces else SPACE_IN_HAN.sub("", text)
    return TOKEN.findall(normalise(joined, language))


@cache
def _simplifier() -> Any:
    from opencc import OpenCC

    return OpenCC("t2s")
