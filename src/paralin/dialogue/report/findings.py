"""What the dialogue study found, in sentences that claim no more than its intervals do."""

from collections.abc import Iterator

import polars as pl

from paralin.dialogue.report.results import DialogueResults, Difference, Score
from paralin.dialogue.score_names import FEW_DIALOGUES, SWAPPED
from paralin.report.findings import Finding, Weakness, with_interval

RELATIONS = {1: "is clearly above", 0: "is not shown to differ from", -1: "is clearly below"}
EFFECTS = {1: "clearly helps", 0: "is not shown to help", -1: "clearly hurts"}
RIVALS = {1: "clearly better than", 0: "not clearly different from", -1: "clearly worse than"}
CHANGES = {
    "speech": "Speech",
    "text": "The text",
    "sentiment": "The history's labels",
    "speaker_marks": "Marking who speaks",
    "sentiment_weight": "More weight on the labels",
    "sum_over_current": "Summing over the current label",
}
# A model has collapsed when one reply has this share, in percent, and twice that of the commonest true one.
COLLAPSED = 25


def answer(results: DialogueResults) -> list[str]:
    """The voice first, if a model hears it. The figures are UAs with corrected decisions."""
    sentences, noun = [], results.noun
    twins, swapped = results.leading("speech"), results.leading(SWAPPED)
    if twins:
        sentences.append(
            f"Hearing the voice {EFFECTS[twins.sign]}: the model names the {noun} of {twins.score:.0f}% of "
            f"the turns with it and of {twins.reference_score:.0f}% without, counting each {noun} equally."
        )
    elif current := _against_rule(results, "current_ua", f"the {noun} of a turn"):
        sentences.append(current)
    if swapped:
        unclear = "becomes {}" if _has_few(results) else "becomes {}, which is no clear change"
        change = {1: "falls to {}", 0: unclear, -1: "rises to {}"}[swapped.sign]
        after = change.format(f"{swapped.reference_score:.0f}%")
        sentences.append(f"With the speech of other turns swapped in, that {after}.")
    if response := _against_rule(results, "response_ua", f"the {noun} of the next turn"):
        sentences.append(response)
    if not sentences and (best := results.best_on_dev("bleu")) and (trivial := results.best_trivial("bleu")):
        relation = RIVALS[results.sign(best, trivial)]
        sentences.append(f"The model's replies are {relation} always giving the commonest one.")
    return sentences or ["No model was trained, so there are only baselines."]


def _against_rule(results: DialogueResults, metric: str, what: str) -> str | None:
    best, trivial = results.best_on_dev(f"{metric}_corrected"), results.best_trivial(metric)
    if best is None or trivial is None:
        return None
    start, rule = f"The model names {what} in {best.mean:.0f}% of the cases", f"{trivial.mean:.0f}%"
    if _has_few(results):
        return f"{start} and the best simple rule in {rule}, on too few dialogues to be sure."
    return f"{start}, which is {RIVALS[results.sign(best, trivial)]} the {rule} of the best simple rule."


def _has_few(results: DialogueResults) -> bool:
    return results.test_size[1] < FEW_DIALOGUES


def dialogue_findings(results: DialogueResults) -> list[Finding]:
    return [*against_baselines(results), *changes(results), *swapped_speech(results)]


def against_baselines(results: DialogueResults) -> Iterator[Finding]:
    for metric, task in results.tasks.items():
        best, trivial = results.best_on_dev(metric), results.best_trivial(metric)
        if best is None or trivial is None:
            continue
        unit = "BLEU" if metric == "bleu" else "UA"
        evidence = (
            f"Its {unit} on the test set is {_words(best)}, against {_words(trivial)} for the rule "
            f"`{trivial.variant}`."
        )
        if corrected := results.score(best.variant, f"{metric}_corrected"):
            evidence += f" With corrected decisions it is {_words(corrected)}, "
            evidence += f"which {RELATIONS[results.sign(corrected, trivial)]} the baseline."
        chosen = ", the best variant on dev," if len(results.trained) > 1 else ""
        relation = RELATIONS[results.sign(best, trivial)]
        yield Finding(f"For {task}, `{best.variant}`{chosen} {relation} the best baseline.", evidence)


