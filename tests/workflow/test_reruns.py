"""Only what is out of date reruns, and all that is.

The tests share one finished study, and each leaves it finished. Checksums are off, as they are for the large
files of a real study: with them, Snakemake would hide needless reruns of these small ones.
"""

import os
import shutil
from collections import Counter
from copy import deepcopy

import polars as pl
import pytest

import toy
from running import ROOT, jobs_in, snakemake, write_study

NUMBERS = ("vowels/distances.csv", "dialogue/scores.csv")
VOWELS = NUMBERS[0]
ENCODING = {"extract", "extract_pooled", "precision", "precision_pooled", "download_model"}


class Study:
    def __init__(self, folder):
        self.folder, self.settings = folder, toy.study(folder)
        # The dialogues get a corpus of their own, so that most changes need not train again.
        self.settings["corpora"]["talk"] = toy.corpus(folder / "talk")
        self.settings["dialogue"]["corpus"] = "talk"

    def run(self, *arguments, settings=None, **options):
        path = write_study(self.folder, **(settings or self.settings))
        return jobs_in(snakemake(path, *arguments, "--max-checksum-file-size", "1", **options))

    def would_run(self, change, **options):
        settings = deepcopy(self.settings)
        change(settings)
        return self.run(*NUMBERS, "-n", settings=settings, **options)

    def edit_manifest(self, column, value):
        path = self.folder / "one" / "manifest.csv"
        table = pl.read_csv(path, infer_schema=False)
        table[0, column] = value
        table.write_csv(path)

    def frames(self, **cell):
        table = pl.read_parquet(self.folder / "out" / "vowels" / "histograms.parquet")
        return table.filter(**cell)["frames"].sum()


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    study = Study(tmp_path_factory.mktemp("a study's folder"))
    assert study.run(*NUMBERS)["extract"] == 4
    return study


def test_nothing_changed(study):
    assert study.run(*NUMBERS) == {}


def test_a_setting_from_any_folder(study, tmp_path):
    def smoothing(settings):
        settings["vowels"]["statistics"] = {"smoothing": 1}

    here = study.would_run(smoothing)
    assert here == study.would_run(smoothing, cwd=tmp_path)
    assert "analyse_vowels" in here
    assert not here.keys() & {"codebook", "units", "train_variant", *ENCODING}


def test_a_new_k(study):
    jobs = study.would_run(lambda settings: settings["vowels"]["clusters"].append(9))
    assert (jobs["codebook"], jobs["units"]) == (1, 1)
    assert not jobs.keys() & {"scan", "sample", "phones", *ENCODING}


def test_one_more_variant(study):
    jobs = study.would_run(lambda settings: settings["dialogue"]["variants"].update(plain={"history": []}))
    assert jobs == {"train_variant": 1, "score_dialogue": 1}


def test_the_vowel_map(study):
    table = shutil.copy(ROOT / "src/paralin/alignment/vowels.csv", study.folder)
    jobs = study.would_run(lambda settings: settings["vowels"].update(vowel_map=str(table)))
    assert jobs["phones"] == 2
    assert not jobs.keys() & {"scan", "read_textgrids", "codebook", *ENCODING}


def test_an_emotion_label(study):
    before = study.frames(corpus="one", emotion="anger")
    study.edit_manifest("emotion", "Angry")
    jobs = study.run(VOWELS)
    assert (jobs["scan"], jobs["sample"]) == (1, 1)
    assert not jobs.keys() & ENCODING
    assert study.frames(corpus="one", emotion="anger") == before + 29


def test_a_transcript(study):
    study.edit_manifest("text", "other words")
    jobs = study.run("vowels")
    assert jobs["scan"] == 1
    assert not jobs.keys() & {"sample", "codebook", *ENCODING}


def test_a_textgrid_replaced_by_an_older_one(study):
    before, grid = study.frames(corpus="one", vowel="i"), study.folder / "one/grids/s0_1.TextGrid"
    times = grid.stat().st_atime_ns, grid.stat().st_mtime_ns
    grid.write_text(grid.read_text().replace("IY1", "EH1"))
    os.utime(grid, ns=times)
    jobs = study.run(VOWELS)
    assert not jobs.keys() & {"codebook", *ENCODING}
    assert before - study.frames(corpus="one", vowel="i") == study.frames(corpus="one", vowel="e") > 0


def test_audio_replaced_by_a_file_of_the_same_size_and_age(study):
    audio = study.folder / "one/s0_1.wav"
    times = audio.stat().st_atime_ns, audio.stat().st_mtime_ns
    toy.write_clip(audio.parent, audio.stem, take=1)
    os.utime(audio, ns=times)
    jobs = study.run(VOWELS)
    assert (jobs["extract"], jobs["codebook"]) == (1, 1)


def test_audio_that_was_only_touched(study):
    (study.folder / "one/s0_1.wav").touch()
    assert study.run("features") == {"scan": 1}
    study.run(VOWELS)


def test_one_more_speaker_and_one_more_corpus(study):
    toy.add_speaker(study.folder / "two", "new")
    study.settings["corpora"]["three"] = toy.corpus(study.folder / "three", speakers=2)
    study.settings["vowels"]["corpora"].append("three")
    assert study.run(VOWELS)["extract"] == 2
    assert study.frames(corpus="two") == 6 * 8 * 29
    assert study.run(*NUMBERS) == {}


@pytest.fixture(scope="module")
def other_copy(tmp_path_factory):
    """The workflow and the library as a new install would lay them out: elsewhere, and newer."""
    root = tmp_path_factory.mktemp("install")
    for name in ("src", "rules", "workflow_scripts", "envs", "profiles"):
        shutil.copytree(ROOT / name, root / name, copy_function=shutil.copy)
    shutil.copy(ROOT / "Snakefile", root)
    return root


@pytest.mark.parametrize(
    ("module", "addition", "reruns", "spared"),
    [
        (
            "encoders/encoder.py",
            "# A comment.",
            set(),
            {"extract", "scan", "analyse_vowels", "train_variant"},
        ),
        ("encoders/wav2vec.py", "NEW = 1", {"extract", "codebook", "train_variant"}, {"scan", "phones"}),
        ("units/minibatch.py", "NEW = 1", {"codebook", "units"}, {"sample", "train_variant", *ENCODING}),
        ("vowels/measures.py", "NEW = 1", {"analyse_vowels"}, {"codebook", "train_variant", *ENCODING}),
        ("report/heat_maps.py", "NEW = 1", set(), {"analyse_vowels", "codebook", "train_variant", *ENCODING}),
    ],
)
def test_a_change_of_the_library(study, other_copy, module, addition, reruns, spared):
    path = other_copy / "src" / "paralin" / module
    original = path.read_text()
    path.write_text(f"{original}\n{addition}\n")
    environment = os.environ | {"PYTHONPATH": str(other_copy / "src")}
    jobs = study.run(*NUMBERS, "-n", root=other_copy, env=environment)
    path.write_text(original)
    assert reruns <= jobs.keys() if reruns else jobs == Counter()
    assert not jobs.keys() & spared
