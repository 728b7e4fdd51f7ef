"""MELD: English dialogues from the TV series Friends, labelled by viewers."""

from collections.abc import Iterator

from paralin.corpora.formats import Format
from paralin.corpora.source import Source
from paralin.corpora.tables import read_table
from paralin.corpora.utterance import Utterance

FOLDERS = {"train": "train_splits", "dev": "dev_splits_complete", "test": "output_repeated_splits_test"}
LABELS = ("Speaker", "Utterance", "Emotion", "Sentiment")


def read(source: Source) -> Iterator[Utterance]:
    """An utterance for each row. Numbers start again in each split, so names begin with the split."""
    splits = [split for split in FOLDERS if source.find(rf"{split}_sent_emo\.csv")]
    if not splits:
        raise source.lacks("train_sent_emo.csv")
    if len(splits) < len(FOLDERS):
        source.notes.append(f"Of MELD's three tables, only these were found: {', '.join(splits)}.")
    for split in splits:
        path = source.one(rf"{split}_sent_emo\.csv", f"{split}_sent_emo.csv")
        table = read_table(path, ["Dialogue_ID", "Utterance_ID", *LABELS], encoding=source.corpus.encoding)
        clips = source.audio(rf"(?:{FOLDERS[split]}|{split})/dia\d+_utt\d+")
        numbers = table.whole_numbers("Dialogue_ID"), table.whole_numbers("Utterance_ID")
        for index, (dialogue, turn, labels) in enumerate(zip(*numbers, table.records(*LABELS), strict=True)):
            if dialogue is None or turn is None:
                raise table.fault(index, "`Dialogue_ID` or `Utterance_ID` is empty.")
            clip = f"dia{dialogue}_utt{turn}"
            speaker, text, emotion, sentiment = labels
            yield Utterance(
                f"{split}_{clip}",
                clips.get(clip),
                speaker,
                text,
                emotion,
                sentiment,
                f"{split}_{dialogue}",
                turn,
                split,
            )


FORMAT = Format(
    read,
    credit="Poria S, Hazarika D, Majumder N, Naik G, Cambria E, Mihalcea R. MELD: a multimodal multi-party "
    "dataset for emotion recognition in conversations. ACL 2019.",
    licence="GPL-3.0 for the annotations; the clips are from a TV series",
    language="en",
    files=r"(train|dev|test)_sent_emo\.csv",
    audio=(".wav", ".flac", ".mp4"),
)
