"""Score an alignment against EmoDB's phone labels, as vowel or not at the encoders' frame centres."""

from itertools import pairwise

import numpy as np
import polars as pl

from paralin.alignment.ipa import is_vocalic

GOLD_VOWELS = tuple("aeiouyAEIOUY@692")


def gold_vowels(path):
    """The vowels' (start, end), and the time at which the labels end."""
    starts = []
    for line in path.read_text(encoding="latin-1").partition("\n#")[2].splitlines():
        fields = line.strip(" ").split("\t")[0].split()
        label = fields[2] if len(fields) > 2 else ""
        if label and label[0] not in "+-" and label not in ("1", "2", "3"):
            starts.append((float(fields[0]), label))
    pairs = pairwise(starts)
    return [(start, end) for (start, label), (end, _) in pairs if label.startswith(GOLD_VOWELS)]


def vowel_frame_f1(phones, gold_folder, speakers):
    centres = 0.0125 + 0.02 * np.arange(600)

    def frames(spans):
        return sum(((start <= centres) & (centres < end) for start, end in spans), np.zeros(600)) > 0

    vowels = phones.filter(
        pl.col("ipa").is_in([ipa for ipa in phones["ipa"].unique() if ipa and is_vocalic(ipa)])
    )
    both = either = 0
    for path in sorted(gold_folder.glob("*.lablaut")):
        gold = frames(gold_vowels(path))
        if path.name[:2] in speakers and gold.any():
            found = frames(
                vowels.filter(pl.col("utterance").str.ends_with(path.name[:7])).select("start", "end").rows()
            )
            both += 2 * (gold & found).sum()
            either += gold.sum() + found.sum()
    return both / either