def changes(results: DialogueResults) -> Iterator[Finding]:
    """Each input or option, from the pairs of variants that differ in nothing else."""
    for change, subject in CHANGES.items():
        for metric in ("current_ua", "response_ua"):
            pairs = results.differences(change, f"{metric}_corrected")
            # Summing can't change the current label.
            if not pairs or (change, metric) == ("sum_over_current", "current_ua"):
                continue
            signs = [pair.sign for pair in pairs]
            sign = max((1, -1), key=signs.count) if any(signs) else 0
            effect = EFFECTS[sign]
            if change == "sentiment":
                effect = effect.replace("is ", "are ").removesuffix("s")
            count = f" in {signs.count(sign)} of {len(pairs)} pairs of variants" if len(pairs) > 1 else ""
            yield Finding(
                f"{subject} {effect} with {results.tasks[metric]}{count}.".replace("hurts with", "hurts"),
                " ".join(_compared(pair, f"`{pair.reference}`") for pair in pairs),
            )


def swapped_speech(results: DialogueResults) -> Iterator[Finding]:
    if checks := results.differences(SWAPPED, "current_ua_corrected"):
        using = [check for check in checks if check.sign > 0]
        count = f"{len(using)} of {len(checks)} listening variants clearly use"
        alone = f"`{checks[0].variant}` {'clearly uses' if using else 'is not shown to use'}"
        yield Finding(
            f"{count if len(checks) > 1 else alone} the voice.",
            " ".join(_compared(check, "itself with swapped speech") for check in checks),
        )


def weaknesses(results: DialogueResults) -> Iterator[Weakness]:
    _, dialogues = results.test_size
    if _has_few(results):
        yield Weakness(
            f"The test set has only {dialogues} dialogue(s); calling a difference clear needs "
            f"{FEW_DIALOGUES}.",
            "Add dialogues, or give the test set a larger share.",
            serious=True,
        )
    if results.trained and results.seeds < 2:
        yield Weakness(
            "Each variant was trained once, so the intervals leave out the luck of training.",
            "List several `seeds`.",
        )
    if results.tables["data"]["shared_speakers"].sum():
        yield Weakness(
            "The sets share speakers, so the scores are not for new speakers.", "Split the corpus by speaker."
        )
    if results.leading(SWAPPED) and not results.leading("speech"):
        yield Weakness(
            "No variant differs from one that listens only in speech, so its worth is not measured.",
            "Add a variant without `speech` that is otherwise the same and trained alike.",
        )
    for variant, label in _with_one_answer(results):
        yield Weakness(
            f"`{variant}` calls every test turn {label}, so it has learnt nothing of the {results.noun}.",
            "Unless its inputs can't tell, its training has failed and makes the others look too good. "
            "Try another learning rate, or more steps.",
        )
    shares = dict(results.variety.select("variant", "commonest_reply").rows())
    for variant, share in shares.items():
        if variant and share >= max(COLLAPSED, 2 * shares.get(None, 0)):
            yield Weakness(
                f"`{variant}` gives one and the same reply to {share:.0f}% of the test examples.",
                "Train it longer, or on more dialogues. Until then, its BLEU says little.",
            )


def _with_one_answer(results: DialogueResults) -> list[tuple[str, str]]:
    """The variants that name only one current label, even with corrected decisions, and that label."""
    given = results.tables["confusion"].filter(pl.col("count") > 0, task="current", decision="corrected")
    answers = given.select("variant", "predicted").unique(maintain_order=True)
    return answers.filter(pl.col("variant").is_unique()).rows()


def _compared(pair: Difference, reference: str) -> str:
    difference = with_interval(pair.difference, pair.low, pair.high, ".1f")
    return (
        f"`{pair.variant}` has a corrected UA of {pair.score:.1f}, against {pair.reference_score:.1f} for "
        f"{reference}: a difference of {difference}."
    )


def _words(score: Score) -> str:
    return with_interval(score.mean, score.low, score.high, ".1f")
