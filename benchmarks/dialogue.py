"""ParalinGPT's training and evaluation, beside plain transformers, with random weights and no network."""

import tempfile
from dataclasses import replace
from functools import partial
from operator import eq
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import GPT2Config, GPT2LMHeadModel, PreTrainedTokenizerFast

from benchmarks.dialogue_peers import generate, padded_loss
from benchmarks.measure import Options, Result, seconds
from paralin.dialogue.decoding import decode
from paralin.dialogue.examples import EncodedTurn, Example
from paralin.dialogue.model import ParalinGpt
from paralin.dialogue.networks import task_for
from paralin.dialogue.prompts import Line, prompt
from paralin.dialogue.recipe import CHAIN, Recipe
from paralin.training.hardware import autocast
from paralin.training.loop import Trainer, TrainingTask
from paralin.training.passes import batch_at

SHAPES = {
    "tiny": {"n_layer": 2, "n_embd": 32, "n_head": 2, "vocab_size": 500},
    "distilgpt2": {"n_layer": 6, "n_embd": 768, "n_head": 12},
    "DialoGPT-medium": {"n_layer": 24, "n_embd": 1024, "n_head": 16},
}
FULL = Recipe("serialized", ("text", "speech"), ("text", "speech", "sentiment"), 4, CHAIN, 256, 64)
# The paper's training, spelt out because a bare GPU machine may lack the packages that read a study file.
TRAINING: Any = SimpleNamespace(
    batch_size=32,
    learning_rate=1e-4,
    warmup_steps=0,
    schedule="constant",
    weight_decay=0,
    clip_norm=None,
    accumulation=1,
    precision="auto",
)
# A language model, the mean tokens of a turn, the steps to time, and the prompts to decode.
CASES = {
    "quick": [("tiny", 6, 1, 8)],
    "cpu": [("distilgpt2", 12, 2, 128)],
    "cuda": [
        ("distilgpt2", 12, 20, 1024),
        ("DialoGPT-medium", 12, 20, 1024),
        ("DialoGPT-medium", 35, 10, 512),
    ],
}
GENERATE_BATCHES = {"cpu": (32, 64), "cuda": (128, 256, 512)}


def run(options: Options) -> list[Result]:
    """Examples a second, for the paper's full variant."""
    results = []
    for shape, turn_tokens, steps, prompts in CASES["quick" if options.quick else options.device]:
        with tempfile.TemporaryDirectory() as scratch:
            folder = random_model(Path(scratch), shape)
            examples = _examples(max(prompts, 32 * (steps + 1)), turn_tokens)
            task = task_for(FULL, CHAIN, folder, examples, [])
            trainer = Trainer(task, TRAINING, 0, folder / "no-checkpoint", options.device)
            work = f"{shape}'s shape, turns of {turn_tokens} tokens"
            results += _training(trainer, task, steps, f"ParalinGPT training, {work}")
            # Random weights never end a response, so all are as long as the mean turn.
            trainer.network.recipe = replace(FULL, target_tokens=turn_tokens + 3)
            model = trainer.network.eval()
            lines = [prompt(one.context, FULL, model.vocabulary) for one in examples[:prompts]]
            results += compare_decoding(
                model, lines, trainer.progress.precision, f"ParalinGPT evaluation, {work}"
            )
    return results


def random_model(folder: Path, shape: str) -> Path:
    config = GPT2Config(**SHAPES[shape], bos_token_id=0, eos_token_id=0)
    words = Tokenizer(models.WordLevel({str(word): word for word in range(config.vocab_size)}, unk_token="1"))
    words.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    PreTrainedTokenizerFast(tokenizer_object=words, eos_token="0").save_pretrained(folder)
    torch.manual_seed(0)
    GPT2LMHeadModel(config).save_pretrained(folder)
    return folder


