"""eSpeak NG's phonemes for a text."""

import ctypes
from functools import cache

import espeakng_loader

SYNCHRONOUS, DO_NOT_EXIT, UTF_8 = 2, 0x8000, 1
IPA_WITH_BARS = 0x02 | ord("|") << 8


class Voice:
    """One language. eSpeak has one current voice a process, so use only the one made last."""

    def __init__(self, name: str) -> None:
        if _library().espeak_SetVoiceByName(name.encode()):
            raise RuntimeError(f"eSpeak NG can't load its voice {name}")

    def phonemes(self, text: str) -> list[list[str]]:
        """Each word's phonemes in eSpeak's symbols, with a flag such as (en) where it switches language."""
        rest = ctypes.c_char_p(text.encode())
        words: list[str] = []
        while rest.value:
            clause = _library().espeak_TextToPhonemes(ctypes.byref(rest), UTF_8, IPA_WITH_BARS)
            words += (clause or b"").decode(errors="replace").split()
        return [phonemes for word in words if (phonemes := list(filter(None, word.split("|"))))]


@cache
def _library() -> ctypes.CDLL:
    library = ctypes.CDLL(espeakng_loader.get_library_path())
    if library.espeak_Initialize(SYNCHRONOUS, 0, espeakng_loader.get_data_path().encode(), DO_NOT_EXIT) <= 0:
        raise RuntimeError("eSpeak NG can't read its data")
    library.espeak_TextToPhonemes.restype = ctypes.c_char_p
    return library
