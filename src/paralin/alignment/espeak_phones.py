"""From eSpeak's phonemes to IPA phones.

eSpeak's symbols are only close to IPA. Some mean another sound (Russian y is ɨ), some hold two phones
(English ɑːɹ), and some reductions that change a vowel's class are not written.
"""

import csv
import unicodedata
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path

import regex

from paralin.alignment.ipa import VOWEL_LETTERS, is_vocalic
from paralin.alignment.text import Pronunciation

STRESS = "ˈˌ"
TONAL = ("cmn", "yue", "hak", "vi", "th", "shn", "my")
# eSpeak writes the tone 3 as ɜ.
TONE = regex.compile(r"(?<=.)[\dɜ]+$")
MARKS = r"[\p{M}\p{Lm}˞]*"
PHONE = regex.compile(rf"(?:[{VOWEL_LETTERS}]{MARKS})+|(?:(?![{VOWEL_LETTERS}])[\p{{Ll}}\p{{Lo}}]{MARKS})+")
DOUBLED_VOWEL = regex.compile(rf"([{VOWEL_LETTERS}]{MARKS})\1")
LEFT_IN_ASCII = str.maketrans("ANSXZ:", "ɑŋʃχʒː")
SYLLABIC_SONORANTS = ("de", "en", "da", "lb", "nb")
# Unless the schwa that is usually dropped has to earn its place, its model learns to be a nasal.
SELDOM = ("0.01",)


def variants(phonemes: Sequence[str], language: str) -> list[Pronunciation]:
    """The ways to say one word, the full form first."""
    phones: list[str] = []
    stressed = set()
    for phoneme in phonemes:
        parts = _phones_of(phoneme, language)
        if phoneme.startswith(tuple(STRESS)):
            stressed |= {len(phones) + at for at, part in enumerate(parts) if is_vocalic(part)}
        phones += parts
    if language == "ru":
        phones = _reduce_russian(phones, stressed)
    elif language == "de":
        phones = _vocalise_german_r(phones)
    elif language == "cmn":
        phones = _single_mandarin_glide(phones)
    if language in SYLLABIC_SONORANTS and (reduced := _without_schwa(phones)) != phones:
        return [Pronunciation(tuple(phones), SELDOM), Pronunciation(tuple(reduced))]
    return [Pronunciation(tuple(phones))] if phones else []


def _phones_of(phoneme: str, language: str) -> list[str]:
    symbol = phoneme.lstrip(STRESS)
    if language in TONAL:
        symbol = TONE.sub("", symbol)
    if (known := _symbols().get((language, symbol))) is not None:
        return known.split()
    symbol = DOUBLED_VOWEL.sub(r"\1ː", symbol.translate(LEFT_IN_ASCII))
    return [
        unicodedata.normalize("NFC", phone) for phone in PHONE.findall(unicodedata.normalize("NFD", symbol))
    ]


@cache
def _symbols() -> dict[tuple[str, str], str]:
    with Path(__file__).with_name("espeak_symbols.csv").open(encoding="utf-8") as file:
        return {(row["language"], row["espeak"]): row["ipa"] for row in csv.DictReader(file)}


def _reduce_russian(phones: list[str], stressed: set[int]) -> list[str]:
    """Unstressed а and о are ɐ at the start of a word and just before the stress, and ə elsewhere.

    Before the stress and after a soft consonant they are ɪ.
    """
    vowels = [at for at, phone in enumerate(phones) if is_vocalic(phone)]
    # A word without stress leans on the next one.
    pretonic = {at for at, after in pairwise(vowels) if after in stressed} if stressed else set(vowels[-1:])
    reduced = list(phones)
    for at in vowels:
        if phones[at] in ("a", "ʌ") and at not in stressed:
            soft = at > 0 and phones[at - 1].endswith(("j", "ʲ", "ɕ"))
            if soft and at < max(stressed, default=0):
                reduced[at] = "ɪ"
            else:
                reduced[at] = "ɐ" if at == 0 or at in pretonic else "ə"
    return reduced


def _vocalise_german_r(phones: list[str]) -> list[str]:
    """An r after a vowel is the glide ɐ̯, unless a vowel follows."""
    return [
        "ɐ̯" if phone == "ʁ" and is_vocalic(before) and not is_vocalic(after) else phone
        for before, phone, after in _in_context(phones)
    ]


def _single_mandarin_glide(phones: list[str]) -> list[str]:
    """eSpeak sounds the y and w of pinyin even where the final brings its own glide."""
    return [
        phone
        for _, phone, after in _in_context(phones)
        if (phone, after) not in (("j", "j"), ("j", "ɥ"), ("j", "y"), ("w", "w"))
    ]


def _without_schwa(phones: list[str]) -> list[str]:
    """A schwa in a word's last syllable may go before n, m or l, which then carries the syllable."""
    vowels = [at for at, phone in enumerate(phones) if is_vocalic(phone)]
    if len(vowels) > 1 and phones[vowels[-1] :][:2] in (["ə", "n"], ["ə", "m"], ["ə", "l"]):
        return phones[: vowels[-1]] + phones[vowels[-1] + 1 :]
    return phones


def _in_context(phones: list[str]) -> list[tuple[str, str, str]]:
    return list(zip(["", *phones], phones, [*phones[1:], ""], strict=False))
