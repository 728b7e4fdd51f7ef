"""A study that the released code finished goes on without aligning, extracting or training again."""

import json
import os
import subprocess
import zipfile

import polars as pl
import pytest

import toy
from paralin.encoders.store import read_features, read_pooled
from running import ROOT, jobs_in, paralin, snakemake, write_study

RELEASE = "c21d93d"


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip("needs the project's git history")
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    return {"root": folder, "env": os.environ | {"PYTHONPATH": str(folder / "src")}}


def stored(results):
    """What was costly, by content."""
    frames = {
        (shard.parent.parent.name, clip): features.tobytes()
        for shard in results.glob("features/*/*/frames-1/*.parquet")
        for clip, features in read_features(shard)
    }
    means = {
        clip: mean.tobytes()
        for shard in results.glob("features/*/*/pooled-1/*.parquet")
        for clip, mean in zip(*read_pooled(shard), strict=True)
    }
    patterns = (
        "dialogue/models/**/*.safetensors",
        "finetuned/*/*.safetensors",
        "units/main/k*/*.safetensors",
    )
    weights = {path.relative_to(results): path.read_bytes() for one in patterns for path in results.glob(one)}
    times = pl.read_parquet(
        results / "corpora/two/phones.parquet", columns=["utterance", "start", "end", "phone"]
    )
    return frames, means, weights, times.rows()


def probabilities(results):
    """Of the current sentiment, by variant and example."""
    return {
        (run.parent.name, answer["row"]): answer["current_sentiment"]
        for run in results.glob("dialogue/runs/*/seed0.json")
        for answer in json.loads(run.read_bytes())["answers"]
        if "current_sentiment" in answer
    }


def test_the_releases_results_are_taken_over(release, tmp_path):
    settings = toy.study(tmp_path) | {"shard_seconds": 100}
    settings["vowels"] = {
        key: settings["vowels"][key] for key in ("corpora", "encoder", "clusters", "seed_control")
    }
    settings["corpora"]["two"]["alignment"] = {"method": "train"}
    settings["corpora"]["two"]["max_failed"] = 0.9
    training = {"steps": 2, "batch_size": 4}
    settings["dialogue"]["encoder"]["finetune"] = {
        "corpus": "two",
        "splits": {"share": 0.2},
        "training": training,
    }
    settings["dialogue"]["training"]["precision"] = "bfloat16"
    study, results = write_study(tmp_path, **settings), tmp_path / "out"
    snakemake(study, "bundle", **release)
    before, coarse = stored(results), probabilities(results)
    assert all(before)
    (results / "notes.txt").write_text("mine")

    # Shards now hold other clips, and each clip is found wherever it was.
    settings["vowels"] |= {"robust": False, "acoustics": False}
    study = write_study(tmp_path, **settings | {"shard_seconds": 15})
    jobs = jobs_in(snakemake(study, "bundle"))
    assert not jobs.keys() & {"precision", "train_aligner", "align_shard"}
    assert not [log for log in results.glob("logs/extract*/*.log") if "clips through" in log.read_text()]
    for stage in ("finetune", "train_variant"):
        assert "Taken over" in next(results.glob(f"logs/{stage}/*.log")).read_text()
    assert stored(results) == before
    exact = probabilities(results)
    assert exact != coarse
    assert exact == {example: pytest.approx(old, abs=0.005) for example, old in coarse.items()}
    # The release's trial had too little audio for bfloat16, on any processor.
    assert {
        json.loads(path.read_text())["precision"] for path in results.glob("features/*/layer-1.json")
    } == {"float32"}
    with zipfile.ZipFile(results / "bundle.zip") as bundle:
        assert b"0.1.0" in bundle.read("study/versions.csv")

    assert "Freed" in paralin("clean", study)
    assert not (results / "store/release").exists()
    assert not jobs_in(snakemake(study, "bundle"))
    assert stored(results) == before
    assert (results / "notes.txt").read_text() == "mine"
