import json

import numpy as np
import polars as pl
import pytest

from paralin.config.splits import Splits
from paralin.dialogue.examples import read_examples
from paralin.dialogue.recipe import SENTIMENTS
from paralin.dialogue.selection import select_turns
from paralin.dialogue.turns import prepare_turns
from paralin.encoders.store import ShardWriter
from paralin.errors import InputError

FILES = ("turns", "speech", "statistics", "description", "excluded")


def utterances():
    """Three dialogues of twelve turns, in shuffled rows. Ann speaks twice, and then her partner once."""
    rows = [
        {
            "utterance": f"{split}{turn}",
            "clip": f"{split}{turn}",
            "dialogue": split,
            "split": split,
            "turn": turn,
            "speaker": "Ann" if turn % 3 < 2 else f"{split} partner",
            "text": f"Turn {turn}",
            "sentiment": ("positive", "neutral", "neutral", "negative")[turn % 4],
        }
        for split in ("train", "dev", "test")
        for turn in range(12)
    ]
    absent = {name: pl.lit(None, pl.String) for name in ("audio", "start", "channel", "duration")}
    return pl.DataFrame(rows).with_columns(**absent).sample(fraction=1, shuffle=True, seed=0)


def changed(table, utterance, **values):
    chosen = pl.col("utterance") == utterance
    return table.with_columns(
        pl.when(chosen).then(pl.lit(value)).otherwise(name).alias(name) for name, value in values.items()
    )


def prepare(folder, table, responder="anyone", pooled=None, labels=SENTIMENTS):
    table.write_parquet(folder / "utterances")
    outputs = [folder / name for name in FILES]
    prepare_turns("c", folder / "utterances", Splits(), responder, labels, 0.1, *outputs, pooled)
    return read_examples(folder / "turns", pooled and folder / "speech", 2, labels)


def texts(example):
    return [turn.text for turn in (*example.history, example.current, example.response)]


def test_examples_follow_the_turns_and_stay_within_their_dialogue(tmp_path):
    for examples in prepare(tmp_path, utterances()).values():
        expected = [[f"turn {at}" for at in range(max(turn - 2, 0), turn + 2)] for turn in range(11)]
        assert [texts(example) for example in examples] == expected


def test_table_2_counts_the_examples_and_tells_of_shared_speakers(tmp_path):
    prepare(tmp_path, utterances())
    assert pl.read_csv(tmp_path / "statistics").rows() == [
        (split, 11, 1, 2, 3, 2, 6, 1, 0, round(4 / 11, 4)) for split in ("train", "dev", "test")
    ]
    assert "1 of 2 in test" in " ".join(json.loads((tmp_path / "description").read_text())["notes"])


def test_only_a_change_of_speaker_makes_an_example_when_that_is_asked(tmp_path):
    examples = prepare(tmp_path, utterances(), "other_speaker")["test"]
    assert [example.current.text for example in examples] == [f"turn {at}" for at in (1, 2, 4, 5, 7, 8, 10)]


def test_turns_that_cannot_be_used_are_listed_and_the_rest_keep_their_own_speech(tmp_path):
    table = changed(changed(utterances(), "test1", sentiment=None), "test2", text="[laughter]")
    table = changed(changed(table, "dev0", dialogue=None), "dev1", dialogue="alone")
    with ShardWriter(tmp_path / "pooled", 1, 0, 0.02, pooled=True) as shard:
        for clip, turn in table.filter(pl.col("clip") != "test3").select("clip", "turn").rows():
            shard.add(clip, np.array([turn], np.float32))
        shard.fail("test3", "it is too short")
    examples = prepare(tmp_path, table, pooled=[tmp_path / "pooled"])["test"]
    assert texts(examples[0]) == ["turn 0", "turn 4"]
    assert all(one.current.text == f"turn {one.current.speech[0]:.0f}" for one in examples)
    assert dict(pl.read_parquet(tmp_path / "excluded").select("utterance", "reason").rows()) == {
        "test1": "it has no sentiment label",
        "test2": "it has no words",
        "test3": "it is too short",
        "dev0": "it belongs to no dialogue",
        "dev1": "no turn of its dialogue has a response",
    }


def test_a_split_that_cuts_through_a_dialogue_is_refused(tmp_path):
    with pytest.raises(InputError, match="Corpus 'c': Its `split` cuts through the dialogues train,"):
        prepare(tmp_path, changed(utterances(), "train3", split="test"))


