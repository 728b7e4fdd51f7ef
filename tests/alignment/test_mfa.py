"""The real MFA, through the workflow, on a little synthetic speech."""

import json
import os
import shutil
from collections import Counter
from copy import deepcopy

import numpy as np
import polars as pl
import pytest
import soundfile
from polars.testing import assert_frame_equal

from alignment.emodb_gold import vowel_frame_f1
from paralin.alignment.align import align_list
from paralin.alignment.environment import Installation
from paralin.alignment.mfa import ONE_JOB, workspace
from paralin.alignment.vowel_table import DEFAULT
from paralin.synthesis.voice import Prosody, Synthesiser
from running import ROOT, jobs_in, snakemake, write_study

MFA = Installation(ROOT / "envs" / "mfa.yaml").program
SENTENCES = (
    "She sees the sheep.",
    "The dog sat on a mat.",
    "Please pass the soup.",
    "A big fish is in the pot.",
    "Tom took a bad map.",
    "Feed the cat at noon.",
)
ODD = {
    "it's a $name; 中文": ("m1", "She sees [laughter] the sheep."),
    "no speaker": (None, "Please pass the soup."),
    "no text": ("m1", None),
    "too short": ("m1", "The dog sat on a mat. " * 20),
    "wrong language": ("m1", "Это не английский язык."),
}


