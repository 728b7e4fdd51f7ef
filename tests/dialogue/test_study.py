"""Every variant of the paper's study on tiny models: one through Snakemake, and all through its jobs."""

import json
import shutil
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest
import soundfile
import yaml
from sklearn.metrics import balanced_accuracy_score

from dialogue import tiny
from paralin.base.hub import record_model
from paralin.dialogue.conversation import read_conversations
from paralin.dialogue.recipe import BASELINES, SENTIMENTS
from paralin.dialogue.respond import Responder, Turn, printed, respond_to_file
from paralin.dialogue.scores import score_runs
from paralin.dialogue.train import train_variant
from paralin.dialogue.turns import prepare_turns
from paralin.errors import InputError
from paralin.study.load import load_study
from paralin.synthesis.voice import Prosody, Synthesiser
from paralin.training.loop import Trainer
from running import ROOT, jobs_in, snakemake, write_study

PAPER = load_study(ROOT / "studies" / "paralingpt.yaml").dialogue
RESULTS = (
    "scores",
    "dev_scores",
    "summary",
    "variants",
    "scoring",
    "confusion",
    "bleu",
    "curves",
    "predictions",
    "paired",
    "replies",
)


@pytest.fixture(scope="module")
def run(tmp_path_factory, language_model, encoder):
    folder = tmp_path_factory.mktemp("study")
    finetune = {"corpus": "tones", "emotions": ["happy", "sad"], "splits": {"seed": 5}}
    finetune["training"] = {"steps": 20, "batch_size": 4, "learning_rate": 5e-3, "precision": "float32"}
    dialogue = {
        "corpus": "tones",
        "language_model": str(language_model),
        "encoder": {"model": str(encoder), "layer": 1, "precision": "float32", "finetune": finetune},
        "max_tokens": 64,
        "prompt_tokens": 48,
        "splits": {"share": 0.2},
        "resamples": 100,
        "training": {"steps": 40, "batch_size": 8, "learning_rate": 3e-3, "precision": "float32"},
        "variants": {"speech": {"history": []}},
    }
    study = write_study(
        folder, corpora={"tones": {"path": str(tiny.write_corpus(folder))}}, dialogue=dialogue
    )
    snakemake(study, "dialogue", "features")
    return SimpleNamespace(
        folder=folder, study=study, out=folder / "out", settings=load_study(study).dialogue
    )


def train(run, name, seed=0, steps=4, to="grid"):
    recipe, folder = replace(PAPER.recipes[name], prompt_tokens=48, target_tokens=16), run.folder / to / name
    folder.mkdir(parents=True, exist_ok=True)
    pretrained = run.settings.encoder.model if recipe.hears_audio else run.settings.language_model
    record_model(pretrained, folder / "pretrained.json")
    speech = {
        "encoder": {"model": "a local folder", "revision": "tuned", "layer": 1, "precision": "float32"},
        "encoder_weights": next(run.out.glob("finetuned/*")),
        "speech": run.out / "dialogue" / "speech.safetensors",
    }
    shutil.rmtree(folder / f"seed{seed}", ignore_errors=True)
    train_variant(
        run.out / "dialogue" / "turns.parquet",
        folder / "pretrained.json",
        {"model": "a local folder", "revision": "tiny"},
        recipe,
        run.settings.training.model_copy(update={"steps": steps, "evaluate_every": 2}),
        seed,
        checkpoints=folder / f"checkpoints{seed}",
        model=folder / f"seed{seed}",
        run=folder / f"seed{seed}.json",
        threads=1,
        **speech if recipe.reads_features else {},
    )
    return folder / f"seed{seed}.json"


@pytest.fixture(scope="module")
def grid(run):
    runs = [train(run, name, seed) for name in PAPER.recipes if name != "chance" for seed in (0, 1)]
    outputs = {name: run.folder / "grid" / name for name in RESULTS}
    score_runs(
        run.out / "dialogue" / "turns.parquet",
        PAPER.recipes,
        PAPER.trainings,
        [0, 1],
        4,
        "en",
        {},
        100,
        0,
        runs=runs,
        swapped={},
        **outputs,
    )
    return run.folder / "grid"


