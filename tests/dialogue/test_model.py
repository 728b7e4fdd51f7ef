"""The packed passes and batched decoding, against transformers' own padded loss and `generate`."""

import numpy as np
import pytest
import torch
from benchmarks.dialogue_peers import generate, padded_loss
from safetensors.torch import load_file, save_file

from dialogue import tiny
from paralin.config.training import Training
from paralin.dialogue.decoding import decode
from paralin.dialogue.model import ParalinGpt
from paralin.dialogue.networks import answer, task_for
from paralin.dialogue.prompts import prompt
from paralin.dialogue.recipe import CHAIN
from paralin.errors import InputError
from paralin.training.hardware import autocast
from paralin.training.loop import fit

EXAMPLES = tiny.examples(15)


@pytest.fixture(scope="module", params=tiny.LANGUAGE_MODELS)
def course(request, tmp_path_factory):
    folder = tiny.language_model(tmp_path_factory.mktemp(request.param), request.param)
    return task_for(tiny.recipe(), CHAIN, folder, EXAMPLES, EXAMPLES)


def test_loss_and_gradients_are_those_of_a_padded_batch(course):
    model, lines = course.build().eval(), course.train
    losses = model(lines) / sum(line.weight for line in lines), padded_loss(model, lines)
    torch.testing.assert_close(*losses)
    torch.testing.assert_close(*(torch.autograd.grad(loss, list(model.parameters())) for loss in losses))


def test_batched_decoding_is_that_of_generate_one_by_one(course, tmp_path):
    # Trained until the responses differ and end at different steps, in the one precision that all CPUs have.
    training = Training(steps=100, batch_size=15, learning_rate=1e-2, clip_norm=1, precision="float32")
    model, _ = fit(course, training, 0, tmp_path / "checkpoint")
    prompts = [prompt(one.context, model.recipe, model.vocabulary) for one in EXAMPLES]
    answers = [list(found.values()) for found in decode(model, prompts, CHAIN, "float32")]
    decided = [(np.argmax(current), np.argmax(response), text) for current, response, text in answers]
    assert decided == [generate(model, [line])[0] for line in prompts] == generate(model, prompts)
    assert len({len(text) for *_, text in decided}) > 1


def with_large_logits(course):
    """As in pretrained GPT-2, whose output rows share a large part and whose logits lie near -100."""
    model = course.build().eval()
    layer = model.language_model.get_output_embeddings()
    layer.weight = torch.nn.Parameter(layer.weight.detach() * 10)
    layer.weight.data += 30 * torch.randn(layer.weight.shape[1], generator=torch.Generator().manual_seed(0))
    return model, course.train


def test_bfloat16_does_not_coarsen_the_labels_probabilities(course):
    model, _ = with_large_logits(course)
    contexts = [one.context for one in EXAMPLES]
    exact, rounded = (
        np.array([found[CHAIN[0]] for found in answer(model, contexts, CHAIN[:1], precision)])
        for precision in ("float32", "bfloat16")
    )
    assert np.abs(np.log(rounded / exact)).max() < 0.05


def test_bfloat16_does_not_coarsen_the_words_probabilities_in_gpt2(language_model):
    model, lines = with_large_logits(task_for(tiny.recipe(), CHAIN, language_model, EXAMPLES, EXAMPLES))
    found = []
    for precision in ("float32", "bfloat16"):
        with torch.no_grad(), autocast(model.device, precision):
            found.append(model.new_pass().start(*model.embed(lines, [2] * len(lines)), slice(None)))
    assert (found[0].log_softmax(1) - found[1].float().log_softmax(1)).abs().max() < 0.1


@pytest.mark.parametrize("order", [CHAIN, CHAIN[::-1], CHAIN[1:], (CHAIN[0], CHAIN[2], CHAIN[1])])
def test_four_examples_are_learnt_by_heart_and_generation_stops(language_model, order, tmp_path):
    four = EXAMPLES[1:5]
    course = task_for(tiny.recipe(order=order), order, language_model, four, four)
    model, _ = fit(course, Training(steps=120, batch_size=4, learning_rate=1e-2), 0, tmp_path / "checkpoint")
    contexts = [one.context for one in four]
    for one, found in zip(four, answer(model, contexts, order, "float32"), strict=True):
        assert tuple(found) == order
        assert found["response_text"] == one.response.text
        assert np.argmax(found["response_sentiment"]) == one.response.sentiment


@pytest.mark.parametrize("order", [CHAIN, CHAIN[::-1]])
@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
def test_an_untrained_model_gives_valid_labels_that_no_batch_changes(language_model, order, precision):
    model = task_for(tiny.recipe(order=order), order, language_model, EXAMPLES, []).build().eval()
    contexts = [one.context for one in EXAMPLES[:5]]
    for context, found in zip(contexts, answer(model, contexts, order, precision), strict=True):
        (alone,) = answer(model, [context], order, precision)
        for task in CHAIN[:2]:
            assert sum(found[task]) == pytest.approx(1)
            assert found[task] == pytest.approx(alone[task], abs=1e-5 if precision == "float32" else 1e-2)


def test_a_language_model_with_a_missing_weight_is_refused(tmp_path):
    file = tiny.language_model(tmp_path) / "model.safetensors"
    weights = {name: weight.clone() for name, weight in load_file(file).items() if "ln_f.bias" not in name}
    save_file(weights, file, {"format": "pt"})
    with pytest.raises(InputError, match=r"lacks the weights transformer\.ln_f\.bias"):
        ParalinGpt.from_language_model(tmp_path, tiny.recipe())


def test_a_language_model_with_too_few_positions_is_refused(tmp_path):
    with pytest.raises(InputError, match="at most 32 positions"):
        ParalinGpt.from_language_model(tiny.language_model(tmp_path, n_positions=32), tiny.recipe())


def test_a_speech_encoder_is_refused_as_the_language_model(encoder):
    with pytest.raises(InputError, match="tokenizer"):
        task_for(tiny.recipe(), CHAIN, encoder, EXAMPLES, EXAMPLES).build()
