"""The settings beside the paper's: speaker marks, weights, summing, chat templates and adapters."""

import json
from dataclasses import replace

import pytest
import torch
import torch.nn.functional as F
import transformers
from peft import PeftModel

from dialogue import tiny
from paralin.base.hub import record_model
from paralin.config.training import Training
from paralin.dialogue.adapters import positions_that_fit
from paralin.dialogue.decoding import decode
from paralin.dialogue.examples import Context, EncodedTurn
from paralin.dialogue.networks import answer, load_network, task_for
from paralin.dialogue.prompts import Vocabulary, prompt
from paralin.dialogue.recipe import CHAIN
from paralin.errors import InputError
from paralin.training.loop import fit

EXAMPLES = tiny.examples(10)
TEXT = {"current": ["text"], "history": ["text"]}
CHAT = (
    "{% for message in messages %}"
    "{% if (message.role == 'user') != (loop.index0 is even) %}{{ raise_exception('alternate') }}{% endif %}"
    "<{{ message.role }}>{{ message.content }}<over>{% endfor %}"
    "{% if add_generation_prompt %}<assistant>{% endif %}"
)
DIALOGPT = "{% for message in messages %}{{ message.content }}{{ eos_token }}{% endfor %}"


def built(folder, recipe, precision="float32"):
    task = task_for(recipe, recipe.order, folder, EXAMPLES, EXAMPLES, precision)
    return task.build().eval(), task.train


def logits_after(model, line):
    """The stock forward pass on one line of text."""
    return model.language_model(torch.tensor([line.tokens])).logits[0]


@pytest.mark.parametrize(
    ("speakers", "responder", "roles"),
    [
        ("bcaa", "b", [0, 2, 1, 1]),
        ("bcaa", "a", [2, 2, 0, 0]),
        ([None, "b", None], None, [2, 2, 1]),
    ],
)
def test_marks_tell_the_responder_the_current_speaker_and_others(language_model, speakers, responder, roles):
    recipe = tiny.recipe(speaker_marks=True, **TEXT)
    vocabulary = Vocabulary(language_model, recipe)
    *history, current = (EncodedTurn("yes", 0, speaker=speaker) for speaker in speakers)
    tokens = prompt(Context(history, current, responder), recipe, vocabulary).tokens
    assert [token - vocabulary.first_role for token in tokens if token >= vocabulary.first_marker] == roles


def test_a_sentiment_counts_for_as_many_words_as_its_weight(language_model):
    model, lines = built(language_model, tiny.recipe(sentiment_weight=7, **TEXT))
    for line in lines:
        losses = F.cross_entropy(
            logits_after(model, line)[:-1], torch.tensor(line.tokens[1:]), reduction="none"
        )
        sentiments, words = losses[-line.targets :].split([2, line.targets - 2])
        torch.testing.assert_close(model([line]), 7 * sentiments.sum() + words.sum())
        assert line.weight == 14 + len(words)


@pytest.mark.parametrize("family", ["gpt2", "llama"])
def test_summing_gives_the_marginal_and_the_text_follows_both_decisions(family, tmp_path):
    folder = tiny.language_model(tmp_path, family, initializer_range=0.5)
    model, _ = built(folder, tiny.recipe(max_tokens=54, sum_over_current=True, **TEXT))
    prompts = [prompt(one.context, model.recipe, model.vocabulary) for one in EXAMPLES[:4]]
    markers = range(model.markers.start, model.markers.stop)
    for line, found in zip(prompts, decode(model, prompts, CHAIN, "float32"), strict=True):
        lines = [line, *(line.followed_by([marker]) for marker in markers)]
        current, *given = (logits_after(model, one)[-1, model.markers].softmax(0).detach() for one in lines)
        response = current @ torch.stack(given)
        assert found["response_sentiment"] == pytest.approx(response.tolist(), abs=1e-4)
        decided = line.followed_by([markers[current.argmax()], markers[response.argmax()]])
        assert found["response_text"] == decode(model, [decided], CHAIN[2:], "float32")[0]["response_text"]


@pytest.mark.parametrize("earlier", range(4))
def test_a_chat_model_reads_what_its_own_template_writes(earlier, tmp_path):
    recipe = tiny.recipe(90, 99, **TEXT)
    vocabulary = Vocabulary(tiny.language_model(tmp_path, template=CHAT), recipe)
    texts = tiny.TEXTS[: earlier + 1]
    *history, current = map(EncodedTurn, texts)
    messages = [
        {"role": ("user", "assistant")[place % 2], "content": text}
        for place, text in enumerate([""] * (earlier % 2) + texts)
    ]
    expected = vocabulary.tokenizer.apply_chat_template(messages, add_generation_prompt=True)["input_ids"]
    assert list(prompt(Context(history, current), recipe, vocabulary).tokens) == expected
    assert vocabulary.end == vocabulary.tokenizer.convert_tokens_to_ids("<over>")
    for budget in range(10, len(expected)):
        line = prompt(Context(history, current), replace(recipe, prompt_tokens=budget), vocabulary)
        assert line.size <= budget
        assert line.tokens[0] == expected[0]