def test_the_voice_tells_the_sentiment_through_a_fine_tuned_encoder(run):
    tuned = json.loads(next(run.out.glob("finetuned/*/paralin.json")).read_text())
    assert (tuned["tuned_on"], tuned["test_ua"], tuned["shared_speakers"]) == ("tones", 100, 0)
    scores = pl.read_csv(run.out / "dialogue" / "scores.csv")
    assert scores["variant"].to_list() == ["speech", *BASELINES]
    assert scores["current_ua"][0] == 100
    swapped = pl.read_csv(run.out / "dialogue" / "differences.csv").filter(change="swapped_speech")
    assert swapped.filter(metric="current_ua")["reference_score"].item() < 70


def test_the_encoder_is_tuned_on_the_dialogue_studys_own_split(run):
    tuned = json.loads(next(run.out.glob("finetuned/*/paralin.json")).read_text())
    turns = pl.read_parquet(run.out / "dialogue" / "turns.parquet").filter(pl.col("sentiment") != "neutral")
    assert tuned["split_method"] == "study"
    assert tuned["utterances"] == dict(turns["split"].value_counts().rows())


def test_the_test_sets_audio_is_kept_from_an_encoder_that_is_tuned_under_another_name(run):
    settings = yaml.safe_load(run.study.read_text())
    pl.read_csv(run.folder / "manifest.csv").drop("dialogue", "turn").write_csv(run.folder / "clips.csv")
    settings["corpora"]["clips"] = {"path": "clips.csv"}
    finetune = settings["dialogue"]["encoder"]["finetune"]
    finetune |= {"corpus": "clips", "splits": {"share": 0.3}, "training": {"steps": 1, "batch_size": 1}}
    (run.folder / "other.yaml").write_text(yaml.safe_dump(settings | {"results": "other"}))
    snakemake(run.folder / "other.yaml", "features")
    tuned = json.loads(next(run.folder.glob("other/finetuned/*/paralin.json")).read_text())
    # Four of the ten dialogues are the study's dev and test sets, each with four happy or sad turns.
    assert tuned["left_out"] == {"its audio is in the study's dev or test set": 16}
    assert sum(tuned["utterances"].values()) == 24


def test_one_more_variant_reruns_only_its_training_and_the_scores(run):
    settings = yaml.safe_load(run.study.read_text())
    settings["dialogue"]["variants"]["more"] = {"model": "classifier", "current": ["speech"]}
    (run.folder / "more.yaml").write_text(yaml.safe_dump(settings))
    planned = snakemake(run.folder / "more.yaml", "dialogue/scores.csv", "--dry-run")
    assert jobs_in(planned) == {"train_variant": 1, "score_dialogue": 1}


def test_every_variant_has_the_scores_of_its_tasks_on_the_same_examples(grid):
    scores = pl.read_csv(grid / "scores")
    assert scores["variant"].unique(maintain_order=True).to_list() == [*PAPER.recipes, *BASELINES]
    assert scores["examples"].unique().to_list() == [10]
    metrics = {
        "current_sentiment": "current_ua",
        "response_sentiment": "response_ua",
        "response_text": "bleu",
    }
    for row in scores.drop_nulls("seed").iter_rows(named=True):
        defined = {task for task, metric in metrics.items() if row[metric] is not None}
        assert defined == set(PAPER.recipes[row["variant"]].order)


def test_scores_summary_and_confusions_agree_with_the_predictions(grid):
    scores, summary, predictions = (pl.read_csv(grid / name) for name in ("scores", "summary", "predictions"))
    confusion = pl.read_parquet(grid / "confusion").filter(task="response", decision="corrected")
    for variant in ("full", "classifier_speech", "reversed"):
        accuracies = []
        for seed in (0, 1):
            pairs = predictions.filter(variant=variant, seed=seed).select(
                "response_true", "response_corrected"
            )
            accuracies.append(100 * balanced_accuracy_score(*pairs.get_columns()))
            cells = confusion.filter(variant=variant, seed=seed).select("true", "predicted", "count").rows()
            assert sorted(pairs.rows()) == sorted(cell[:2] for cell in cells for _ in range(cell[2]))
        assert scores.filter(variant=variant)["response_ua_corrected"].to_list() == pytest.approx(
            accuracies, abs=1e-3
        )
        row = summary.filter(variant=variant, metric="response_ua_corrected").select("mean", "sd").row(0)
        assert row == pytest.approx((np.mean(accuracies), np.std(accuracies, ddof=1)), abs=1e-3)


