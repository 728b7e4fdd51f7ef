"""CREMA-D: 91 actors speak twelve English sentences."""

from collections.abc import Iterator
from pathlib import Path

from paralin.corpora.formats import Download, Format
from paralin.corpora.source import Source, stem
from paralin.corpora.tables import read_table
from paralin.corpora.utterance import Utterance

SENTENCES = {
    "dfa": "Don't forget a jacket.",
    "ieo": "It's eleven o'clock.",
    "iom": "I'm on my way to the meeting.",
    "ith": "I think I have a doctor's appointment.",
    "its": "I think I've seen this before.",
    "iwl": "I would like a new alarm clock.",
    "iww": "I wonder what this is about.",
    "mti": "Maybe tomorrow it will be cold.",
    "tai": "The airplane is almost full.",
    "tie": "That is exactly what happened.",
    "tsi": "The surface is slick.",
    "wsi": "We'll stop in a couple of minutes.",
}
# Some copies have this file under a name that the index lacks.
OTHER_NAMES = {"1040_ITH_SAD_XX": "1040_ITH_SAD_X"}


def read(source: Source) -> Iterator[Utterance]:
    """An utterance for each file, with the emotion that the actor was asked for."""
    for name, path in source.audio(r"\d{4}_[a-z]{3}_[a-z]{3}_[a-z]{1,2}").items():
        actor, sentence, emotion, _ = name.split("_")
        yield Utterance(stem(path), path, speaker=actor, text=SENTENCES.get(sentence), emotion=emotion)


def listed(index: Path) -> list[str]:
    """The audio files that the corpus's own index names."""
    names = read_table(index, ["Filename"]).filled("Filename")
    names += [OTHER_NAMES[name] for name in names if name in OTHER_NAMES]
    return [f"AudioWAV/{name}.wav" for name in names]


FORMAT = Format(
    read,
    credit="Cao H, Cooper DG, Keutmann MK, Gur RC, Nenkova A, Verma R. CREMA-D: crowd-sourced emotional "
    "multimodal actors dataset. IEEE Transactions on Affective Computing 5(4), 2014.",
    licence="Open Database License 1.0; contents under the Database Contents License 1.0",
    language="en",
    # An archive of the repository holds Git LFS pointers. Its `raw` addresses lead to the audio itself.
    download=Download(
        "https://github.com/CheyneyComputerScience/CREMA-D/raw/1658cd342dff90010aa843eaeebd53610a08b1dc",
        megabytes=650,
        index="SentenceFilenames.csv",
        listed=listed,
    ),
)
