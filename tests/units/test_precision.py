"""`precision: auto` takes bfloat16 only where it has been seen to keep the units."""

import json

import numpy as np
import polars as pl
import pytest
import soundfile

from encoders.tiny_encoders import build, noise, save
from paralin.encoders.hardware import Hardware
from paralin.units import fidelity, precision
from paralin.units.fidelity import Fidelity


def test_fidelity_by_hand():
    exact = np.array([[1, 0], [0, 1], [3, 4], [2, 0]], np.float32)
    found = np.array([[2, 0], [0, 1], [4, 3], [2, 0]], np.float32)
    result = Fidelity.of(found, exact, np.eye(2, dtype=np.float32))
    assert (result.cosine, result.same_unit) == pytest.approx(((3 + 24 / 25) / 4, 0.75))
    assert Fidelity(0.999, 0.99).passes
    assert not Fidelity(0.9997, 0.974).passes
    assert not Fidelity(0.998, 1).passes


@pytest.fixture
def resolve(tmp_path, monkeypatch):
    """Resolves on 24 s of audio and a damaged file, as a machine whose best precision is `best` would."""
    monkeypatch.setattr(precision, "TRIAL_SECONDS", 20)
    monkeypatch.setattr(precision, "UNITS", 8)
    choose = Hardware.choose
    lists = []
    for corpus in ("one", "two"):
        paths = [str(tmp_path / f"{corpus}{index}.wav") for index in range(7)]
        for path, clip in zip(paths, noise(*[32_000] * 7), strict=True):
            soundfile.write(path, clip, 16_000, "FLOAT")
        (tmp_path / f"{corpus}0.wav").write_text("damaged")
        clips = {"clip": paths, "audio": paths, "start": None, "end": None, "channel": None, "duration": 2}
        pl.DataFrame(clips).write_parquet(tmp_path / corpus)
        lists.append([tmp_path / corpus])

    def run(model, best="bfloat16", corpora=2):
        monkeypatch.setattr(Hardware, "choose", lambda wanted=best, device=None: choose(wanted, device))
        record, trials = tmp_path / "record", [tmp_path / "first", tmp_path / "last"]
        folder = save(model, tmp_path / "model")
        precision.record_precision("model", folder, [0, None], lists[:corpora], record, trials, 1)
        return json.loads(record.read_text())["precision"], [json.loads(path.read_text()) for path in trials]

    return run


def test_one_layer_that_loses_its_units_decides_for_float32(resolve, monkeypatch):
    monkeypatch.setattr(fidelity, "LEAST_SAME_UNIT", 0.9)
    model = build()
    assert resolve(model)[0] == "bfloat16"
    # An offset that the next layer takes out again leaves bfloat16 no digits for the signal.
    last = model.encoder.layers[-1].feed_forward
    last.intermediate_dense.bias.data += 3_000
    last.output_dense.bias.data -= 3_000 * last.output_dense.weight.data.sum(1)
    chosen, (first, output) = resolve(model)
    assert chosen == "float32"
    assert output["same_unit"] < 0.9 < first["same_unit"]


@pytest.mark.parametrize(
    ("settings", "reason"), [({"best": "float32"}, "has no bfloat16"), ({"corpora": 1}, "minutes of audio")]
)
def test_with_no_trial_it_is_float32(resolve, settings, reason):
    chosen, trials = resolve(build(), **settings)
    assert chosen == "float32"
    assert reason in trials[0]["reason"]