def test_the_same_job_trains_no_step_again(run, monkeypatch):
    first = train(run, "text", to="again").read_text()
    with monkeypatch.context() as patch:
        patch.delattr(Trainer, "step")
        assert train(run, "text", to="again").read_text() == first


def conversation(run, dialogue, turns):
    rows = pl.read_csv(run.folder / "manifest.csv").filter(dialogue=dialogue).head(turns)
    rows.reverse().write_csv(run.folder / "conversation.csv", separator=";")
    return run.folder / "conversation.csv"


@pytest.mark.parametrize(
    "variant", ["full", "classifier_speech", "classifier_both", "reversed", "lm_history"]
)
def test_a_saved_model_answers_alone_as_it_did_on_the_test_set(run, grid, variant, tmp_path):
    model = shutil.copytree(grid / variant / "seed0", tmp_path / "moved")
    assert {file.suffix for file in model.rglob("*.*")} == {".json", ".safetensors"}
    assert not any(str(run.folder.parent) in file.read_text() for file in model.glob("*.json"))
    scored = pl.read_csv(grid / "predictions", infer_schema_length=None).filter(variant=variant, seed=0)
    expected = scored.row(3, named=True)
    (reply,) = respond_to_file(model, conversation(run, expected["dialogue"], turns=4)).values()
    assert (reply.text, reply.current_sentiment) == (
        expected["generated_text"],
        expected["current_predicted"],
    )
    chances = [reply.response_probabilities.get(label) for label in SENTIMENTS]
    assert chances == pytest.approx([expected[f"response_p_{label}"] for label in SENTIMENTS], abs=2e-4)


def test_the_last_label_is_never_read_and_missing_ones_are_predicted(run, grid):
    responder, turns = (
        Responder(grid / "full" / "seed0"),
        read_conversations(conversation(run, "d0", turns=6))["d0"],
    )
    replies = [responder.respond([*turns[:-1], replace(turns[-1], sentiment=label)]) for label in SENTIMENTS]
    assert replies[0] == replies[1] == replies[2]
    unlabelled, predicted = [replace(turn, sentiment=None) for turn in turns], []
    for turn in unlabelled:
        predicted.append(replace(turn, sentiment=responder.respond([*predicted, turn]).current_sentiment))
    assert responder.respond(unlabelled) == responder.respond(predicted)
    assert responder.respond([replace(turn, sentiment="neutral") for turn in turns]) != replies[0]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("text\nhello", "Turn 1: it has no `audio`"),
        ("text,audio\nhello,absent.wav", "absent.wav does not exist"),
        ("text,sentiment\nhello,glad", "row 2: The sentiment 'glad'"),
        ("turn,text\n1,hello\n1,yes", "row 3: turn 1"),
        ("dialogue,text\na,hello\n,yes", "row 3: `dialogue` is empty"),
        ("dialogue,text\na,hello\nb,yes", "Turn 1 of dialogue a: it has no `audio`"),
    ],
)
def test_a_conversation_that_cannot_be_answered_gets_one_message(grid, tmp_path, table, message):
    (tmp_path / "talk.csv").write_text(table)
    with pytest.raises(InputError, match=message):
        respond_to_file(grid / "full" / "seed0", tmp_path / "talk.csv")


