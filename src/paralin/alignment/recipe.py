"""How MFA trains from nothing on a corpus that may have only minutes of speech and a few sentences.

With so little, a rich model learns whole words, and its phones drift into their neighbours. So the model is
poor on purpose: monophones, few Gaussians, and only the coarse shape of the spectrum. Each phone's least
duration follows its class, which keeps weak consonants from eating into vowels.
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
GLIDE, LONG = "\u032f", "ː"


@cache
def least_frames(phone: str) -> int:
    """The states of the phone's model, each of which takes at least one frame of 10 ms."""
    base = letters(phone)
    if not is_vocalic(phone):
        return 1 if base in FLEETING else 2 if base in APPROXIMANTS else 3
    if len(base) > 1:
        return 5
    return 2 if GLIDE in phone else 4 if LONG in phone else 3


def files(phones: list[str]) -> dict[str, Any]:
    """The contents of MFA's settings files, by the options that name them."""
    return {
        "config": {"retry_beam": RETRY_BEAM, "features": FEATURES, "training": [{"monophone": MONOPHONES}]},
        "topology": {
            phone: dict.fromkeys(("min_states", "max_states"), least_frames(phone)) for phone in phones
        },
    }
