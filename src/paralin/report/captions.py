"""The captions of the figures. A table brings its own."""

from paralin.report.catalogue import Exhibit
from paralin.report.summary import Summary
from paralin.report.vowel_results import VowelResults

VOWEL_CAPTIONS = {
    "held_out": "Held-out distance between corpora at k = {k:,}, with its 95% interval over speakers and "
    "sentences. It is zero in expectation where nothing differs, and only cells whose interval is above "
    "zero are coloured. It shrinks on small samples, so cells are ranked by the anchors and not by this "
    "map.",
    "anchors": "The vowels from nearest to farthest, for each pair of corpora and emotion, at k = {k:,} and "
    "matched sample sizes, with 95% intervals. Sizes are matched within a panel, not between panels. A "
    "vowel with too little data is left out.",
    "floor": "Eq. 1 between two corpora against Eq. 1 within them, on subsets of matched size that share no "
    "speaker or sentence, at k = {k:,}. A point is one vowel in one emotion. On the dashed line, the "
    "corpora differ no more than two parts of one corpus do.",
    "same_vowel": "Held-out distance from each vowel of one corpus to each vowel of the other, at k = {k:,} "
    "and matched sizes. Where the units carry vowels across languages, the outlined diagonal is lowest.",
    "comparisons": "Each vowel's distance in each analysis at k = {k:,}, with 95% intervals. Each analysis "
    "has its own units, so compare the order of the vowels and not the size.",
    "controls": "Controls for each number of units, as far as the study has them: how often the same vowel "
    "in the other corpus is nearer than a different one, Kendall's τ between two k-means seeds at matched "
    "sizes, and how much a unit says about its phone. Dashed lines are chance.",
    "languages": "Each corpus's distribution over {shown_k:,} units, with the units in the order of their "
    "frequency in {first}.",
    "vowels": "Each vowel's distribution over {shown_k:,} units, in all corpora together, with the units in "
    "the order of their frequency in all frames.",
    "vowel_a": "The distribution of the vowel a over {shown_k:,} units in each corpus, with the units in "
    "the order of their frequency in all of that corpus's frames.",
    "emotions": "The vowel a in {first}: each emotion's distribution minus the distribution over all "
    "emotions, for those of the {shown_k:,} units that hold the vowel.",
}
AT_THE_FINDINGS_K = ("held_out", "anchors", "floor", "same_vowel", "comparisons")

CONFUSION = (
    "Confusion matrices of the {task} sentiment on the test set, summed over the seeds, for plain and for "
    "prior-corrected decisions. A class that never occurs has an empty row."
)
DIALOGUE_CAPTIONS = {
    "intervals": "Scores on the test set as means over the seeds, with 95% intervals over dialogues.",
    "window": "Scores on the test set against the number of earlier turns, with 95% intervals over "
    "dialogues. A line joins variants that differ only in their window, and has the name of the widest.",
    "learning_curves": "Training and dev loss, with a pair of lines for each seed. Variants with different "
    "targets have losses that are not comparable.",
    "confusion_current": CONFUSION.format(task="current"),
    "confusion_response": CONFUSION.format(task="response"),
}


def figure_caption(summary: Summary, exhibit: Exhibit) -> str:
    if exhibit.part == "dialogue":
        sentences = [DIALOGUE_CAPTIONS[exhibit.kind]]
    else:
        results = VowelResults(summary)
        k, first = exhibit.k or results.findings_k, results.label(results.study.corpora[0])
        sentences = [
            VOWEL_CAPTIONS[exhibit.kind].format(k=k, shown_k=results.study.shown_k, first=first),
            results.k_verdict(k) if exhibit.kind in AT_THE_FINDINGS_K else "",
        ]
    return " ".join(filter(None, [*sentences, summary.outline.only(exhibit.part).notice]))
