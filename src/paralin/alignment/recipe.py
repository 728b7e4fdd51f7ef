"""How MFA trains from nothing on a corpus that may have only minutes of speech and a few sentences.

With so little, a rich model learns whole words, and its phones drift into their neighbours. So the model is
poor on purpose: monophones, few Gaussians, and only the coarse shape of the spectrum. Each phone's least
duration follows its class, which keeps weak consonants from eating into vowels. Consonants of one
manner share a model, as do the diphthongs, because a phone heard in only one word may learn any sound.
"""

from functools import cache
from typing import Any

from paralin.alignment.ipa import is_vocalic, letters

FEATURES = {"frame_length": 15, "num_coefficients": 8}
MONOPHONES = {"num_iterations": 20, "max_gaussians": 250, "boost_silence": 1.0, "subset": 0}
# So poor a model fits a wrong transcript within MFA's own beam too. A narrow one only loses right ones.
RETRY_BEAM = 400
FLEETING = set("bdɖɟɡghɦʁɾʔ")
APPROXIMANTS = set("jwɥvʋlɫɭʎrɹðβɣ")
MANNERS = ("mnŋɲɳ", "sz", "ʃʒʂʐɕʑ", "ptk", "fθ", "bdɡ")
GLIDE, SYLLABIC, LONG = "\u032f", "\u0329", "ː"


@cache
def least_frames(phone: str) -> int:
    """The states of the phone's model, each of which takes at least one frame of 10 ms."""
    base = letters(phone)
    if not is_vocalic(phone):
        return 1 if base in FLEETING else 2 if base in APPROXIMANTS else 3
    if len(base) > 1:
        return 5
    return 2 if GLIDE in phone else 4 if LONG in phone else 3


def shared_models(phones: list[str]) -> list[list[str]]:
    """The groups of phones that have one model. An affricate goes with its fricative."""
    groups: dict[tuple[str, int], list[str]] = {}
    for phone in phones:
        groups.setdefault((_kind(phone), least_frames(phone)), []).append(phone)
    return list(groups.values())


def _kind(phone: str) -> str:
    base = letters(phone)
    if is_vocalic(phone):
        return "diphthong" if len(base) > 1 else phone
    if SYLLABIC in phone and base in ("z", "ʐ"):  # Mandarin's apical vowels
        return phone
    return next((manner for manner in MANNERS if base.endswith(tuple(manner))), phone)


def files(phones: list[str]) -> dict[str, Any]:
    """The contents of MFA's settings files, by the options that name them."""
    return {
        "config": {"retry_beam": RETRY_BEAM, "features": FEATURES, "training": [{"monophone": MONOPHONES}]},
        "phone_groups": shared_models(phones),
        "topology": {
            phone: dict.fromkeys(("min_states", "max_states"), least_frames(phone)) for phone in phones
        },
    }
