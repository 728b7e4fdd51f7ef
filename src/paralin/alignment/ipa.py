"""What IPA symbols have in common."""

import unicodedata

VOWEL_LETTERS = "aeiouyæøœɐɑɒɔɘəɚɛɜɝɞɤɨɪɯɵɶʉʊʌʏᵻᵿ"


def letters(phone: str) -> str:
    """The phone without its diacritics and modifiers."""
    decomposed = unicodedata.normalize("NFD", phone)
    return "".join(symbol for symbol in decomposed if unicodedata.category(symbol) in ("Ll", "Lo"))


def is_vocalic(phone: str) -> bool:
    """Whether the phone is a vowel of any kind, diphthongs included."""
    return letters(phone).startswith(tuple(VOWEL_LETTERS))