def write_corpus(folder):
    """Each clip has half a second of digital silence before and after its speech."""
    folder.mkdir()
    synthesiser, rows = Synthesiser(), []
    takes = {
        f"{voice}_{at}": (voice, text) for voice in ("m1", "m3", "m7") for at, text in enumerate(SENTENCES)
    }
    for number, (name, (speaker, text)) in enumerate((takes | ODD).items()):
        said = text if text in SENTENCES else SENTENCES[0]
        speech = synthesiser.speak(said, f"en-us+{speaker or 'm4'}", Prosody(160 + number, 80, 50, 50))
        silence = np.zeros(synthesiser.sample_rate // 2)
        samples = np.concatenate([silence, np.trim_zeros(speech), silence])
        soundfile.write(folder / f"{name}.wav", samples, synthesiser.sample_rate)
        rows.append({"audio": f"{name}.wav", "speaker": speaker, "text": text, "emotion": "neutral"})
    pl.DataFrame(rows).write_csv(folder / "manifest.csv")


class Study:
    def __init__(self, folder, corpus):
        self.folder, self.results = folder, folder / "out" / "corpora" / "mine"
        self.settings = {"corpora": {"mine": corpus}, "vowels": {"corpora": ["mine"]}}

    def run(self, *arguments, settings=None, **options):
        """Checksums are off, as for a real study's large files, so that they hide no rerun."""
        path = write_study(self.folder, **(settings or self.settings))
        return jobs_in(snakemake(path, "align", *arguments, "--max-checksum-file-size", "1", **options))

    def phones(self):
        return pl.read_parquet(self.results / "phones.parquet")


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a study's folder")
    write_corpus(folder / "speech")
    alignment = {"method": "train", "shard_seconds": 35, "training_seconds": 45}
    study = Study(
        folder,
        {"path": "speech/manifest.csv", "language": "en-US", "alignment": alignment, "max_failed": 0.2},
    )
    (folder / "node's scratch").mkdir()
    jobs = study.run(env=os.environ | {"TMPDIR": str(folder / "node's scratch")})
    assert (jobs["train_aligner"], jobs["align_shard"]) == (1, 2)
    assert not list((folder / "node's scratch").glob("paralin-*"))
    return study


def test_phones_lie_where_the_speech_is(trained):
    durations = pl.read_parquet(trained.results / "utterances.parquet").select("utterance", "duration")
    spans = trained.phones().group_by("utterance").agg(pl.col("start").min(), pl.col("end").max())
    spans = spans.join(durations, on="utterance")
    assert spans.height == 20
    assert (spans["start"] - 0.5).abs().median() < 0.05
    assert (spans["duration"] - 0.5 - spans["end"]).abs().median() < 0.05


def test_phones_have_their_words_and_vowels(trained):
    phones = trained.phones().filter(utterance="it's a $name; 中文").select("word", "ipa", "vowel").rows()
    assert phones[:2] == [("she", "ʃ", None), ("she", "iː", "i")]
    assert ("[laughter]", None, None) in phones
    assert ("the", "ə", "ə") in phones


def test_losses_and_unknown_words_are_listed(trained):
    excluded = pl.read_parquet(trained.results / "excluded" / "alignment.parquet")
    assert dict(excluded.select("utterance", "reason").rows()) == {
        "no text": "the utterance has no transcript",
        "too short": "the clip is too short for its transcript",
        "wrong language": "most of the transcript's words have no pronunciation in the corpus's language",
    }
    assert "английский,none,1" in (trained.results / "unknown_words.csv").read_text()
    summary = json.loads((trained.results / "alignment.json").read_text())
    assert (summary["aligned"], summary["failed"], summary["mfa_version"]) == (20, 3, "3.3.9")
    assert summary["training_seconds"] <= 45 < summary["training_seconds"] + 5


def test_a_speakers_phones_do_not_depend_on_the_shards(trained, tmp_path):
    lists = sorted((trained.results / "lists" / "alignment").glob("*.parquet"))
    pl.read_parquet(lists).reverse().write_parquet(tmp_path / "all.parquet")
    models = trained.results / "alignment" / "trained"
    align_list(
        tmp_path / "all.parquet",
        models,
        "train",
        "en",
        False,
        None,
        tmp_path,
        MFA,
        tmp_path / "aligned.parquet",
    )
    in_shards = pl.read_parquet([trained.results / "alignment" / path.name for path in lists])
    assert_frame_equal(pl.read_parquet(tmp_path / "aligned.parquet").sort("clip"), in_shards.sort("clip"))


def test_a_label_and_the_vowel_table_rerun_no_mfa(trained):
    manifest = trained.folder / "speech" / "manifest.csv"
    manifest.write_text(manifest.read_text().replace("neutral", "anger", 1))
    (trained.folder / "vowels.csv").write_text(DEFAULT.read_text().replace("æ,a,", "æ,e,"))
    trained.settings["vowels"]["vowel_map"] = "vowels.csv"
    assert trained.run() == Counter(["scan", "phones", "align"])
    assert set(trained.phones().filter(ipa="æ")["vowel"]) == {"e"}
    assert trained.run() == {}


def test_a_transcript_reruns_the_training_which_repeats_exactly(trained):
    before = trained.phones()
    manifest = trained.folder / "speech" / "manifest.csv"
    manifest.write_text(manifest.read_text().replace("She sees the sheep.", "SHE sees the sheep!", 1))
    jobs = trained.run()
    assert (jobs["train_aligner"], jobs["align_shard"]) == (1, 2)
    assert_frame_equal(trained.phones(), before)


def test_a_pretrained_model_aligns_and_g2p_fills_the_dictionarys_gaps(trained, tmp_path):
    shutil.copytree(trained.results / "alignment" / "trained", tmp_path, dirs_exist_ok=True)
    with workspace(MFA) as mfa:
        mfa.run("train_g2p", tmp_path / "dictionary.dict", tmp_path / "g2p.zip", "--phonetisaurus", *ONE_JOB)
    lines = (tmp_path / "dictionary.dict").read_text().splitlines(keepends=True)
    (tmp_path / "dictionary.dict").write_text("".join(line for line in lines if not line.startswith("mat\t")))
    corpus = deepcopy(trained.settings["corpora"]["mine"]) | {
        "path": str(trained.folder / "speech" / "manifest.csv")
    }
    corpus["alignment"] = {
        "model": "model.zip",
        "dictionary": "dictionary.dict",
        "g2p": "g2p.zip",
    }
    study = Study(tmp_path, corpus)

    assert study.run().keys() == {"scan", "prepare_mfa", "fetch_aligner", "align_shard", "phones", "align"}
    assert study.phones().filter(utterance="m3_1", word="mat")["ipa"].to_list() == ["m", "æ", "t"]
    assert "mat,g2p," in (study.results / "unknown_words.csv").read_text()
    same = ["utterance", "start", "end", "ipa"]
    assert_frame_equal(*(one.phones().filter(utterance="m3_0").select(same) for one in (study, trained)))

    old = (tmp_path / "dictionary.dict").stat()
    os.utime(tmp_path / "dictionary.dict", (old.st_atime, old.st_mtime - 1_000))
    assert {"fetch_aligner", "align_shard"} <= study.run("-n").keys()


def test_an_unknown_language_is_refused_before_any_job(tmp_path):
    (tmp_path / "manifest.csv").write_text("audio,speaker,text,emotion\na.wav,ann,Hello,neutral\n")
    study = Study(tmp_path, {"path": "manifest.csv", "language": "xx"})
    printed = snakemake(write_study(tmp_path, **study.settings), "align", check=False)
    assert "corpora.mine: eSpeak NG has no language 'xx'" in printed
    assert "Traceback" not in printed
    assert not jobs_in(printed)


def test_training_on_emodb_finds_its_vowels(shared_data, tmp_path):
    """The recipe was chosen on speakers 03 and 08."""
    emodb = shared_data / "emodb"
    study = Study(
        tmp_path, {"path": str(emodb / "manifest.csv"), "language": "de", "alignment": {"method": "train"}}
    )
    study.run()
    assert study.phones()["utterance"].n_unique() == 351
    assert vowel_frame_f1(study.phones(), emodb / "gold", ("09", "12", "15")) >= 0.80
    assert vowel_frame_f1(study.phones(), emodb / "gold", ("03", "08", "09", "12", "15")) >= 0.80
