import random
from collections import Counter
from itertools import combinations

import pytest

from paralin.config.splits import Splits
from paralin.errors import InputError
from paralin.training.splits import SPLITS, divide


def calls(count, callers, seed=0):
    """As in Switchboard: some people call often, and each time someone else."""
    draw = random.Random(seed)
    weights = [draw.expovariate(1) for _ in range(callers)]
    return {f"call{at}": set(map(str, draw.choices(range(callers), weights, k=2))) for at in range(count)}


def shared_speakers(speakers, sets):
    casts = [set().union(*(speakers[name] for name in sets if sets[name] == split)) for split in SPLITS]
    return set().union(*(one & other for one, other in combinations(casts, 2)))


@pytest.mark.parametrize("seed", range(3))
def test_callers_of_many_calls_are_kept_apart_and_most_calls_are_kept(seed):
    speakers = calls(1236, 540, seed)
    division = divide(speakers, {}, Splits(seed=seed))
    sizes = Counter(division.sets.values())
    assert division.method == "speaker"
    assert not shared_speakers(speakers, division.sets)
    assert 62 <= sizes["dev"] <= 66
    assert 62 <= sizes["test"] <= 66
    assert sizes["train"] > 700


def test_the_split_follows_its_seed_and_not_the_order_of_the_rows():
    speakers = calls(200, 300)
    division = divide(speakers, {}, Splits())
    assert divide(dict(reversed(speakers.items())), {}, Splits()) == division
    assert divide(speakers, {}, Splits(seed=1)) != division


def test_five_sessions_give_one_each_to_dev_and_test():
    speakers = {f"d{at}": {f"{at % 5}f", f"{at % 5}m"} for at in range(150)}
    assert Counter(divide(speakers, {}, Splits()).sets.values()) == {"train": 90, "dev": 30, "test": 30}


@pytest.mark.parametrize("cast", [lambda at: {"host", f"guest{at}"}, lambda at: {"A", "B"}, lambda at: set()])
def test_a_corpus_that_allows_no_split_by_speaker_is_split_by_dialogue(cast):
    speakers = {f"d{at}": cast(at) for at in range(100)}
    division = divide(speakers, {}, Splits())
    assert division.method == "dialogue"
    assert Counter(division.sets.values()) == {"train": 90, "dev": 5, "test": 5}
    with pytest.raises(InputError, match="share no speaker"):
        divide(speakers, {}, Splits(by="speaker"))


def test_a_given_split_stays_and_a_missing_dev_set_comes_from_train():
    speakers = {f"d{at}": {str(at)} for at in range(20)}
    given = {name: "test" if at < 4 else "train" for at, name in enumerate(speakers)}
    division = divide(speakers, given, Splits(share=0.1))
    assert (division.method, division.drawn) == ("corpus", ("dev",))
    assert [given[name] for name, split in division.sets.items() if split != "train"] == ["test"] * 4 + [
        "train"
    ] * 2


def test_two_dialogues_are_too_few():
    with pytest.raises(InputError, match="the corpus has 2"):
        divide({"a": {"1"}, "b": {"2"}}, {}, Splits())
