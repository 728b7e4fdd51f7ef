"""The Berlin Database of Emotional Speech: ten actors speak ten German sentences."""

from collections.abc import Iterator

from paralin.corpora.formats import Download, Format
from paralin.corpora.source import Source, stem
from paralin.corpora.utterance import Utterance

SENTENCES = {
    "a01": "Der Lappen liegt auf dem Eisschrank.",
    "a02": "Das will sie am Mittwoch abgeben.",
    "a04": "Heute abend könnte ich es ihm sagen.",
    "a05": "Das schwarze Stück Papier befindet sich da oben neben dem Holzstück.",
    "a07": "In sieben Stunden wird es soweit sein.",
    "b01": "Was sind denn das für Tüten, die da unter dem Tisch stehen?",
    "b02": "Sie haben es gerade hochgetragen und jetzt gehen sie wieder runter.",
    "b03": "An den Wochenenden bin ich jetzt immer nach Hause gefahren und habe Agnes besucht.",
    "b09": "Ich will das eben wegbringen und dann mit Karl was trinken gehen.",
    "b10": "Die wird auf dem Platz sein, wo wir sie immer hinlegen.",
}
# The letters are German: A is Angst, and W is Wut.
CODES = {
    "w": "anger",
    "f": "happiness",
    "t": "sadness",
    "n": "neutral",
    "l": "boredom",
    "e": "disgust",
    "a": "fear",
}


def read(source: Source) -> Iterator[Utterance]:
    """An utterance for each file, whose name is its speaker, sentence, emotion and take."""
    for name, path in source.audio(r"\d\d[ab]\d\d[a-z][a-z]").items():
        yield Utterance(stem(path), path, speaker=name[:2], text=SENTENCES.get(name[2:5]), emotion=name[5])


FORMAT = Format(
    read,
    credit="Burkhardt F, Paeschke A, Rolfes M, Sendlmeier WF, Weiss B. A database of German emotional "
    "speech. Interspeech 2005.",
    licence="CC0-1.0, as audEERING's republication states",
    language="de",
    codes=CODES,
    download=Download("http://emodb.bilderbar.info/download/download.zip", megabytes=100),
)
