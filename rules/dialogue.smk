# From a corpus of dialogues to trained variants and their scores.

from paralin.training.plan import training_memory_mb, training_minutes


include: "functions/dialogue.smk"


DIALOGUE = study.dialogue
RECIPES = DIALOGUE.recipes
SEEDS = DIALOGUE.seeds or [study.seed]
TRAINED = [name for name, recipe in RECIPES.items() if recipe.model != "chance"]
LANGUAGE_MODEL = model_record(DIALOGUE.language_model)

DIALOGUE_SCORES = {
    name.split(".")[0]: f"dialogue/{name}"
    for name in (
        "scores.csv",
        "dev_scores.csv",
        "summary.csv",
        "variants.csv",
        "scoring.json",
        "confusion.parquet",
        "bleu.parquet",
        "curves.csv",
    )
}
DIALOGUE_RESULTS = [*DIALOGUE_SCORES.values(), "dialogue/data.csv", "dialogue/data.json"]
DIALOGUE_EXCLUDED = f"corpora/{DIALOGUE.corpus}/excluded/dialogue.parquet"
DIALOGUE_PREDICTIONS = "dialogue/predictions.csv"


wildcard_constraints:
    variant=NAME_PATTERN,
    seed=r"\d+",


localrules:
    check_turns,


rule check_turns:
    input:
        utterances=f"corpora/{DIALOGUE.corpus}/utterances.parquet",
    output:
        checked="dialogue/turns.checked",
    log:
        "logs/check_turns.log",
    priority: 100
    conda:
        ENVIRONMENT
    params:
        **job("check_turns", corpus=DIALOGUE.corpus, splits=DIALOGUE.splits, responder=DIALOGUE.responder),
    shell:
        "{params.command} {log:q}"


rule prepare_turns:
    input:
        checked=[rules.check_turns.output.checked] if DIALOGUE.uses_speech else [],
        utterances=f"corpora/{DIALOGUE.corpus}/utterances.parquet",
        pooled=lambda wildcards: (
            pooled_shards(DIALOGUE.encoder, DIALOGUE.corpus) if DIALOGUE.uses_speech else []
        ),
    output:
        turns="dialogue/turns.parquet",
        speech="dialogue/speech.safetensors",
        statistics="dialogue/data.csv",
        description="dialogue/data.json",
        excluded=DIALOGUE_EXCLUDED,
    log:
        "logs/prepare_turns.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=lambda wildcards, input, attempt: (2_000 + 4 * input.size_mb) * attempt,
        runtime=lambda wildcards, attempt: 15 * attempt,
    params:
        **job(
            "prepare_turns",
            corpus=DIALOGUE.corpus,
            splits=DIALOGUE.splits,
            responder=DIALOGUE.responder,
            max_failed=study.corpora[DIALOGUE.corpus].max_failed,
        ),
    shell:
        "{params.command} {log:q}"


rule train_variant:
    input:
        unpack(speech_inputs),
        turns=rules.prepare_turns.output.turns,
        pretrained=starting_model,
    output:
        model=directory("dialogue/models/{variant}/seed{seed}"),
        run="dialogue/runs/{variant}/seed{seed}.json",
    log:
        "logs/train_variant/{variant}/seed{seed}.log",
    conda:
        ENVIRONMENT
    threads: 8
    resources:
        gpu=lambda wildcards: training_of(wildcards).gpus,
        mem_mb=lambda wildcards, attempt: training_memory_mb(
            RESULTS / starting_model(wildcards), training_of(wildcards), attempt
        ),
        runtime=lambda wildcards, attempt: training_minutes(
            training_of(wildcards),
            len(RECIPES[wildcards.variant].parts),
            RECIPES[wildcards.variant].hears_audio,
            attempt,
        ),
    params:
        **job(
            "train_variant",
            recipe=lambda wildcards: RECIPES[wildcards.variant],
            training=training_of,
            seed=lambda wildcards: int(wildcards.seed),
            checkpoints=lambda wildcards: f"checkpoints/dialogue/{wildcards.variant}/seed{wildcards.seed}",
        ),
    shell:
        "{params.command} {log:q}"


rule score_dialogue:
    input:
        turns=rules.prepare_turns.output.turns,
        runs=[f"dialogue/runs/{variant}/seed{seed}.json" for variant in TRAINED for seed in SEEDS],
    output:
        **DIALOGUE_SCORES,
        predictions=DIALOGUE_PREDICTIONS,
    log:
        "logs/score_dialogue.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=lambda wildcards, input, attempt: (2_000 + 20 * input.size_mb) * attempt,
        runtime=lambda wildcards, attempt: 20 * attempt,
    params:
        **job(
            "score_dialogue",
            recipes=RECIPES,
            seeds=SEEDS,
            window=DIALOGUE.window,
            language=study.corpora[DIALOGUE.corpus].language,
            resamples=DIALOGUE.resamples,
            seed=DIALOGUE.splits.seed,
        ),
    shell:
        "{params.command} {log:q}"