def test_a_corpus_without_dialogues_is_refused(tmp_path):
    with pytest.raises(InputError, match="No utterance has a `dialogue`"):
        prepare(tmp_path, utterances().with_columns(dialogue=pl.lit(None, pl.String)))


def reasons(folder):
    return dict(pl.read_parquet(folder / "excluded").select("utterance", "reason").rows())


def test_the_later_sets_copy_of_some_audio_is_listed_and_is_in_no_example(tmp_path):
    table = changed(changed(utterances(), "test5", clip="train2"), "dev0", clip="train2")
    table = changed(changed(table, "test9", clip="dev7"), "train8", clip="train9")
    examples = prepare(tmp_path, table)
    assert reasons(tmp_path) == {
        "test5": "its audio is in the training set too",
        "dev0": "its audio is in the training set too",
        "test9": "its audio is in the dev set too",
    }
    assert len(examples["train"]) == 11
    pairs = [texts(example)[-2:] for example in examples["test"]]
    assert pairs == [[f"turn {at}", f"turn {at + 1}"] for at in (0, 1, 2, 3, 6, 7, 10)]
    assert not {"turn 5", "turn 9"} & {text for example in examples["test"] for text in texts(example)}
    assert "3 dev or test turns are left out" in (tmp_path / "description").read_text()
    assert not {"test5", "dev0", "test9"} & set(select_turns(table, Splits(), "anyone").sets["utterance"])


def test_a_copy_is_found_by_its_samples_or_by_its_place_in_a_recording(tmp_path):
    table = utterances().with_columns(
        audio=pl.lit("call.wav"),
        start=pl.col("turn") + 12.0 * pl.col("split").replace_strict({"train": 0, "dev": 1, "test": 2}),
        duration=1.2,
        channel=0,
        sound="clip",
    )
    table = changed(changed(table, "test3", start=4.3), "test4", start=4.3, channel=1)
    prepare(tmp_path, changed(table, "test8", sound="train1"))
    assert reasons(tmp_path).keys() == {"test3", "test8"}


def test_a_test_set_that_is_all_copies_is_refused(tmp_path):
    with pytest.raises(InputError, match="test set has no example left"):
        prepare(tmp_path, utterances().with_columns(pl.col("clip").str.replace("test", "train")))


def test_audio_that_fails_moves_no_dialogue_to_another_set():
    table = utterances().with_columns(dialogue=pl.format("{}{}", "split", pl.col("turn") // 2), split=None)
    whole = select_turns(table, Splits(share=0.2), "anyone")
    lost = whole.turns.filter(split="train")["utterance"][0]
    assert select_turns(table, Splits(share=0.2), "anyone", unheard=[lost]).turns.equals(
        whole.turns.filter(pl.col("dialogue") != whole.turns.filter(utterance=lost)["dialogue"].item())
    )


def test_emotions_stand_in_for_the_sentiments(tmp_path):
    emotion = (pl.col("turn") % 4).replace_strict(dict(enumerate(["fear", "irony", "neutral", "anger"])))
    table = utterances().with_columns(emotion=emotion)
    examples = prepare(tmp_path, table, labels=("anger", "fear", "irony"))["test"]
    assert [example.current.sentiment for example in examples] == [1, 2, 0, 1, 2, 0, 1, 2]
    assert set(reasons(tmp_path).values()) == {"its emotion is none of the study's"}
    assert pl.read_csv(tmp_path / "statistics").select("anger", "fear", "irony").row(0) == (2, 3, 3)
    with pytest.raises(InputError, match=r"No utterance has the emotion joy.*anger, fear, irony, neutral"):
        prepare(tmp_path, table, labels=("anger", "joy"))
    with pytest.raises(InputError, match="No utterance has an `emotion`"):
        prepare(tmp_path, table.with_columns(emotion=pl.lit(None, pl.String)), labels=("anger", "joy"))


def test_the_responders_last_label_is_from_before_the_current_turn_however_long_ago(tmp_path):
    # The partner's turns are 2, 5, 8 and 11, and the labels go 0, 1, 1, 2 in a circle.
    known = [example.responder_last for example in prepare(tmp_path, utterances())["test"]]
    assert known == [None, None, 1, 1, 1, 0, 0, 1, 2, 2, 0]
