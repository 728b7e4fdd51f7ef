import math
import random
from collections import Counter, defaultdict

import pytest

from paralin.corpora.dawid_skene import dawid_skene

LABELS = ("angry", "sad", "neutral")


def votes_of_a_crowd(seed):
    """Two careful annotators, and three who mostly say `neutral`."""
    rng = random.Random(seed)
    truth = {f"clip{number}": rng.choice(LABELS) for number in range(120)}
    votes = [
        (clip, f"annotator{who}", label if rng.random() < skill else rng.choice(otherwise))
        for clip, label in truth.items()
        for who, (skill, otherwise) in enumerate([(0.9, LABELS)] * 2 + [(0.2, ["neutral"])] * 3)
        if rng.random() < 0.95
    ]
    return truth, votes


def by_loops(votes, rounds):
    clips = defaultdict(list)
    for clip, who, vote in votes:
        clips[clip].append((who, vote))
    belief = {
        clip: {k: sum(v == k for _, v in cast) / len(cast) for k in LABELS} for clip, cast in clips.items()
    }
    for _ in range(rounds):
        said, total, prior = Counter(), Counter(), Counter()
        for clip, cast in clips.items():
            prior.update(belief[clip])
            for who, vote in cast:
                for k in LABELS:
                    said[who, k, vote] += belief[clip][k]
                    total[who, k] += belief[clip][k]
        for clip, cast in clips.items():
            odds = {k: prior[k] * math.prod(said[w, k, v] / total[w, k] for w, v in cast) for k in LABELS}
            belief[clip] = {k: odds[k] / sum(odds.values()) for k in LABELS}
    return {clip: max(shares.items(), key=lambda item: item[1]) for clip, shares in belief.items()}


@pytest.mark.parametrize("seed", range(3))
def test_agrees_with_plain_loops_and_beats_the_majority(seed):
    truth, votes = votes_of_a_crowd(seed)
    found = dawid_skene(*zip(*votes, strict=True), rounds=8, tolerance=-math.inf)
    assert found == {
        clip: (label, pytest.approx(p, abs=1e-6)) for clip, (label, p) in by_loops(votes, 8).items()
    }
    found = dawid_skene(*zip(*votes, strict=True))
    majority = {clip: Counter(v for c, _, v in votes if c == clip).most_common(1)[0][0] for clip in truth}
    right = [
        sum(guess(clip) == label for clip, label in truth.items())
        for guess in (lambda c: found[c][0], majority.get)
    ]
    assert right[0] > right[1] + 10