def _examples(count: int, turn_tokens: int) -> list[Example]:
    """Dialogues of ten turns, whose lengths are log-normal as in conversation."""
    random = np.random.default_rng(0)
    examples: list[Example] = []
    while len(examples) < count:
        lengths = np.ceil(turn_tokens * random.lognormal(-0.25, 0.7, 10)).astype(int)
        turns = [
            EncodedTurn(" ".join(map(str, random.integers(2, 400, length))), int(random.integers(3)), speech)
            for length, speech in zip(lengths, random.standard_normal((10, 1024), np.float32), strict=True)
        ]
        examples += [
            Example(at, "", tuple(turns[max(at - 4, 0) : at]), turns[at], turns[at + 1]) for at in range(9)
        ]
    return examples[:count]


def _training(trainer: Trainer, task: TrainingTask, steps: int, work: str) -> list[Result]:
    model, device, precision = trainer.network, trainer.device, trainer.progress.precision
    note = _difference(model, list(task.train[:4]))
    model.train()

    def padded(first: int, last: int) -> None:
        for step in range(first, last):
            with autocast(device, precision):
                loss = padded_loss(model, [task.train[at] for at in batch_at(step, 32, len(task.train), 0)])
            loss.backward()
            trainer.optimizer.step()
            trainer.optimizer.zero_grad()

    def packed(first: int, last: int) -> None:
        trainer.progress.step = first
        for _ in range(first, last):
            trainer.step()

    rates = []
    for loop in (packed, padded):
        # A GPU prepares itself once for each new shape, so there both loops first see the very batches.
        loop(0, steps if device.type == "cuda" else 1)
        rates.append(32 * steps / seconds(lambda loop=loop: loop(0, steps), device.type))
    return [
        Result(work, f"paralin, {precision}", rates[0], "examples/s", ours=True, note=note),
        Result(work, f"padded transformers loop, {precision}", rates[1], "examples/s"),
    ]


def _difference(model: ParalinGpt, lines: list[Line]) -> str:
    """How far the loss and the gradient are from the padded ones, in float32 and without dropout."""
    model.eval()
    losses = [model(lines) / sum(line.weight for line in lines), padded_loss(model, lines)]
    ours, theirs = (
        torch.cat([part.flatten() for part in torch.autograd.grad(loss, list(model.parameters()))])
        for loss in losses
    )
    loss, gradient = abs(losses[0] / losses[1] - 1).item(), ((ours - theirs).norm() / theirs.norm()).item()
    return f"relative difference: loss {loss:.0e}, gradient {gradient:.0e}"


def compare_decoding(model: ParalinGpt, prompts: list[Line], precision: str, work: str) -> list[Result]:
    """Decode all prompts, and then with `generate`: sorted by length, at the best of some batch sizes."""
    device, ordered = model.device, sorted(prompts, key=lambda line: -line.size)
    repeats = 2 if device.type == "cuda" else 1
    found: dict[int | None, list[Any]] = {}

    def answers(precision: str) -> list[Any]:
        decoded = (one.values() for one in decode(model, ordered, CHAIN, precision))
        return [(np.argmax(current), np.argmax(response), text) for current, response, text in decoded]

    def ours() -> None:
        found[None] = answers(precision)

    def theirs(size: int) -> None:
        with autocast(device, precision):
            batches = (ordered[first : first + size] for first in range(0, len(ordered), size))
            found[size] = [answer for batch in batches for answer in generate(model, batch)]

    with autocast(device, precision):
        decode(model, prompts[:2], CHAIN, precision)
        generate(model, prompts[:2])
    rate = len(prompts) / seconds(ours, device.type, repeats)
    rates = {
        size: len(prompts) / seconds(partial(theirs, size), device.type, repeats)
        for size in GENERATE_BATCHES[device.type]
    }
    best = max(rates, key=rates.__getitem__)
    exact = answers("float32")
    same = {
        way: f"{sum(map(eq, outputs, exact))} of {len(prompts)} outputs equal paralin's in float32"
        for way, outputs in found.items()
    }
    peer = f"`generate` in batches of {best}, {precision}"
    return [
        Result(work, f"paralin, {precision}", rate, "examples/s", True, same[None]),
        Result(work, peer, rates[best], "examples/s", False, same[best]),
    ]