def test_several_dialogues_in_one_table_are_answered_as_each_is_alone(run, grid):
    rows = pl.read_csv(run.folder / "manifest.csv").drop("sentiment").head(15)
    rows.sample(fraction=1, shuffle=True, seed=0).write_csv(run.folder / "several.csv")
    together = respond_to_file(grid / "full" / "seed0", run.folder / "several.csv")
    responder = Responder(grid / "full" / "seed0")
    for name, turns in read_conversations(run.folder / "several.csv").items():
        alone = responder.respond(turns)
        assert together[name].response_probabilities == pytest.approx(alone.response_probabilities, abs=1e-5)
    assert sorted(json.loads(line)["dialogue"] for line in printed(together, True).splitlines()) == [
        "d0",
        "d1",
        "d2",
    ]


def test_a_model_that_reads_no_speakers_refuses_a_responder(grid):
    with pytest.raises(InputError, match="without `speaker_marks`"):
        Responder(grid / "full" / "seed0").respond([Turn("hello", speaker="A")], "A")


def test_a_turn_without_text_is_transcribed(grid, tmp_path):
    voice = Synthesiser()
    speech = voice.speak("Thank you very much.", "en-us", Prosody(150, 100, 50, 50))
    soundfile.write(tmp_path / "turn.wav", speech, voice.sample_rate)
    responder = Responder(grid / "full" / "seed0", "openai/whisper-tiny", "en")
    reply = responder.respond([Turn(audio=tmp_path / "turn.wav")])
    assert "thank you" in reply.transcripts[1].lower()
    assert replace(reply, transcripts={}) == responder.respond(
        [Turn(reply.transcripts[1], tmp_path / "turn.wav")]
    )


def test_adapters_on_emotions_answer_from_their_base_and_refuse_another(run, language_model, tmp_path):
    base, labels = shutil.copytree(language_model, tmp_path / "base"), ("sadness", "happiness")
    outputs = [tmp_path / name for name in ("turns", "speech", "data", "description", "excluded")]
    utterances = run.out / "corpora" / "tones" / "utterances.parquet"
    prepare_turns("tones", utterances, run.settings.splits, "anyone", labels, 0, *outputs)
    recipe = tiny.recipe(
        study={"emotions": ["sad", "happy"], "lora": {}, "speaker_marks": True}, current=["text"]
    )
    record_model(str(base), tmp_path / "base.json")
    training = run.settings.training.model_copy(update={"steps": 2})
    files = (tmp_path / name for name in ("checkpoints", "model", "run"))
    source = json.loads((tmp_path / "base.json").read_text())
    train_variant(outputs[0], tmp_path / "base.json", source, recipe, training, 0, *files, threads=1)

    (tmp_path / "talk.csv").write_text("speaker,text,emotion\nA,hello,Happy\nB,yes,\nA,no,\n")
    (reply,) = respond_to_file(tmp_path / "model", tmp_path / "talk.csv").values()
    assert tuple(reply.current_probabilities) == labels
    moved = base.rename(tmp_path / "moved")
    with pytest.raises(InputError, match="--base"):
        Responder(tmp_path / "model")
    assert respond_to_file(tmp_path / "model", tmp_path / "talk.csv", base=moved) == {"talk": reply}
    by_responder = {
        name: respond_to_file(tmp_path / "model", tmp_path / "talk.csv", name, base=moved)["talk"]
        for name in ("B", " b", "A", "newcomer")
    }
    assert by_responder["B"] == by_responder[" b"] == reply
    assert reply != by_responder["A"] != by_responder["newcomer"] != reply
    with pytest.raises(InputError, match=r"no speaker 'Bo'\. Its speakers: A, B"):
        respond_to_file(tmp_path / "model", tmp_path / "talk.csv", "Bo", base=moved)
    with pytest.raises(InputError, match="Turn 1 needs a `speaker`"):
        Responder(tmp_path / "model", base=moved).respond([Turn("hello"), Turn("yes")])
    with pytest.raises(InputError, match="not those of the revision"):
        Responder(tmp_path / "model", base=tiny.language_model(moved, n_layer=1))


def test_a_folder_that_is_no_trained_model_is_refused(language_model):
    with pytest.raises(InputError, match="not a trained dialogue model"):
        Responder(language_model).respond([Turn("hello")])
