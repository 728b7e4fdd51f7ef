"""The dialogue study's findings, and which of its exhibits a study gets."""

from pathlib import Path

import polars as pl
import pytest

from paralin.dialogue.report.findings import dialogue_findings
from paralin.dialogue.report.results import DialogueResults
from paralin.report.exhibits import Plot, exhibits_of
from paralin.report.opening import opening_of
from paralin.report.summary import read_summary
from paralin.report.typesetting import lay_out
from report import simulation


def claims(summary):
    return [finding.claim for finding in dialogue_findings(DialogueResults(summary))]


def problems(summary):
    return " ".join(weakness.problem for weakness in opening_of(summary, "dialogue").weaknesses)


def exhibits(summary):
    return {one.name.removeprefix("dialogue_"): one.content for one in exhibits_of(summary, "dialogue")}


def test_only_the_variant_that_knows_something_beats_the_baselines(summary):
    current, response, _, *others = claims(summary)
    assert "is clearly above" in current
    assert "is not shown to differ" in response
    assert others == [
        "Speech clearly helps with the current sentiment.",
        "Speech is not shown to help with the response's sentiment.",
        "2 of 2 listening variants clearly use the voice.",
    ]
    assert opening_of(summary, "dialogue").answer.startswith("Hearing the voice clearly helps")


def test_twins_that_stop_at_different_steps_stay_twins(summary, changed):
    stopped = changed("dialogue", variants=lambda table: table.with_columns(steps=pl.int_range(pl.len())))
    assert claims(stopped) == claims(summary)


def test_a_bundle_that_cannot_tell_how_its_variants_were_trained_pairs_none():
    released = read_summary(Path(__file__).with_name("bundle-0.1.0.zip"))
    assert len(claims(released)) == 3
    assert "is clearly above" in claims(released)[0]


def test_the_best_variant_is_chosen_on_dev_and_not_on_test(changed):
    def text_wins(table):
        return table.with_columns(current_ua=pl.when(variant="text").then(100.0).otherwise(1.0))

    assert (
        "`text`, the best variant on dev, is not shown to"
        in claims(changed("dialogue", dev_scores=text_wins))[0]
    )


def test_a_difference_that_prints_as_zero_is_not_clear(changed):
    tiny = changed("dialogue", differences=lambda table: table.with_columns(low=0.003, high=0.004))
    assert not any("is clearly" in claim or "clearly helps" in claim for claim in claims(tiny))


def test_a_few_test_dialogues_make_no_difference_clear(changed):
    few = changed("dialogue", data=lambda table: table.with_columns(dialogues=5))
    assert not any("is clearly" in claim or "clearly helps" in claim for claim in claims(few))
    assert "only 5 dialogue" in problems(few)
    answer = opening_of(few, "dialogue").answer
    assert "too few dialogues to be sure" in answer
    assert "no clear change" not in answer


def test_one_reply_for_everything_is_a_weakness(summary, changed):
    same = pl.when(variant="lm").then(90.0).otherwise("commonest_reply")
    collapsed = changed("dialogue", variety=lambda table: table.with_columns(commonest_reply=same))
    assert "`lm` gives one and the same reply to 90%" in problems(collapsed)
    assert "the same reply" not in problems(summary)


def test_one_label_for_everything_is_a_weakness(summary, changed):
    same = pl.when(variant="full").then(pl.lit("neutral")).otherwise("predicted")
    collapsed = changed("dialogue", confusion=lambda table: table.with_columns(predicted=same))
    assert problems(collapsed).count("every test turn") == 1
    assert "`full` calls every test turn neutral" in problems(collapsed)
    assert "every test turn" not in problems(summary)


def test_exhibits_without_data_are_left_out(summary, odd):
    only_replies = exhibits(read_summary(odd / "bundle.zip"))
    assert exhibits(summary).keys() - only_replies.keys() == {
        *("overview", "differences", "table3_task_order", "figure3_window"),
        *("confusion_current", "confusion_response"),
    }
    (axes,) = only_replies["intervals"].draw().axes
    assert axes.get_xlabel() == "BLEU"


def test_no_axis_makes_a_small_difference_look_large(changed):
    def close(table):
        score = pl.when(variant="full").then(0.5).otherwise(0.47)
        return table.with_columns(mean=score, low=score, high=score)

    figures = exhibits(changed("dialogue", summary=close))
    spans = [axes.get_xlim() for axes in figures["intervals"].draw().axes]
    spans += [axes.get_ylim() for axes in figures["figure3_window"].draw().axes]
    assert all(high - low >= 10 for low, high in spans)


def test_emotions_take_the_sentiments_place_and_nothing_is_compared_with_the_paper(tmp_path):
    emotions = ["sadness", "=1+1", "anger", "sarcasm"]
    given = simulation.settings({"a": "ru", "b": "ru"}, emotions, [12], seed_control=False)
    dialogue = simulation.dialogue_settings("a", {"full": {}}, seeds=[0]) | {"emotions": emotions}
    summary = read_summary(simulation.simulate(tmp_path, given | {"dialogue": dialogue}))
    shown = exhibits(summary)
    assert lay_out(shown["table2_data"]).headings[-4:] == emotions
    assert not any("Published" in heading for heading in lay_out(shown["table1_scores"]).over)
    assert "sentiment" not in opening_of(summary, "dialogue").answer
    figures = {name: content.draw() for name, content in shown.items() if isinstance(content, Plot)}
    assert len(figures["confusion_current"].axes[0].get_xticks()) == 4
    assert figures["overview"].axes[0].lines[-1].get_xdata()[0] == pytest.approx(25)
