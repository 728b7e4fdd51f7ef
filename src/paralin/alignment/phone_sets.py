"""From the labels of a phone set to IPA."""

import csv
import re
import unicodedata
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from paralin.alignment.ipa import letters
from paralin.config.alignment import PhoneSet
from paralin.errors import InputError, some

NOISE = re.compile(r"spn|nsn|lau|oov|unk|noise|<.*>|\[.*\]|\{.*\}|\*+", re.IGNORECASE)
KALDI_POSITION = re.compile(r"_[BIES]$")
TONE_LETTER = re.compile("[˥-˩]")
SUPRASEGMENTALS = re.compile("[ˈˌ˥-˩⁰¹²³⁴-⁹]|(?<=\\D)\\d+$")
PINYIN_TONE = re.compile("[\u0300\u0301\u0304\u030c]|_?\\d$")
MOST_FOREIGN = 0.02
# Where no label has a stress digit, AH may be either vowel, so it goes into neither.
AH_WITHOUT_STRESS = "ʌ/ə"


class PhoneSpelling(NamedTuple):
    """How one corpus spells its phones."""

    phone_set: PhoneSet
    language: str | None
    has_schwa_label: bool = True

    @property
    def needs_neighbours(self) -> bool:
        """Whether a label's sound depends on the phones around it."""
        return self.phone_set == "pinyin" or (self.phone_set, self.language) == ("mfa", "cmn")

    def ipa(self, label: str, before: str = "", after: str = "") -> str | None:
        """The label in IPA without stress and tone, or `None` for noise."""
        label, before, after = (KALDI_POSITION.sub("", text) for text in (label, before, after))
        if NOISE.fullmatch(label):
            return None
        if self.phone_set == "arpabet":
            return (
                AH_WITHOUT_STRESS if label.upper() == "AH" and not self.has_schwa_label else _arpabet(label)
            )
        if self.phone_set == "pinyin":
            return _pinyin(_toneless(label), _toneless(before))
        ipa = _ipa(_sampa(label) if self.phone_set == "sampa" else label)
        if self.phone_set == "mfa" and self.language == "cmn" and ipa == "o":
            # MFA writes o for pinyin e and eng as well. Only after w is it rounded.
            return "o" if (before == "w" or before.endswith("ʷ")) and after != "ŋ" else "ɤ"
        return ipa


def recognise(
    counts: Mapping[str, int], language: str | None, given: PhoneSet | None = None
) -> PhoneSpelling:
    """The phone set that covers a corpus's labels. Labels that fit none are refused."""
    speech = {
        label: count for label, count in counts.items() if not NOISE.fullmatch(KALDI_POSITION.sub("", label))
    }
    has_schwa_label = any(label.upper().startswith(("AH0", "AX")) for label in speech)
    unknown = {}
    for phone_set in [given] if given else _candidates(speech, language):
        spelling = PhoneSpelling(phone_set, language, has_schwa_label)
        unknown[phone_set] = {label: count for label, count in speech.items() if spelling.ipa(label) is None}
        if sum(unknown[phone_set].values()) <= MOST_FOREIGN * sum(speech.values()):
            return spelling
    nearest = min(unknown, key=lambda phone_set: sum(unknown[phone_set].values()))
    raise InputError(
        f"its phones are not {given or 'in a phone set that paralin recognises'}: read as {nearest}, "
        f"these labels mean nothing: {some(sorted(unknown[nearest]))}. Set `alignment.phone_set` (arpabet, "
        "mfa, ipa, pinyin or sampa), or check that `alignment.phone_tier` is a tier of phones."
    )


def _candidates(labels: Mapping[str, int], language: str | None) -> list[PhoneSet]:
    """Plain letters alone could be any romanisation, so they are not guessed to be IPA."""
    found: list[PhoneSet] = ["arpabet", "pinyin"] if language in ("cmn", None) else ["arpabet"]
    if all(letters(label).isascii() for label in labels):
        return [*found, "sampa"] if any("@" in label for label in labels) and language != "cmn" else found
    like_mfa = (
        language == "cmn"
        and any(map(TONE_LETTER.search, labels))
        and not any("ɤ" in label for label in labels)
    )
    return [*found, "mfa" if like_mfa else "ipa"]


def _arpabet(label: str) -> str | None:
    symbols = _symbols("arpabet")
    return symbols.get(label.upper()) or symbols.get(label.upper().rstrip("012"))


def _toneless(label: str) -> str:
    plain = PINYIN_TONE.sub("", unicodedata.normalize("NFD", label.lower()))
    return unicodedata.normalize("NFC", plain).replace("ü", "v").replace("u:", "v")


def _pinyin(final: str, initial: str) -> str | None:
    """Pinyin spells several finals alike, and the initial tells them apart."""
    if final == "i" and initial in ("z", "c", "s", "zh", "ch", "sh", "r"):
        final = "ii" if initial in ("z", "c", "s") else "iii"
    elif initial in ("j", "q", "x", "y") and final.startswith("u"):
        final = "v" + final[1:]
    elif (initial, final) == ("y", "e"):
        final = "ê"
    return _symbols("pinyin").get(final)


def _sampa(label: str) -> str:
    symbols = _symbols("sampa")
    return re.sub(r"_[hjw]|.[\\`]?", lambda found: symbols.get(found[0], found[0]), label.lstrip("\"%'"))


def _ipa(label: str) -> str | None:
    plain = SUPRASEGMENTALS.sub("", label.replace(":", "ː"))
    is_ipa = letters(plain) and all(
        unicodedata.category(symbol) in ("Ll", "Lo", "Lm", "Mn", "Sk") for symbol in plain
    )
    return unicodedata.normalize("NFC", plain) if is_ipa else None


@cache
def _symbols(phone_set: str) -> dict[str, str]:
    with Path(__file__).with_name("phone_symbols.csv").open(encoding="utf-8") as file:
        return {row["phone"]: row["ipa"] for row in csv.DictReader(file) if row["set"] == phone_set}