def test_a_template_holds_no_date_of_the_run_and_dialogpts_changes_nothing(tmp_path):
    dated = Vocabulary(
        tiny.language_model(tmp_path / "chat", template="{{ strftime_now('%Y') }}" + CHAT), tiny.recipe()
    )
    assert dated.text(dated.template.start) == "01 Jan 2025"
    folder = tiny.language_model(tmp_path / "dialogpt", template=DIALOGPT)
    with_it, without = (Vocabulary(folder, tiny.recipe(study={"chat_template": on})) for on in (True, False))
    assert with_it.template == without.template


@pytest.mark.parametrize("template", ["{{ raise_exception('no') }}", "{{ messages[0].content }}"])
def test_a_template_that_cannot_hold_a_dialogue_is_refused(template, tmp_path):
    with pytest.raises(InputError, match="chat_template: false"):
        Vocabulary(tiny.language_model(tmp_path, template=template), tiny.recipe())


@pytest.mark.parametrize(
    ("family", "precision"),
    [("gpt2", "float32"), ("llama", "bfloat16"), ("opt", "float32"), ("bloom", "float32")],
)
def test_adapters_learn_beside_frozen_weights_and_are_saved_alone(family, precision, tmp_path):
    base = tiny.language_model(tmp_path / "base", family)
    recipe = tiny.recipe(max_tokens=56, study={"lora": {"rank": 2}}, speaker_marks=True)
    task = task_for(recipe, CHAIN, base, EXAMPLES, EXAMPLES, precision)
    training = Training(steps=6, batch_size=10, learning_rate=1e-2, evaluate_every=3, precision=precision)
    model, progress = fit(task, training, 0, tmp_path / "checkpoint")
    assert progress.curve[1]["dev_loss"] < progress.curve[0]["dev_loss"]
    for (name, after), before in zip(model.named_parameters(), task.build().parameters(), strict=True):
        trained = any(part in name for part in ("lora_", "trainable_tokens_delta", "projector"))
        assert after.dtype == (torch.float32 if trained else getattr(torch, precision))
        assert torch.equal(after.cpu(), before) != trained

    model.save(tmp_path / "saved", ("some/model", "abc"))
    config = json.loads((tmp_path / "saved" / "adapter_config.json").read_text())
    assert (config["base_model_name_or_path"], config["revision"]) == ("some/model", "abc")
    assert not list((tmp_path / "saved").glob("model*"))
    contexts = [one.context for one in EXAMPLES[:3]]
    loaded = load_network(tmp_path / "saved", recipe, precision, base)
    assert answer(loaded, contexts, CHAIN, precision) == answer(model, contexts, CHAIN, precision)


def test_adapters_take_their_base_in_either_precision_and_refuse_another_of_its_shape(tmp_path):
    base, recipe = tiny.language_model(tmp_path / "base", "llama"), tiny.recipe(study={"lora": {}}, **TEXT)
    built(base, recipe, "bfloat16")[0].save(tmp_path / "saved", ("some/model", "abc"))
    assert load_network(tmp_path / "saved", recipe, "float32", base).language_model.dtype == torch.float32
    other = tiny.language_model(tmp_path / "other", "llama", initializer_range=0.03)
    with pytest.raises(InputError, match="trained on other weights"):
        load_network(tmp_path / "saved", recipe, "bfloat16", other)


def test_peft_itself_opens_the_adapters(tmp_path):
    base = tiny.language_model(tmp_path / "base", "llama")
    model, lines = built(base, tiny.recipe(study={"lora": {"rank": 2}}, **TEXT))
    for weight in model.parameters():
        if weight.requires_grad:
            torch.nn.init.normal_(weight, std=0.1)
    model.save(tmp_path / "saved", (str(base), "abc"))
    stock = transformers.AutoModelForCausalLM.from_pretrained(base)
    stock.resize_token_embeddings(model.markers.stop, mean_resizing=False)
    theirs = PeftModel.from_pretrained(stock, tmp_path / "saved")(torch.tensor([lines[4].tokens])).logits[0]
    torch.testing.assert_close(theirs, logits_after(model, lines[4])[:, : model.markers.stop])


def test_a_pass_of_a_7b_model_fits_24_gib_and_holds_the_longest_line():
    with torch.device("meta"):
        model = transformers.LlamaForCausalLM(transformers.LlamaConfig()).bfloat16().requires_grad_(False)
    assert 320 <= positions_that_fit(model, 24 * 2**30) < 1_000


def test_a_template_with_roles_is_part_of_a_folders_revision(tmp_path):
    folder, revisions = tiny.language_model(tmp_path / "model"), []
    for template in (None, DIALOGPT, CHAT):
        if template:
            (folder / "chat_template.jinja").write_text(template)
        record_model(str(folder), tmp_path / "record.json")
        revisions.append(json.loads((tmp_path / "record.json").read_text())["revision"])
    assert revisions[0] == revisions[1] != revisions[2]
